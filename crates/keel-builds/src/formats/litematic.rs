//! Litematica files: named regions, each a box of palette indices packed into longs.

use super::{Format, Size, palette_entry, read_palette};
use crate::{
    Bound, Error, Omission,
    draft::Draft,
    nbt::{Compound, FromTag},
};

pub(super) fn read<'a>(root: &'a Compound<'a>, draft: &mut Draft<'a>) -> Result<Format, Error> {
    draft.data_version = root.get("MinecraftDataVersion");
    for (_, region) in root.required::<&Compound>("Regions")?.iter() {
        read_region(FromTag::from_tag(region).ok_or(Error::InvalidTag("Regions"))?, draft)?;
    }
    Ok(Format::Litematic)
}

fn read_region<'a>(region: &'a Compound<'a>, draft: &mut Draft<'a>) -> Result<(), Error> {
    let anchor: [i32; 3] = region.required("Position")?;
    let signed_size: [i32; 3] = region.required("Size")?;
    let size = Size::new(signed_size.map(i32::saturating_abs), "Size")?;
    // With the anchor and the sides both bounded, no position below can overflow.
    anchor.into_iter().try_for_each(|at| Bound::Side.admit(at.unsigned_abs()))?;
    // A negative side runs back from the anchor.
    let corner: [i32; 3] =
        std::array::from_fn(|axis| anchor[axis] + (signed_size[axis] + 1).min(0));
    let place = |pos: [i32; 3]| std::array::from_fn(|axis| corner[axis].saturating_add(pos[axis]));

    let states = region.compounds("BlockStatePalette")?;
    let palette = read_palette(&states, ["Name", "Properties"], draft)?;
    let bits = (palette.len().next_power_of_two().ilog2() as usize).max(2);
    let words: &[i64] = region.required("BlockStates")?;
    if size.volume().saturating_mul(bits).div_ceil(64) > words.len() {
        return Err(size.mismatch());
    }
    for at in 0..size.volume() {
        let entry = palette_entry(&palette, unpack(words, at * bits, bits))?;
        if entry.is_some() {
            draft.add_block(place(size.position(at)), entry)?;
        }
    }

    // Version 1 wraps the tags of a block entity.
    for entry in region.compounds("TileEntities")? {
        draft.add_block_entity(
            entry.xyz().map(place),
            entry.get("TileNBT").unwrap_or(entry).lend_without(&[]),
        );
    }
    for entity in region.compounds("Entities")? {
        // Unlike blocks, entities count from the anchor.
        let place = |pos: [f64; 3]| std::array::from_fn(|axis| pos[axis] + f64::from(anchor[axis]));
        draft.add_entity(entity.get("Pos").map(place), entity)?;
    }
    let ticks = region.list_len("PendingBlockTicks") + region.list_len("PendingFluidTicks");
    draft.omit(Omission::ScheduledTicks, ticks);
    Ok(())
}

/// The `bits` bits from `first_bit` on, which may run into the next word.
#[inline]
fn unpack(words: &[i64], first_bit: usize, bits: usize) -> i64 {
    let word = |at: usize| words.get(at).map_or(0, |word| u128::from(word.cast_unsigned()));
    let pair = word(first_bit / 64) | word(first_bit / 64 + 1) << 64;
    (pair >> (first_bit % 64)) as i64 & ((1 << bits) - 1)
}
