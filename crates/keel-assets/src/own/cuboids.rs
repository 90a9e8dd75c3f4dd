//! The pieces that the own pack's models are made of. Corners are in sixteenths.

use keel_voxel::{BlockBox, Direction, Shape};

use super::materials::Material;
use crate::{
    face::{axis_of, is_positive},
    model_file::{Element, ElementFace, Side, Tilt},
};

const SIDES: [Side; 6] = [Side::Down, Side::Up, Side::North, Side::South, Side::West, Side::East];

/// Its front is to the north. A flat one is a sheet with two faces.
pub(super) fn cuboid(corners: [i8; 6], material: &Material) -> Element {
    let [x0, y0, z0, x1, y1, z1] = corners.map(f64::from);
    between([x0, y0, z0], [x1, y1, z1], material)
}

pub(super) fn between(from: [f64; 3], to: [f64; 3], material: &Material) -> Element {
    let faces = Direction::ALL.map(|side| {
        let texture = match side {
            Direction::Down if material.pattern == "fringe" => material.as_pattern("rough").side,
            Direction::Down | Direction::Up => material.top.clone(),
            Direction::North => material.front.clone(),
            _ => material.side.clone(),
        };
        let axis = axis_of(side);
        let is_outermost = if is_positive(side) { to[axis] == 16.0 } else { from[axis] == 0.0 };
        let cullface = is_outermost.then(|| side.name().into());
        (SIDES[side as usize], ElementFace { texture, cullface, ..ElementFace::default() })
    });
    Element { from, to, faces: faces.into(), ..Element::default() }
}

/// Turned by degrees about X, Y and Z, which takes its faces off the block's sides.
pub(super) fn tilted(mut element: Element, origin: [i8; 3], [x, y, z]: [f64; 3]) -> Element {
    element.faces.values_mut().for_each(|face| face.cullface = None);
    let tilt = Tilt { origin: origin.map(f64::from), x, y, z, ..Tilt::default() };
    Element { rotation: Some(tilt), ..element }
}

/// Two upright sheets on the block's diagonals.
pub(super) fn cross(bottom: i8, material: &Material) -> Vec<Element> {
    let mut sheet = cuboid([0, bottom, 8, 16, 16, 8], material);
    sheet.faces.values_mut().for_each(|face| face.uv = Some([0.0, 0.0, 16.0, 16.0]));
    sheet.shade = Some(false);
    [45.0, -45.0].map(|degrees| tilted(sheet.clone(), [8; 3], [0.0, degrees, 0.0])).into()
}

/// A shape's boxes, without the faces that lie wholly against another box.
pub(super) fn boxes(shape: &Shape, material: &Material) -> Vec<Element> {
    let element = |own: &BlockBox| {
        let [from, to] = [own.min(), own.max()].map(|corner| corner.map(|value| value * 16.0));
        let mut element = between(from, to, material);
        element.faces.retain(|&side, _| {
            !shape.boxes().iter().any(|other| buries(other, own, Direction::ALL[side as usize]))
        });
        element
    };
    shape.boxes().iter().map(element).collect()
}

fn buries(other: &BlockBox, own: &BlockBox, side: Direction) -> bool {
    (0..3).all(|axis| {
        let (min, max) = (other.min()[axis], other.max()[axis]);
        match (axis == axis_of(side), is_positive(side)) {
            (false, _) => min <= own.min()[axis] && own.max()[axis] <= max,
            (true, true) => min <= own.max()[axis] && own.max()[axis] < max,
            (true, false) => min < own.min()[axis] && own.min()[axis] <= max,
        }
    })
}
