use std::{collections::BTreeSet, mem};

use keel_model::{Carrier, ScheduledTick};
use keel_voxel::BlockPos;

use crate::{
    Abilities, Activity, Blocks, Cells, Level, LevelError, Rules,
    agenda::{SIGHT, Tickers, Updates},
    level::Change,
};

/// The running state of one level: which machines it has, and which of them are awake.
///
/// It is never saved, as all that lasts is in the blocks. The default is that of an empty level,
/// to which a world adds its machines with [`refresh`](Self::refresh) as they load.
#[derive(Clone, Debug, Default)]
pub struct Machinery {
    tickers: Tickers,
    bridges: BTreeSet<BlockPos>,
    tended: BTreeSet<BlockPos>,
    updates: Updates,
    /// Neighbour updates that failed, to be tried again on the next tick.
    stalled: BTreeSet<BlockPos>,
    /// False only if no pending tick is one that an adapter runs.
    clock_may_run: bool,
    changes: Vec<Change>,
}

/// A machine's callback failed, and was rolled back. Other machines go on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the machine at {pos} failed: {error}")]
pub struct Fault {
    /// Where the machine is.
    pub pos: BlockPos,
    /// Why it failed.
    pub error: LevelError,
}

impl Machinery {
    /// The most neighbour updates that one change sets off. The rest wait for a later call.
    pub const MAX_CHAINED_UPDATES: usize = 65_536;

    /// The machinery of a carrier, with every ticker awake. It reads no payload.
    pub fn of(carrier: &Carrier, rules: Rules) -> Self {
        let mut machinery = Self { clock_may_run: clock_runs(carrier, rules), ..Self::default() };
        carrier.cells().for_each(|cell| {
            let abilities = rules.adapters.abilities(cell.state, rules.registry);
            if abilities.ticks || abilities.bridge || abilities.tended {
                machinery.record(cell.pos, &abilities);
            }
        });
        machinery
    }

    /// Whether [`tick`](Self::tick) has nothing to do, and will have none until the next call of
    /// another method.
    pub fn is_idle(&self) -> bool {
        self.tickers.all_asleep()
            && !self.clock_may_run
            && self.updates.is_empty()
            && self.stalled.is_empty()
    }

    /// How many blocks tick, awake or asleep.
    pub fn ticker_count(&self) -> usize {
        self.tickers.len()
    }

    /// Where the bridges are, in position order.
    pub fn bridges(&self) -> impl ExactSizeIterator<Item = BlockPos> {
        self.bridges.iter().copied()
    }

    /// Where the blocks are that the host [runs itself](Abilities::tended), in position order.
    #[inline]
    pub fn tended(&self) -> impl ExactSizeIterator<Item = BlockPos> {
        self.tended.iter().copied()
    }

    /// One active tick: the scheduled ticks that are due, then each ticker in position order,
    /// with neighbour updates after each. A paused level is one for which this is not called.
    pub fn tick(&mut self, blocks: &mut dyn Blocks, rules: Rules) -> Vec<Fault> {
        let mut faults = Vec::new();
        mem::take(&mut self.stalled).into_iter().for_each(|pos| self.updates.push_around(pos, 0));
        self.settle(blocks, rules, &mut faults);
        self.run_clock(blocks, rules, &mut faults);
        let mut last = None;
        while let Some(pos) = self.tickers.next_awake(last) {
            last = Some(pos);
            let block = rules.block(blocks, pos).ok().flatten();
            let Some(block) = block.filter(|block| block.abilities.ticks) else {
                self.tickers.set(pos, false);
                continue;
            };
            let result = self.call(blocks, rules, |level| block.adapter.tick(level, block));
            // Only a write can mend a payload. Any other obstacle may lift unannounced.
            if let Ok(Activity::Settled) | Err(LevelError::Payload(..)) = result {
                self.tickers.put_to_sleep(pos);
            }
            faults.extend(result.err().map(|error| Fault { pos, error }));
            self.settle(blocks, rules, &mut faults);
        }
        faults
    }

    /// Runs `work` in a savepoint, which an error rolls back. Otherwise the neighbour updates
    /// that it causes run before this returns.
    pub fn edit<T, E>(
        &mut self,
        blocks: &mut dyn Blocks,
        rules: Rules,
        work: impl FnOnce(&mut Level) -> Result<T, E>,
    ) -> Result<T, E> {
        let value = self.call(blocks, rules, work)?;
        self.settle(blocks, rules, &mut Vec::new());
        Ok(value)
    }

