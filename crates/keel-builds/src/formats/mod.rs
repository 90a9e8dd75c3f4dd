//! Tells the formats apart, and holds what their readers and writers share.

mod bedrock_states;
mod litematic;
mod mcedit;
mod mcstructure;
mod sponge;
mod structure;

use std::io::{self, Read};

use flate2::{Compression, bufread};
use foldhash::HashMap;
use keel_voxel::StateId;

use crate::{
    BlockTable, Bound, Build, Error, Report,
    draft::{Draft, Entry},
    nbt::{self, Compound, FromTag, Tag},
    renames,
    spelling::Spelling,
};

/// A format that [`Build::read`] reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The `.nbt` of Java Edition's structure blocks.
    Structure,
    /// Sponge `.schem`, version 1.
    Sponge1,
    /// Sponge `.schem`, version 2.
    Sponge2,
    /// Sponge `.schem`, version 3.
    Sponge3,
    /// Litematica's `.litematic`.
    Litematic,
    /// MCEdit's `.schematic`, with numeric block ids.
    McEdit,
    /// Bedrock Edition's `.mcstructure`.
    McStructure,
}

impl Format {
    /// The variant's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Structure => "structure",
            Self::Sponge1 => "sponge1",
            Self::Sponge2 => "sponge2",
            Self::Sponge3 => "sponge3",
            Self::Litematic => "litematic",
            Self::McEdit => "mcedit",
            Self::McStructure => "mcstructure",
        }
    }
}

/// A format that [`Build::write`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// A structure `.nbt`, which lists no air.
    Structure,
    /// A Sponge `.schem` of version 3.
    Sponge,
}

pub(crate) fn read(file: &[u8], table: &mut BlockTable) -> Result<(Build, Report), Error> {
    Bound::Bytes.admit(file.len())?;
    let inflated;
    let root = match file {
        [] => return Err(Error::Empty),
        [0x1f] => return Err(Error::Truncated),
        [0x1f, 0x8b, ..] => {
            inflated = inflate(file)?;
            parse_either_edition(&inflated)?
        }
        _ => parse_either_edition(file)?,
    };
    let root = root.get("Schematic").unwrap_or(&root);
    let has = |name| root.contains(name);

    let mut draft = Draft::default();
    if has("structure") {
        mcstructure::read(root, &mut draft)?;
        let java = table.clone();
        return draft.finish(Format::McStructure, table, |it| bedrock_states::to_java(it, &java));
    }
    let format = if has("Regions") {
        litematic::read(root, &mut draft)?
    } else if root.get::<&[u8]>("Blocks").is_some() {
        let translate = mcedit::read(root, &mut draft)?;
        return draft.finish(Format::McEdit, table, translate);
    } else if has("Width") && (has("Version") || has("BlockData") || has("Blocks")) {
        sponge::read(root, &mut draft)?
    } else if has("blocks") || has("palette") || has("palettes") {
        structure::read(root, &mut draft)?
    } else {
        return Err(Error::UnknownFormat);
    };
    let data_version = draft.data_version.unwrap_or(table.data_version());
    draft.finish(format, table, |state| renames::modernise_from(data_version, state))
}

/// The first name, the root's or else its first tag's, is short: its length shows the byte order,
/// and tells NBT from text that starts with a line feed.
fn parse_either_edition(plain: &[u8]) -> Result<Compound<'_>, Error> {
    match plain {
        [10, 1..=255, 0, ..] | [10, 0, 0, 1..=12, 1..=255, 0, ..] => nbt::parse_bedrock(plain),
        [10] | [10, 0, ..] => nbt::parse_java(plain),
        _ => Err(Error::UnknownFormat),
    }
}

fn inflate(file: &[u8]) -> Result<Vec<u8>, Error> {
    const MAX_DEFLATE_RATIO: usize = 1032;
    let inflate_into = |output: &mut dyn io::Write| {
        let mut decoder = bufread::GzDecoder::new(file).take(Bound::Bytes.max() as u64 + 1);
        match io::copy(&mut decoder, output) {
            Ok(length) => Bound::Bytes.admit(length).map(|()| length as usize),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(Error::Truncated),
            Err(error) => Err(Error::Corrupt(error.to_string())),
        }
    };
    // A file large enough to be a bomb is measured before any of it is kept.
    let may_be_bomb = file.len() > Bound::Bytes.max() / MAX_DEFLATE_RATIO;
    let mut inflated =
        Vec::with_capacity(if may_be_bomb { inflate_into(&mut io::sink())? } else { 0 });
    inflate_into(&mut inflated)?;
    Ok(inflated)
}

