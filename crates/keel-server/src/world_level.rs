//! The host's world as a level of the adapters, with savepoints.

use keel_adapters::{Blocks, Cells, LevelError};
use keel_model::{Attachment, Bytes, ScheduledTick};
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key, StateId};

use crate::{BlockData, World, WorldBlock};

const EVERYWHERE: ChunkArea =
    ChunkArea { min: ChunkPos::new(i32::MIN, i32::MIN), max: ChunkPos::new(i32::MAX, i32::MAX) };

/// Lets a [`Machinery`](keel_adapters::Machinery) run on a [`World`], so that a host may tick its
/// own hoppers and furnaces with Keel's adapters.
pub struct WorldLevel<'a> {
    world: &'a mut dyn World,
    pub(crate) writes: Vec<WorldWrite>,
    transfers: Vec<(BlockPos, BlockPos)>,
    marks: Vec<(usize, usize)>,
}

/// A write to a world, with what it takes to undo it.
pub(crate) enum WorldWrite {
    Replaced(BlockPos, Option<WorldBlock>),
    Scheduled(ScheduledTick),
    Unscheduled(ScheduledTick),
}

impl WorldWrite {
    pub fn undo(self, world: &mut dyn World) {
        match self {
            Self::Replaced(pos, before) => _ = world.swap(pos, before),
            Self::Scheduled(tick) => world.unschedule(&tick),
            Self::Unscheduled(tick) => world.schedule(tick),
        }
    }

    pub fn replaced(&self) -> Option<BlockPos> {
        if let Self::Replaced(pos, _) = self { Some(*pos) } else { None }
    }
}

impl<'a> WorldLevel<'a> {
    /// Its changes stand when it is dropped.
    pub fn new(world: &'a mut dyn World) -> Self {
        Self { world, writes: Vec::new(), transfers: Vec::new(), marks: Vec::new() }
    }

    /// From where to where anything has moved. The host must link both chunks of each in the
    /// store, unless they are the same.
    pub fn transfers(&self) -> &[(BlockPos, BlockPos)] {
        &self.transfers
    }

    /// The blocks that have been written, in order and with repeats.
    pub fn written(&self) -> impl Iterator<Item = BlockPos> {
        self.writes.iter().filter_map(WorldWrite::replaced)
    }

    fn block(&self, pos: BlockPos) -> Result<Option<WorldBlock<&BlockData>>, LevelError> {
        self.world.block(pos).map_err(|_| LevelError::Unavailable(pos))
    }

    fn edit(
        &mut self,
        pos: BlockPos,
        edit: impl FnOnce(&mut WorldBlock),
    ) -> Result<(), LevelError> {
        let mut block = self.block(pos)?.ok_or(LevelError::NoBlock(pos))?.cloned();
        edit(&mut block);
        self.writes.push(WorldWrite::Replaced(pos, self.world.swap(pos, Some(block))));
        Ok(())
    }

    fn edit_data(
        &mut self,
        pos: BlockPos,
        edit: impl FnOnce(&mut BlockData),
    ) -> Result<(), LevelError> {
        let fresh = BlockData { epoch: self.world.new_epoch(), ..BlockData::default() };
        self.edit(pos, |block| edit(block.data.get_or_insert_with(|| Box::new(fresh))))
    }
}

impl Cells for WorldLevel<'_> {
    fn state_at(&self, pos: BlockPos) -> Result<Option<StateId>, LevelError> {
        Ok(self.block(pos)?.map(|block| block.state))
    }

    fn payload_at(&self, pos: BlockPos) -> Result<Option<&[u8]>, LevelError> {
        Ok(self.block(pos)?.and_then(|block| block.data?.payload.as_deref()))
    }

    fn attachments_at(&self, pos: BlockPos) -> Result<&[Attachment], LevelError> {
        Ok(self.block(pos)?.and_then(|block| block.data).map_or(&[], |data| &data.attachments))
    }

    fn pending_ticks(&self) -> Box<dyn Iterator<Item = ScheduledTick> + '_> {
        Box::new(self.world.scheduled_ticks(EVERYWHERE).into_iter())
    }

    fn has_pending_tick(&self, pos: BlockPos, kind: &Key) -> bool {
        let in_chunk = self.world.scheduled_ticks(pos.chunk().into());
        in_chunk.iter().any(|tick| tick.pos == pos && tick.kind == *kind)
    }
}

impl Blocks for WorldLevel<'_> {
    fn set_state(&mut self, pos: BlockPos, state: StateId) -> Result<(), LevelError> {
        self.edit(pos, |block| block.state = state)
    }

    fn set_payload(&mut self, pos: BlockPos, payload: Bytes) -> Result<(), LevelError> {
        self.edit_data(pos, |data| data.payload = Some(payload))
    }

    fn set_attachment(&mut self, pos: BlockPos, attachment: Attachment) -> Result<(), LevelError> {
        self.edit_data(pos, |data| {
            data.attachments.retain(|other| other.key != attachment.key);
            data.attachments.push(attachment);
        })
    }

    fn remove_attachment(&mut self, pos: BlockPos, key: &Key) -> Result<(), LevelError> {
        self.edit_data(pos, |data| data.attachments.retain(|other| other.key != *key))
    }

    fn schedule(&mut self, tick: ScheduledTick) -> Result<(), LevelError> {
        self.block(tick.pos)?;
        self.world.schedule(tick.clone());
        self.writes.push(WorldWrite::Scheduled(tick));
        Ok(())
    }

    fn advance_clock(&mut self) -> Result<Vec<ScheduledTick>, LevelError> {
        if self.marks.is_empty() {
            return Ok(self.world.advance_clock());
        }
        Err(LevelError::Refused("the world's clock cannot run inside a savepoint".into()))
    }

    fn begin(&mut self) {
        self.marks.push((self.writes.len(), self.transfers.len()));
    }

    fn keep(&mut self) {
        self.marks.pop();
    }

    fn roll_back(&mut self) {
        let Some((writes, transfers)) = self.marks.pop() else { return };
        self.writes.drain(writes..).rev().for_each(|write| write.undo(self.world));
        self.transfers.truncate(transfers);
    }

    fn transferred(&mut self, from: BlockPos, to: BlockPos) {
        self.transfers.push((from, to));
    }
}
