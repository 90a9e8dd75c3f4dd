//! Blocks whose properties give an orientation only together, so that a tilt mixes them.
//!
//! Each is read as two or three directions, which are turned and spelled again.

use keel_voxel::{CubeRotation, Direction};

use super::{RotationRefusal, Written, direction_of, is_vertical, meaning::HALVES, value_of};

type Values = Vec<(&'static str, &'static str)>;

/// The way that a lever stands out from a floor or ceiling.
const FACES: &[(&str, Direction)] = &[("floor", Direction::Up), ("ceiling", Direction::Down)];

/// The new values of the properties that turn together. Most blocks have none.
pub(super) fn tilt(state: &Written, rotation: CubeRotation) -> Result<Values, RotationRefusal> {
    let facing = state.get("facing").and_then(Direction::named).filter(|it| !is_vertical(*it));
    let half = state.get("half").and_then(|value| direction_of(HALVES, value));
    let (values, blamed) = match (facing, half) {
        (Some(facing), Some(half)) if let Some(shape) = state.get("shape") => {
            (stairs(facing, half, shape, rotation), "half")
        }
        (Some(facing), Some(half)) if let Some(Ok(open)) = state.get("open").map(str::parse) => {
            (trapdoor(facing, half, open, rotation), "half")
        }
        (Some(facing), None) if let Some(face) = state.get("face") => {
            (mounted(facing, face, rotation), "face")
        }
        _ => return Ok(Vec::new()),
    };
    values.ok_or_else(|| state.inexpressible(blamed))
}

/// Straight stairs fill the halves of the block towards `base` and `back`. An inner corner also
/// fills the half towards `side`; an outer one fills `base`, and what `back` and `side` share.
fn stairs(back: Direction, base: Direction, shape: &str, rotation: CubeRotation) -> Option<Values> {
    let left_of = |back| CubeRotation::yaw(1) * back;
    let side = if shape.ends_with("_left") { left_of(back) } else { left_of(back).opposite() };
    let [mut base, mut back, mut side] = [base, back, side].map(|it| rotation * it);
    let [left, right] = match shape {
        "straight" => {
            if is_vertical(back) {
                (base, back) = (back, base);
            }
            ["straight"; 2]
        }
        "inner_left" | "inner_right" => {
            // A corner has two spellings. Cycling keeps the handedness of the three directions,
            // so the choice does not depend on the route by which a rotation is reached.
            while !is_vertical(base) {
                (base, back, side) = (back, side, base);
            }
            ["inner_left", "inner_right"]
        }
        "outer_left" | "outer_right" => ["outer_left", "outer_right"],
        _ => return None,
    };
    let shape = if side == left_of(back) { left } else { right };
    Some(vec![("facing", back.name()), ("half", value_of(HALVES, base)?), ("shape", shape)])
}

/// A trapdoor is hinged where `half` meets the wall behind it, and lies against that wall when
/// open. So a closed one that is tilted on to its hinge is an open one.
fn trapdoor(
    facing: Direction,
    half: Direction,
    mut open: bool,
    rotation: CubeRotation,
) -> Option<Values> {
    let [mut half, mut wall] = [half, facing.opposite()].map(|it| rotation * it);
    if is_vertical(wall) {
        (half, wall, open) = (wall, half, !open);
    }
    let open = if open { "true" } else { "false" };
    Some(vec![
        ("facing", wall.opposite().name()),
        ("half", value_of(HALVES, half)?),
        ("open", open),
    ])
}

/// A lever, button or grindstone stands out from its support and heads along it. On a wall,
/// `facing` is the way out, and the heading is always down.
fn mounted(facing: Direction, face: &str, rotation: CubeRotation) -> Option<Values> {
    let [out, heading] = match face {
        "wall" => [facing, Direction::Down],
        _ => [direction_of(FACES, face)?, facing],
    }
    .map(|it| rotation * it);
    let (face, facing) = match heading {
        Direction::Down => ("wall", out),
        _ => (value_of(FACES, out)?, heading),
    };
    Some(vec![("face", face), ("facing", facing.name())])
}
