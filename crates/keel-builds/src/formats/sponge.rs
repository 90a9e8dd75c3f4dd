//! Sponge schematics: a varint palette index for every position of a box.

use foldhash::HashMap;
use keel_voxel::{BlockPos, Registry};

use super::{Format, OutputPalette, Size};
use crate::{
    BlockTable, Bound, Build, Error, Omission,
    build::block_at,
    draft::Draft,
    nbt::{Compound, FromTag, Tag, parse_java},
    payload::block_entity_id,
    renames::JAVA_1_13,
    spelling::Spelling,
};

pub(super) fn read<'a>(root: &'a Compound<'a>, draft: &mut Draft<'a>) -> Result<Format, Error> {
    let format = match root.optional("Version")? {
        None if root.contains("Blocks") => Format::Sponge3,
        None | Some(1) => Format::Sponge1,
        Some(2) => Format::Sponge2,
        Some(3) => Format::Sponge3,
        Some(version) => return Err(Error::UnsupportedVersion(version)),
    };
    draft.data_version =
        root.get("DataVersion").or((format == Format::Sponge1).then_some(JAVA_1_13));
    let size = Size::of_schematic(root)?;
    let (container, data_tag) = match root.optional("Blocks")? {
        Some(blocks) => (Some(blocks), "Data"),
        // Version 3 may hold only entities or biomes.
        None if format == Format::Sponge3 && !root.contains("BlockData") => (None, ""),
        None => (Some(root), "BlockData"),
    };
    if let Some(container) = container {
        read_blocks(container.required("Palette")?, container.required(data_tag)?, size, draft)?;
        for list in ["BlockEntities", "TileEntities"] {
            for entry in container.compounds(list)? {
                draft.add_block_entity(entry.get("Pos").or(entry.xyz()), own_data(entry, format));
            }
        }
    }
    let offset = root.get("Offset").unwrap_or_default();
    for entry in root.compounds("Entities")? {
        let pos = entry.get("Pos").map(|pos| relative_to_box(pos, offset, size));
        draft.add_entity(pos, &own_data(entry, format))?;
    }
    draft.omit(Omission::BiomeMaps, (root.contains("Biomes") || root.contains("BiomeData")).into());
    Ok(format)
}

fn read_blocks(
    states: &Compound,
    mut data: &[u8],
    size: Size,
    draft: &mut Draft,
) -> Result<(), Error> {
    // Indices need not be consecutive, or small.
    let mut palette = HashMap::default();
    for (text, index) in states.iter() {
        let index = i32::from_tag(index).ok_or(Error::InvalidTag("Palette"))?;
        palette.insert(index, draft.add_state(Spelling::parse(text)?)?);
    }
    if size.volume() > data.len() {
        return Err(size.mismatch());
    }
    for at in 0..size.volume() {
        let index = take_varint(&mut data).ok_or(size.mismatch())?;
        let entry = *palette.get(&index).ok_or(Error::NotInPalette(index.into()))?;
        if entry.is_some() {
            draft.add_block(size.position(at), entry)?;
        }
    }
    // Some writers leave the rest of their buffer in the file.
    if data.iter().all(|&byte| byte == 0) { Ok(()) } else { Err(size.mismatch()) }
}

/// The tags of an entity or block entity: beside `Id` and `Pos`, or from version 3 under `Data`.
fn own_data<'a>(entry: &'a Compound<'a>, format: Format) -> Compound<'a> {
    let mut data = match entry.get::<&Compound>("Data") {
        Some(data) if format == Format::Sponge3 => data.lend_without(&[]),
        _ => entry.lend_without(&["Id", "Pos", "ContentVersion"]),
    };
    if let Some(id) = entry.get::<&Tag>("Id").filter(|_| !data.contains("id")) {
        data.insert("id", Tag::Lent(id));
    }
    data
}

/// Entity positions should count from the box's corner, but WorldEdit's version 2 files hold
/// world positions, with the corner's in `Offset`.
fn relative_to_box(pos: [f64; 3], offset: [i32; 3], size: Size) -> [f64; 3] {
    let shifted = std::array::from_fn(|axis| pos[axis] - f64::from(offset[axis]));
    let is_inside = |pos: [f64; 3]| {
        pos.into_iter().zip(size.0).all(|(at, side)| (0.0..=f64::from(side)).contains(&at))
    };
    if !is_inside(pos) && is_inside(shifted) { shifted } else { pos }
}

#[inline]
fn take_varint(data: &mut &[u8]) -> Option<i32> {
    let mut value = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *data.split_off_first()?;
        value |= i32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn push_varint(data: &mut Vec<u8>, mut value: i32) {
    while value >= 0x80 {
        data.push(value as u8 | 0x80);
        value >>= 7;
    }
    data.push(value as u8);
}

pub(super) fn write<'a>(build: &'a Build, table: &'a BlockTable) -> Result<Compound<'a>, Error> {
    let size = Size(build.size);
    size.0.into_iter().try_for_each(|side| Bound::SpongeSide.admit(side))?;
    Bound::SpongeVolume.admit(size.volume())?;

    let [width, _, length] = size.0;
    let index = |&(pos, state): &(BlockPos, _)| ((pos.y * length + pos.z) * width + pos.x, state);
    let mut blocks: Vec<_> = build.blocks.iter().map(index).collect();
    blocks.sort_unstable();

    // Air is entry 0, so a gap is a run of zero bytes.
    let mut palette = OutputPalette::default();
    palette.number(table.state("minecraft:air").expect("the table has air"));
    let mut data = Vec::with_capacity(size.volume());
    let mut written = 0;
    for (at, state) in blocks {
        data.resize(data.len() + at as usize - written, 0);
        push_varint(&mut data, palette.number(state));
        written = at as usize + 1;
    }
    data.resize(data.len() + size.volume() - written, 0);

    Bound::PaletteEntries.admit(palette.states.len())?;
    let names = palette.states.into_iter().zip(0..).map(|(state, number)| {
        Ok((table.name(state).ok_or(Error::ForeignState(state.0))?, Tag::Int(number)))
    });
    let block_entities = build.payloads.iter().map(|(&pos, data)| {
        let block = block_at(&build.blocks, pos).and_then(|it| table.block_name(it));
        entry(Tag::IntArray(pos.to_array().into()), data, block_entity_id(block.unwrap_or("")))
    });
    let entities = build.entities.iter().map(|it| entry(Tag::doubles(it.pos), &it.data, ""));
    let container = Tag::compound([
        ("Palette", Tag::Compound(names.collect::<Result<_, Error>>()?)),
        ("Data", Tag::ByteArray(data.into())),
        ("BlockEntities", Tag::List(block_entities.collect::<Result<_, _>>()?)),
    ]);
    let [width, height, length] = size.0.map(|side| Tag::Short(side as i16));
    let schematic = Tag::compound([
        ("Version", Tag::Int(3)),
        ("DataVersion", Tag::Int(build.data_version)),
        ("Width", width),
        ("Height", height),
        ("Length", length),
        ("Offset", Tag::IntArray(vec![0; 3])),
        ("Blocks", container),
        ("Entities", Tag::List(entities.collect::<Result<_, _>>()?)),
    ]);
    Ok(Compound::from_iter([("Schematic", schematic)]))
}

fn entry<'a>(pos: Tag<'a>, data: &'a [u8], default_id: &str) -> Result<Tag<'a>, Error> {
    let data = parse_java(data)?;
    let id = Tag::string(data.get("id").unwrap_or(default_id).to_owned());
    Ok(Tag::compound([("Id", id), ("Pos", pos), ("Data", Tag::Compound(data))]))
}
