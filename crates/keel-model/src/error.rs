use keel_voxel::{BlockPos, Key, StateId};

use crate::{Attachment, MotionError, OverLimit};

/// Why a carrier was not built or changed. A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CarrierError {
    /// The carrier would grow past a limit.
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
    /// The pose is invalid, or a cell would lie beyond the world border.
    #[error(transparent)]
    Motion(#[from] MotionError),
    /// Two cells would share this position.
    #[error("there is already a cell at {0}")]
    Occupied(BlockPos),
    /// The position is empty.
    #[error("there is no cell at {0}")]
    NoCell(BlockPos),
    /// The state could not be saved and loaded again: the registry gives it no name, a name that
    /// leads elsewhere, or one longer than [`Cell::MAX_STATE_NAME`](crate::Cell::MAX_STATE_NAME).
    #[error("block state {} has no usable canonical name in the registry", .0.0)]
    UnnamedState(StateId),
    /// Air is the absence of a cell.
    #[error("block state {} is air, which no cell may hold", .0.0)]
    Air(StateId),
    /// One cell was given two attachments with this key.
    #[error("a cell has two attachments named {0}")]
    DuplicateAttachment(Key),
    /// A cell or the carrier would have more than [`Attachment::MAX_PER_HOLDER`].
    #[error("a cell or carrier may have at most {} attachments", Attachment::MAX_PER_HOLDER)]
    TooManyAttachments,
    /// There is no attachment to remove.
    #[error("there is no attachment named {0}")]
    NoAttachment(Key),
    /// The number is not a [`Priority`](crate::Priority).
    #[error("{0} is not a tick priority from -3 to 3")]
    BadPriority(i8),
    /// The carrier is already past this revision.
    #[error("the carrier is already past revision {0}")]
    EarlierRevision(u64),
    /// Wrapping around would make stale handles look current.
    #[error("the carrier has used up its revisions or cell epochs")]
    Exhausted,
}
