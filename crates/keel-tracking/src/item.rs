//! What frames are made of. Each item is about the carrier or record in one slot.

use keel_model::{Identity, Uuid};
use keel_voxel::BlockPos;

use crate::{
    Malformed,
    motion::{Motion, Rates},
    snapshot::Manifest,
    wire::{Wire, fields, spelled_as, take},
};

/// The server's number for a carrier or a record. All clients share it, and so share the bytes.
pub(crate) type Slot = usize;

/// Why a client no longer has a carrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It is out of range, in another dimension or unloaded, and may come back.
    OutOfView,
    /// It was disassembled or destroyed. This generation never comes back.
    Removed,
}

pub(crate) enum Item<'a> {
    Move {
        change: Rates,
        revisions: u64,
    },
    Pose(Motion),
    /// The carrier is at `revision`, after this many edits in all.
    Revision {
        revision: u64,
        edits: u64,
    },
    Edit(BlockPos, Option<EditedCell<'a>>),
    Carrier(Identity),
    Manifest(Manifest),
    Segment(&'a [u8]),
    Record {
        uuid: Uuid,
        kind: u32,
    },
    Aboard(Option<Uuid>),
    Data(&'a [u8]),
    Exit(Exit),
    Post(&'a [u8]),
    Refresh,
}

pub(crate) struct EditedCell<'a> {
    /// A place in the carrier's palette.
    pub state: usize,
    /// Given if the edit adds the state to the palette.
    pub name: Option<&'a str>,
    pub epoch: u32,
    pub payload: Option<&'a [u8]>,
}

fields!(EditedCell<'a>: state, name, epoch, payload);
fields!(Identity: uuid, generation, dimension);
spelled_as!(Exit, bool, |&exit| exit == Exit::Removed, |is_removed| {
    Ok(if is_removed { Exit::Removed } else { Exit::OutOfView })
});

impl<'a> Item<'a> {
    #[inline]
    pub fn put(&self, slot: Slot, out: &mut Vec<u8>) {
        macro_rules! put {
            ($tag:literal $(, $field:expr)*) => {{
                (slot << 4 | $tag).put(out);
                $($field.put(out);)*
            }};
        }
        match self {
            Self::Move { change, revisions: 1 } => put!(0, change),
            Self::Move { change, revisions } => put!(1, change, revisions),
            Self::Pose(motion) => put!(2, motion),
            Self::Revision { revision, edits } => put!(3, revision, edits),
            Self::Edit(pos, cell) => put!(4, pos, cell),
            Self::Carrier(identity) => put!(5, identity),
            Self::Manifest(manifest) => put!(6, manifest),
            Self::Segment(bytes) => put!(7, bytes),
            Self::Record { uuid, kind } => put!(8, uuid, kind),
            Self::Aboard(carrier) => put!(9, carrier),
            Self::Data(bytes) => put!(10, bytes),
            Self::Exit(exit) => put!(11, exit),
            Self::Post(bytes) => put!(12, bytes),
            Self::Refresh => put!(13),
        }
    }

    pub fn encode(&self, slot: Slot) -> Vec<u8> {
        let mut out = Vec::new();
        self.put(slot, &mut out);
        out
    }

    pub fn take(input: &mut &'a [u8]) -> Result<(Slot, Self), Malformed> {
        let head = usize::take(input)?;
        let item = match head & 15 {
            0 => Self::Move { change: take(input)?, revisions: 1 },
            1 => Self::Move { change: take(input)?, revisions: take(input)? },
            2 => Self::Pose(take(input)?),
            3 => Self::Revision { revision: take(input)?, edits: take(input)? },
            4 => Self::Edit(take(input)?, take(input)?),
            5 => Self::Carrier(take(input)?),
            6 => Self::Manifest(take(input)?),
            7 => Self::Segment(take(input)?),
            8 => Self::Record { uuid: take(input)?, kind: take(input)? },
            9 => Self::Aboard(take(input)?),
            10 => Self::Data(take(input)?),
            11 => Self::Exit(take(input)?),
            12 => Self::Post(take(input)?),
            13 => Self::Refresh,
            _ => return Err(Malformed::Invalid("kind of item")),
        };
        Ok((head >> 4, item))
    }
}
