//! How bytes are counted. Edits and the decoder share these rules, so they accept the same carriers.

use std::{iter::Sum, ops::Add};

use keel_voxel::Key;

/// What a part of a carrier counts against the two byte limits. Each overhead is at least what
/// the part takes in a record, and near what it takes in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    /// Payloads, attachments and keys: what `Limits::cell_bytes` bounds.
    pub content: usize,
    /// Content and overheads: what `Limits::carrier_bytes` bounds.
    pub total: usize,
}

impl Size {
    const CELL: usize = 24;
    const PAYLOAD: usize = 64;
    const ATTACHMENT: usize = 128;
    const TICK: usize = 128;

    pub fn cells(count: usize) -> Self {
        Self { content: 0, total: count.saturating_mul(Self::CELL) }
    }

    pub fn payload(bytes: usize) -> Self {
        Self::with_overhead(bytes, Self::PAYLOAD)
    }

    pub fn attachment(key_bytes: usize, data_bytes: usize) -> Self {
        Self::with_overhead(key_bytes.saturating_add(data_bytes), Self::ATTACHMENT)
    }

    pub fn tick(kind_bytes: usize) -> Self {
        Self::with_overhead(kind_bytes, Self::TICK)
    }

    fn with_overhead(content: usize, overhead: usize) -> Self {
        Self { content, total: content.saturating_add(overhead) }
    }
}

/// Saturates, so that an absurd sum is over every limit.
impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            content: self.content.saturating_add(other.content),
            total: self.total.saturating_add(other.total),
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}

/// A key's text and its two reference counts, rounded up as they are allocated.
pub(crate) fn key_heap_bytes(key: &Key) -> usize {
    (2 * size_of::<usize>() + key.as_str().len()).next_multiple_of(size_of::<usize>())
}

/// A `BTreeMap` does not tell its memory, so this takes its nodes at their emptiest: 5 of their
/// 11 entries in use, and one node in 6 holding 12 edges.
pub(crate) fn tree_heap_bytes<K, V>(entries: usize) -> usize {
    let node = 11 * (size_of::<K>() + size_of::<V>()) + 4 * size_of::<usize>();
    entries.div_ceil(5) * node
}