    /// The host has placed, mined or replaced the blocks at these positions: does what
    /// [`refresh`](Self::refresh) does, and runs the neighbour updates at and around them.
    pub fn blocks_changed(
        &mut self,
        blocks: &mut dyn Blocks,
        rules: Rules,
        positions: impl IntoIterator<Item = BlockPos>,
    ) {
        self.changes.push(Change::Schedule);
        self.changes.extend(positions.into_iter().map(Change::Signal));
        self.settle(blocks, rules, &mut Vec::new());
    }

    /// Looks again at these positions and at the schedule, wakes the machines near them, and
    /// writes nothing. Call it after a rollback, even one that touched no block; after writing a
    /// payload or scheduling a tick directly; and when blocks load or unload.
    pub fn refresh(
        &mut self,
        cells: &dyn Cells,
        rules: Rules,
        positions: impl IntoIterator<Item = BlockPos>,
    ) {
        self.clock_may_run = true;
        positions.into_iter().for_each(|pos| self.look_again(cells, rules, pos));
    }

    fn look_again(&mut self, cells: &dyn Cells, rules: Rules, pos: BlockPos) {
        let block = rules.block(cells, pos).ok().flatten();
        self.record(pos, block.map_or(&Abilities::NONE, |block| block.abilities));
        self.tickers.wake_around(pos);
    }

    fn record(&mut self, pos: BlockPos, abilities: &Abilities) {
        self.tickers.set(pos, abilities.ticks);
        for (set, belongs) in
            [(&mut self.bridges, abilities.bridge), (&mut self.tended, abilities.tended)]
        {
            _ = if belongs { set.insert(pos) } else { set.remove(&pos) };
        }
    }

    fn call<T, E>(
        &mut self,
        blocks: &mut dyn Blocks,
        rules: Rules,
        work: impl FnOnce(&mut Level) -> Result<T, E>,
    ) -> Result<T, E> {
        Level { rules, blocks, changes: &mut self.changes }.transaction(work)
    }

    /// A tick that no adapter runs stays in the schedule, and one whose callback fails is tried
    /// again. While there are only the first sort, the clock stands still.
    fn run_clock(&mut self, blocks: &mut dyn Blocks, rules: Rules, faults: &mut Vec<Fault>) {
        self.clock_may_run = self.clock_may_run && clock_runs(blocks, rules);
        if !self.clock_may_run {
            return;
        }
        // A clock that cannot advance keeps its ticks, and so is tried again.
        for tick in blocks.advance_clock().unwrap_or_default() {
            let pos = tick.pos;
            let ran = match rules.block(blocks, pos) {
                Ok(Some(block)) if block.runs(&tick.kind) => self
                    .call(blocks, rules, |level| block.adapter.scheduled_tick(level, block))
                    .map_err(|error| faults.push(Fault { pos, error }))
                    .is_ok(),
                Ok(None) => true,
                _ => false,
            };
            if !ran && let Err(error) = blocks.put_back(ScheduledTick { delay: 0, ..tick }) {
                faults.push(Fault { pos, error });
            }
            self.settle(blocks, rules, faults);
        }
    }

    /// Reacts to the changes so far, and to those that the reactions make.
    fn settle(&mut self, blocks: &mut dyn Blocks, rules: Rules, faults: &mut Vec<Fault>) {
        let mut budget = Self::MAX_CHAINED_UPDATES;
        self.absorb_changes(blocks, rules);
        while budget > 0
            && let Some(pos) = self.updates.pop()
        {
            let block = rules.block(blocks, pos).ok().flatten();
            let Some(block) = block.filter(|block| block.abilities.listens) else { continue };
            budget -= 1;
            match self.call(blocks, rules, |level| block.adapter.neighbour_changed(level, block)) {
                Ok(()) => self.absorb_changes(blocks, rules),
                Err(error) if self.stalled.insert(pos) => faults.push(Fault { pos, error }),
                Err(_) => {}
            }
        }
    }

    fn absorb_changes(&mut self, cells: &dyn Cells, rules: Rules) {
        let mut changes = mem::take(&mut self.changes);
        for change in changes.drain(..) {
            match change {
                Change::Schedule => self.clock_may_run = true,
                Change::Data(pos) => self.tickers.wake_around(pos),
                Change::State(pos) | Change::Signal(pos) => {
                    // The new state may run a tick that the old one held.
                    self.refresh(cells, rules, [pos]);
                    let steps = if let Change::Signal(_) = change { SIGHT } else { 1 };
                    self.updates.push_around(pos, steps);
                }
            }
        }
        changes.shrink_to(64);
        self.changes = changes;
    }
}

/// Whether any pending tick is one that an adapter runs, or may be.
fn clock_runs(cells: &dyn Cells, rules: Rules) -> bool {
    cells.pending_ticks().any(|tick| match rules.block(cells, tick.pos) {
        Ok(Some(block)) => block.runs(&tick.kind),
        Ok(None) | Err(_) => true,
    })
}
