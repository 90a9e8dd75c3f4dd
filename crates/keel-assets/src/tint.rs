//! The colours that a game applies to a pack's grey sprites. These are a temperate biome's.

use crate::{Rgba, state::State};

pub(crate) const WHITE: Rgba = [255; 4];
pub(crate) const WATER: Rgba = rgb(0x3f76e4);

pub(crate) const fn rgb(hex: u32) -> Rgba {
    (hex << 8 | 0xff).to_be_bytes()
}

/// The tint of the faces that have this `tintindex`.
pub(crate) fn temperate(name: &str, _index: u32) -> Rgba {
    let state = State::new(name);
    match state.path() {
        "water_cauldron" => WATER,
        "redstone_wire" => redstone(state),
        "birch_leaves" => rgb(0x80a755),
        "spruce_leaves" => rgb(0x619961),
        "lily_pad" => rgb(0x208030),
        "leaf_litter" => rgb(0xa37546),
        "melon_stem" | "pumpkin_stem" => {
            let age = state.number("age").unwrap_or(0).min(7);
            [age * 32, 255 - age * 8, age * 4, 255]
        }
        "attached_melon_stem" | "attached_pumpkin_stem" => rgb(0xe0c71c),
        // Their sprites have their own colours.
        _ if state.has_any("cherry pale azalea") => WHITE,
        _ if state.has_any("leaves vine") => rgb(0x77ab2f),
        _ if state.has_any("grass fern bush sugar_cane petals wildflowers") => rgb(0x91bd59),
        _ => WHITE,
    }
}

pub(crate) fn redstone(state: State) -> Rgba {
    let power = state.number("power").unwrap_or(0).min(15);
    [90 + power * 11, power.saturating_sub(10) * 10, 0, 255]
}
