//! What one property says of direction, and how it turns by itself.

use keel_voxel::{
    CubeRotation,
    Direction::{self, Down, East, North, South, Up, West},
};

use super::{Written, direction_of, is_tilt, is_vertical, value_of};

type Table = &'static [(&'static str, Direction)];

pub(super) const HALVES: Table = &[("bottom", Down), ("top", Up)];
const VERTICALS: Table = &[("down", Down), ("up", Up)];
const AXES: Table = &[("x", East), ("y", Up), ("z", South), ("x", West), ("y", Down), ("z", North)];
const SLOPES: Table = &[
    ("ascending_north", North),
    ("ascending_south", South),
    ("ascending_west", West),
    ("ascending_east", East),
];
/// Each names its two ends.
const LEVEL_RAILS: &[&str] =
    &["north_south", "east_west", "south_east", "south_west", "north_west", "north_east"];
/// A front and a top.
#[rustfmt::skip]
const ORIENTATIONS: &[&str] = &[
    "down_east", "down_north", "down_south", "down_west", "up_east", "up_north", "up_south",
    "up_west", "west_up", "east_up", "north_up", "south_up",
];
/// Clockwise from south, seen from above.
const SIXTEENTHS: [&str; 16] =
    ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15"];

pub(super) enum Meaning {
    /// Nothing.
    Undirected,
    /// Something that is relative to the block's own up and heading, such as left or upper.
    Upright,
    /// Any of the six directions, by its name.
    Facing(Direction),
    /// One of the directions that a table has values for.
    Listed(Table, Direction),
    Slope(Direction),
    /// What lies on this side of the block.
    Side(Direction),
    Sixteenth(usize),
    LevelRail([Direction; 2]),
    Orientation([Direction; 2]),
}

impl Meaning {
    /// `None` if the property, or this value of it, is not known.
    pub fn of(property: &str, value: &str, state: &Written) -> Option<Self> {
        let listed = |table| Some(Self::Listed(table, direction_of(table, value)?));
        match (property, value) {
            ("facing", _) => Direction::named(value).map(Self::Facing),
            ("axis", "none") | ("type", "double" | "normal" | "sticky") => Some(Self::Undirected),
            ("half", "upper" | "lower")
            | ("type", "single" | "left" | "right")
            | ("shape", "straight" | "inner_left" | "inner_right" | "outer_left" | "outer_right") => {
                Some(Self::Upright)
            }
            ("axis", _) => listed(AXES),
            ("half" | "type", _) => listed(HALVES),
            ("vertical_direction", _) => listed(VERTICALS),
            ("shape", _) if let Some(uphill) = direction_of(SLOPES, value) => {
                Some(Self::Slope(uphill))
            }
            ("shape", _) => pair(LEVEL_RAILS, value).map(Self::LevelRail),
            ("orientation", _) => pair(ORIENTATIONS, value).map(Self::Orientation),
            ("rotation", _) => SIXTEENTHS.iter().position(|it| *it == value).map(Self::Sixteenth),
            // Another game's block may use a familiar name for a direction.
            _ if value.split('_').any(names_an_axis) => None,
            _ if let Some(side) = Direction::named(property) => {
                let is_whole = is_vertical(side) || has_sides(state, &[North, South, West, East]);
                is_whole.then_some(Self::Side(side))
            }
            _ if is_upright(property) => Some(Self::Upright),
            (_, "up" | "down" | "top" | "bottom") => None,
            _ => is_undirected(property).then_some(Self::Undirected),
        }
    }

