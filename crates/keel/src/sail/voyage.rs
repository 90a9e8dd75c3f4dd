//! The tick loop: steer, sweep, and move as far as is safe.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use keel_contact::{Collider, Hit, Overlap, Scene, Sweep};
use keel_model::{Pose, Step, Vec3};
use keel_voxel::{BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, Terrain, Unavailable};

use super::{course::Course, pilot::Pilot, ship::Ship};

/// Overlap is also checked after every contact, and at the end.
const TICKS_BETWEEN_CHECKS: usize = 50;
/// Over the floor, whose lowest point is at the start.
const LAUNCH_HEIGHT: f64 = 1.75;

pub(super) struct Voyage<'a> {
    ship: &'a mut Ship,
    terrain: Watched<'a>,
    pilot: Pilot,
    collider: Collider,
}

/// What happened on a voyage.
#[derive(Default)]
pub(super) struct Log {
    pub ticks: Vec<Tick>,
    /// How many times the ship was shown to overlap nothing.
    pub overlap_checks: usize,
}

pub(super) struct Tick {
    /// The pose before the step.
    pub start: Pose,
    /// What the pilot asked for.
    pub step: Step,
    pub hit: Option<Hit>,
    /// For soundings, steering, the sweep and the move, with any terrain that they read.
    pub time: Duration,
    pub sweep_time: Duration,
    pub sections_read: usize,
}

impl Tick {
    /// The share of the step that was taken.
    pub fn fraction(&self) -> f64 {
        self.hit.map_or(1.0, |hit| hit.fraction)
    }
}

impl<'a> Voyage<'a> {
    /// Puts `ship` at the start of `course`.
    pub fn launch(ship: &'a mut Ship, course: Course, terrain: &'a dyn Terrain) -> Result<Self> {
        let start = course.station(0.0);
        let position = Vec3::new(0.0, course.floor(0.0) + LAUNCH_HEIGHT, start.z);
        ship.place(position, start.heading_radians())?;
        let terrain = Watched { terrain, sections_read: Cell::new(0) };
        Ok(Self { ship, terrain, pilot: Pilot::new(course), collider: Collider::new() })
    }

    /// Runs one tick for each of `numbers`.
    pub fn sail(&mut self, numbers: impl Iterator<Item = u32>) -> Result<Log> {
        let mut log = Log::default();
        let mut numbers = numbers.peekable();
        while let Some(number) = numbers.next() {
            let failed = || format!("the voyage failed at tick {number}");
            let tick = self.tick().with_context(failed)?;
            let is_due = log.ticks.len().is_multiple_of(TICKS_BETWEEN_CHECKS);
            if is_due || tick.hit.is_some() || numbers.peek().is_none() {
                self.check_clear().with_context(failed)?;
                log.overlap_checks += 1;
            }
            log.ticks.push(tick);
        }
        Ok(log)
    }

    fn tick(&mut self) -> Result<Tick> {
        let scene = Scene::of_terrain(&self.terrain);
        let start = *self.ship.carrier.pose();

        let began = Instant::now();
        let step = self.pilot.steer(self.ship, &mut self.collider, &scene)?;
        let sweep_began = Instant::now();
        let sweep = self.collider.sweep(&self.ship.body().stepping(step), &scene);
        let sweep_time = sweep_began.elapsed();
        let hit = match sweep {
            Sweep::Clear => None,
            Sweep::Blocked(hit) => Some(hit),
            Sweep::Halted(halt) => return Err(halt.into()),
        };
        self.ship.carrier.advance(&step, sweep.fraction())?;
        if let Some(hit) = &hit {
            self.pilot.struck(self.ship, hit);
        }
        let time = began.elapsed();

        let sections_read = self.terrain.sections_read.take();
        Ok(Tick { start, step, hit, time, sweep_time, sections_read })
    }

    fn check_clear(&mut self) -> Result<()> {
        match self.collider.overlaps(&self.ship.body(), &Scene::of_terrain(&self.terrain))? {
            [] => Ok(()),
            [Overlap { cell, obstacle_cell, depth, .. }, ..] => {
                bail!("cell {cell} is {depth} blocks deep in the terrain at {obstacle_cell}")
            }
        }
    }
}

/// Counts reads, to tell the ticks that reach new terrain from the rest.
struct Watched<'a> {
    terrain: &'a dyn Terrain,
    sections_read: Cell<usize>,
}

impl Terrain for Watched<'_> {
    fn read_section(
        &self,
        section: SectionPos,
        kind: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        self.sections_read.update(|count| count + 1);
        self.terrain.read_section(section, kind, visit)
    }

    fn changes(&self) -> &ChangeLog {
        self.terrain.changes()
    }

    fn reach(&self) -> f64 {
        self.terrain.reach()
    }
}
