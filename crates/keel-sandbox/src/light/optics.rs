use keel_builds::BlockTable;
use keel_voxel::{ShapeKind, StateId};

/// By the end of a block's name. The first that fits counts.
#[rustfmt::skip]
const LAMPS: &[(&str, u8)] = &[
    ("redstone_torch", 7), ("redstone_wall_torch", 7), ("soul_torch", 10), ("soul_wall_torch", 10),
    ("soul_lantern", 10), ("soul_campfire", 10), ("soul_fire", 10), ("torch", 14), ("end_rod", 14),
    ("lantern", 15), ("fire", 15), ("lava", 15), ("glowstone", 15), ("shroomlight", 15),
    ("froglight", 15), ("beacon", 15), ("redstone_lamp", 15), ("furnace", 13), ("smoker", 13),
    ("amethyst_cluster", 5), ("magma_block", 3), ("candle", 3),
];

/// How a block treats light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optics {
    /// The level of block light in it, up to 15.
    pub emission: u8,
    /// The levels that light loses on entering it, though a step always costs 1. From 15 it is
    /// opaque. Daylight falls straight down undimmed only while this is 0.
    pub opacity: u8,
}

impl Optics {
    /// Those of air.
    pub const CLEAR: Self = Self { emission: 0, opacity: 0 };

    /// Judges a state by its name and shape. Of the shapes, only a whole cube is opaque.
    pub fn of(state: StateId, table: &BlockTable) -> Self {
        let name = table.block_name(state).unwrap_or_default();
        let lamp = LAMPS.iter().find(|(ending, _)| name.ends_with(ending));
        let is_lit = table.property(state, "lit") != Some("false");
        let is_wet = table.is_fluid(state) || table.property(state, "waterlogged") == Some("true");
        let dims = ["_leaves", ":ice", "_slab", "_stairs"].iter().any(|it| name.ends_with(it));
        let opacity = match () {
            () if is_wet || dims => 1,
            () if name.ends_with("glass") || name.ends_with(":barrier") => 0,
            () => 15 * u8::from(table.shape(state, ShapeKind::Collision).is_cube()),
        };
        Self { emission: lamp.filter(|_| is_lit).map_or(0, |&(_, level)| level), opacity }
    }
}
