use keel_adapters::{LevelError, PayloadError, RotationRefusal, Unsupported};
use keel_contact::{GeometryError, Halt, Obstacle};
use keel_model::{CarrierError, MotionError, OverLimit, Uuid};
use keel_rails::RailError;
use keel_residency::Pause;
use keel_store::Holder;
use keel_voxel::{BlockPos, Key, Unavailable};

use crate::{Action, CarriageError};

/// Why a request was refused. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// No carrier has this UUID and generation.
    #[error("the carrier no longer exists")]
    StaleCarrier,
    /// The cell or block that the handle names is gone.
    #[error("the block at {0} is no longer the same one")]
    StaleBlock(BlockPos),
    /// The hit was taken before the cell last changed, or at a revision that is yet to come.
    #[error("the cell has changed since it was seen")]
    StaleHit,
    /// The hit is too far from the caller, or is not on its cell.
    #[error("the cell is out of reach")]
    OutOfReach,
    /// The carrier is kept in the store, but cannot be loaded, for this reason.
    #[error("the carrier is in quarantine: {0}")]
    Quarantined(String),
    /// The carrier or its chunks are not ready. They have been asked for, so try again later.
    #[error(transparent)]
    Paused(#[from] Pause),
    /// The host has no such dimension, or has parked it.
    #[error("dimension {0} is not running")]
    NoDimension(Key),
    /// The host has not loaded this part of the world.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// The host does not let the caller do this to the carrier or cart.
    #[error("the caller has no permission for {0:?} on this carrier or cart")]
    Forbidden(Action),
    /// The host does not let the caller change this block of the world.
    #[error("the block at {0} is protected")]
    Protected(BlockPos),
    /// The host's review said no, for this reason.
    #[error("vetoed: {0}")]
    Vetoed(String),
    /// The host's review changed what the request would do.
    #[error("the blocks changed during the review")]
    Changed,
    /// The selection is all air.
    #[error("nothing is selected")]
    EmptySelection,
    /// The selection has more positions than this, which is the limit.
    #[error("the selection spans more than {0} positions")]
    SelectionTooLarge(usize),
    /// A flood fill found more blocks than this, which is the limit.
    #[error("more than {0} blocks are joined together; the build may touch the ground")]
    Grounded(usize),
    /// This block can never be moved.
    #[error("the block at {0} is fixed in place")]
    Fixed(BlockPos),
    /// This block has no adapter.
    #[error("the block at {0} cannot be carried: {1}")]
    Unsupported(BlockPos, Unsupported),
    /// This block needs an attachment that nothing in the game understands.
    #[error("the block at {0} has the unknown required attachment {1}")]
    UnknownAttachment(BlockPos, Key),
    /// A carrier already has this UUID.
    #[error("there is already a carrier {0}")]
    UuidTaken(Uuid),
    /// The carrier's cells do not lie on blocks.
    #[error("the carrier is not lined up with the block grid")]
    OffGrid,
    /// This cell has no state for the carrier's rotation.
    #[error("the cell at {0} cannot be turned: {1}")]
    Unturnable(BlockPos, RotationRefusal),
    /// A cell would land on this block.
    #[error("the block at {0} is in the way")]
    Occupied(BlockPos),
    /// A cell would land here, above or below the world.
    #[error("{0} is beyond the world's height limits")]
    OutOfHeight(BlockPos),
    /// This cell of the terrain or of a carrier is in the way.
    #[error("{place} is in the way at {1}", place = describe(.0))]
    Obstructed(Obstacle, BlockPos),
    /// This actor is in the way.
    #[error("actor {0} is in the way")]
    ActorInTheWay(Uuid),
    /// The items do not all fit.
    #[error("there is no room for the items")]
    NoRoom,
    /// The host has no inventory for this holder.
    #[error("{0} has no inventory")]
    NoInventory(Holder),
    /// The host cannot tell what this cell holds, so it is not broken.
    #[error("the payload at {0} is unusable: {1}")]
    Payload(BlockPos, PayloadError),
    /// There is not enough of this item to pay with.
    #[error("there is not enough {0}")]
    Lacking(Key),
    /// What this cart holds cannot be read or written, so it is left alone.
    #[error("the cargo of cart {0} is unusable")]
    Cargo(Uuid),
    /// The game has no block for the rail that would be here.
    #[error("there is no block for the rail at {0}")]
    NoRailState(BlockPos),
    /// The store's rails of this dimension cannot be loaded, for this reason, and are left alone.
    #[error("the rails of {0} cannot be loaded: {1}")]
    RailsUnreadable(Key, String),
    /// The rails refused, as for a cart that no longer exists.
    #[error(transparent)]
    Rails(#[from] RailError),
    /// The request does not suit a carriage or its bogies.
    #[error(transparent)]
    Carriage(#[from] CarriageError),
    /// Savepoints are nested [`Savepoint::MAX_DEPTH`](crate::Savepoint::MAX_DEPTH) deep.
    #[error("too many savepoints are open")]
    TooDeep,
    /// A tick or a save must wait for the root commit.
    #[error("a savepoint is open")]
    SavepointOpen,
    /// The model refused, as at a limit.
    #[error(transparent)]
    Carrier(#[from] CarrierError),
    /// A block's adapter refused.
    #[error(transparent)]
    Level(#[from] LevelError),
    /// A contact query had no answer.
    #[error(transparent)]
    Contact(#[from] Halt),
    /// A box or a ray is invalid.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

impl From<MotionError> for Refusal {
    fn from(error: MotionError) -> Self {
        Self::Carrier(error.into())
    }
}

impl From<OverLimit> for Refusal {
    fn from(error: OverLimit) -> Self {
        Self::Carrier(error.into())
    }
}

fn describe(obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Terrain => "the terrain".into(),
        Obstacle::Body(uuid) => format!("carrier {uuid}"),
    }
}