pub(crate) fn write(
    build: &Build,
    format: OutputFormat,
    table: &BlockTable,
) -> Result<Vec<u8>, Error> {
    build.payloads.values().try_for_each(|payload| Bound::PayloadBytes.admit(payload.len()))?;
    let plain = nbt::encode(&match format {
        OutputFormat::Structure => structure::write(build, table)?,
        OutputFormat::Sponge => sponge::write(build, table)?,
    })?;
    // A file that the reader would refuse is not written.
    Bound::Bytes.admit(plain.len())?;
    nbt::parse_java(&plain)?;
    let mut file = Vec::new();
    bufread::GzEncoder::new(&plain[..], Compression::default())
        .read_to_end(&mut file)
        .expect("compressing in memory cannot fail");
    Ok(file)
}

/// Numbers states in order of first use.
#[derive(Default)]
struct OutputPalette {
    states: Vec<StateId>,
    numbers: HashMap<StateId, i32>,
}

impl OutputPalette {
    fn number(&mut self, state: StateId) -> i32 {
        *self.numbers.entry(state).or_insert_with(|| {
            self.states.push(state);
            self.states.len() as i32 - 1
        })
    }
}

/// Reads a list of states, each a compound with a name and a compound of properties.
fn read_palette(
    states: &[&Compound],
    [name_tag, properties_tag]: [&'static str; 2],
    draft: &mut Draft,
) -> Result<Vec<Entry>, Error> {
    let text = |tag: &Tag| match tag {
        Tag::String(text) => Ok(text.to_string()),
        Tag::Byte(flag @ (0 | 1)) => Ok((*flag == 1).to_string()),
        _ => i32::from_tag(tag).map(|it| it.to_string()).ok_or(Error::InvalidTag(properties_tag)),
    };
    let mut entry = |state: &Compound| {
        let properties = state.optional::<&Compound>(properties_tag)?.into_iter();
        // Early Bedrock files have a data value in place of properties.
        let data_value = state.get("val").map(|tag| ("val", tag));
        let properties = properties.flat_map(Compound::iter).chain(data_value);
        let properties: Result<Vec<_>, Error> =
            properties.map(|(name, tag)| Ok((name, text(tag)?))).collect();
        draft.add_state(Spelling::new(state.required(name_tag)?, properties?)?)
    };
    states.iter().map(|state| entry(state)).collect()
}

#[inline]
fn palette_entry(palette: &[Entry], index: i64) -> Result<Entry, Error> {
    let entry = usize::try_from(index).ok().and_then(|index| palette.get(index));
    entry.copied().ok_or(Error::NotInPalette(index))
}

/// A declared size, whose sides are neither negative nor absurd.
#[derive(Clone, Copy)]
struct Size([i32; 3]);

impl Size {
    fn new(sides: [i32; 3], tag: &'static str) -> Result<Self, Error> {
        for side in sides {
            Bound::Side.admit(u32::try_from(side).map_err(|_| Error::InvalidTag(tag))?)?;
        }
        Ok(Self(sides))
    }

    /// From the unsigned shorts of Sponge and MCEdit files.
    fn of_schematic(root: &Compound) -> Result<Self, Error> {
        let side = |name| match root.required::<&Tag>(name)? {
            Tag::Short(side) => Ok(side.cast_unsigned().into()),
            tag => i32::from_tag(tag).filter(|side| *side >= 0).ok_or(Error::InvalidTag(name)),
        };
        Self::new([side("Width")?, side("Height")?, side("Length")?], "Width")
    }

    /// Saturates, as no data can match a volume that large.
    fn volume(self) -> usize {
        self.0.into_iter().fold(1, |volume, side| volume.saturating_mul(side as usize))
    }

    fn mismatch(self) -> Error {
        Error::SizeMismatch(self.0)
    }

    /// The position of entry `index` in Java's order: X varies fastest, then Z, then Y.
    #[inline]
    fn position(self, index: usize) -> [i32; 3] {
        let [width, _, length] = self.0.map(|side| side as usize);
        [index % width, index / width / length, index / width % length].map(|it| it as i32)
    }
}
