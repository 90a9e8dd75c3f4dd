//! The header around a record. Its checksum covers the version, so that damage is never taken for
//! a newer format, and the key, so that a record is never taken for another.

use super::{DecodeError, RecordKey};

/// The version of the records that this crate writes and reads.
pub const FORMAT_VERSION: u32 = 1;

const MAGIC: [u8; 8] = *b"KEELRAIL";

fn checksum(key: RecordKey, version: [u8; 4], body: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    [&key.to_bytes()[..], &version, body].into_iter().for_each(|part| hasher.update(part));
    hasher.finalize().to_le_bytes()
}

pub fn seal(key: RecordKey, body: &[u8]) -> Vec<u8> {
    let version = FORMAT_VERSION.to_le_bytes();
    [&MAGIC[..], &checksum(key, version, body), &version, body].concat()
}

/// The body of an intact record of this version.
pub fn open(key: RecordKey, bytes: &[u8]) -> Result<&[u8], DecodeError> {
    let fields = || {
        let (stated, rest) = bytes.strip_prefix(&MAGIC)?.split_first_chunk()?;
        rest.split_first_chunk().map(|(version, body)| (*stated, *version, body))
    };
    let (stated, version, body) = fields().ok_or(DecodeError::NotARecord)?;
    if checksum(key, version, body) != stated {
        return Err(DecodeError::BadChecksum);
    }
    match u32::from_le_bytes(version) {
        FORMAT_VERSION => Ok(body),
        other => Err(DecodeError::UnsupportedVersion(other)),
    }
}
