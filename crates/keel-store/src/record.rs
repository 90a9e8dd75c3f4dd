//! The keys and values of the store's one table. `docs/store.md` gives the layout, and any change
//! here is a new schema version.

use bytes::{Buf, BufMut};
use keel_model::{Pose, Quat, Rotation, Uuid, Vec3};
use keel_voxel::{BlockPos, ChunkPos, Key};

use crate::{Bounds, CarrierSummary, Error, Holder, RailKey, Stamp};

/// The version of the store's format that this crate writes and reads.
pub const SCHEMA_VERSION: u32 = 1;

/// What a record is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Header,
    Motion(Uuid),
    Cells(Uuid),
    /// Never a carrier.
    Image(Holder),
    Rail(RailKey),
}

impl Subject {
    pub fn key(&self) -> Vec<u8> {
        let by_uuid = |tag: u8, uuid: &Uuid| [&[tag], uuid.as_bytes().as_slice()].concat();
        let by_place = |tag: u8, dimension: &Key, pos: &ChunkPos| {
            let (x, z) = (pos.x.to_le_bytes(), pos.z.to_le_bytes());
            [&[tag][..], &x, &z, dimension.as_str().as_bytes()].concat()
        };
        match self {
            Self::Header => vec![0],
            Self::Motion(uuid) => by_uuid(1, uuid),
            Self::Cells(uuid) | Self::Image(Holder::Carrier(uuid)) => by_uuid(2, uuid),
            Self::Image(Holder::Chunk { dimension, pos }) => by_place(3, dimension, pos),
            Self::Image(Holder::Entities { dimension, pos }) => by_place(4, dimension, pos),
            Self::Image(Holder::Entity(uuid)) => by_uuid(5, uuid),
            Self::Image(Holder::Player(uuid)) => by_uuid(6, uuid),
            Self::Rail(RailKey { dimension, name }) => {
                [&[7][..], name, dimension.as_str().as_bytes()].concat()
            }
        }
    }

    pub fn parse(key: &[u8]) -> Option<Self> {
        let (tag, rest) = key.split_first()?;
        let uuid = || Uuid::from_slice(rest).ok();
        let place = || {
            let mut rest = rest;
            let pos = ChunkPos::new(rest.try_get_i32_le().ok()?, rest.try_get_i32_le().ok()?);
            Some((parse_key(rest)?, pos))
        };
        match tag {
            0 => rest.is_empty().then_some(Self::Header),
            1 => uuid().map(Self::Motion),
            2 => uuid().map(Self::Cells),
            3 => place().map(|(dimension, pos)| Self::Image(Holder::Chunk { dimension, pos })),
            4 => place().map(|(dimension, pos)| Self::Image(Holder::Entities { dimension, pos })),
            5 => uuid().map(Holder::Entity).map(Self::Image),
            6 => uuid().map(Holder::Player).map(Self::Image),
            7 => {
                let (&name, dimension) = rest.split_first_chunk()?;
                Some(Self::Rail(RailKey { dimension: parse_key(dimension)?, name }))
            }
            _ => None,
        }
    }
}

fn parse_key(text: &[u8]) -> Option<Key> {
    Key::new(str::from_utf8(text).ok()?).ok()
}

pub const CHECKSUM_BYTES: usize = 4;

/// Every value is a body and then its checksum.
pub fn seal(mut body: Vec<u8>) -> Vec<u8> {
    body.reserve_exact(CHECKSUM_BYTES);
    body.put_u32_le(crc32fast::hash(&body));
    body
}

/// The body and the checksum that is stored with it.
pub fn split(value: &[u8]) -> (&[u8], u32) {
    value.split_last_chunk().map_or((value, 1), |(body, sum)| (body, u32::from_le_bytes(*sum)))
}

/// The body of an intact value.
pub fn unseal(value: &[u8]) -> Option<&[u8]> {
    let (body, checksum) = split(value);
    (crc32fast::hash(body) == checksum).then_some(body)
}

/// What one record adds to [`Header::digest`].
pub fn digest(key: &[u8], checksum: u32) -> u64 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key);
    hasher.update(&checksum.to_le_bytes());
    hasher.finalize().into()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Header {
    pub sequence: Stamp,
    pub opening: u64,
    /// The wrapping sum of every other record's [`digest`]. In a damaged file, it shows whether
    /// each record is still there, under its own key and in its latest version.
    pub digest: u64,
}

