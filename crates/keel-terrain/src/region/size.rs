use crate::{Limits, ReadError};

// Each is at least what the part takes in a wasm component's memory.
pub(super) const HEADER: usize = 128;
pub(super) const CHUNK: usize = 24;
pub(super) const STATE: usize = 128;
pub(super) const TAG: usize = 8;
pub(super) const OVERRIDE: usize = 28;
const BOX: usize = 48;

/// What a response may still take. Each part is admitted before it is allocated.
pub(super) struct Room {
    bytes: usize,
    metadata_bytes: usize,
    boxes: usize,
}

impl Room {
    pub fn new(limits: &Limits) -> Self {
        let Limits { response_bytes: bytes, metadata_bytes, boxes, .. } = *limits;
        Self { bytes, metadata_bytes, boxes }
    }

    pub fn admit(&mut self, bytes: usize) -> Result<(), ReadError> {
        take(&mut self.bytes, bytes)
    }

    pub fn admit_metadata(&mut self, bytes: usize) -> Result<(), ReadError> {
        take(&mut self.metadata_bytes, bytes)?;
        self.admit(bytes)
    }

    pub fn admit_shape(&mut self, boxes: usize) -> Result<(), ReadError> {
        take(&mut self.boxes, boxes)?;
        self.admit(size_of::<u32>() + boxes * BOX)
    }
}

fn take(left: &mut usize, amount: usize) -> Result<(), ReadError> {
    *left = left.checked_sub(amount).ok_or(ReadError::LimitExceeded)?;
    Ok(())
}
