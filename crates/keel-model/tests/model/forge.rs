//! Alters records by the offsets in `docs/carrier-format.md`, and repairs their checksums.

pub const REVISION: usize = 24;
pub const TRANSLATION: usize = 32;
pub const PIVOT: usize = 56;
pub const ROTATION: usize = 80;
pub const LAST_EPOCH: usize = 112;
pub const CARRIER_ATTACHMENTS: usize = 116;
pub const NAME_BYTES: usize = 126;
pub const SECTIONS: usize = 142;
pub const INDICES: usize = 150;
pub const STATES: usize = 158;
pub const EPOCHS: usize = 166;
pub const EXTRAS: usize = 174;
pub const ATTACHMENTS: usize = 182;
pub const TICKS: usize = 190;
pub const BLOBS: usize = 206;
const ROOT_BYTES: usize = 214;

#[derive(Clone)]
pub struct Forge(pub Vec<u8>);

impl Forge {
    pub fn at(mut self, position: usize, value: &[u8]) -> Self {
        self.0[position..][..value.len()].copy_from_slice(value);
        let checksum = crc32fast::hash(&self.0[12..]);
        self.0[8..12].copy_from_slice(&checksum.to_le_bytes());
        self
    }

    pub fn root(self, field: usize, value: &[u8]) -> Self {
        let position = self.field(field);
        self.at(position, value)
    }

    /// Writes `offset` bytes into the entries of a list.
    pub fn list(self, field: usize, offset: usize, value: &[u8]) -> Self {
        let position = self.entries(field) + offset;
        self.at(position, value)
    }

    pub fn count(self, list: usize, count: u32) -> Self {
        self.root(list + 4, &count.to_le_bytes())
    }

    /// Points one list at the entries of another.
    pub fn alias(self, list: usize, target: usize) -> Self {
        let offset = self.entries(target) as i32 - self.field(list) as i32;
        self.root(list, &offset.to_le_bytes())
    }

    pub fn text(self, old: &str, new: &str) -> Self {
        let position = self.0.windows(old.len()).position(|bytes| bytes == old.as_bytes());
        self.at(position.unwrap(), new.as_bytes())
    }

    fn field(&self, field: usize) -> usize {
        self.0.len() - ROOT_BYTES + field
    }

    fn entries(&self, list: usize) -> usize {
        let position = self.field(list);
        let offset = i32::from_le_bytes(*self.0[position..].first_chunk().unwrap());
        position.strict_add_signed(offset as isize)
    }
}
