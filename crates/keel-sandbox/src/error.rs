use std::io;

use keel_model::Uuid;
use keel_server::{Refusal, SaveError};
use keel_store::Stamp;
use keel_voxel::{BlockPos, Key};

use crate::Sandbox;

/// Why the sandbox refused or failed. None of these loses anything.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Error {
    /// The server refused, or would have.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Keel's store refused or failed.
    #[error(transparent)]
    Store(#[from] keel_store::Error),
    /// A mod could not be started.
    #[error(transparent)]
    Mod(#[from] keel_mod_host::LoadError),
    /// A mod's block did nothing, for this reason.
    #[error("{0}")]
    ModRefused(String),
    /// A state or a build is not valid.
    #[error(transparent)]
    Build(#[from] keel_builds::Error),
    /// One of the sandbox's files could not be read or written. A write is tried again.
    #[error("{file}: {message}")]
    Io { file: String, kind: io::ErrorKind, message: String },
    /// One of the sandbox's files, or the journal's image of it, cannot be used. It is left alone.
    #[error("{file} cannot be loaded: {cause}")]
    Damaged { file: String, cause: String },
    /// The `world` has seen a commit that the `store` has not.
    #[error(
        "the world was saved after commit {world}, but its store ends at commit {store}: \
         restore both from the same backup"
    )]
    RolledBack { world: Stamp, store: Stamp },
    /// The options describe a dimension that cannot be.
    #[error("dimension {0} {1}")]
    BadDimension(Key, &'static str),
    /// No block or player can be here.
    #[error("{0} is outside the world")]
    OutsideWorld(BlockPos),
    /// The request would load so many chunks.
    #[error("{0} chunks are more than the limit of {max}", max = Sandbox::MAX_CHUNKS)]
    TooManyChunks(usize),
    /// Only a block entity has a handle.
    #[error("there is no block entity at {0}")]
    NoBlockEntity(BlockPos),
    /// The player has not joined, or has left.
    #[error("player {0} is not in the game")]
    NoPlayer(Uuid),
    /// There is no such entity.
    #[error("there is no entity {0}")]
    NoEntity(Uuid),
    /// A player or cart cannot be spawned, a cart cannot be teleported, or
    /// the UUID, velocity or heading cannot be used.
    #[error("no entity can be like that")]
    BadEntity,
    /// The player has none of the item that a block costs.
    #[error("the player has no such item")]
    NoItem,
    /// The block has no inventory, or the player has none open.
    #[error("there is no menu")]
    NoMenu,
    /// The entity sits in no cart.
    #[error("entity {0} is not in a cart")]
    NotRiding(Uuid),
    /// The block belongs to the world.
    #[error("only a carrier has seats")]
    NoSeat,
}

impl Error {
    pub(crate) fn io(file: &str, error: &io::Error) -> Self {
        Self::Io { file: file.into(), kind: error.kind(), message: error.to_string() }
    }

    pub(crate) fn damaged(file: &str, cause: impl ToString) -> Self {
        Self::Damaged { file: file.into(), cause: cause.to_string() }
    }
}

impl From<SaveError> for Error {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::SavepointOpen => Refusal::SavepointOpen.into(),
            SaveError::Store(error) => error.into(),
        }
    }
}
