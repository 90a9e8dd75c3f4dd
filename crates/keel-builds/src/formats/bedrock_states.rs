//! Gives Bedrock blocks that share a name with Java's the properties that decide their shape.

use crate::{BlockTable, spelling::Spelling};

/// Leaves a block with no Java namesake as it is, so that it keeps all its properties.
pub(super) fn to_java(state: &mut Spelling, table: &BlockTable) {
    // These names mean another block in Java.
    match state.vanilla_name() {
        Some("grass") => state.rename("grass_block"),
        Some("snow") => state.rename("snow_block"),
        Some("stone_stairs") => state.rename("cobblestone_stairs"),
        _ => {}
    }
    if table.find_vanilla(state).is_none() {
        return;
    }
    let written = state.clone();
    let kind = written.block.rsplit(['_', ':']).next().unwrap_or_default();
    for (name, value) in written.properties() {
        if let Some((java_name, java_value)) = java_property(kind, name, value) {
            state.remove(name);
            state.set(java_name, java_value);
        }
    }
}

/// `kind` is the last word of the block's name.
fn java_property<'a>(kind: &str, name: &str, value: &'a str) -> Option<(&'static str, &'a str)> {
    let nth = |values: &[&'static str]| values.get(value.parse::<usize>().ok()?).copied();
    let flag = |set, clear| if value == "true" { set } else { clear };
    Some(match (kind, name) {
        (_, "weirdo_direction") | ("trapdoor", "direction") => {
            ("facing", nth(&["east", "west", "south", "north"])?)
        }
        ("door", "direction") => ("facing", nth(&["east", "south", "west", "north"])?),
        // A Bedrock door is named a quarter turn clockwise from Java's.
        ("door", "minecraft:cardinal_direction") => {
            let turns = ["south", "west", "north", "east"].iter().position(|it| *it == value)?;
            ("facing", ["east", "south", "west", "north"][turns])
        }
        ("gate", "direction") => ("facing", nth(&["south", "west", "north", "east"])?),
        ("piston" | "rod", "facing_direction") => {
            ("facing", nth(&["down", "up", "south", "north", "east", "west"])?)
        }
        (_, "facing_direction") => {
            ("facing", nth(&["down", "up", "north", "south", "west", "east"])?)
        }
        (_, "minecraft:cardinal_direction" | "minecraft:facing_direction") => ("facing", value),
        (_, "minecraft:vertical_half") => ("type", value),
        (_, "top_slot_bit") => ("type", flag("top", "bottom")),
        (_, "upside_down_bit") => ("half", flag("top", "bottom")),
        (_, "upper_block_bit") => ("half", flag("upper", "lower")),
        (_, "door_hinge_bit") => ("hinge", flag("right", "left")),
        (_, "open_bit") => ("open", value),
        (_, "pillar_axis") => ("axis", value),
        (_, "liquid_depth") => ("level", value),
        (_, "ground_sign_direction") => ("rotation", value),
        _ => return None,
    })
}
