//! Every change to a carrier. Each checks all that can fail, calls `commit`, then applies itself.

use bytes::Bytes;
use keel_voxel::{BlockPos, Key, Registry, StateId};

use crate::{
    Attachment, Carrier, CarrierError, Cell, Epoch, Limit, Limits, Pose, ScheduledTick, Step,
    attachment::Attachments,
    border::Border,
    cell::{Extras, saved_name},
    savepoint::Undo,
    schedule::Queued,
    section::Slot,
    size::Size,
};

/// What an attachment is kept on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// The carrier as a whole.
    Carrier,
    /// The cell at this local position.
    Cell(BlockPos),
}

impl Carrier {
    /// Moves by `fraction` of `step`: all of it, or as much as a contact query found safe.
    #[inline]
    pub fn advance(&mut self, step: &Step, fraction: f64) -> Result<(), CarrierError> {
        self.set_pose(self.pose.advanced(step, fraction)?)
    }

    /// Puts the carrier at `pose`, however far away that is.
    #[inline]
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), CarrierError> {
        self.check_border(&pose)?;
        self.revision = self.next_revision()?;
        self.pose = pose;
        Ok(())
    }

    /// Puts the carrier at `pose` in `dimension`.
    pub fn relocate(&mut self, dimension: Key, pose: Pose) -> Result<(), CarrierError> {
        self.set_pose(pose)?;
        self.identity.dimension = dimension;
        Ok(())
    }

    /// Brings a decoded carrier up to a later `revision`, before which it had only moved. So a
    /// save of a move need not repeat the cells.
    pub fn catch_up(
        &mut self,
        revision: u64,
        dimension: Key,
        pose: Pose,
    ) -> Result<(), CarrierError> {
        if revision < self.revision {
            return Err(CarrierError::EarlierRevision(revision));
        }
        self.check_border(&pose)?;
        (self.revision, self.identity.dimension, self.pose) = (revision, dimension, pose);
        Ok(())
    }

    /// Adds a cell at an empty position, under an epoch that the carrier has never used.
    pub fn place(
        &mut self,
        pos: BlockPos,
        cell: Cell,
        limits: &Limits,
        registry: &(impl Registry + ?Sized),
    ) -> Result<Epoch, CarrierError> {
        let (state, index) = (cell.state, pos.index_in_section());
        if self.cell(pos).is_some() {
            return Err(CarrierError::Occupied(pos));
        }
        limits.admit_count(Limit::Cells, self.cell_count + 1)?;
        limits.admit_position(pos)?;
        Border::new(&self.pose).check_cell(pos)?;
        saved_name(state, registry)?;
        let extras = Extras::of(cell)?;
        let size = Size::cells(1) + extras.size();
        limits.admit_count(Limit::CellBytes, size.content)?;
        let epoch = Epoch(self.last_epoch.0.checked_add(1).ok_or(CarrierError::Exhausted)?);
        self.commit_resize(Size::default(), size, limits)?;

        self.replace_cell(pos, Some((Slot { index, state, epoch }, extras)));
        self.hull = self.hull.including(pos.section());
        self.last_epoch = epoch;
        self.cell_count += 1;
        Ok(epoch)
    }

    /// Takes a cell out, and cancels its scheduled ticks.
    pub fn remove(&mut self, pos: BlockPos) -> Result<Cell, CarrierError> {
        let ticks: Size = self.schedule.at(pos).map(|tick| tick.size()).sum();
        let (Slot { state, .. }, extras) = self.copy_cell(pos)?;
        self.commit(self.data_bytes - (Size::cells(1) + extras.size() + ticks).total)?;

        self.replace_cell(pos, None);
        let cancelled = self.schedule.cancel(pos);
        self.note_dequeued(&cancelled);
        self.cell_count -= 1;
        Ok(Cell { state, payload: extras.payload, attachments: extras.attachments.into() })
    }

    /// Changes a cell's state, as when a door opens. It keeps its epoch and all that it holds.
    pub fn set_state(
        &mut self,
        pos: BlockPos,
        state: StateId,
        registry: &(impl Registry + ?Sized),
    ) -> Result<(), CarrierError> {
        let (slot, extras) = self.copy_cell(pos)?;
        saved_name(state, registry)?;
        self.commit(self.data_bytes)?;
        self.replace_cell(pos, Some((Slot { state, ..slot }, extras)));
        Ok(())
    }

    /// Replaces or clears a cell's payload.
    pub fn set_payload(
        &mut self,
        pos: BlockPos,
        payload: Option<Bytes>,
        limits: &Limits,
    ) -> Result<(), CarrierError> {
        self.edit_extras(pos, limits, |old| Ok(Extras { payload, ..old }))
    }

    /// Adds an attachment, or replaces the site's attachment with the same key.
    pub fn set_attachment(
        &mut self,
        site: Site,
        attachment: Attachment,
        limits: &Limits,
    ) -> Result<(), CarrierError> {
        self.edit_attachments(site, limits, |old| old.with(attachment))
    }

    /// Removes the site's attachment named `key`.
    pub fn remove_attachment(&mut self, site: Site, key: &Key) -> Result<(), CarrierError> {
        self.edit_attachments(site, &Limits::HARD_CAPS, |old| old.without(key))
    }

    /// Queues a tick for a cell, beside any that it already has.
    pub fn schedule(&mut self, tick: ScheduledTick, limits: &Limits) -> Result<(), CarrierError> {
        self.cell(tick.pos).ok_or(CarrierError::NoCell(tick.pos))?;
        limits.admit_count(Limit::ScheduledTicks, self.schedule.len() + 1)?;
        self.commit_resize(Size::default(), tick.size(), limits)?;
        let queued = self.schedule.push(tick);
        self.savepoints.note(|| Undo::Queued(queued));
        Ok(())
    }

    /// Moves the local clock on by one tick, and hands over the ticks that are then due, in the
    /// order in which to run them. A paused carrier is one for which the host does not call this.
    ///
    /// The clock shows only in the delays of pending ticks. With none, nothing changes, and the
    /// revision stays.
    pub fn advance_clock(&mut self) -> Result<Vec<ScheduledTick>, CarrierError> {
        if self.schedule.len() == 0 {
            return Ok(Vec::new());
        }
        self.commit(self.data_bytes)?;
        let due = self.schedule.advance();
        self.note_dequeued(&due);
        let due = Vec::from_iter(due.into_iter().map(|queued| self.schedule.tick(queued)));
        self.data_bytes -= due.iter().map(ScheduledTick::size).sum::<Size>().total;
        Ok(due)
    }

    fn edit_attachments(
        &mut self,
        site: Site,
        limits: &Limits,
        edit: impl FnOnce(&Attachments) -> Result<Attachments, CarrierError>,
    ) -> Result<(), CarrierError> {
        if let Site::Cell(pos) = site {
            return self.edit_extras(pos, limits, |old| {
                Ok(Extras { attachments: edit(&old.attachments)?, ..old })
            });
        }
        let attachments = edit(&self.attachments)?;
        self.commit_resize(self.attachments.size(), attachments.size(), limits)?;
        let before = std::mem::replace(&mut self.attachments, attachments);
        self.savepoints.note(|| Undo::Attachments(before));
        Ok(())
    }

    fn edit_extras(
        &mut self,
        pos: BlockPos,
        limits: &Limits,
        edit: impl FnOnce(Extras) -> Result<Extras, CarrierError>,
    ) -> Result<(), CarrierError> {
        let (slot, old) = self.copy_cell(pos)?;
        let before = old.size();
        let new = edit(old)?;
        let after = new.size();
        limits.admit_growth(Limit::CellBytes, before.content, after.content)?;
        self.commit_resize(before, after, limits)?;
        self.replace_cell(pos, Some((slot, new)));
        Ok(())
    }

    pub(crate) fn copy_cell(&self, pos: BlockPos) -> Result<(Slot, Extras), CarrierError> {
        let section = self.sections.get(&pos.section()).ok_or(CarrierError::NoCell(pos))?;
        let at = section.find(pos.index_in_section()).map_err(|_| CarrierError::NoCell(pos))?;
        let slot = section.slots[at];
        Ok((slot, section.extras(slot.index).cloned().unwrap_or_default()))
    }

    fn note_dequeued(&mut self, ticks: &[Queued]) {
        for tick in ticks {
            self.savepoints.note(|| Undo::Dequeued(tick.clone()));
        }
    }

    /// Commits a change that swaps a part of size `before` for one of size `after`.
    fn commit_resize(
        &mut self,
        before: Size,
        after: Size,
        limits: &Limits,
    ) -> Result<(), CarrierError> {
        let data_bytes = (self.data_bytes - before.total).saturating_add(after.total);
        limits.admit_growth(Limit::CarrierBytes, self.data_bytes, data_bytes)?;
        self.commit(data_bytes)
    }

    /// The last check of every change but a move, and its first write.
    #[inline]
    fn commit(&mut self, data_bytes: usize) -> Result<(), CarrierError> {
        self.revision = self.next_revision()?;
        (self.content_revision, self.data_bytes) = (self.revision, data_bytes);
        Ok(())
    }

    #[inline]
    fn next_revision(&self) -> Result<u64, CarrierError> {
        self.revision.checked_add(1).ok_or(CarrierError::Exhausted)
    }
}
