use std::fmt;

/// Why a build or a payload cannot be read, made or written. Text from a file is escaped in
/// the message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytes are not NBT, or not NBT of a format that this crate reads.
    #[error("not a structure, Sponge, Litematica, MCEdit or Bedrock structure file")]
    UnknownFormat,
    /// There are no bytes at all.
    #[error("the file is empty")]
    Empty,
    /// The bytes end in the middle of something.
    #[error("the file is truncated")]
    Truncated,
    /// The gzip or NBT layer is damaged.
    #[error("the file is corrupt: {}", .0.escape_debug())]
    Corrupt(String),
    /// This tag is required.
    #[error("the tag `{0}` is missing")]
    MissingTag(&'static str),
    /// This tag has the wrong type, or a value that it cannot have.
    #[error("the tag `{0}` has the wrong type or an impossible value")]
    InvalidTag(&'static str),
    /// The block data is too short or too long for the size that the file declares.
    #[error("the block data does not match the declared size of {} x {} x {}", .0[0], .0[1], .0[2])]
    SizeMismatch([i32; 3]),
    /// A block refers to this index, which the palette lacks.
    #[error("a block refers to entry {0}, which the palette lacks")]
    NotInPalette(i64),
    /// The file is of this later version of its format.
    #[error("version {0} of the Sponge format is not supported")]
    UnsupportedVersion(i32),
    /// This text is not a block state.
    #[error("{0:?} is not a block state of the form `namespace:block[property=value]`")]
    MalformedState(String),
    /// A cell holds this state id, which the table did not give out.
    #[error("state {0} is not in the block table")]
    ForeignState(u32),
    /// An item is for this slot, which another item or a stack that is not understood holds.
    #[error("slot {0} already holds a stack")]
    SlotTaken(u8),
    /// The input or the output is past a limit.
    #[error("over the limit of {0}")]
    TooLarge(Bound),
}

/// A limit on what is read and written. It bounds the time and memory that any file can cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Bytes of a file, both before and after decompression.
    Bytes,
    /// Bytes of a Bedrock file.
    BedrockBytes,
    /// NBT tags in a file. The numbers in an array or in a list of ints are not counted.
    Tags,
    /// Levels of NBT nesting.
    Depth,
    /// Bytes of one block entity or entity. No carrier's cell holds more.
    PayloadBytes,
    /// Cells in a build.
    Cells,
    /// Palette entries in a file.
    PaletteEntries,
    /// Bytes in the name of a state, with its properties.
    StateBytes,
    /// Properties of one state.
    Properties,
    /// Blocks along one side, declared or real.
    Side,
    /// Blocks along one side of a Sponge file that is written.
    SpongeSide,
    /// Positions, air included, in a Sponge file that is written.
    SpongeVolume,
}

impl Bound {
    /// The most that is accepted.
    pub const fn max(self) -> usize {
        match self {
            Self::Bytes => 256 << 20,
            Self::BedrockBytes => 32 << 20,
            Self::Tags => 1 << 23,
            Self::Depth => 512,
            Self::PayloadBytes => keel_model::Limits::HARD_CAPS.cell_bytes,
            Self::Cells => 1 << 24,
            Self::PaletteEntries => 1 << 17,
            Self::StateBytes => 1024,
            Self::Properties => 32,
            Self::Side => 2 * keel_voxel::WORLD_BORDER as usize,
            Self::SpongeSide => u16::MAX as usize,
            Self::SpongeVolume => 1 << 27,
        }
    }

    #[inline]
    pub(crate) fn admit(self, found: impl TryInto<usize>) -> Result<(), Error> {
        match found.try_into() {
            Ok(found) if found <= self.max() => Ok(()),
            _ => Err(Error::TooLarge(self)),
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match self {
            Self::Bytes => "bytes, compressed or decompressed",
            Self::BedrockBytes => "bytes in a Bedrock file",
            Self::Tags => "NBT tags",
            Self::Depth => "levels of NBT nesting",
            Self::PayloadBytes => "bytes in one block entity or entity",
            Self::Cells => "cells",
            Self::PaletteEntries => "palette entries",
            Self::StateBytes => "bytes in a block state's name",
            Self::Properties => "properties in a block state",
            Self::Side => "blocks along a side",
            Self::SpongeSide => "blocks along a side of a .schem file",
            Self::SpongeVolume => "positions in a .schem file, which stores air too",
        };
        write!(f, "{} {unit}", self.max())
    }
}
