//! The names of the sandbox's files, and the header that each has.

use keel_model::Bytes;
use keel_store::{Disk, Holder, Image, Stamp};
use keel_voxel::{ChunkPos, Key};

use crate::Error;

pub(crate) const WORLD_FILE: &str = "sandbox.world";

const MAGIC: [u8; 8] = *b"KEELSAND";
/// The magic, the checksum of all that follows it, and the stamp.
const HEADER_BYTES: usize = 20;

/// The name of the file in which the sandbox saves a chunk, a home of entities or a player.
pub fn file_name(holder: &Holder) -> Option<String> {
    let (dimension, pos, ending) = match holder {
        Holder::Chunk { dimension, pos } => (dimension, pos, "chunk"),
        Holder::Entities { dimension, pos } => (dimension, pos, "entities"),
        Holder::Player(uuid) => return Some(format!("{uuid}.player")),
        _ => return None,
    };
    let dimension = dimension.as_str().replace(':', "+").replace('/', "~");
    Some(format!("{dimension}.{}.{}.{ending}", pos.x, pos.z))
}

/// The inverse of [`file_name`].
pub(crate) fn holder_of(file: &str) -> Option<Holder> {
    let (rest, ending) = file.rsplit_once('.')?;
    if ending == "player" {
        return rest.parse().ok().map(Holder::Player);
    }
    let (rest, z) = rest.rsplit_once('.')?;
    let (dimension, x) = rest.rsplit_once('.')?;
    let dimension = Key::new(&dimension.replace('+', ":").replace('~', "/")).ok()?;
    let pos = ChunkPos::new(x.parse().ok()?, z.parse().ok()?);
    match ending {
        "chunk" => Some(Holder::Chunk { dimension, pos }),
        "entities" => Some(Holder::Entities { dimension, pos }),
        _ => None,
    }
}

pub(crate) fn seal(stamp: Stamp, image: &[u8]) -> Vec<u8> {
    let mut file = [&MAGIC[..], &[0; 4], &stamp.0.to_le_bytes(), image].concat();
    let checksum = crc32fast::hash(&file[12..]);
    file[8..12].copy_from_slice(&checksum.to_le_bytes());
    file
}

/// The stamp and the image in a file, if there is such a file.
pub(crate) fn read(disk: &dyn Disk, file: &str) -> Result<Option<(Stamp, Bytes)>, Error> {
    let bytes = disk.read(file, HEADER_BYTES + Image::MAX_BYTES);
    let Some(bytes) = bytes.map_err(|error| Error::io(file, &error))? else { return Ok(None) };
    let header = bytes.strip_prefix(&MAGIC).and_then(|rest| {
        let (checksum, covered) = rest.split_first_chunk()?;
        Some((u32::from_le_bytes(*checksum), u64::from_le_bytes(*covered.first_chunk()?), covered))
    });
    let (checksum, stamp, covered) =
        header.ok_or_else(|| Error::damaged(file, "it has no header"))?;
    if crc32fast::hash(covered) != checksum {
        return Err(Error::damaged(file, "it does not match its checksum"));
    }
    Ok(Some((Stamp(stamp), Bytes::from(bytes).slice(HEADER_BYTES..))))
}
