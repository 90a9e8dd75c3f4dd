use std::{
    io::{self, ErrorKind},
    panic::{AssertUnwindSafe, catch_unwind},
};

use keel_model::{DecodeError, EncodeError, Uuid};
use keel_voxel::Key;

use crate::{FILE_NAME, Holder, Image, RailKey, SCHEMA_VERSION, Stamp};

/// Why the store refused or failed. None of these loses anything.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store had to exist, and does not.
    #[error("there is no store: {FILE_NAME} is missing")]
    Missing,
    /// Another process, or another [`Store`](crate::Store) in this one, has it open.
    #[error("the store is in use by another process")]
    Locked,
    /// The store is intact, and of this other version.
    #[error("the store has schema version {0}, and only version {SCHEMA_VERSION} is supported")]
    UnsupportedSchema(u32),
    /// The file has damage that is not confined to records, or is not a store.
    #[error("{FILE_NAME} is damaged or is not a store: {0}")]
    Corrupt(String),
    /// There is no room to write. A commit is repeated until there is.
    #[error("the disk is full")]
    DiskFull,
    /// The disk failed in another way. A commit is repeated.
    #[error("the disk failed: {message}")]
    Io {
        /// As the disk reported it.
        kind: ErrorKind,
        /// As the disk reported it.
        message: String,
    },
    /// The store was opened with [`Store::inspect`](crate::Store::inspect).
    #[error("the store is open for inspection only")]
    ReadOnly,
    /// The carrier's latest changes may yet be rolled back.
    #[error("carrier {0} cannot be saved while it has an open savepoint")]
    SavepointOpen(Uuid),
    /// The carrier has a state that the registry would not load again.
    #[error("carrier {0} cannot be saved: {1}")]
    Unencodable(Uuid, EncodeError),
    /// The host let go of a linked holder.
    #[error("the host has no image of {0}, which is linked")]
    NoImage(Holder),
    /// A deferred image panicked, with this message.
    #[error("encoding the image of {0} panicked: {1}")]
    ImagePanicked(Holder, String),
    /// An image has this many bytes.
    #[error("the image of {0} has {1} bytes, over the limit of {max}", max = Image::MAX_BYTES)]
    ImageTooLarge(Holder, usize),
    /// The host's file has seen a commit that the store has not.
    #[error(
        "{holder} was saved after commit {file}, but the store ends at commit {sequence}: \
         restore the world and the store from the same backup"
    )]
    RolledBack {
        /// Whose file it is.
        holder: Holder,
        /// The file's stamp.
        file: Stamp,
        /// The store's last commit.
        sequence: Stamp,
    },
    /// The journal's image may be newer than the host's file, and cannot be read.
    #[error("the journal's image of {0} is damaged")]
    DamagedImage(Holder),
    /// The copy in memory is newer than any on disk.
    #[error("{0} cannot be loaded while it has changes that are not durable")]
    Unsettled(Holder),
    /// The store has no such carrier.
    #[error("the store has no carrier {0}")]
    NoCarrier(Uuid),
}

/// Why a carrier was not loaded. Its records stay in the store as they are.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Quarantine {
    /// It loads once the registry has this state.
    #[error("the block state {0:?} is not in the registry")]
    UnknownState(String),
    /// It loads once the host knows this attachment.
    #[error("the required attachment {0} is unknown")]
    UnknownAttachment(Key),
    /// Its cells are intact, and in this other version of the carrier format.
    #[error("its cells have format version {0}, which is not supported")]
    UnsupportedVersion(u32),
    /// One of its records is damaged or missing.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The records could not be read, so nothing is known to be wrong with them.
    #[error(transparent)]
    Unavailable(#[from] Error),
}

/// Something that [`Store::check`](crate::Store::check) found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    /// No host can load this carrier.
    #[error("carrier {0} cannot be loaded: {1}")]
    Carrier(Uuid, Quarantine),
    /// This holder's journal image is damaged.
    #[error("the journal's image of {0} is damaged")]
    Image(Holder),
    /// This record of track or carts is damaged.
    #[error("{0} is damaged")]
    Rail(RailKey),
    /// Damage that belongs to no one holder.
    #[error("{FILE_NAME} is damaged: {0}")]
    File(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Self::DiskFull,
            kind => Self::Io { kind, message: error.to_string() },
        }
    }
}

impl From<DecodeError> for Quarantine {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::UnknownState(name) => Self::UnknownState(name),
            DecodeError::UnsupportedVersion(version) => Self::UnsupportedVersion(version),
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// Runs `work`, and turns a panic into its message.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").into()
    })
}
