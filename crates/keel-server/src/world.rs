use std::ops::Range;

use keel_model::{Attachment, Bytes, ScheduledTick};
use keel_voxel::{BlockPos, ChunkArea, StateId, Terrain, Unavailable};

use crate::{Actor, Bounds, Caller};

/// One dimension of the host's world.
///
/// Keel writes only where it has just read, so a write cannot fail. Writes are quiet and may be
/// undone; what follows from them waits for [`Host::blocks_changed`](crate::Host::blocks_changed).
pub trait World: Terrain {
    /// The block at a position, or `None` for air and beyond the [`heights`](Self::heights).
    fn block(&self, pos: BlockPos) -> Result<Option<WorldBlock<&BlockData>>, Unavailable>;

    /// Stores a block, or air, and returns what was there. It records a changed shape in
    /// [`Terrain::changes`] and marks the chunk as unsaved, but drops and updates nothing.
    fn swap(&mut self, pos: BlockPos, block: Option<WorldBlock>) -> Option<WorldBlock>;

    /// A number that no [`BlockData`] in this dimension has had since the game started.
    fn new_epoch(&mut self) -> u64;

    /// The Y coordinates at which there can be blocks.
    fn heights(&self) -> Range<i32>;

    /// Whether a caller may change, take or open the block at a position. By default only the
    /// game itself may.
    fn may_edit(&self, caller: Caller, _pos: BlockPos) -> bool {
        caller == Caller::Game
    }

    /// The pending ticks in these chunks, in the order in which they will run.
    fn scheduled_ticks(&self, area: ChunkArea) -> Vec<ScheduledTick>;

    /// Queues a tick.
    fn schedule(&mut self, tick: ScheduledTick);

    /// Removes the latest pending tick that equals this one.
    fn unschedule(&mut self, tick: &ScheduledTick);

    /// Moves the world's clock on, and hands over the ticks that are due. Only a host that ticks
    /// its own world through a [`WorldLevel`](crate::WorldLevel) needs it.
    fn advance_clock(&mut self) -> Vec<ScheduledTick> {
        Vec::new()
    }

    /// Calls `visit` once for each actor whose box meets `within`. Others may be visited too. Leave
    /// out entities that carriers should pass through.
    fn actors(&self, _within: Bounds, _visit: &mut dyn FnMut(&Actor)) {}

    /// Takes an actor's new place, heading and berth, in the tick in which carriers moved it.
    fn update_actor(&mut self, _actor: &Actor) {}

    /// This world, if several threads may read its terrain and actors at once.
    fn shared(&self) -> Option<&(dyn World + Sync)> {
        None
    }
}

/// A block of the world, which owns its data or borrows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldBlock<Data = Box<BlockData>> {
    /// Never air.
    pub state: StateId,
    /// Every block entity has some, even with no payload.
    pub data: Option<Data>,
}

/// What a block of the world has besides its state.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockData {
    /// See [`Cell::payload`](keel_model::Cell::payload).
    pub payload: Option<Bytes>,
    /// In any order.
    pub attachments: Vec<Attachment>,
    /// Tells this block from others that have been at its position. It need not be saved.
    pub epoch: u64,
}

impl WorldBlock<&BlockData> {
    /// A copy that shares its bytes with the world's block.
    #[inline]
    pub fn cloned(self) -> WorldBlock {
        WorldBlock { state: self.state, data: self.data.cloned().map(Box::new) }
    }
}
