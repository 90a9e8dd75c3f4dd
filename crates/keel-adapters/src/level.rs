use keel_model::{Attachment, Priority, ScheduledTick};
use keel_voxel::{BlockPos, Key};

use crate::{Block, Blocks, Holdings, LevelError, Rules, View};

/// Changes a level, inside a savepoint. [`Machinery::edit`](crate::Machinery::edit) and the
/// callbacks of an [`Adapter`](crate::Adapter) are given one.
///
/// Each operation happens whole or not at all, and one that would change nothing writes nothing.
pub struct Level<'a> {
    pub(crate) rules: Rules<'a>,
    pub(crate) blocks: &'a mut dyn Blocks,
    /// What the machinery must react to, once the savepoint is kept.
    pub(crate) changes: &'a mut Vec<Change>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    /// A payload or an attachment.
    Data(BlockPos),
    State(BlockPos),
    /// The state or the output of a block that emits.
    Signal(BlockPos),
    Schedule,
}

impl<'a> Level<'a> {
    /// Reads the level as it now is.
    pub fn view(&self) -> View<'_> {
        self.rules.view(self.blocks)
    }

    /// Runs `work` in a nested savepoint, which an error rolls back.
    pub fn transaction<T, E>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let earlier = self.changes.len();
        self.blocks.begin();
        let result = work(self);
        if result.is_ok() {
            self.blocks.keep();
        } else {
            self.blocks.roll_back();
            self.changes.truncate(earlier);
        }
        result
    }

    /// Uses a block as a player would, and tells whether it is one that can be used. That of an
    /// inventory is its [`menu`](View::menu) instead.
    pub fn use_block(&mut self, pos: BlockPos) -> Result<bool, LevelError> {
        let Some(block) = self.block(pos)?.filter(|block| block.abilities.usable) else {
            return Ok(false);
        };
        self.transaction(|level| block.adapter.used(level, block)).map(|()| true)
    }

    /// Sets those of these properties that the block has.
    pub fn set_properties(
        &mut self,
        pos: BlockPos,
        properties: &[(&str, &str)],
    ) -> Result<(), LevelError> {
        let block = self.existing(pos)?;
        let Some(name) = block.name().with(properties) else { return Ok(()) };
        let state = self.rules.registry.state(&name).ok_or(LevelError::UnknownState(name))?;
        self.blocks.set_state(pos, state)?;
        let emits = block.abilities.emits
            || self.rules.adapters.abilities(state, self.rules.registry).emits;
        self.changes.push(if emits { Change::Signal(pos) } else { Change::State(pos) });
        Ok(())
    }

    /// Edits what a block holds, heedless of its slots and capacities.
    pub fn update<T>(
        &mut self,
        pos: BlockPos,
        edit: impl FnOnce(&mut Holdings) -> T,
    ) -> Result<T, LevelError> {
        let before = self.view().holdings(pos)?;
        let mut after = before.clone();
        let result = edit(&mut after);
        if after != before {
            self.store(pos, &after)?;
        }
        Ok(result)
    }

    /// Adds an attachment to a block, or replaces the one with its key.
    pub fn attach(&mut self, pos: BlockPos, attachment: Attachment) -> Result<(), LevelError> {
        if self.view().attachment(pos, &attachment.key)? != Some(&attachment) {
            self.blocks.set_attachment(pos, attachment)?;
            self.changes.push(Change::Data(pos));
        }
        Ok(())
    }

    /// Removes the block's attachment named `key`, if it has one.
    pub fn detach(&mut self, pos: BlockPos, key: &Key) -> Result<(), LevelError> {
        if self.view().attachment(pos, key)?.is_some() {
            self.blocks.remove_attachment(pos, key)?;
            self.changes.push(Change::Data(pos));
        }
        Ok(())
    }

    /// Asks for a block's [`scheduled_tick`](crate::Adapter::scheduled_tick) in `delay` ticks,
    /// unless one is pending. The tick's kind is the block's name, as in vanilla.
    pub fn schedule(
        &mut self,
        pos: BlockPos,
        delay: u32,
        priority: Priority,
    ) -> Result<(), LevelError> {
        let name = self.existing(pos)?.name().block();
        let kind = Key::new(name).map_err(|cause| LevelError::Refused(cause.to_string()))?;
        if !self.blocks.has_pending_tick(pos, &kind) {
            self.blocks.schedule(ScheduledTick { pos, kind, delay, priority })?;
            self.changes.push(Change::Schedule);
        }
        Ok(())
    }

    /// Unlike the view's, this block does not borrow the level.
    pub(crate) fn block(&self, pos: BlockPos) -> Result<Option<Block<'a>>, LevelError> {
        self.rules.block(self.blocks, pos)
    }

    pub(crate) fn set_flags(
        &mut self,
        pos: BlockPos,
        flags: &[&str],
        on: bool,
    ) -> Result<(), LevelError> {
        let value = if on { "true" } else { "false" };
        self.set_properties(pos, &Vec::from_iter(flags.iter().map(|&flag| (flag, value))))
    }

    /// The holdings must have been read from this block, and have changed since.
    pub(crate) fn store(&mut self, pos: BlockPos, holdings: &Holdings) -> Result<(), LevelError> {
        let (state, old) = (self.existing(pos)?.state, self.blocks.payload_at(pos)?);
        let payload = self.rules.contents.write(state, old, holdings);
        self.blocks.set_payload(pos, payload.map_err(|cause| LevelError::Payload(pos, cause))?)?;
        self.changes.push(Change::Data(pos));
        Ok(())
    }

    fn existing(&self, pos: BlockPos) -> Result<Block<'a>, LevelError> {
        self.block(pos)?.ok_or(LevelError::NoBlock(pos))
    }
}
