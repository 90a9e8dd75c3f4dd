//! A carrier as a level. Positions are local, and all that is not a cell is air.

use keel_model::{Attachment, Bytes, Carrier, Limits, ScheduledTick, Site};
use keel_voxel::{BlockPos, Key, Registry, StateId};

use crate::{Blocks, Cells, LevelError};

/// The [`Blocks`] of a carrier, in its local coordinates. Nothing outside it exists.
pub struct Aboard<'a> {
    /// What is read and changed.
    pub carrier: &'a mut Carrier,
    /// What its growth is held to.
    pub limits: &'a Limits,
    /// What its states are checked against.
    pub registry: &'a dyn Registry,
}

impl Cells for Carrier {
    fn state_at(&self, pos: BlockPos) -> Result<Option<StateId>, LevelError> {
        Ok(self.state(pos))
    }

    fn payload_at(&self, pos: BlockPos) -> Result<Option<&[u8]>, LevelError> {
        Ok(self.cell(pos).and_then(|cell| cell.payload).map(|payload| &payload[..]))
    }

    fn attachments_at(&self, pos: BlockPos) -> Result<&[Attachment], LevelError> {
        Ok(self.cell(pos).map_or(&[], |cell| cell.attachments))
    }

    fn pending_ticks(&self) -> Box<dyn Iterator<Item = ScheduledTick> + '_> {
        Box::new(self.scheduled_ticks())
    }

    fn has_pending_tick(&self, pos: BlockPos, kind: &Key) -> bool {
        self.scheduled_ticks_at(pos).any(|tick| tick.kind == *kind)
    }
}

impl Cells for Aboard<'_> {
    fn state_at(&self, pos: BlockPos) -> Result<Option<StateId>, LevelError> {
        self.carrier.state_at(pos)
    }

    fn payload_at(&self, pos: BlockPos) -> Result<Option<&[u8]>, LevelError> {
        self.carrier.payload_at(pos)
    }

    fn attachments_at(&self, pos: BlockPos) -> Result<&[Attachment], LevelError> {
        self.carrier.attachments_at(pos)
    }

    fn pending_ticks(&self) -> Box<dyn Iterator<Item = ScheduledTick> + '_> {
        self.carrier.pending_ticks()
    }

    fn has_pending_tick(&self, pos: BlockPos, kind: &Key) -> bool {
        self.carrier.has_pending_tick(pos, kind)
    }
}

impl Blocks for Aboard<'_> {
    fn set_state(&mut self, pos: BlockPos, state: StateId) -> Result<(), LevelError> {
        Ok(self.carrier.set_state(pos, state, self.registry)?)
    }

    fn set_payload(&mut self, pos: BlockPos, payload: Bytes) -> Result<(), LevelError> {
        Ok(self.carrier.set_payload(pos, Some(payload), self.limits)?)
    }

    fn set_attachment(&mut self, pos: BlockPos, attachment: Attachment) -> Result<(), LevelError> {
        Ok(self.carrier.set_attachment(Site::Cell(pos), attachment, self.limits)?)
    }

    fn remove_attachment(&mut self, pos: BlockPos, key: &Key) -> Result<(), LevelError> {
        Ok(self.carrier.remove_attachment(Site::Cell(pos), key)?)
    }

    fn schedule(&mut self, tick: ScheduledTick) -> Result<(), LevelError> {
        Ok(self.carrier.schedule(tick, self.limits)?)
    }

    fn advance_clock(&mut self) -> Result<Vec<ScheduledTick>, LevelError> {
        Ok(self.carrier.advance_clock()?)
    }

    fn put_back(&mut self, tick: ScheduledTick) -> Result<(), LevelError> {
        Ok(self.carrier.schedule(tick, &Limits::HARD_CAPS)?)
    }

    fn begin(&mut self) {
        self.carrier.begin();
    }

    fn keep(&mut self) {
        self.carrier.keep();
    }

    fn roll_back(&mut self) {
        self.carrier.roll_back();
    }

    /// A carrier is saved whole, so its cells need no linking.
    fn transferred(&mut self, _from: BlockPos, _to: BlockPos) {}
}
