//! The tick loop: take soundings, steer, and have the server move the ship as far as is safe.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use keel_contact::Overlap;
use keel_model::{Pose, Step};
use keel_sandbox::overworld;
use keel_server::CarrierId;

use super::{
    pilot::Pilot,
    riders::Riders,
    world::{Passage, World},
};

/// Overlap is also checked after every contact, and at the end.
const TICKS_BETWEEN_CHECKS: usize = 50;

pub(super) struct Voyage<'a> {
    pub world: World,
    pub id: CarrierId,
    pub log: Log,
    pub riders: Riders,
    pilot: Pilot<'a>,
}

/// What happened on a voyage.
pub(super) struct Log {
    pub ticks: Vec<Tick>,
    /// The pose after the last of them.
    pub end: Pose,
    /// The ticks before which the game was restarted.
    pub restarts: Vec<usize>,
    /// How many times the ship and its riders were shown to overlap nothing.
    pub overlap_checks: usize,
}

pub(super) struct Tick {
    /// The pose before the step.
    pub start: Pose,
    /// What the pilot asked for.
    pub step: Step,
    pub passage: Passage,
    /// For the soundings, the steering and the players' choice of keys.
    pub pilot_time: Duration,
    /// Sections of terrain that Keel had to index.
    pub sections_read: u64,
}

impl<'a> Voyage<'a> {
    /// The voyage of a carrier that is in memory, with the chunks around it.
    pub fn new(world: World, id: CarrierId, pilot: Pilot<'a>, riders: Riders) -> Result<Self> {
        let end = *world.sandbox.server.carrier(id)?.pose();
        let log = Log { ticks: Vec::new(), end, restarts: Vec::new(), overlap_checks: 0 };
        Ok(Self { world, id, log, riders, pilot })
    }

    /// Takes one step for each of `numbers`.
    pub fn sail(&mut self, numbers: impl Iterator<Item = u32>) -> Result<()> {
        let mut numbers = numbers.peekable();
        while let Some(number) = numbers.next() {
            let failed = || format!("the voyage failed at tick {number}");
            let tick = self.tick().with_context(failed)?;
            let is_due = self.log.ticks.len().is_multiple_of(TICKS_BETWEEN_CHECKS);
            if is_due || tick.passage.is_blocked() || numbers.peek().is_none() {
                self.check_clear().with_context(failed)?;
                self.log.overlap_checks += 1;
            }
            self.log.ticks.push(tick);
        }
        Ok(())
    }

    /// Restarts the game, and waits until the ship is back in memory, exactly where it was.
    pub fn restart(mut self) -> Result<Self> {
        // The players cannot look where they go while the ship is being loaded.
        self.riders.stand_by(&mut self.world)?;
        self.world = self.riders.restart(self.world)?;
        self.world.take(self.id, Step::STILL)?;
        ensure!(self.pose()? == self.log.end, "the ship came back at another pose");
        self.log.restarts.push(self.log.ticks.len());
        Ok(self)
    }

    fn tick(&mut self) -> Result<Tick> {
        let (start, read_before) = (self.log.end, self.sections_read()?);
        let began = Instant::now();
        let step = self
            .world
            .look(self.id, |collider, terrain, _| self.pilot.steer(&start, collider, terrain))?;
        self.riders.steer(&mut self.world, self.id)?;
        let pilot_time = began.elapsed();

        let passage = self.world.take(self.id, step)?;
        self.log.end = self.pose()?;
        if let Some(hit) = &passage.hit {
            self.pilot.struck(&self.log.end, hit.normal);
        } else if let Some(rider) = passage.stopped_for {
            let back = -step.translation().try_normalize(0.0).unwrap_or_default();
            self.pilot.struck(&self.log.end, back);
            self.riders.stopped_for(&mut self.world, rider)?;
        }
        let sections_read = self.sections_read()? - read_before;
        Ok(Tick { start, step, passage, pilot_time, sections_read })
    }

    fn check_clear(&mut self) -> Result<()> {
        self.world.look(self.id, |collider, terrain, ship| {
            match collider.overlaps(ship, terrain)? {
                [] => Ok(()),
                [Overlap { cell, obstacle_cell, depth, .. }, ..] => {
                    bail!("cell {cell} is {depth} blocks deep in the terrain at {obstacle_cell}")
                }
            }
        })?;
        self.riders.check_clear(&mut self.world)
    }

    fn pose(&self) -> Result<Pose> {
        Ok(*self.world.sandbox.server.carrier(self.id)?.pose())
    }

    fn sections_read(&self) -> Result<u64> {
        Ok(self.world.sandbox.game.dimension(&overworld())?.reads().sections)
    }
}
