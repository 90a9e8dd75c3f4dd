//! Drawing, through the public API.

mod faces;
mod frames;
mod lifetime;
mod light;
mod motion;
mod reference;
mod renderers;

use std::collections::BTreeMap;

use keel_builds::BlockTable;
use keel_draw::{Block, Blocks, Body, Camera, Frame, Scene, assets::Assets};
use keel_model::{Pose, Rotation, Uuid, Vec3};
use keel_voxel::{BlockPos, Registry, Shape, ShapeKind, StateId};

const SHIP: Uuid = Uuid::from_u128(1);

type Cells = BTreeMap<BlockPos, StateId>;

struct Vanilla(BlockTable);

impl Blocks for Vanilla {
    fn describe(&self, state: StateId) -> Option<(String, Shape)> {
        let name = self.0.name(state).filter(|_| !self.0.is_air(state))?;
        Some((name.into_owned(), self.0.shape(state, ShapeKind::Selection).clone()))
    }
}

struct Stage {
    scene: Scene,
    blocks: Vanilla,
    frame: Frame,
}

impl Stage {
    fn new() -> Self {
        let blocks = Vanilla(BlockTable::vanilla());
        Self { scene: Scene::new(Assets::default()), blocks, frame: Frame::default() }
    }

    fn state(&mut self, name: &str) -> StateId {
        self.blocks.0.intern(name).unwrap()
    }

    /// A box of one block, from the origin up.
    fn block_of(&mut self, name: &str, [x, y, z]: [i32; 3]) -> Cells {
        let state = self.state(name);
        (0..x * y * z).map(|at| (BlockPos::new(at % x, at / x % y, at / x / y), state)).collect()
    }

    fn launch(&mut self, pose: Pose, cells: &Cells) {
        self.scene.insert(SHIP, 0, pose, blocks_of(cells), &self.blocks);
        self.scene.mesh_now();
    }

    fn set(&mut self, body: Body, pos: [i32; 3], name: &str) {
        let state = self.state(name);
        self.scene.edit(body, [Block::new(pos.into(), state)], &self.blocks);
    }

    fn draw(&mut self, camera: &Camera, time: f64) -> &Frame {
        self.scene.draw(camera, time, &self.blocks, &mut self.frame);
        &self.frame
    }

    /// How many records have changed since the last call.
    fn uploads(&mut self) -> usize {
        let (buffers, mut count) = (self.scene.buffers_mut(), 0);
        buffers.rects.take_changes(|_, items| count += items.len());
        buffers.quads.take_changes(|_, items| count += items.len());
        buffers.sections.take_changes(|_, items| count += items.len());
        count
    }
}

fn blocks_of(cells: &Cells) -> impl Iterator<Item = Block<'static>> {
    cells.iter().map(|(&pos, &state)| Block::new(pos, state))
}

/// A camera that culls nothing.
fn all_seeing(position: Vec3) -> Camera {
    let [x, y] = [[1e-9, 0.0, 0.0, 0.0], [0.0, 1e-9, 0.0, 0.0]];
    Camera {
        position,
        clip_from_relative: [x, y, [0.0; 4], [0.0, 0.0, 0.0, 1.0]],
        range: f64::INFINITY,
    }
}

fn yawed(translation: Vec3, degrees: f64) -> Pose {
    let rotation = Rotation::from_turn(Vec3::y() * degrees.to_radians()).unwrap();
    Pose::new(translation, Vec3::zeros(), rotation).unwrap()
}
