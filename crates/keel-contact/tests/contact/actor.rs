//! Actors among terrain and decks, and short ways to set them up.

mod carrying;
mod decks;
mod limits;
mod properties;
mod pushing;
mod queries;
mod vanilla;
mod voyages;

use keel_contact::{
    Aabb, Body, Carried, Carry, Collider, Hull, Moved, MovingBox, Scene, Stepping, Support,
    WalkInput, Walker,
};
use keel_model::{Pose, Step, Uuid, Vec3};
use keel_oracle::{Block, Placement};
use keel_voxel::{MemoryTerrain, Shape};

use crate::support::*;

const DECK: Uuid = Uuid::from_u128(0);
const WALKING: Stepping = Stepping { height: 0.6, on_ground: true };

fn player(feet: Vec3) -> Aabb {
    Walker::new(feet).bounds().unwrap()
}

fn moved_by(bounds: &Aabb, displacement: Vec3) -> Aabb {
    Aabb::new(bounds.min() + displacement, bounds.max() + displacement).unwrap()
}

fn floor(radius: i32) -> Cells {
    Cells::cubes(cuboid([-radius, -1, -radius], [radius, -1, radius]))
}

/// A closed room of thin panes, whose inside is ±`radius` wide and `height` high.
fn cage(radius: i32, height: i32) -> Cells {
    let (first, last) = ([-radius - 1, -1, -radius - 1], [radius, height, radius]);
    let pane = |cell: [i32; 3]| {
        let (mut min, mut max) = ([0.0; 3], [1.0; 3]);
        for axis in 0..3 {
            min[axis] = if cell[axis] == first[axis] { 0.9375 } else { 0.0 };
            max[axis] = if cell[axis] == last[axis] { 0.0625 } else { 1.0 };
        }
        let is_wall = min != [0.0; 3] || max != [1.0; 3];
        is_wall.then(|| shape(&[[min[0], min[1], min[2], max[0], max[1], max[2]]]))
    };
    Cells(cuboid(first, last).filter_map(|cell| Some((cell, pane(cell.to_array())?))).collect())
}

/// A floor whose cells cannot merge, so that every border between two is a seam.
fn patchwork(radius: i32) -> Cells {
    let thin = shape(&[[0.0, 0.5, 0.0, 1.0, 1.0, 1.0]]);
    let mut cells = floor(radius);
    for (cell, shape) in &mut cells.0 {
        *shape = if (cell.x + cell.z) % 2 == 0 { &thin } else { Shape::CUBE }.clone();
    }
    cells
}

/// A walker's keys for going along a world direction.
fn towards(direction: Vec3) -> WalkInput {
    let yaw_degrees = (-direction.x).atan2(direction.z).to_degrees() as f32;
    WalkInput { forward: 1, yaw_degrees, ..WalkInput::default() }
}

#[track_caller]
fn assert_near(found: Vec3, expected: Vec3, tolerance: f64) {
    assert!((found - expected).amax() <= tolerance, "{found:?} is not {expected:?}");
}

/// Hands the oracle a box that moves by `step`.
fn for_oracle<T>(bounds: &Aabb, step: Vec3, ask: impl FnOnce(keel_oracle::Body) -> T) -> T {
    let own = [Block { cell: [0; 3], min: [0.0; 3], max: (bounds.max() - bounds.min()).into() }];
    let (translation, step) = (bounds.min().into(), step.into());
    let placement = Placement { translation, step, ..Placement::WORLD };
    ask(keel_oracle::Body { blocks: &own, placement })
}

/// How far a box is from some blocks, according to the oracle.
fn separation(bounds: &Aabb, blocks: &[Block], pose: &Pose) -> f64 {
    let obstacle = oracle_body(blocks, pose, &Step::STILL);
    for_oracle(bounds, Vec3::zeros(), |actor| keel_oracle::separation(actor, obstacle, 0.0))
}

struct Ship {
    hull: Hull,
    blocks: Vec<Block>,
    pose: Pose,
    step: Step,
}

/// Terrain and ships. A ship's id is its index, so the first is [`DECK`].
struct World {
    terrain: MemoryTerrain,
    terrain_blocks: Vec<Block>,
    ships: Vec<Ship>,
    collider: Collider,
}

impl World {
    fn of(terrain: &Cells) -> Self {
        let (terrain, terrain_blocks) = (terrain.terrain(), terrain.blocks());
        Self { terrain, terrain_blocks, ships: Vec::new(), collider: Collider::new() }
    }

