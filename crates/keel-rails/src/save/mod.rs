//! Rails as records that a store keeps as opaque bytes. `docs/rails.md` gives the layout.

mod envelope;
mod load;
mod read;
mod record;
mod write;

pub use envelope::FORMAT_VERSION;
use keel_model::Uuid;
use keel_voxel::{ChunkPos, KeyError};
pub use load::{Damage, Loaded};

use crate::RailError;

/// Names a record among those of one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RecordKey {
    /// The time, and the events for blocks that the host has yet to take.
    Clock,
    /// The rails of a chunk.
    Track(ChunkPos),
    /// A cart's type, payload and the like.
    Cart(Uuid),
    /// A train's place and motion.
    Train(u64),
    /// The events kept for a chunk.
    Kept(ChunkPos),
}

impl RecordKey {
    /// The key as a store keeps it: a tag, then a big-endian number.
    pub fn to_bytes(self) -> [u8; 17] {
        let pack = |chunk: ChunkPos| u128::from(chunk.x as u32) << 32 | u128::from(chunk.z as u32);
        let (tag, number) = match self {
            Self::Clock => (0, 0),
            Self::Track(chunk) => (1, pack(chunk)),
            Self::Cart(cart) => (2, cart.as_u128()),
            Self::Train(serial) => (3, serial.into()),
            Self::Kept(chunk) => (4, pack(chunk)),
        };
        let mut bytes = [tag; 17];
        bytes[1..].copy_from_slice(&number.to_be_bytes());
        bytes
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (tag, number) = bytes.split_first()?;
        let number = u128::from_be_bytes(number.try_into().ok()?);
        let chunk = ChunkPos::new((number >> 32) as i32, number as i32);
        let key = match tag {
            0 => Self::Clock,
            1 => Self::Track(chunk),
            2 => Self::Cart(Uuid::from_u128(number)),
            3 => Self::Train(number as u64),
            4 => Self::Kept(chunk),
            _ => return None,
        };
        (key.to_bytes() == bytes).then_some(key)
    }
}

/// A record to write or delete.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// Which.
    pub key: RecordKey,
    /// Its bytes, or `None` to delete it if it is there.
    pub record: Option<Vec<u8>>,
}

/// Why a record, or a whole save, cannot be loaded.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DecodeError {
    #[error("this is not a rail record")]
    NotARecord,
    #[error("the record's checksum does not match its contents and key")]
    BadChecksum,
    #[error("the record is in format {0}, and this version of Keel reads format {FORMAT_VERSION}")]
    UnsupportedVersion(u32),
    #[error("the record is malformed: {0}")]
    Malformed(&'static str),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Value(#[from] RailError),
}
