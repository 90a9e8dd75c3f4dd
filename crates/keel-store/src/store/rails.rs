//! The records of track and carts. They are opaque here, and stay until a commit deletes them.

use bytes::Bytes;

use super::Store;
use crate::{Error, Holder, record::Subject};

impl Store {
    /// The [rail](Holder::is_rail) holders that have a record as of the last durable commit, in
    /// order. Reads nothing from the disk.
    pub fn rails(&self) -> impl ExactSizeIterator<Item = &Holder> {
        self.rails.iter()
    }

    /// The image that was last committed of a settled rail holder, if it has a record.
    pub fn rail_record(&self, holder: &Holder) -> Result<Option<Bytes>, Error> {
        self.require_settled(holder)?;
        if !self.rails.contains(holder) {
            return Ok(None);
        }
        let record = self.file.read(&Subject::Image(holder.clone()))?;
        record.map(Some).ok_or_else(|| Error::DamagedRail(holder.clone()))
    }
}
