//! The sandbox's messages. They travel in the posts and records of `keel-tracking`, spelled by
//! `postcard`.

pub(super) mod spelled;

use keel_adapters::Stack;
use keel_model::{Uuid, Vec3};
use keel_server::{Claim, Course};
use keel_voxel::{BlockPos, ChunkPos, Key};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Answer, CartSeat, Look, NetError, Request, RequestId, Secret, error::require};

/// The feature that both ends require. Its number is the version of these messages.
pub fn feature() -> Key {
    Key::new("keel:sandbox_1").expect("the key is well formed")
}

/// The kind of the record that holds a [`Sketch`].
pub const ENTITY: u32 = 1;
/// The kind of the record that holds a [`CartSketch`]. It has the cart's UUID.
pub const CART: u32 = 2;

/// One post from a client.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Call {
    /// The first, and only the first: a player's `name`, and its `secret`.
    Hello { name: String, secret: Secret },
    /// One tick of walking. Each `number` is one more than the last, from 1. `corrections` counts
    /// the [`Update::Course`]s that the `claim` takes into account.
    Stride {
        number: u64,
        corrections: u64,
        #[serde(with = "spelled")]
        claim: Claim,
    },
    /// Anything else.
    Request(RequestId, Request),
}

/// A post from the server is any number of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Update {
    /// The server has run a tick, which allows the client one more stride.
    Tick,
    /// The player has joined. Blocks in the `deferred` states have inside shapes that the client
    /// cannot predict.
    Welcome { deferred: Vec<String> },
    /// The player is now in the dimension `key`, with these `heights`. All terrain is forgotten.
    Dimension {
        #[serde(with = "spelled")]
        key: Key,
        heights: (i32, i32),
    },
    /// The section at height `y` of the next chunk, as `runs` of an index in the `palette` and a
    /// length.
    Section { y: i32, palette: Vec<String>, runs: Vec<(u16, u16)> },
    /// The sections since the last chunk are this one's. Its others are air.
    Chunk(#[serde(with = "spelled")] ChunkPos),
    /// The chunk is out of view.
    Forget(#[serde(with = "spelled")] ChunkPos),
    /// The blocks at these `positions` are now in the `state`.
    Blocks {
        state: String,
        #[serde(with = "spelled")]
        positions: Vec<BlockPos>,
    },
    /// The true `course` after so many `strides`, and the `seat` if the player is in a cart.
    Course {
        strides: u64,
        #[serde(with = "spelled")]
        course: Box<Course>,
        #[serde(with = "spelled")]
        seat: Option<CartSeat>,
    },
    /// The player's slots.
    Inventory(#[serde(with = "spelled")] Vec<Option<Stack>>),
    /// The slots of the open menu, if there is one.
    Menu(#[serde(with = "spelled")] Option<Vec<Option<Stack>>>),
    /// What came of a request.
    Answer(RequestId, Answer),
    /// Words for the player.
    Notice(String),
    /// Why the connection ends.
    Goodbye(String),
}

/// The record of an entity. It is relative to the carrier or cart that the record rides, if any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// What it is.
    pub look: Look,
    /// Its feet, in [`UNITS`](Self::UNITS) to a block.
    pub feet: [i64; 3],
    /// Its yaw, in 256 to a turn.
    pub yaw: u8,
}

/// The record of a cart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CartSketch {
    /// Its type.
    #[serde(with = "spelled")]
    pub kind: Key,
    /// The number of the entity that shows it.
    pub sequence: u64,
    /// The middle of its underside, in [`Sketch::UNITS`] to a block.
    pub position: [i64; 3],
    /// Its yaw, in 65,536 to a turn.
    pub yaw: u16,
    /// How far its front is raised, in the same units.
    pub pitch: i16,
    /// Who has its seat.
    #[serde(with = "spelled")]
    pub rider: Option<Uuid>,
    /// The carrier that it bears.
    #[serde(with = "spelled")]
    pub carriage: Option<Uuid>,
    /// Whether it has fuel.
    pub is_burning: bool,
}

impl Call {
    /// The most bytes in one.
    pub const MAX_BYTES: usize = 8 << 10;

    /// Reads a post.
    pub fn decode(bytes: &[u8]) -> Result<Self, NetError> {
        require(bytes.len() <= Self::MAX_BYTES, "a post is too long")?;
        decode(bytes)
    }
}

impl Update {
    /// Reads the first that is in `post`, and leaves the rest.
    pub fn take(post: &mut &[u8]) -> Result<Self, NetError> {
        let update;
        (update, *post) = postcard::take_from_bytes(post).map_err(NetError::protocol)?;
        Ok(update)
    }
}

impl Sketch {
    /// How finely a position is sent.
    pub const UNITS: f64 = 4096.0;

    /// Reads a record.
    pub fn decode(bytes: &[u8]) -> Result<Self, NetError> {
        decode_record(bytes)
    }

    pub(super) fn units(point: Vec3) -> [i64; 3] {
        point.map(|it| (it * Self::UNITS).round() as i64).into()
    }

    pub(super) fn point(units: [i64; 3]) -> Vec3 {
        units.map(|it| it as f64 / Self::UNITS).into()
    }
}

impl CartSketch {
    /// Reads a record.
    pub fn decode(bytes: &[u8]) -> Result<Self, NetError> {
        decode_record(bytes)
    }
}

/// The bytes of a [`Call`], an [`Update`] or a record.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(message).expect("every message has a spelling")
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, NetError> {
    postcard::from_bytes_exact(bytes).map_err(NetError::protocol)
}

fn decode_record<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, NetError> {
    require(bytes.len() <= 512, "a record is too long")?;
    decode(bytes)
}

pub(super) fn is_name(name: &str) -> bool {
    (1..=32).contains(&name.len()) && !name.contains(char::is_control)
}

/// Whose [`Course`] one is that has been read. The client knows.
pub(super) const NOBODY: Uuid = Uuid::nil();
