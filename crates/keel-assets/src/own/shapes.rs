//! Models for the blocks whose selection boxes would not be recognised. Each faces north.

use keel_voxel::{CubeRotation, Direction, Shape};

use super::{
    cuboids::{between, boxes, cross, cuboid, tilted},
    materials::Material,
    silhouettes::CROSSED,
};
use crate::{
    bake::quarter_turns,
    blockstate::Quarters,
    model_file::{Element, Tilt},
    state::State,
};

const INVISIBLE: &str =
    "air cave_air void_air barrier light structure_void moving_piston water lava bubble_column";

pub(super) fn of(
    state: State,
    material: &Material,
    selection: &Shape,
) -> (Vec<Element>, CubeRotation) {
    let facing = state.get("facing").and_then(Direction::named);
    let (upright, towards) = (CubeRotation::IDENTITY, north_to(facing));
    let own = |corners| cuboid(corners, material);
    let is_on_wall = state.has_words("wall");
    match material.pattern {
        _ if INVISIBLE.split(' ').any(|name| name == state.path()) => (Vec::new(), upright),
        "flame" if state.has_words("campfire") => (campfire(state, material), towards),
        "crystal" if state.get("vertical_direction") == Some("down") => {
            (cross(0, material), up_to(Some(Direction::Down)))
        }
        "crystal" => (cross(0, material), up_to(facing)),
        "web" if state.has_words("tripwire") => (boxes(selection, material), upright),
        pattern if CROSSED.contains(&pattern) => (cross(0, material), upright),
        "rail" => rail(state, material),
        "dust" => (wire(state, material), upright),
        "lantern" => (lantern(state, material), upright),
        "chest" => {
            let latch = cuboid([7, 7, 0, 9, 11, 1], &material.accent());
            (vec![own([1, 0, 1, 15, 14, 15]), latch], towards)
        }
        "ladder" if facing.is_some() => (vec![own([0, 0, 15, 16, 16, 15])], towards),
        _ if state.has_words("torch") => (torch(is_on_wall, material), towards),
        _ if state.has_words("potted") => {
            let plant = cross(5, &Material::new("shrub", [material.colours[1], "6a4c28"]));
            ([boxes(selection, material), plant].concat(), upright)
        }
        _ if state.has_words("fence_gate") => (gate(state, material), towards),
        _ if state.has_words("fence") => (fence(state, material), upright),
        _ if state.has_any("sign banner") => board(state, material, towards),
        _ if selection.is_cube() => {
            let turn = match state.get("axis") {
                Some("x") => up_to(Some(Direction::East)),
                Some("z") => up_to(Some(Direction::South)),
                _ if material.front != material.side => towards,
                _ => up_to(facing.filter(|_| material.top != material.side)),
            };
            (boxes(selection, material), turn)
        }
        _ => (boxes(selection, material), upright),
    }
}

fn north_to(facing: Option<Direction>) -> CubeRotation {
    let [x, y] =
        facing.map_or([0, 0], |to| [[1, 0], [3, 0], [0, 0], [0, 2], [0, 3], [0, 1]][to as usize]);
    quarter_turns([x, y, 0].map(Quarters))
}

fn up_to(facing: Option<Direction>) -> CubeRotation {
    facing.map_or(CubeRotation::IDENTITY, |_| north_to(facing) * north_to(Some(Direction::Down)))
}

/// For each side that a block connects to, the span from `near` the middle out to that side.
fn arms(state: State, near: i8, half_width: i8) -> impl Iterator<Item = [i8; 4]> {
    let (low, high) = (8 - half_width, 8 + half_width);
    let spans = [
        ("north", [low, 0, high, 8 - near]),
        ("south", [low, 8 + near, high, 16]),
        ("west", [0, low, 8 - near, high]),
        ("east", [8 + near, low, 16, high]),
    ];
    let connects = move |side| !matches!(state.get(side), None | Some("false" | "none"));
    spans.into_iter().filter(move |(side, _)| connects(side)).map(|(_, span)| span)
}

fn fence(state: State, material: &Material) -> Vec<Element> {
    let rails =
        arms(state, 2, 1).flat_map(|[x0, z0, x1, z1]| [6, 12].map(|y| [x0, y, z0, x1, y + 3, z1]));
    rails.chain([[6, 0, 6, 10, 16, 10]]).map(|corners| cuboid(corners, material)).collect()
}

fn gate(state: State, material: &Material) -> Vec<Element> {
    let leaves = |y: i8| match state.is("open") {
        true => [[0, y, 1, 2, y + 3, 7], [14, y, 1, 16, y + 3, 7]],
        false => [[2, y, 7, 8, y + 3, 9], [8, y, 7, 14, y + 3, 9]],
    };
    let posts = [[0, 5, 7, 2, 16, 9], [14, 5, 7, 16, 16, 9]];
    [posts, leaves(6), leaves(12)].as_flattened().iter().map(|&it| cuboid(it, material)).collect()
}

fn wire(state: State, material: &Material) -> Vec<Element> {
    let flat = |span: [i8; 4]| {
        let [x0, z0, x1, z1] = span.map(f64::from);
        between([x0, 0.25, z0], [x1, 0.25, z1], material)
    };
    arms(state, 2, 1).chain([[6, 6, 10, 10]]).map(flat).collect()
}

