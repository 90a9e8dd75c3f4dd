//! The archived layout. Any change here is a new format version.
//!
//! Entries give lengths and never offsets: each takes the next bytes of its area. So no two can
//! share bytes, and a small record cannot stand for a large carrier.

use rkyv::{Archive, Serialize};

/// The `payload_bytes` of a cell that has attachments only.
pub const NO_PAYLOAD: u32 = u32::MAX;

#[derive(Archive, Serialize, Default)]
pub struct Record {
    pub uuid: [u8; 16],
    pub generation: u64,
    pub revision: u64,
    pub translation: [f64; 3],
    pub pivot: [f64; 3],
    pub rotation_w: f64,
    pub rotation_x: f64,
    pub rotation_y: f64,
    pub rotation_z: f64,
    pub last_epoch: u32,
    /// How many of `attachments`, from the first, are the carrier's own.
    pub carrier_attachments: u16,
    pub dimension: String,
    /// The palette: the length of each name in `names`.
    pub name_bytes: Vec<u16>,
    pub names: String,
    pub sections: Vec<SectionEntry>,
    /// For each cell, its index in its section.
    pub indices: Vec<u16>,
    /// For each cell, its place in the palette.
    pub states: Vec<u32>,
    pub epochs: Vec<u32>,
    pub extras: Vec<ExtrasEntry>,
    pub attachments: Vec<AttachmentEntry>,
    pub ticks: Vec<TickEntry>,
    /// The keys of the attachments, then the kinds of the ticks.
    pub keys: String,
    /// The carrier's attachments, then each cell's payload and attachments.
    pub blobs: Vec<u8>,
}

#[derive(Archive, Serialize)]
pub struct SectionEntry {
    pub pos: [i16; 3],
    /// The cells of this section and of all before it. A running total lets a reader find any
    /// cell with no index of its own.
    pub cells_end: u32,
    pub extras: u16,
}

#[derive(Archive, Serialize)]
pub struct ExtrasEntry {
    pub index: u16,
    pub payload_bytes: u32,
    pub attachments: u16,
}

#[derive(Archive, Serialize)]
pub struct AttachmentEntry {
    pub key_bytes: u16,
    pub data_bytes: u32,
    pub required: bool,
}

#[derive(Archive, Serialize)]
pub struct TickEntry {
    pub pos: [i16; 3],
    pub kind_bytes: u16,
    pub delay: u32,
    pub priority: i8,
}

// Cargo unifies features, so another crate in the host's build could change rkyv's layout.
const _: () = assert!(size_of::<ArchivedRecord>() == 214 && align_of::<ArchivedRecord>() == 1);
