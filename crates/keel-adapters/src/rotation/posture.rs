//! Which blocks have an up that no property speaks of.

/// Cubes without direction, whatever their properties.
pub(super) fn is_keels_own(block: &str) -> bool {
    matches!(block, "keel:counter" | "keel:tank" | "keel:battery" | "keel:bridge")
}

/// A cube may be tilted and any other shape may not, apart from the vanilla blocks listed here.
/// Its properties may still refuse.
pub(super) fn may_tilt(block: &str, is_cube: impl FnOnce() -> bool) -> bool {
    let listed = |endings: &[&str]| {
        block.starts_with("minecraft:") && endings.iter().any(|ending| block.ends_with(ending))
    };
    if is_cube() { !listed(UPRIGHT_CUBES) } else { listed(TILTING_SHAPES) }
}

/// Those that face only four ways, and the beacon, whose beam goes up.
#[rustfmt::skip]
const UPRIGHT_CUBES: &[&str] = &[
    ":beacon", ":bee_nest", ":beehive", ":carved_pumpkin", ":chiseled_bookshelf", "furnace",
    "_glazed_terracotta", ":jack_o_lantern", ":loom", ":smoker", ":vault",
];

#[rustfmt::skip]
const TILTING_SHAPES: &[&str] = &[
    // Their properties give their whole orientation.
    "_stairs", "_slab", "_trapdoor", "_button", ":lever", ":grindstone", "_chain", "_rod",
    "_amethyst_bud", ":amethyst_cluster", "piston", ":piston_head", ":pointed_dripstone",
    ":chorus_plant", ":glow_lichen", ":resin_clump", ":sculk_vein",
    // They have none.
    ":air", "_air", ":structure_void", ":light", ":water", ":lava", ":powder_snow", ":cobweb",
    ":conduit", ":end_gateway",
];
