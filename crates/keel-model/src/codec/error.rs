use keel_voxel::KeyError;

use crate::{CarrierError, FORMAT_VERSION, MotionError, OverLimit};

/// Why a carrier was not encoded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EncodeError {
    /// A cell's state is not one that this registry would accept in a cell.
    #[error(transparent)]
    State(#[from] CarrierError),
    /// Its latest changes may yet be rolled back.
    #[error("the carrier has an open savepoint")]
    SavepointOpen,
    /// Even within the hard caps, this takes about a gibibyte of distinct state names.
    #[error("the record would be larger than the format's 2 GiB")]
    TooLarge,
}

/// Why bytes were not decoded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DecodeError {
    /// The bytes do not start with a record's header.
    #[error("the data is not a carrier record")]
    NotARecord,
    /// The record was cut short, or has bytes after its end.
    #[error("the record's body has {found} bytes, but its header says {stated}")]
    WrongLength {
        /// The bytes after the header.
        found: usize,
        /// What the header gives.
        stated: u32,
    },
    /// The record changed after it was written.
    #[error("the record is damaged: its checksum does not match")]
    BadChecksum,
    /// The record is intact, and of this other version of the format.
    #[error("the record has format version {0}, and only version {FORMAT_VERSION} is supported")]
    UnsupportedVersion(u32),
    /// No carrier within the limits has so long a record, so it was not read.
    #[error("a record of {found} bytes is longer than the {allowed} that the limits allow")]
    TooLong {
        /// The record's length.
        found: usize,
        /// The longest record under these limits.
        allowed: usize,
    },
    /// The checksum matches, but the parts of the record do not fit together.
    #[error("the record is malformed: {0}")]
    Malformed(&'static str),
    /// The dimension, an attachment or a scheduled tick has a bad key.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// The record describes a carrier that could not have been built under these limits.
    #[error(transparent)]
    Refused(#[from] CarrierError),
    /// The registry has no state with this name. Nothing else is wrong with the record, so it
    /// will load once its states are known.
    #[error("the block state {0:?} is not in the registry")]
    UnknownState(String),
}

impl From<OverLimit> for DecodeError {
    fn from(error: OverLimit) -> Self {
        Self::Refused(error.into())
    }
}

impl From<MotionError> for DecodeError {
    fn from(error: MotionError) -> Self {
        Self::Refused(error.into())
    }
}
