//! Random scenes, each a function of one seed.

use fastrand::Rng;
use keel_model::{Limits, Pose, Step, Vec3};
use keel_voxel::Shape;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

pub fn config(cases: u32) -> Config {
    let default = Config::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { default.cases } else { cases };
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..default
    }
}

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

pub fn direction(rng: &mut Rng) -> Vec3 {
    Vec3::from_fn(|_, _| between(rng, -1.0, 1.0)).normalize()
}

/// Cubes, slabs, stairs, panes, overhangs, and boxes off the 1/32 grid or outside their cell.
pub fn any_shape(rng: &mut Rng) -> Shape {
    match rng.u32(..14) {
        0 => shape(&[[0.0, 0.0, 0.0, 1.0, 0.5, 1.0]]),
        1 => shape(&[[0.0, 0.0, 0.0, 1.0, 0.5, 1.0], [0.0, 0.5, 0.0, 1.0, 1.0, 0.5]]),
        2 => shape(&[[0.375, 0.0, 0.375, 0.625, 1.5, 0.625]]),
        3 => shape(&[[0.4375, 0.0, 0.0, 0.5625, 1.0, 1.0]]),
        4 => shape(&[[0.0, 0.0, 0.375, 1.0, 1.5, 0.625], [0.375, 0.0, 0.0, 0.625, 1.5, 1.0]]),
        5 => shape(&[[-0.25, 0.375, 0.375, 0.75, 0.625, 0.625], [0.75, 0.0, 0.0, 1.0, 1.0, 1.0]]),
        6 => shape(&[[0.0, 0.1, 0.0, 1.0, 0.3, 1.0]]),
        7 => shape(&[[1.2, 0.0, -2.0, 1.7, 1.0, -1.5]]),
        _ => Shape::CUBE.clone(),
    }
}

/// A few small blocks of like cells, within `radius` of the origin.
pub fn clumps(rng: &mut Rng, count: usize, radius: i32) -> Cells {
    (0..count).fold(Cells::default(), |cells, _| {
        let first = [(); 3].map(|()| rng.i32(-radius..=radius));
        let last = first.map(|from| from + rng.i32(0..3) * rng.i32(0..2));
        cells.and(Cells::of(cuboid(first, last), &any_shape(rng)))
    })
}

/// Unturned, on a quarter turn, upright, almost upright, or anyhow.
pub fn any_pose(rng: &mut Rng, near: Vec3) -> Pose {
    let turn = match rng.u32(..6) {
        0 => Vec3::zeros(),
        1 => yaw(90.0),
        2 | 3 => yaw(between(rng, -180.0, 180.0)),
        4 => yaw(between(rng, -180.0, 180.0)) + direction(rng) * 10f64.powi(-rng.i32(2..12)),
        _ => direction(rng) * between(rng, 0.0, 3.0),
    };
    let mut pivot = direction(rng) * between(rng, 0.0, 4.0);
    let mut offset = direction(rng) * between(rng, 0.0, 4.0);
    if rng.u32(..3) == 0 {
        // On the grid, faces are flush and edges meet.
        (pivot, offset) = (pivot.map(f64::round), offset.map(f64::round));
    }
    turned(near + offset, pivot, turn)
}

pub fn any_step(rng: &mut Rng) -> Step {
    let limits = if rng.u32(..5) == 0 { Limits::HARD_CAPS } else { Limits::DEFAULT };
    let mut vector = |longest: f64, usual: Vec3| {
        let length = longest * if rng.bool() { 1.0 } else { rng.f64() };
        match rng.u32(..5) {
            0 => Vec3::zeros(),
            1 | 2 => usual * if rng.bool() { length } else { -length },
            _ => direction(rng) * length,
        }
    };
    step(vector(limits.step_blocks, Vec3::x()), vector(limits.step_degrees.to_radians(), Vec3::y()))
}

/// A carrier among terrain and one other carrier, none of them overlapping it.
pub struct Encounter {
    pub carrier: Cells,
    pub pose: Pose,
    pub step: Step,
    pub terrain: Cells,
    pub other: Cells,
    pub other_pose: Pose,
    pub other_step: Step,
}

impl Encounter {
    pub fn new(rng: &mut Rng) -> Self {
        let (pose, other_pose) = (any_pose(rng, Vec3::zeros()), any_pose(rng, Vec3::zeros()));
        let size = rng.usize(1..16);
        let carrier = clumps(rng, size, 3);
        let blocks = carrier.blocks();
        let still = oracle_body(&blocks, &pose, &Step::STILL);
        let mut clear_of_carrier = |count: usize, pose: &Pose| {
            let count = rng.usize(..count) * rng.usize(..3).min(1);
            let mut cells = clumps(rng, count, 7);
            cells.0.retain(|&cell, shape| {
                let blocks = Cells::of([cell], shape).blocks();
                keel_oracle::first_overlap(still, oracle_body(&blocks, pose, &Step::STILL), 1e-9)
                    .is_none()
            });
            cells
        };
        let (terrain, other) =
            (clear_of_carrier(60, &Pose::IDENTITY), clear_of_carrier(30, &other_pose));
        let step = any_step(rng);
        let other_step = match rng.u32(..4) {
            0 => Step::STILL,
            1 => step,
            _ => any_step(rng),
        };
        Self { carrier, pose, step, terrain, other, other_pose, other_step }
    }

    pub fn moved_by(self, offset: [i32; 3]) -> Self {
        let moved = |pose: Pose| {
            let translation = pose.translation() + Vec3::from(offset.map(f64::from));
            Pose::new(translation, pose.pivot(), pose.rotation()).unwrap()
        };
        let terrain = self.terrain.moved_by(offset);
        Self { pose: moved(self.pose), other_pose: moved(self.other_pose), terrain, ..self }
    }

    /// Calls `query` with the carrier and its scene.
    pub fn ask<T>(&self, query: impl FnOnce(&keel_contact::Body, &keel_contact::Scene) -> T) -> T {
        let (hull, other, terrain) =
            (self.carrier.hull(), self.other.hull(), self.terrain.terrain());
        let bodies = [body(2, &other, self.other_pose, self.other_step)];
        let scene =
            keel_contact::Scene { bodies: &bodies, ..keel_contact::Scene::of_terrain(&terrain) };
        query(&body(1, &hull, self.pose, self.step), &scene)
    }
}
