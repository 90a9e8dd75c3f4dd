//! From a model's cuboids to its faces.

use std::array;

use keel_voxel::{CubeRotation, Direction};

use crate::{
    Face, Pass, Rgba, Sprite, Surface,
    blockstate::Quarters,
    cover::Patch,
    face::{axis_of, face_axes, face_corners, is_positive},
    model_file::{Element, ElementFace, Tilt},
};

type Point = [f64; 3];

/// What a blockstate file and the state add to a model.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub turn: CubeRotation,
    pub uv_lock: bool,
    pub ambient_occlusion: bool,
    pub emission: u8,
}

/// Quarter turns about X, then Y, then Z, each clockwise as seen from the axis's positive end.
pub(crate) fn quarter_turns(quarters: [Quarters; 3]) -> CubeRotation {
    use Direction::{Down, East, North, South, Up};
    let mut turn = CubeRotation::IDENTITY;
    for ((east, up), count) in [(East, North), (South, Up), (Down, East)].into_iter().zip(quarters)
    {
        let quarter = CubeRotation::new(east, up).expect("the two are at right angles");
        turn = (0..count.0).fold(turn, |turn, _| quarter * turn);
    }
    turn
}

pub(crate) fn bake(
    elements: &[Element],
    setting: Setting,
    mut paint: impl FnMut(&ElementFace) -> (Sprite, Rgba),
) -> Vec<Face> {
    let mut faces = Vec::new();
    for element in elements {
        let (from, to) = (element.from.map(|it| it / 16.0), element.to.map(|it| it / 16.0));
        for (&side, face) in &element.faces {
            let side = Direction::ALL[side as usize];
            if face_axes(side).into_iter().map(axis_of).any(|axis| from[axis] == to[axis]) {
                continue;
            }
            let upright = face_corners(side, from, to);
            let corners = upright.map(|corner| {
                let tilted = element.rotation.map_or(corner, |tilt| tilt.apply(corner));
                turned(setting.turn, tilted).map(|value| value as f32)
            });
            let (Sprite { index, pass }, tint) = paint(face);
            let flag = |flag: u16, is_set: bool| if is_set { flag } else { 0 };
            let emission = element.light_emission.max(setting.emission);
            let flags = u16::from(emission)
                | flag(Surface::SHADED, element.shade != Some(false))
                | flag(Surface::OCCLUDED, setting.ambient_occlusion && emission == 0);
            let cull = face.cullface.as_deref().and_then(Direction::named);
            let cull = cull.map(|side| setting.turn * side);
            faces.push(Face {
                corners,
                uvs: uvs(face, side, upright, setting),
                surface: Surface { sprite: index, flags, tint },
                pass: if tint[3] == u8::MAX { pass } else { Pass::Translucent },
                cull,
                // A face deeper in the block can be seen through any part of the side.
                footprint: cull.and_then(|it| Patch::touched(&corners, it)).unwrap_or(Patch::WHOLE),
            });
        }
    }
    faces
}

fn uvs(
    face: &ElementFace,
    side: Direction,
    upright: [Point; 4],
    setting: Setting,
) -> [[u16; 2]; 4] {
    let unturned = match face.uv.map(|uv| uv.map(|value| value / 16.0)) {
        Some([u0, v0, u1, v1]) => [[u0, v0], [u0, v1], [u1, v1], [u1, v0]],
        None => upright.map(|corner| project(side, corner)),
    };
    array::from_fn(|corner| {
        let mut uv = unturned[(corner + face.rotation.0) % 4];
        if setting.uv_lock {
            // The sprite is painted on the block's side, which turns and is then read upright.
            uv = project(setting.turn * side, turned(setting.turn, unproject(side, uv)));
        }
        uv.map(|value| (value * f64::from(u16::MAX)).round() as u16)
    })
}

fn along(way: Direction, value: f64) -> f64 {
    if is_positive(way) { value } else { 1.0 - value }
}

fn project(side: Direction, point: Point) -> [f64; 2] {
    face_axes(side).map(|way| along(way, point[axis_of(way)]))
}

fn unproject(side: Direction, uv: [f64; 2]) -> Point {
    let mut point = [0.5; 3];
    for (way, value) in face_axes(side).into_iter().zip(uv) {
        point[axis_of(way)] = along(way, value);
    }
    point
}

/// About the middle of the block.
fn turned(turn: CubeRotation, point: Point) -> Point {
    let mut turned = [0.0; 3];
    for (way, value) in [Direction::East, Direction::Up, Direction::South].into_iter().zip(point) {
        turned[axis_of(turn * way)] = along(turn * way, value);
    }
    turned
}

impl Tilt {
    fn apply(&self, point: Point) -> Point {
        let origin = self.origin.map(|value| value / 16.0);
        let mut offset: Point = array::from_fn(|axis| point[axis] - origin[axis]);
        if self.rescale {
            // Each edge grows until it spans as much of the grid as it did upright.
            for (axis, value) in offset.iter_mut().enumerate() {
                let edge = self.rotate(array::from_fn(|at| f64::from(at == axis)));
                *value /= edge.into_iter().map(f64::abs).fold(0.0, f64::max);
            }
        }
        let offset = self.rotate(offset);
        array::from_fn(|axis| origin[axis] + offset[axis])
    }

    fn rotate(&self, mut vector: Point) -> Point {
        let degrees = match self.axis {
            Some(axis) => array::from_fn(|at| if at == axis as usize { self.angle } else { 0.0 }),
            None => [self.x, self.y, self.z],
        };
        for (axis, degrees) in degrees.into_iter().enumerate() {
            let (sin, cos) = libm::sincos(degrees.to_radians());
            let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
            (vector[a], vector[b]) =
                (cos * vector[a] - sin * vector[b], sin * vector[a] + cos * vector[b]);
        }
        vector
    }
}
