//! Where machines run: the cells of a carrier, or a dimension of the host's world.

use keel_model::{Attachment, Bytes, ScheduledTick};
use keel_voxel::{BlockPos, Key, StateId};

use crate::LevelError;

/// Blocks that can be read. A [`Carrier`](keel_model::Carrier) is one.
///
/// A position that is not loaded gives [`LevelError::Unavailable`]. One where no block can ever
/// be, such as above the height limit, is empty.
pub trait Cells {
    /// The state at a position, or `None` for air.
    fn state_at(&self, pos: BlockPos) -> Result<Option<StateId>, LevelError>;

    /// The payload at a position.
    fn payload_at(&self, pos: BlockPos) -> Result<Option<&[u8]>, LevelError>;

    /// The attachments at a position.
    fn attachments_at(&self, pos: BlockPos) -> Result<&[Attachment], LevelError>;

    /// Every pending tick, in any order.
    fn pending_ticks(&self) -> Box<dyn Iterator<Item = ScheduledTick> + '_>;

    /// Whether a tick of this kind is pending at a position. The default looks through them all.
    fn has_pending_tick(&self, pos: BlockPos, kind: &Key) -> bool {
        self.pending_ticks().any(|tick| tick.pos == pos && tick.kind == *kind)
    }
}

/// Blocks that can be changed. [`Aboard`](crate::Aboard) makes one of a carrier.
///
/// A write happens whole or not at all. Machines never add or remove a block.
pub trait Blocks: Cells {
    /// Changes a block's state. It keeps its payload, attachments and pending ticks.
    fn set_state(&mut self, pos: BlockPos, state: StateId) -> Result<(), LevelError>;

    /// Gives a block this payload.
    fn set_payload(&mut self, pos: BlockPos, payload: Bytes) -> Result<(), LevelError>;

    /// Adds an attachment to a block, or replaces the one with its key.
    fn set_attachment(&mut self, pos: BlockPos, attachment: Attachment) -> Result<(), LevelError>;

    /// Removes the block's attachment named `key`.
    fn remove_attachment(&mut self, pos: BlockPos, key: &Key) -> Result<(), LevelError>;

    /// Queues a tick.
    fn schedule(&mut self, tick: ScheduledTick) -> Result<(), LevelError>;

    /// Moves the clock on by one, and hands over the ticks that are then due, in running order.
    fn advance_clock(&mut self) -> Result<Vec<ScheduledTick>, LevelError>;

    /// Takes back a due tick that could not run. No limit on growth should refuse it.
    fn put_back(&mut self, tick: ScheduledTick) -> Result<(), LevelError> {
        self.schedule(tick)
    }

    /// Opens a savepoint over all of the above. Savepoints nest.
    fn begin(&mut self);

    /// Closes the innermost savepoint. Its changes stand, unless an outer one rolls back.
    fn keep(&mut self);

    /// Closes the innermost savepoint, and undoes its changes.
    fn roll_back(&mut self);

    /// Items, fluid or energy went from one block to another, so a save must have both blocks as
    /// they were or both as they are. It is called inside the savepoint of the move.
    fn transferred(&mut self, from: BlockPos, to: BlockPos);
}
