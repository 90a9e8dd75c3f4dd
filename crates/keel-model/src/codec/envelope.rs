//! The header around a record. It is the same in every version, and its checksum covers the
//! version, so that damage is never taken for a newer format.

use super::{DecodeError, EncodeError};

/// The version of the carrier format that this crate writes and reads.
pub const FORMAT_VERSION: u32 = 1;

const MAGIC: [u8; 8] = *b"KEELCARR";
/// The magic, then the checksum, version and body length.
pub const HEADER_BYTES: usize = 20;
const CHECKSUMMED_FROM: usize = 12;

/// Fills in the header, for which `bytes` starts with room.
pub fn seal(bytes: &mut [u8]) -> Result<(), EncodeError> {
    let length = u32::try_from(bytes.len() - HEADER_BYTES).map_err(|_| EncodeError::TooLarge)?;
    let (front, covered) = bytes.split_at_mut(CHECKSUMMED_FROM);
    covered[..4].copy_from_slice(&FORMAT_VERSION.to_le_bytes());
    covered[4..8].copy_from_slice(&length.to_le_bytes());
    front[..8].copy_from_slice(&MAGIC);
    front[8..].copy_from_slice(&crc32fast::hash(covered).to_le_bytes());
    Ok(())
}

/// The body of an intact record of this version.
pub fn open(bytes: &[u8]) -> Result<&[u8], DecodeError> {
    let fields = bytes.strip_prefix(&MAGIC).map(|rest| rest.as_chunks().0);
    let Some(&[checksum, version, length, ..]) = fields else {
        return Err(DecodeError::NotARecord);
    };
    let [checksum, version, stated] = [checksum, version, length].map(u32::from_le_bytes);
    let body = &bytes[HEADER_BYTES..];
    if body.len() != stated as usize {
        return Err(DecodeError::WrongLength { found: body.len(), stated });
    }
    if crc32fast::hash(&bytes[CHECKSUMMED_FROM..]) != checksum {
        return Err(DecodeError::BadChecksum);
    }
    if version != FORMAT_VERSION {
        return Err(DecodeError::UnsupportedVersion(version));
    }
    Ok(body)
}