    /// The value after `rotation`, if there is one.
    pub fn turn<'a>(
        self,
        value: &'a str,
        rotation: CubeRotation,
        state: &Written<'a>,
    ) -> Option<&'a str> {
        let is_level = !is_tilt(rotation);
        match self {
            Self::Undirected => Some(value),
            Self::Upright => is_level.then_some(value),
            Self::Facing(direction) => Some((rotation * direction).name()),
            Self::Listed(table, direction) => value_of(table, rotation * direction),
            Self::Orientation(pair) => spell(ORIENTATIONS, pair.map(|it| rotation * it)),
            Self::Side(side) if is_level || has_sides(state, &Direction::ALL) => {
                state.get(Direction::ALL.into_iter().find(|it| rotation * *it == side)?.name())
            }
            Self::Sixteenth(from) if is_level => {
                let south = rotation * South;
                let quarters = [South, West, North, East].iter().position(|it| *it == south)?;
                Some(SIXTEENTHS[(from + 4 * quarters) % SIXTEENTHS.len()])
            }
            Self::Slope(uphill) if is_level => value_of(SLOPES, rotation * uphill),
            Self::LevelRail(ends) if is_level => {
                let [a, b] = ends.map(|it| rotation * it);
                spell(LEVEL_RAILS, [a, b]).or_else(|| spell(LEVEL_RAILS, [b, a]))
            }
            Self::Side(_) | Self::Sixteenth(_) | Self::Slope(_) | Self::LevelRail(_) => None,
        }
    }
}

fn has_sides(state: &Written, sides: &[Direction]) -> bool {
    sides.iter().all(|side| state.get(side.name()).is_some())
}

fn names_an_axis(word: &str) -> bool {
    matches!(word, "north" | "south" | "west" | "east" | "x" | "y" | "z")
}

/// The two directions that `value` names, if it is one of `values`.
fn pair(values: &[&str], value: &str) -> Option<[Direction; 2]> {
    let (first, second) = value.split_once('_').filter(|_| values.contains(&value))?;
    Some([Direction::named(first)?, Direction::named(second)?])
}

fn spell(values: &[&'static str], [first, second]: [Direction; 2]) -> Option<&'static str> {
    values.iter().copied().find(|it| it.split_once('_') == Some((first.name(), second.name())))
}

#[rustfmt::skip]
fn is_upright(property: &str) -> bool {
    matches!(
        property,
        "attachment" | "bottom" | "drag" | "face" | "hanging" | "hinge" | "in_wall" | "layers"
            | "part" | "side_chain" | "slot_0_occupied" | "slot_1_occupied" | "slot_2_occupied"
            | "slot_3_occupied" | "slot_4_occupied" | "slot_5_occupied" | "tilt" | "tip"
    )
}

#[rustfmt::skip]
fn is_undirected(property: &str) -> bool {
    matches!(
        property,
        "age" | "attached" | "berries" | "bites" | "bloom" | "can_summon" | "candles" | "charges"
            | "conditional" | "copper_golem_pose" | "cracked" | "crafting" | "creaking_heart_state"
            | "delay" | "disarmed" | "distance" | "dusted" | "eggs" | "enabled" | "extended" | "eye"
            | "flower_amount" | "has_book" | "has_bottle_0" | "has_bottle_1" | "has_bottle_2"
            | "has_record" | "hatch" | "honey_level" | "hydration" | "instrument" | "inverted"
            | "leaves" | "level" | "lit" | "locked" | "mode" | "moisture" | "natural" | "note"
            | "occupied" | "ominous" | "open" | "persistent" | "pickles" | "power" | "powered"
            | "sculk_sensor_phase" | "segment_amount" | "short" | "shrieking" | "signal_fire"
            | "snowy" | "stage" | "thickness" | "trial_spawner_state" | "triggered" | "unstable"
            | "vault_state" | "waterlogged"
            // Of older versions and of Bedrock Edition.
            | "check_decay" | "color" | "decayable" | "dirt_type" | "new_leaf_type" | "new_log_type"
            | "old_leaf_type" | "old_log_type" | "persistent_bit" | "sand_stone_type" | "sand_type"
            | "stone_brick_type" | "stone_type" | "update_bit" | "variant" | "wood_type"
    )
}
