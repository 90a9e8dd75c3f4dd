use std::fmt;

use keel_model::Uuid;
use keel_voxel::{ChunkPos, Key};

/// Something that owns blocks or items and is saved as one piece. The store saves carriers, and
/// the host saves the rest.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// A carrier, in whichever dimension it is.
    Carrier(Uuid),
    /// The blocks of a chunk, and whatever the host saves with them.
    Chunk {
        /// Where the chunk is.
        dimension: Key,
        /// Which chunk.
        pos: ChunkPos,
    },
    /// The entities of a chunk, for a host that saves them apart from its blocks.
    Entities {
        /// Where the chunk is.
        dimension: Key,
        /// Which chunk.
        pos: ChunkPos,
    },
    /// An entity with a save of its own.
    Entity(Uuid),
    /// A player's file.
    Player(Uuid),
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Carrier(uuid) => write!(f, "carrier {uuid}"),
            Self::Chunk { dimension, pos } => write!(f, "{pos} in {dimension}"),
            Self::Entities { dimension, pos } => write!(f, "the entities of {pos} in {dimension}"),
            Self::Entity(uuid) => write!(f, "entity {uuid}"),
            Self::Player(uuid) => write!(f, "player {uuid}"),
        }
    }
}

/// The number of a commit. A holder's stamp is that of the last commit that captured it, or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp(pub u64);

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
