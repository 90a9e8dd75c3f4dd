//! Shown attachments as a cell's payload on the wire: for each, its key and then its data, both
//! after a little-endian `u32` length.

use keel_server::model::{Attachment, Bytes};

pub(crate) fn encode<'a>(attachments: impl Iterator<Item = &'a Attachment>) -> Option<Bytes> {
    let mut bytes = Vec::new();
    for field in attachments.flat_map(|it| [it.key.as_str().as_bytes(), &it.data]) {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(field);
    }
    (!bytes.is_empty()).then(|| bytes.into())
}

/// Each key with its data, up to the first that is cut short.
pub(crate) fn decode(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let mut field = move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let field;
        (field, bytes) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some(field)
    };
    std::iter::from_fn(move || field().zip(field()))
}
