use keel_model::{MotionError, OverLimit};
use keel_voxel::{Key, KeyError};

use crate::ClientId;

/// Why a message or a request was not accepted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A message, post or record is over its limit. Nothing changed.
    #[error("{found} bytes are more than the limit of {allowed}")]
    TooLarge {
        /// Its size.
        found: usize,
        /// The limit.
        allowed: usize,
    },
    /// The message was cut short or altered, and counts as lost. Nothing changed.
    #[error("the message does not match its checksum")]
    Damaged,
    /// The peer sent what no honest one would. The connection has ended.
    #[error("the peer broke the protocol: {0}")]
    Protocol(#[from] Malformed),
    /// The server will not have this client. The connection has ended.
    #[error("the server refused the client: {0}")]
    Refused(#[from] Refusal),
    /// The connection ended with an earlier error.
    #[error("the connection has ended")]
    Ended,
    /// Too much waits to be sent. Nothing changed; try again in a later tick.
    #[error("too much is waiting to be sent")]
    Backlogged,
    /// The client was never connected, or has been disconnected.
    #[error("client {} is not connected", .0.0)]
    NoClient(ClientId),
    /// The setting with this name is outside its documented range.
    #[error("`{0}` is out of range")]
    BadSetting(&'static str),
}

/// What is wrong with bytes that did match their checksum.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Malformed {
    /// They end in the middle of a value.
    #[error("a value is cut short")]
    CutShort,
    /// This value is not one that the format allows here.
    #[error("invalid {0}")]
    Invalid(&'static str),
    /// A name is not a key.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// A pose is not one that a carrier can have.
    #[error(transparent)]
    Pose(#[from] MotionError),
}

/// Why a client may not join.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// The server speaks only this version of the protocol.
    #[error("the server speaks version {0} of the protocol")]
    Version(u32),
    /// The client lacks a feature that the server requires.
    #[error("the server requires the feature {0}")]
    MissingFeature(Key),
    /// The server allows carriers larger than the client accepts.
    #[error("the server allows larger carriers than the client accepts")]
    Limits,
}

/// Why a client cannot show a carrier. The connection goes on.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CarrierFault {
    /// The snapshot is not the one that its manifest describes. A fresh one is asked for.
    #[error("the snapshot does not match its checksum")]
    Checksum,
    /// The snapshot cannot be read.
    #[error("the snapshot is malformed: {0}")]
    Malformed(#[from] Malformed),
    /// The carrier is over [`ClientConfig::limits`](crate::ClientConfig::limits).
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
    /// It would take the client past [`memory_bytes`](crate::ClientConfig::memory_bytes).
    #[error("the client has no memory left for the carrier")]
    Memory,
    /// The client has no block state with this name.
    #[error("the block state {0:?} is unknown")]
    UnknownState(String),
    /// This generation of the carrier, or a later one, has been removed.
    #[error("the carrier has been removed")]
    OldGeneration,
}
