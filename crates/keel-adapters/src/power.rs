//! How a redstone signal reaches a block, and how one crosses a bridge.

use keel_voxel::{BlockPos, Direction};

use crate::{Block, Level, LevelError, Signal, View, level::Change};

impl View<'_> {
    /// The greatest power that reaches a position, from a neighbour or through one that conducts.
    pub fn power(self, pos: BlockPos) -> Result<u8, LevelError> {
        self.power_from(pos, |_| true)
    }

    /// What a bridge sends out of its level: the power that reaches it, if that is more than it
    /// is fed, and otherwise 0. So a signal never comes back over the bridge that it came by.
    pub fn bridge_output(self, pos: BlockPos) -> Result<u8, LevelError> {
        self.check_bridge(pos)?;
        let power = self.power(pos)?;
        Ok(if power > self.holdings(pos)?.signal { power } else { 0 })
    }

    pub(crate) fn power_from(
        self,
        pos: BlockPos,
        counts: impl Fn(Block) -> bool,
    ) -> Result<u8, LevelError> {
        let signal = |source: Option<Block>, lying: Direction| match source {
            Some(source) if source.abilities.emits && counts(source) => {
                source.adapter.signal(self, source, lying.opposite())
            }
            _ => Signal::NONE,
        };
        let mut power = 0;
        for side in Direction::ALL {
            let Some(next) = self.block(pos.neighbour(side))? else { continue };
            power = power.max(signal(Some(next), side).power);
            if self.rules.contents.conducts(next.state) {
                for beyond in Direction::ALL.into_iter().filter(|&way| way != side.opposite()) {
                    let passed = signal(self.block(next.pos.neighbour(beyond))?, beyond);
                    power = power.max(if passed.strong { passed.power } else { 0 });
                }
            }
        }
        Ok(power.min(Signal::FULL_POWER))
    }

    fn check_bridge(self, pos: BlockPos) -> Result<(), LevelError> {
        let bridge = self.block(pos)?.filter(|block| block.abilities.bridge);
        bridge.map(drop).ok_or(LevelError::NotABridge(pos))
    }
}

impl Level<'_> {
    /// Tells a bridge the power outside its level, which it then gives to its neighbours until it
    /// is fed again. Feeding it the same power again writes nothing.
    pub fn feed_bridge(&mut self, pos: BlockPos, power: u8) -> Result<(), LevelError> {
        self.view().check_bridge(pos)?;
        let power = power.min(Signal::FULL_POWER);
        if self.update(pos, |holdings| std::mem::replace(&mut holdings.signal, power))? != power {
            self.changes.push(Change::Signal(pos));
        }
        Ok(())
    }
}
