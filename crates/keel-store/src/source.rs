use std::fmt;

use bytes::Bytes;
use keel_model::{Carrier, Uuid};
use keel_voxel::Registry;

use crate::Holder;

/// The game as it stands at a tick boundary, from which a commit captures its holders.
pub trait Source {
    /// All of a linked holder that is not a carrier. One that has ceased to exist needs an image
    /// that says so, such as an empty one. `None` refuses the commit.
    fn image(&mut self, holder: &Holder) -> Option<Image>;

    /// A linked or changed carrier, with the registry of its states. `None` means that it has been
    /// removed, and **deletes it from the store**.
    fn carrier(&self, uuid: Uuid) -> Option<(&Carrier, &dyn Registry)>;
}

/// The whole of a holder, in the host's own format.
pub enum Image {
    /// Already encoded.
    Ready(Bytes),
    /// To be encoded by the writer, from a snapshot that later ticks cannot change.
    Deferred(Box<dyn FnOnce() -> Bytes + Send>),
}

impl Image {
    /// The longest image.
    pub const MAX_BYTES: usize = 1 << 30;

    /// An image that the writer encodes.
    pub fn deferred(encode: impl FnOnce() -> Bytes + Send + 'static) -> Self {
        Self::Deferred(Box::new(encode))
    }

    /// The bytes, encoded now if they have not been.
    pub fn into_bytes(self) -> Bytes {
        match self {
            Self::Ready(bytes) => bytes,
            Self::Deferred(encode) => encode(),
        }
    }
}

impl From<Bytes> for Image {
    fn from(bytes: Bytes) -> Self {
        Self::Ready(bytes)
    }
}

impl From<Vec<u8>> for Image {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Ready(bytes.into())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ready(bytes) => write!(f, "Ready({} bytes)", bytes.len()),
            Self::Deferred(_) => f.write_str("Deferred"),
        }
    }
}