fn torch(is_on_wall: bool, material: &Material) -> Vec<Element> {
    let (y, z) = if is_on_wall { (3, 15) } else { (0, 7) };
    let stick = cuboid([7, y, z, 9, y + 8, z + 2], material);
    let flame = cuboid([7, y + 8, z, 9, y + 11, z + 2], &material.accent());
    let lean = |part| if is_on_wall { tilted(part, [8, y, 16], [-22.5, 0.0, 0.0]) } else { part };
    vec![lean(stick), lean(Element { shade: Some(false), ..flame })]
}

fn lantern(state: State, material: &Material) -> Vec<Element> {
    let iron = material.accent();
    let body = Material { top: iron.top.clone(), ..material.as_pattern("lantern") };
    let hook = if state.is("hanging") { 16.0 } else { 11.0 };
    vec![
        Element { shade: Some(false), ..cuboid([5, 0, 5, 11, 7, 11], &body) },
        cuboid([6, 7, 6, 10, 9, 10], &iron),
        between([7.5, 9.0, 7.5], [8.5, hook, 8.5], &iron),
    ]
}

fn campfire(state: State, material: &Material) -> Vec<Element> {
    let wood = Material::new("bark", ["5c4428"; 2]);
    let logs =
        [[1, 0, 0, 5, 4, 16], [11, 0, 0, 15, 4, 16], [0, 3, 1, 16, 7, 5], [0, 3, 11, 16, 7, 15]];
    let flames = if state.is("lit") { cross(1, material) } else { Vec::new() };
    logs.map(|corners| cuboid(corners, &wood)).into_iter().chain(flames).collect()
}

fn rail(state: State, material: &Material) -> (Vec<Element>, CubeRotation) {
    let Some(shape) = state.get("shape") else { return junction(state, material) };
    if let Some(side) = shape.strip_prefix("ascending_") {
        let tilt = Tilt { origin: [8.0, 9.0, 8.0], x: 45.0, rescale: true, ..Tilt::default() };
        let slope = Element { rotation: Some(tilt), ..cuboid([0, 9, 0, 16, 9, 16], material) };
        return (vec![slope], north_to(Direction::named(side)));
    }
    let bends = ["south_east", "south_west", "north_west", "north_east"];
    let (pattern, quarters) = match bends.iter().position(|bend| *bend == shape) {
        Some(quarters) => ("bend", quarters),
        None => ("rail", usize::from(shape == "east_west")),
    };
    flat_rail(pattern, quarters, material)
}

/// A tee lacks one of the four sides. Its pattern has the stem to the south.
fn junction(state: State, material: &Material) -> (Vec<Element>, CubeRotation) {
    match ["north", "east", "south", "west"].iter().position(|side| !state.is(side)) {
        Some(quarters) if state.is("powered") => flat_rail("righttee", quarters, material),
        Some(quarters) => flat_rail("lefttee", quarters, material),
        None => flat_rail("crossing", 0, material),
    }
}

fn flat_rail(
    pattern: &'static str,
    quarters: usize,
    material: &Material,
) -> (Vec<Element>, CubeRotation) {
    let mut sheet = cuboid([0, 1, 0, 16, 1, 16], &material.as_pattern(pattern));
    sheet.faces.pop_first();
    (vec![sheet], quarter_turns([0, quarters, 0].map(Quarters)))
}

fn board(state: State, material: &Material, towards: CubeRotation) -> (Vec<Element>, CubeRotation) {
    let pole = Material::new("bark", ["6c5432"; 2]);
    let parts =
        match (state.has_words("banner"), state.has_words("hanging"), state.has_words("wall")) {
            (true, _, true) => {
                vec![([1, -13, 14, 15, 14, 15], material), ([1, 14, 14, 15, 16, 16], &pole)]
            }
            (true, _, false) => {
                vec![([1, 3, 6, 15, 30, 7], material), ([7, 0, 7, 9, 30, 9], &pole)]
            }
            (_, true, _) => vec![
                ([1, 0, 7, 15, 10, 9], material),
                ([3, 10, 7, 4, 16, 9], &pole),
                ([12, 10, 7, 13, 16, 9], &pole),
            ],
            (_, _, true) => vec![([0, 4, 14, 16, 12, 16], material)],
            _ => vec![([0, 8, 7, 16, 16, 9], material), ([7, 0, 7, 9, 8, 9], &pole)],
        };
    let part = |(corners, material)| {
        let mut element = cuboid(corners, material);
        if element.from[1] < 0.0 || element.to[1] > 16.0 {
            element.faces.values_mut().for_each(|face| face.uv = Some([0.0, 0.0, 16.0, 16.0]));
        }
        // Sixteenths of a turn, clockwise from south.
        let degrees = state.number("rotation").map_or(0.0, |it| 180.0 - 22.5 * f64::from(it));
        tilted(element, [8; 3], [0.0, degrees, 0.0])
    };
    (parts.into_iter().map(part).collect(), towards)
}
