use bytes::Bytes;
use keel_voxel::Key;

use crate::{CarrierError, size, sorted};

/// Opaque data that the host or a mod keeps on a cell or on a whole carrier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// Unique among the attachments of its holder.
    pub key: Key,
    /// Never read by Keel.
    pub data: Bytes,
    /// Whether a host that does not know `key` must keep the carrier from running. An optional
    /// attachment is carried along untouched.
    pub required: bool,
}

impl Attachment {
    /// The most attachments on one cell, or on the carrier itself.
    pub const MAX_PER_HOLDER: usize = 1024;

    pub(crate) fn size(&self) -> size::Size {
        size::Size::attachment(self.key.as_str().len(), self.data.len())
    }
}

/// The attachments of one holder, in key order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Attachments(Box<[Attachment]>);

impl Attachments {
    pub fn new(mut list: Vec<Attachment>) -> Result<Self, CarrierError> {
        check_count(list.len())?;
        list.sort_unstable_by(|a, b| a.key.cmp(&b.key));
        match list.array_windows().find(|[a, b]| a.key == b.key) {
            Some([twice, _]) => Err(CarrierError::DuplicateAttachment(twice.key.clone())),
            None => Ok(Self(list.into())),
        }
    }

    pub fn as_slice(&self) -> &[Attachment] {
        &self.0
    }

    /// A copy in which `attachment` is added, or replaces the one with its key.
    pub fn with(&self, attachment: Attachment) -> Result<Self, CarrierError> {
        let mut list = self.0.clone();
        match self.find(&attachment.key) {
            Ok(at) => list[at] = attachment,
            Err(at) => sorted::insert(&mut list, at, attachment),
        }
        check_count(list.len()).map(|()| Self(list))
    }

    /// A copy without the attachment named `key`.
    pub fn without(&self, key: &Key) -> Result<Self, CarrierError> {
        let at = self.find(key).map_err(|_| CarrierError::NoAttachment(key.clone()))?;
        let mut list = self.0.clone();
        sorted::remove(&mut list, at);
        Ok(Self(list))
    }

    pub fn size(&self) -> size::Size {
        self.0.iter().map(Attachment::size).sum()
    }

    pub fn heap_bytes(&self) -> usize {
        self.0.iter().map(|held| size_of::<Attachment>() + size::key_heap_bytes(&held.key)).sum()
    }

    fn find(&self, key: &Key) -> Result<usize, usize> {
        self.0.binary_search_by(|held| held.key.cmp(key))
    }
}

impl From<Attachments> for Vec<Attachment> {
    fn from(attachments: Attachments) -> Self {
        attachments.0.into()
    }
}

pub(crate) fn check_count(count: usize) -> Result<(), CarrierError> {
    if count > Attachment::MAX_PER_HOLDER { Err(CarrierError::TooManyAttachments) } else { Ok(()) }
}
