//! Undoes changes to a carrier, at a cost that follows the changes.

use keel_voxel::{BlockPos, Key, StateId};

use crate::{
    Carrier, Pose, attachment::Attachments, cell::Extras, schedule::Queued, section::Slot, sorted,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Savepoints {
    open: Vec<Mark>,
    log: Vec<Undo>,
}

/// What is small enough to keep whole.
#[derive(Clone, Debug)]
struct Mark {
    log_len: usize,
    revision: u64,
    content_revision: u64,
    dimension: Key,
    pose: Pose,
    clock: u64,
    cell_count: usize,
    data_bytes: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Undo {
    Cell(BlockPos, Option<(Slot, Extras)>),
    Attachments(Attachments),
    Queued(Queued),
    Dequeued(Queued),
}

impl Savepoints {
    #[inline]
    pub fn note(&mut self, undo: impl FnOnce() -> Undo) {
        if !self.open.is_empty() {
            self.log.push(undo());
        }
    }
}

impl Carrier {
    /// Opens a savepoint, to be closed by [`keep`](Self::keep) or [`roll_back`](Self::roll_back).
    /// Savepoints nest, and a carrier cannot be encoded while one is open.
    pub fn begin(&mut self) {
        self.savepoints.open.push(Mark {
            log_len: self.savepoints.log.len(),
            revision: self.revision,
            content_revision: self.content_revision,
            dimension: self.identity.dimension.clone(),
            pose: self.pose,
            clock: self.schedule.clock,
            cell_count: self.cell_count,
            data_bytes: self.data_bytes,
        });
    }

    /// How many savepoints are open.
    #[inline]
    pub fn open_savepoints(&self) -> usize {
        self.savepoints.open.len()
    }

    /// Each change to a cell since the innermost savepoint opened, oldest first, with the state
    /// that the position had just before it.
    pub fn changed_cells(&self) -> impl Iterator<Item = (BlockPos, Option<StateId>)> {
        let Savepoints { open, log } = &self.savepoints;
        log[open.last().map_or(0, |mark| mark.log_len)..].iter().filter_map(|undo| match undo {
            Undo::Cell(pos, before) => Some((*pos, before.as_ref().map(|(slot, _)| slot.state))),
            _ => None,
        })
    }

    /// Closes the innermost savepoint, if any. Its changes stand, unless an outer one rolls back.
    pub fn keep(&mut self) {
        self.savepoints.open.pop();
        if self.savepoints.open.is_empty() {
            self.savepoints.log.clear();
            self.savepoints.log.shrink_to(16);
        }
    }

    /// Closes the innermost savepoint, if any, and undoes its changes and their revisions. Epochs
    /// that it gave out are not used again.
    pub fn roll_back(&mut self) {
        let Some(mark) = self.savepoints.open.last().cloned() else { return };
        for undo in self.savepoints.log.split_off(mark.log_len).into_iter().rev() {
            match undo {
                Undo::Cell(pos, before) => self.write_cell(pos, before),
                Undo::Attachments(before) => self.attachments = before,
                Undo::Queued(tick) => self.schedule.remove(&tick),
                Undo::Dequeued(tick) => self.schedule.insert(tick),
            }
        }
        (self.revision, self.content_revision) = (mark.revision, mark.content_revision);
        (self.identity.dimension, self.pose) = (mark.dimension, mark.pose);
        (self.cell_count, self.data_bytes) = (mark.cell_count, mark.data_bytes);
        self.schedule.clock = mark.clock;
        self.keep();
    }

    /// The only way in which a cell changes.
    pub(crate) fn replace_cell(&mut self, pos: BlockPos, cell: Option<(Slot, Extras)>) {
        if self.open_savepoints() > 0 {
            self.savepoints.log.push(Undo::Cell(pos, self.copy_cell(pos).ok()));
        }
        self.write_cell(pos, cell);
    }

    fn write_cell(&mut self, pos: BlockPos, cell: Option<(Slot, Extras)>) {
        let index = pos.index_in_section();
        let section = self.sections.entry(pos.section()).or_default();
        let (slot, extras) = cell.unzip();
        match (section.find(index), slot) {
            (Ok(at), Some(slot)) => section.slots[at] = slot,
            (Ok(at), None) => _ = sorted::remove(&mut section.slots, at),
            (Err(at), Some(slot)) => sorted::insert(&mut section.slots, at, slot),
            (Err(_), None) => {}
        }
        section.replace_extras(index, extras.unwrap_or_default());
        if section.slots.is_empty() {
            self.sections.remove(&pos.section());
        }
    }
}
