//! Keel's own pack. It picks a material by the words in a block's name, generates its sprites,
//! and takes its shape from the block's selection boxes or from a few models of its own.

mod cuboids;
mod materials;
mod patterns;
mod shapes;
mod silhouettes;

use keel_voxel::{CubeRotation, Shape};

use crate::{
    Face, Look, Sprite,
    bake::{Setting, bake},
    look::Part,
    state::State,
    tint::WHITE,
};
use materials::Material;
pub(crate) use patterns::sheet;

pub(crate) const WATER: &str = "keel:generated/water-2f6fc4-7fb8ee";
pub(crate) const LAVA: &str = "keel:generated/lava-d2500f-fbc23c";

const UPRIGHT: Setting =
    Setting { turn: CubeRotation::IDENTITY, uv_lock: false, ambient_occlusion: true, emission: 0 };

pub(crate) fn look(
    state: State,
    selection: &Shape,
    sprite: &mut dyn FnMut(&str) -> Sprite,
) -> Look {
    let material = Material::of(state);
    let (elements, turn) = shapes::of(state, &material, selection);
    // Turned at random, a wide floor of stone shows no repeat.
    let turns = if state.path() == "stone" { 0..4 } else { 0..1 };
    let mut part = Part::default();
    for quarters in turns {
        let turn = CubeRotation::yaw(quarters) * turn;
        let setting = Setting { turn, emission: glow(state), ..UPRIGHT };
        part.push(1, bake(&elements, setting, |face| (sprite(&face.texture), material.tint)));
    }
    Look::new(vec![part], false)
}

pub(crate) fn cube(sprite: Sprite) -> Vec<Face> {
    let cube = cuboids::cuboid([0, 0, 0, 16, 16, 16], &Material::uniform(String::new()));
    bake(&[cube], UPRIGHT, |_| (sprite, WHITE))
}

/// The least light at which a block is drawn. Packs leave that to the game's light engine, which
/// does not see a carrier's cells.
pub(crate) fn glow(state: State) -> u8 {
    let shines = "torch lantern fire glowstone shroomlight froglight end_rod beacon portal gateway";
    let is_lit = state.get("lit").map_or_else(
        || state.has_any(shines) && !state.has_any("coral frame"),
        |lit| lit == "true" && state.has_any("torch lamp bulb campfire candle"),
    );
    if is_lit { 15 } else { 0 }
}