impl Header {
    pub fn encode(&self) -> Vec<u8> {
        let mut body = SCHEMA_VERSION.to_le_bytes().to_vec();
        [self.sequence.0, self.opening, self.digest].into_iter().for_each(|n| body.put_u64_le(n));
        seal(body)
    }

    pub fn decode(value: &[u8]) -> Result<Self, Error> {
        let damaged = || Error::Corrupt("its header record is missing or damaged".into());
        let mut body = unseal(value).ok_or_else(damaged)?;
        let version = body.try_get_u32_le().map_err(|_| damaged())?;
        if version != SCHEMA_VERSION {
            return Err(Error::UnsupportedSchema(version));
        }
        let (&[sequence, opening, digest], []) = body.as_chunks() else { return Err(damaged()) };
        let [sequence, opening, digest] = [sequence, opening, digest].map(u64::from_le_bytes);
        // No store counts this far, and below it counting on cannot overflow.
        if sequence.max(opening) > u64::MAX / 2 {
            return Err(damaged());
        }
        Ok(Self { sequence: Stamp(sequence), opening, digest })
    }
}

/// Where the host's bytes start in an image record.
pub const IMAGE_OFFSET: usize = 16;

/// The stamp is written twice, so that it can be trusted when the image cannot.
pub fn encode_image(stamp: Stamp, image: &[u8]) -> Vec<u8> {
    let mut body = Vec::with_capacity(IMAGE_OFFSET + image.len() + CHECKSUM_BYTES);
    body.put_u64_le(stamp.0);
    body.put_u64_le(!stamp.0);
    body.put_slice(image);
    seal(body)
}

/// A stamp that cannot be read counts as newer than every file.
pub fn image_stamp(mut value: &[u8]) -> Stamp {
    match (value.try_get_u64_le(), value.try_get_u64_le()) {
        (Ok(stamp), Ok(complement)) if stamp == !complement => Stamp(stamp),
        _ => Stamp(u64::MAX),
    }
}

pub fn encode_motion(summary: &CarrierSummary) -> Vec<u8> {
    let CarrierSummary { generation, revision, cells_revision, cell_count, pose, .. } = *summary;
    let mut body = Vec::with_capacity(192);
    for number in [generation, revision, cells_revision, cell_count as u64] {
        body.put_u64_le(number);
    }
    let Quat { w, x, y, z } = pose.rotation().quat();
    for &number in pose.translation().iter().chain(&pose.pivot()).chain(&[w, x, y, z]) {
        body.put_f64_le(number);
    }
    let corners = summary.bounds.map_or_default(|bounds| [bounds.min, bounds.max]);
    corners.into_iter().flat_map(BlockPos::to_array).for_each(|number| body.put_i32_le(number));
    body.put_slice(summary.dimension.as_str().as_bytes());
    seal(body)
}

pub fn decode_motion(uuid: Uuid, body: &[u8]) -> Option<CarrierSummary> {
    let (mut numbers, dimension) = body.split_at_checked(4 * 8 + 10 * 8 + 6 * 4)?;
    let [generation, revision, cells_revision, cell_count] = [(); 4].map(|()| numbers.get_u64_le());
    let [translation, pivot] = [(); 2].map(|()| Vec3::from([(); 3].map(|()| numbers.get_f64_le())));
    let [w, x, y, z] = [(); 4].map(|()| numbers.get_f64_le());
    let [min, max] = [(); 2].map(|()| BlockPos::from([(); 3].map(|()| numbers.get_i32_le())));

    let extent = keel_model::Limits::HARD_CAPS.extent as i32;
    let mut sides = min.to_array().into_iter().zip(max.to_array());
    sides.all(|(min, max)| -extent <= min && min <= max && max < extent).then_some(CarrierSummary {
        uuid,
        generation,
        dimension: parse_key(dimension)?,
        pose: Pose::new(translation, pivot, Rotation::new(Quat { w, x, y, z }).ok()?).ok()?,
        revision,
        cells_revision,
        cell_count: cell_count.try_into().ok()?,
        bounds: (cell_count > 0).then_some(Bounds { min, max }),
    })
}
