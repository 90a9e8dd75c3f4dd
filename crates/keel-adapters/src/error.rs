use keel_model::CarrierError;
use keel_voxel::{BlockPos, StateId};

/// Why a level could not be read or changed. The operation that fails changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LevelError {
    /// The position is not loaded. That is never air.
    #[error("the block at {0} is not available")]
    Unavailable(BlockPos),
    /// The position is empty.
    #[error("there is no block at {0}")]
    NoBlock(BlockPos),
    /// The host cannot read or write the payload at this position, which keeps its bytes.
    #[error("the payload at {0} is unusable: {1}")]
    Payload(BlockPos, PayloadError),
    /// A block would change to a state that the registry lacks.
    #[error("the registry has no block state {0}")]
    UnknownState(String),
    /// Only a bridge takes or gives an outside signal.
    #[error("the block at {0} is not a bridge")]
    NotABridge(BlockPos),
    /// The carrier refused a write, as at a limit.
    #[error(transparent)]
    Carrier(#[from] CarrierError),
    /// The host or an adapter refused, for this reason of its own.
    #[error("{0}")]
    Refused(String),
}

/// The host's reason why it cannot read or write a payload.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PayloadError(pub String);

/// Why a block may not board a carrier. A name is that of the block, without properties.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    /// It ticks in the world, and would stop aboard.
    #[error("{0} ticks and has no adapter")]
    Ticker(String),
    /// It has a payload, which may depend on where the block is.
    #[error("{0} is a block entity with no adapter")]
    BlockEntity(String),
    /// Its adapter says so.
    #[error("{0} must stay ashore")]
    StaysAshore(String),
    /// It is part of a piston's unfinished move.
    #[error("a piston is still moving this block")]
    MovingPiston,
    /// The registry does not know it.
    #[error("block state {} has no name in the registry", .0.0)]
    Unnamed(StateId),
}
