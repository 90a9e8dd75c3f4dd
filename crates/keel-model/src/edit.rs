//! Every change to a carrier. Each checks all that can fail, calls `commit`, then applies itself.

use bytes::Bytes;
use keel_voxel::{BlockPos, Key, Registry, StateId};

use crate::{
    Attachment, Carrier, CarrierError, Cell, Epoch, Limit, Limits, Pose, ScheduledTick, Step,
    attachment::Attachments,
    border::Border,
    cell::{Extras, saved_name},
    section::{Section, Slot},
    size::Size,
    sorted,
};

/// What an attachment is kept on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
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
        self.commit(self.data_bytes)?;
        self.pose = pose;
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
        let found = self.sections.get(&pos.section()).map_or(Err(0), |section| section.find(index));
        let Err(at) = found else { return Err(CarrierError::Occupied(pos)) };
        limits.admit_count(Limit::Cells, self.cell_count + 1)?;
        limits.admit_position(pos)?;
        Border::new(&self.pose).check_cell(pos)?;
        saved_name(state, registry)?;
        let extras = Extras::of(cell)?;
        let size = Size::cells(1) + extras.size();
        limits.admit_count(Limit::CellBytes, size.content)?;
        let epoch = Epoch(self.last_epoch.0.checked_add(1).ok_or(CarrierError::Exhausted)?);
        self.commit_resize(Size::default(), size, limits)?;

        let section = self.sections.entry(pos.section()).or_default();
        sorted::insert(&mut section.slots, at, Slot { index, state, epoch });
        section.replace_extras(index, extras);
        self.hull = self.hull.including(pos.section());
        self.last_epoch = epoch;
        self.cell_count += 1;
        Ok(epoch)
    }

    /// Takes a cell out, and cancels its scheduled ticks.
    pub fn remove(&mut self, pos: BlockPos) -> Result<Cell, CarrierError> {
        let ticks: Size = self.schedule.at(pos).map(|tick| tick.size()).sum();
        let size = Size::cells(1) + self.extras(pos)?.size() + ticks;
        self.commit(self.data_bytes - size.total)?;

        let (section, at) = self.locate(pos)?;
        let Slot { index, state, .. } = sorted::remove(&mut section.slots, at);
        let Extras { payload, attachments } = section.replace_extras(index, Extras::default());
        if section.slots.is_empty() {
            self.sections.remove(&pos.section());
        }
        self.schedule.cancel(pos);
        self.cell_count -= 1;
        Ok(Cell { state, payload, attachments: attachments.into() })
    }

    /// Changes a cell's state, as when a door opens. It keeps its epoch and all that it holds.
    pub fn set_state(
        &mut self,
        pos: BlockPos,
        state: StateId,
        registry: &(impl Registry + ?Sized),
    ) -> Result<(), CarrierError> {
        self.locate(pos)?;
        saved_name(state, registry)?;
        self.commit(self.data_bytes)?;
        let (section, at) = self.locate(pos)?;
        section.slots[at].state = state;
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

    /// Adds an attachment, or replaces the holder's attachment with the same key.
    pub fn set_attachment(
        &mut self,
        holder: Holder,
        attachment: Attachment,
        limits: &Limits,
    ) -> Result<(), CarrierError> {
        self.edit_attachments(holder, limits, |old| old.with(attachment))
    }

    /// Removes the holder's attachment named `key`.
    pub fn remove_attachment(&mut self, holder: Holder, key: &Key) -> Result<(), CarrierError> {
        self.edit_attachments(holder, &Limits::HARD_CAPS, |old| old.without(key))
    }

    /// Queues a tick for a cell, beside any that it already has.
    pub fn schedule(&mut self, tick: ScheduledTick, limits: &Limits) -> Result<(), CarrierError> {
        self.locate(tick.pos)?;
        limits.admit_count(Limit::ScheduledTicks, self.schedule.len() + 1)?;
        self.commit_resize(Size::default(), tick.size(), limits)?;
        self.schedule.push(tick);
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
        self.data_bytes -= due.iter().map(ScheduledTick::size).sum::<Size>().total;
        Ok(due)
    }

    fn edit_attachments(
        &mut self,
        holder: Holder,
        limits: &Limits,
        edit: impl FnOnce(&Attachments) -> Result<Attachments, CarrierError>,
    ) -> Result<(), CarrierError> {
        if let Holder::Cell(pos) = holder {
            return self.edit_extras(pos, limits, |old| {
                Ok(Extras { attachments: edit(&old.attachments)?, ..old })
            });
        }
        let attachments = edit(&self.attachments)?;
        self.commit_resize(self.attachments.size(), attachments.size(), limits)?;
        self.attachments = attachments;
        Ok(())
    }

    fn edit_extras(
        &mut self,
        pos: BlockPos,
        limits: &Limits,
        edit: impl FnOnce(Extras) -> Result<Extras, CarrierError>,
    ) -> Result<(), CarrierError> {
        let old = self.extras(pos)?;
        let before = old.size();
        let new = edit(old)?;
        let after = new.size();
        limits.admit_growth(Limit::CellBytes, before.content, after.content)?;
        self.commit_resize(before, after, limits)?;
        self.locate(pos)?.0.replace_extras(pos.index_in_section(), new);
        Ok(())
    }

    /// A copy of a cell's extras.
    fn extras(&mut self, pos: BlockPos) -> Result<Extras, CarrierError> {
        Ok(self.locate(pos)?.0.extras(pos.index_in_section()).cloned().unwrap_or_default())
    }

    /// A cell's section and its place among the slots.
    fn locate(&mut self, pos: BlockPos) -> Result<(&mut Section, usize), CarrierError> {
        let section = self.sections.get_mut(&pos.section()).ok_or(CarrierError::NoCell(pos))?;
        let at = section.find(pos.index_in_section()).map_err(|_| CarrierError::NoCell(pos))?;
        Ok((section, at))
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

    /// The last check of every change, and its first write.
    #[inline]
    fn commit(&mut self, data_bytes: usize) -> Result<(), CarrierError> {
        self.revision = self.revision.checked_add(1).ok_or(CarrierError::Exhausted)?;
        self.data_bytes = data_bytes;
        Ok(())
    }
}
