//! A host's world at its plainest, which shares no code with a carrier.

use std::collections::{BTreeMap, BTreeSet};

use keel_adapters::{Blocks, Cells, LevelError};
use keel_model::{Attachment, Bytes, Cell, ScheduledTick};
use keel_voxel::{BlockPos, Key, StateId};

#[derive(Clone, Default)]
pub struct Image {
    pub cells: BTreeMap<BlockPos, Cell>,
    /// In the order of scheduling.
    pub ticks: Vec<ScheduledTick>,
    pub transfers: Vec<(BlockPos, BlockPos)>,
}

#[derive(Default)]
pub struct World {
    pub now: Image,
    pub unloaded: BTreeSet<BlockPos>,
    savepoints: Vec<Image>,
}

impl World {
    fn cell(&self, pos: BlockPos) -> Result<Option<&Cell>, LevelError> {
        match self.unloaded.contains(&pos) {
            true => Err(LevelError::Unavailable(pos)),
            false => Ok(self.now.cells.get(&pos)),
        }
    }

    fn edit(&mut self, pos: BlockPos, edit: impl FnOnce(&mut Cell)) -> Result<(), LevelError> {
        self.cell(pos)?;
        self.now.cells.get_mut(&pos).map(edit).ok_or(LevelError::NoBlock(pos))
    }
}

impl Cells for World {
    fn state_at(&self, pos: BlockPos) -> Result<Option<StateId>, LevelError> {
        Ok(self.cell(pos)?.map(|cell| cell.state))
    }

    fn payload_at(&self, pos: BlockPos) -> Result<Option<&[u8]>, LevelError> {
        Ok(self.cell(pos)?.and_then(|cell| cell.payload.as_deref()))
    }

    fn attachments_at(&self, pos: BlockPos) -> Result<&[Attachment], LevelError> {
        Ok(self.cell(pos)?.map_or(&[], |cell| &cell.attachments))
    }

    fn pending_ticks(&self) -> Box<dyn Iterator<Item = ScheduledTick> + '_> {
        Box::new(self.now.ticks.iter().cloned())
    }
}

impl Blocks for World {
    fn set_state(&mut self, pos: BlockPos, state: StateId) -> Result<(), LevelError> {
        self.edit(pos, |cell| cell.state = state)
    }

    fn set_payload(&mut self, pos: BlockPos, payload: Bytes) -> Result<(), LevelError> {
        self.edit(pos, |cell| cell.payload = Some(payload))
    }

    fn set_attachment(&mut self, pos: BlockPos, attachment: Attachment) -> Result<(), LevelError> {
        self.remove_attachment(pos, &attachment.key)?;
        self.edit(pos, |cell| cell.attachments.push(attachment))
    }

    fn remove_attachment(&mut self, pos: BlockPos, key: &Key) -> Result<(), LevelError> {
        self.edit(pos, |cell| cell.attachments.retain(|held| held.key != *key))
    }

    fn schedule(&mut self, tick: ScheduledTick) -> Result<(), LevelError> {
        self.now.ticks.push(tick);
        Ok(())
    }

    fn advance_clock(&mut self) -> Result<Vec<ScheduledTick>, LevelError> {
        let mut due: Vec<_> = self.now.ticks.extract_if(.., |tick| tick.delay <= 1).collect();
        self.now.ticks.iter_mut().for_each(|tick| tick.delay -= 1);
        due.sort_by_key(|tick| (tick.delay, tick.priority));
        Ok(due)
    }

    fn begin(&mut self) {
        self.savepoints.push(self.now.clone());
    }

    fn keep(&mut self) {
        self.savepoints.pop().unwrap();
    }

    fn roll_back(&mut self) {
        self.now = self.savepoints.pop().unwrap();
    }

    fn transferred(&mut self, from: BlockPos, to: BlockPos) {
        assert!(!self.savepoints.is_empty());
        self.now.transfers.push((from, to));
    }
}
