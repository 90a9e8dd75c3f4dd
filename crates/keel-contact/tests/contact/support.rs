//! Short ways to write scenes, and to hand them to the oracle.

use keel_contact::{Aabb, Body, Collider, Hit, Hull, MovingBox, Scene, Sweep};
use keel_model::{Limits, Pose, Rotation, Step, Uuid, Vec3};
use keel_oracle::{Block, Placement};
use keel_voxel::{BlockBox, BlockPos, MemoryTerrain, Shape};

pub const FAR: i32 = 29_999_000;

pub fn shape(boxes: &[[f64; 6]]) -> Shape {
    let boxes =
        boxes.iter().map(|&[a, b, c, d, e, f]| BlockBox::new([a, b, c], [d, e, f]).unwrap());
    Shape::new(boxes).unwrap()
}

pub fn pos(x: i32, y: i32, z: i32) -> BlockPos {
    BlockPos::new(x, y, z)
}

pub fn vec(x: f64, y: f64, z: f64) -> Vec3 {
    Vec3::new(x, y, z)
}

pub fn at(x: f64, y: f64, z: f64) -> Pose {
    Pose::at(vec(x, y, z)).unwrap()
}

pub fn turned(translation: Vec3, pivot: Vec3, turn: Vec3) -> Pose {
    Pose::new(translation, pivot, Rotation::from_turn(turn).unwrap()).unwrap()
}

pub fn step(translation: Vec3, turn: Vec3) -> Step {
    Step::new(translation, turn, &Limits::HARD_CAPS).unwrap()
}

pub fn slide(x: f64, y: f64, z: f64) -> Step {
    step(vec(x, y, z), Vec3::zeros())
}

pub fn yaw(degrees: f64) -> Vec3 {
    Vec3::y() * degrees.to_radians()
}

pub fn moving_box(min: Vec3, size: Vec3, displacement: Vec3) -> MovingBox {
    MovingBox::new(Aabb::new(min, min + size).unwrap(), displacement).unwrap()
}

#[track_caller]
pub fn blocked<Cell: std::fmt::Debug>(sweep: Sweep<Cell>) -> Hit<Cell> {
    match sweep {
        Sweep::Blocked(hit) => hit,
        other => panic!("expected a hit, got {other:?}"),
    }
}

/// Every position from one corner to the other.
pub fn cuboid(first: [i32; 3], last: [i32; 3]) -> impl Iterator<Item = BlockPos> {
    let range = move |axis: usize| first[axis]..=last[axis];
    range(0).flat_map(move |x| range(1).flat_map(move |y| range(2).map(move |z| pos(x, y, z))))
}

/// Shapes at positions, to be used as a hull, as terrain or by the oracle.
#[derive(Clone, Debug, Default)]
pub struct Cells(pub std::collections::BTreeMap<BlockPos, Shape>);

impl Cells {
    pub fn of(cells: impl IntoIterator<Item = BlockPos>, shape: &Shape) -> Self {
        Self(cells.into_iter().map(|cell| (cell, shape.clone())).collect())
    }

    pub fn cubes(cells: impl IntoIterator<Item = BlockPos>) -> Self {
        Self::of(cells, Shape::CUBE)
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }

    pub fn moved_by(&self, [x, y, z]: [i32; 3]) -> Self {
        let moved = |cell: &BlockPos| pos(cell.x + x, cell.y + y, cell.z + z);
        Self(self.0.iter().map(|(cell, shape)| (moved(cell), shape.clone())).collect())
    }

    pub fn hull(&self) -> Hull {
        Hull::new(self.0.iter().map(|(&cell, shape)| (cell, shape))).unwrap()
    }

    pub fn terrain(&self) -> MemoryTerrain {
        self.0.iter().map(|(&cell, shape)| (cell, shape)).collect()
    }

    pub fn blocks(&self) -> Vec<Block> {
        let boxes = self
            .0
            .iter()
            .flat_map(|(cell, shape)| shape.boxes().iter().map(move |part| (cell, part)));
        boxes
            .map(|(cell, part)| Block { cell: cell.to_array(), min: part.min(), max: part.max() })
            .collect()
    }
}

pub fn body(id: u128, hull: &Hull, pose: Pose, step: Step) -> Body<'_> {
    Body::new(Uuid::from_u128(id), hull, pose).stepping(step)
}

/// One step of `carrier` against `terrain`, with nothing cached.
pub fn sweep(carrier: &Cells, pose: Pose, step: Step, terrain: &Cells) -> Sweep {
    Collider::new()
        .sweep(&body(1, &carrier.hull(), pose, step), &Scene::of_terrain(&terrain.terrain()))
}

pub fn oracle_body<'a>(blocks: &'a [Block], pose: &Pose, step: &Step) -> keel_oracle::Body<'a> {
    let quat = pose.rotation().quat();
    let placement = Placement {
        translation: pose.translation().into(),
        pivot: pose.pivot().into(),
        rotation_wxyz: [quat.w, quat.x, quat.y, quat.z],
        step: step.translation().into(),
        turn: step.turn().into(),
    };
    keel_oracle::Body { blocks, placement }
}

pub fn oracle_terrain(blocks: &[Block]) -> keel_oracle::Body<'_> {
    keel_oracle::Body { blocks, placement: Placement::WORLD }
}
