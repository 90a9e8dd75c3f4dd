//! Structure files: a list of blocks, each with its position.

use super::{Format, OutputPalette, Size, palette_entry, read_palette};
use crate::{
    BlockTable, Bound, Build, Error, Omission,
    draft::Draft,
    nbt::{Compound, Tag, parse_java},
};

pub(super) fn read<'a>(root: &'a Compound<'a>, draft: &mut Draft<'a>) -> Result<Format, Error> {
    draft.data_version = root.get("DataVersion");
    Size::new(root.optional("size")?.unwrap_or_default(), "size")?;
    let states = match root.optional::<&[Tag]>("palettes")? {
        Some([first, others @ ..]) => {
            draft.omit(Omission::OtherPalettes, others.len());
            first.compounds("palettes")?
        }
        _ => root.compounds("palette")?,
    };
    let palette = read_palette(&states, ["Name", "Properties"], draft)?;
    for block in root.required::<&Tag>("blocks")?.compounds("blocks")? {
        let pos = block.required("pos")?;
        draft.add_block(pos, palette_entry(&palette, block.required::<i32>("state")?.into())?)?;
        if let Some(data) = block.optional::<&Compound>("nbt")? {
            draft.add_block_entity(Some(pos), data.lend_without(&[]));
        }
    }
    for entity in root.compounds("entities")? {
        draft.add_entity(entity.get("pos"), entity.get("nbt").unwrap_or(Compound::EMPTY))?;
    }
    Ok(Format::Structure)
}

pub(super) fn write<'a>(build: &'a Build, table: &'a BlockTable) -> Result<Compound<'a>, Error> {
    // The compound, the position with its first int, and the state.
    const TAGS_PER_BLOCK: usize = 4;
    Bound::Tags.admit(build.blocks.len() * TAGS_PER_BLOCK)?;

    let mut palette = OutputPalette::default();
    let mut blocks = Vec::with_capacity(build.blocks.len());
    for &(pos, state) in &build.blocks {
        let payload = build.payloads.get(&pos).map(|bytes| parse_java(bytes)).transpose()?;
        let tags = [
            ("pos", Tag::IntList(pos.to_array().into())),
            ("state", Tag::Int(palette.number(state))),
        ];
        let payload = payload.map(|data| ("nbt", Tag::Compound(data)));
        blocks.push(Tag::compound(tags.into_iter().chain(payload)));
    }

    Bound::PaletteEntries.admit(palette.states.len())?;
    let states = palette.states.into_iter().map(|state| {
        let name = table.block_name(state).ok_or(Error::ForeignState(state.0))?;
        let mut entry = Compound::from_iter([("Name", Tag::string(name))]);
        if table.properties(state).next().is_some() {
            let properties =
                table.properties(state).map(|(name, value)| (name, Tag::string(value)));
            entry.insert("Properties", Tag::compound(properties));
        }
        Ok(Tag::Compound(entry))
    });
    let entities = build.entities.iter().map(|entity| {
        Ok(Tag::compound([
            ("pos", Tag::doubles(entity.pos)),
            ("blockPos", Tag::IntList(entity.pos.map(|it| it.floor() as i32).into())),
            ("nbt", Tag::Compound(parse_java(&entity.data)?)),
        ]))
    });
    Ok(Compound::from_iter([
        ("DataVersion", Tag::Int(build.data_version)),
        ("size", Tag::IntList(build.size.into())),
        ("palette", Tag::List(states.collect::<Result<_, Error>>()?)),
        ("blocks", Tag::List(blocks)),
        ("entities", Tag::List(entities.collect::<Result<_, Error>>()?)),
    ]))
}
