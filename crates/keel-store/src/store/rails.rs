//! The records of track and carts. They are opaque here, and stay until a commit deletes them.

use std::fmt;

use bytes::Bytes;
use keel_voxel::Key;

use super::Store;
use crate::{Error, record::Subject};

/// Names a record of track or carts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RailKey {
    /// Whose rails it is part of.
    pub dimension: Key,
    /// Which part, in the terms of `keel-rails`.
    pub name: [u8; 17],
}

impl fmt::Display for RailKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [tag, number @ ..] = self.name;
        write!(f, "rail record {tag}:{:x} of {}", u128::from_be_bytes(number), self.dimension)
    }
}

impl Store {
    /// Has the next commit write a record, or with `None` delete it. A cart's items are safe if
    /// its record goes into the same commit as the holders that it has traded with.
    pub fn put_rail_record(&mut self, key: RailKey, record: Option<Bytes>) {
        self.next.rails.insert(key, record);
    }

    /// The rail records as of the last durable commit, in order. Reads nothing from the disk.
    pub fn rails(&self) -> impl ExactSizeIterator<Item = &RailKey> {
        self.rails.iter()
    }

    /// One of the [`rails`](Self::rails) as the file has it, or `None` if it is missing or damaged.
    pub fn rail_record(&self, key: &RailKey) -> Result<Option<Bytes>, Error> {
        self.file.read(&Subject::Rail(key.clone()))
    }
}