    fn of_ship(cells: &Cells, pose: Pose, step: Step) -> Self {
        Self::of(&Cells::default()).with(cells, pose, step)
    }

    fn with(mut self, cells: &Cells, pose: Pose, step: Step) -> Self {
        self.ships.push(Ship { hull: cells.hull(), blocks: cells.blocks(), pose, step });
        self
    }

    fn ask<T>(&mut self, query: impl FnOnce(&mut Collider, &Scene) -> T) -> T {
        let bodies = self.ships.iter().zip(0..);
        let bodies: Vec<Body> =
            bodies.map(|(it, id)| body(id, &it.hull, it.pose, it.step)).collect();
        query(&mut self.collider, &Scene { bodies: &bodies, ..Scene::of_terrain(&self.terrain) })
    }

    fn move_box(&mut self, bounds: &Aabb, wish: Vec3, stepping: Stepping) -> Moved {
        let actor = MovingBox::new(*bounds, wish).unwrap();
        self.ask(|collider, scene| collider.move_box(&actor, stepping, scene)).unwrap()
    }

    fn support(&mut self, bounds: &Aabb, reach: f64) -> Option<Support> {
        self.ask(|collider, scene| collider.support(bounds, reach, scene)).unwrap()
    }

    fn walk(&mut self, walker: &mut Walker, input: &WalkInput) -> Moved {
        self.ask(|collider, scene| walker.tick(input, Walker::USUAL_FRICTION, collider, scene))
            .unwrap()
    }

    /// A player who has been dropped from just above a point of the first ship.
    fn board(&mut self, local: Vec3) -> Walker {
        let mut walker = Walker::new(self.ships[0].pose.world_from_local(local) + Vec3::y() * 0.6);
        for _ in 0..10 {
            self.walk(&mut walker, &WalkInput::default());
        }
        assert!(walker.on_ground);
        walker
    }

    fn carry(&mut self, bounds: &Aabb, deck: Option<Uuid>, fractions: &[f64]) -> Carry {
        self.ask(|collider, scene| collider.carry_box(bounds, deck, scene, fractions)).unwrap()
    }

    /// Commits as much of each step as leaves the actor room, as a server would. Returns what
    /// that does to the actor, and the fractions.
    fn sail(&mut self, bounds: &Aabb, deck: Option<Uuid>) -> (Carried, Vec<f64>) {
        let mut fractions = vec![1.0; self.ships.len()];
        for _ in 0..20 {
            match self.carry(bounds, deck, &fractions) {
                Carry::Free(carried) => {
                    for (ship, &fraction) in self.ships.iter_mut().zip(&fractions) {
                        ship.pose = ship.pose.advanced(&ship.step, fraction).unwrap();
                    }
                    return (carried, fractions);
                }
                Carry::Crushed(crush) => {
                    assert!(!crush.by.is_empty());
                    for index in crush.by.iter().map(|id| id.as_u128() as usize) {
                        assert!(crush.fraction < fractions[index]);
                        fractions[index] = crush.fraction;
                    }
                }
            }
        }
        panic!("shortening the steps to {fractions:?} has not made room");
    }

    fn ride(&mut self, walker: &mut Walker, deck: Option<Uuid>) -> Vec<f64> {
        let (carried, fractions) = self.sail(&walker.bounds().unwrap(), deck);
        walker.ride(&carried);
        fractions
    }

    fn on_deck(&self, point: Vec3) -> Vec3 {
        self.ships[0].pose.local_from_world(point)
    }

    /// Whether the oracle finds a box that moves by `step` ever `depth` inside another, as the
    /// ships take their steps.
    fn meets(&self, bounds: &Aabb, step: Vec3, depth: f64) -> bool {
        let ships = self.ships.iter().map(|it| oracle_body(&it.blocks, &it.pose, &it.step));
        let mut obstacles = ships.chain([oracle_terrain(&self.terrain_blocks)]);
        for_oracle(bounds, step, |actor| {
            obstacles.any(|other| keel_oracle::first_overlap(actor, other, depth).is_some())
        })
    }

    /// The oracle's distance from a box to the nearest other, or minus its depth in one.
    fn separation(&self, bounds: &Aabb) -> f64 {
        let from_ships = self.ships.iter().map(|ship| separation(bounds, &ship.blocks, &ship.pose));
        from_ships.fold(separation(bounds, &self.terrain_blocks, &Pose::IDENTITY), f64::min)
    }
}
