//! Brings the states of earlier Java versions up to date.

use crate::spelling::Spelling;

/// The data version of Java Edition 1.13.2.
pub(crate) const JAVA_1_13: i32 = 1631;

/// Applies the changes that the state alone shows to be needed. A current state is left as it is.
pub(crate) fn modernise(state: &mut Spelling) {
    if let Some(name) = new_name(state) {
        state.rename(&name);
    }
    match state.block.clone().as_str() {
        "minecraft:cauldron" => drop(state.remove("level")),
        "minecraft:jigsaw" if let Some(facing) = state.remove("facing") => {
            let top = match facing.as_str() {
                "up" => "north",
                "down" => "south",
                _ => "up",
            };
            state.set("orientation", &format!("{facing}_{top}"));
        }
        "minecraft:creaking_heart" if let Some(active) = state.remove("active") => {
            state.set("creaking_heart_state", if active == "true" { "awake" } else { "uprooted" });
        }
        _ => {}
    }
    if state.vanilla_name().is_some_and(|name| name.ends_with("_wall")) {
        for side in ["north", "east", "south", "west"] {
            match state.get(side) {
                Some("true") => state.set(side, "low"),
                Some("false") => state.set(side, "none"),
                _ => {}
            }
        }
    }
}

/// Applies the one rename whose old name now belongs to another block.
///
/// Versions before 1.13 are left alone: some tools write one of those beside current names.
pub(crate) fn modernise_from(data_version: i32, state: &mut Spelling) {
    const JAVA_1_13_AND_SNAPSHOTS: std::ops::Range<i32> = 1451..1802;
    if JAVA_1_13_AND_SNAPSHOTS.contains(&data_version) && state.vanilla_name() == Some("stone_slab")
    {
        state.rename("smooth_stone_slab");
    }
}

fn new_name(state: &Spelling) -> Option<String> {
    let name = match state.vanilla_name()? {
        // Before 1.13 this was the block, which has a property, and not the plant.
        "grass" if state.get("snowy").is_some() => "grass_block",
        "grass" => "short_grass",
        "grass_path" => "dirt_path",
        "chain" => "iron_chain",
        "sign" | "standing_sign" => "oak_sign",
        "wall_sign" => "oak_wall_sign",
        "cauldron" if state.get("level").is_some_and(|level| level != "0") => "water_cauldron",
        // The rest were last used in snapshots.
        "flowing_water" => "water",
        "flowing_lava" => "lava",
        "melon_block" => "melon",
        "mob_spawner" => "spawner",
        "portal" => "nether_portal",
        "kelp_top" => "kelp",
        "sea_grass" => "seagrass",
        "tall_sea_grass" => "tall_seagrass",
        "prismarine_bricks_slab" => "prismarine_brick_slab",
        "prismarine_bricks_stairs" => "prismarine_brick_stairs",
        "crimson_fungi" => "crimson_fungus",
        "warped_fungi" => "warped_fungus",
        "soul_fire_torch" => "soul_torch",
        "soul_fire_wall_torch" => "soul_wall_torch",
        "soul_fire_lantern" => "soul_lantern",
        "azalea_leaves_flowers" => "flowering_azalea_leaves",
        "cave_vines_head" => "cave_vines",
        "cave_vines_body" => "cave_vines_plant",
        "waxed_copper" => "waxed_copper_block",
        name => return name.strip_suffix("_bark").map(|tree| format!("{tree}_wood")),
    };
    Some(name.into())
}
