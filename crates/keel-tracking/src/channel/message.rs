//! What the host's transport carries.

use crate::{
    Error, Malformed,
    wire::{Wire, take, valid},
};

/// The most that a message adds to its body.
pub(super) const OVERHEAD: usize = 1 + 10 + 10 + 4;
const HAS_ACKNOWLEDGEMENT: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A part of a frame that goes on.
    Part,
    LastPart,
    /// Its number is that of the sender's next part. Its body has a bit for each part from the
    /// acknowledged one on, set if that part is wanted again.
    Status,
    /// A status that asks for one in return.
    Probe,
}

pub(super) struct Message<'a> {
    pub kind: Kind,
    pub number: u64,
    /// The first part that the sender lacks.
    pub acknowledged: Option<u64>,
    pub body: &'a [u8],
}

impl<'a> Message<'a> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.body.len() + OVERHEAD);
        out.push(self.kind as u8 | self.acknowledged.map_or(0, |_| HAS_ACKNOWLEDGEMENT));
        self.number.put(&mut out);
        self.acknowledged.iter().for_each(|number| number.put(&mut out));
        out.extend_from_slice(self.body);
        out.extend_from_slice(&crc32fast::hash(&out).to_le_bytes());
        out
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Error> {
        let (mut input, checksum) = bytes.split_last_chunk().ok_or(Error::Damaged)?;
        if input.is_empty() || crc32fast::hash(input) != u32::from_le_bytes(*checksum) {
            return Err(Error::Damaged);
        }
        let flags = *input.split_off_first().ok_or(Malformed::CutShort)?;
        valid(flags < 8, "kind of message")?;
        Ok(Self {
            kind: [Kind::Part, Kind::LastPart, Kind::Status, Kind::Probe][usize::from(flags & 3)],
            number: take(&mut input)?,
            acknowledged: (flags & HAS_ACKNOWLEDGEMENT > 0)
                .then(|| take(&mut input))
                .transpose()?,
            body: input,
        })
    }
}
