//! Bedrock structures: two layers of palette indices, with Z varying fastest and X slowest.

use super::{Size, palette_entry, read_palette};
use crate::{
    Error, Omission,
    draft::Draft,
    nbt::{Compound, FromTag, Tag},
};

/// The index of a position that the structure leaves as it is.
const VOID: i32 = -1;

pub(super) fn read<'a>(root: &'a Compound<'a>, draft: &mut Draft<'a>) -> Result<(), Error> {
    let size = Size::new(root.required("size")?, "size")?;
    let [_, height, length] = size.0.map(|side| side as usize);
    let position =
        |at: usize| [at / length / height, at / length % height, at % length].map(|it| it as i32);

    let structure: &Compound = root.required("structure")?;
    let palettes = structure.optional("palette")?.unwrap_or(Compound::EMPTY);
    let contents = palettes.optional("default")?.unwrap_or(Compound::EMPTY);
    let other_palettes = palettes.iter().filter(|(name, _)| *name != "default");
    draft.omit(Omission::OtherPalettes, other_palettes.count());
    let palette = read_palette(&contents.compounds("block_palette")?, ["name", "states"], draft)?;

    let layers = structure.required::<&[Tag]>("block_indices")?.iter().map(<&[i32]>::from_tag);
    let layers: Vec<_> = layers.collect::<Option<_>>().ok_or(Error::InvalidTag("block_indices"))?;
    let blocks = layers.first().copied().unwrap_or_default();
    if blocks.len() != size.volume() {
        return Err(size.mismatch());
    }
    for (at, &index) in blocks.iter().enumerate().filter(|(_, index)| **index != VOID) {
        draft.add_block(position(at), palette_entry(&palette, index.into())?)?;
    }
    let is_block = |index: &&i32| matches!(palette_entry(&palette, (**index).into()), Ok(Some(_)));
    let second_layer = layers.iter().skip(1).copied().flatten().filter(is_block);
    draft.omit(Omission::SecondLayerBlocks, second_layer.count());

    for (key, extras) in contents.optional("block_position_data")?.unwrap_or(Compound::EMPTY).iter()
    {
        let extras =
            <&Compound>::from_tag(extras).ok_or(Error::InvalidTag("block_position_data"))?;
        if let Some(data) = extras.optional::<&Compound>("block_entity_data")? {
            let at = key.parse().ok().filter(|&at| at < blocks.len());
            draft.add_block_entity(at.map(position), data.lend_without(&[]));
        }
        draft.omit(Omission::ScheduledTicks, extras.list_len("tick_queue_data"));
    }
    draft.omit(Omission::Entities, structure.list_len("entities"));
    Ok(())
}
