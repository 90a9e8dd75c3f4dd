//! The end of a voyage: the ship climbs clear, turns onto the grid and becomes blocks again.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use anyhow::{Context, Result, bail};
use keel_model::{Carrier, GridPose, Limits, Step, Vec3};
use keel_residency::ChunkStatus;
use keel_sandbox::overworld;
use keel_server::{Caller, Refusal, docking_step};
use keel_voxel::{BlockPos, ChunkArea};

use super::{
    riders::Muster,
    ship::{direction, yaw_between},
    voyage::Voyage,
};

/// The tallest ship climbs for fewer ticks than this.
const MOST_TICKS: usize = 10_000;
/// A jump is over in so many ticks, and a rider with no floor falls more than ten blocks.
const SETTLING_TICKS: usize = 20;
/// A rider that has fallen no further than this is only stepping down.
const STUMBLE: f64 = 1.5;

/// Where and how a ship became blocks.
pub(super) struct Landing {
    pub grid: GridPose,
    /// Why the ship is not turned, if it is not.
    pub unturned_because: Option<String>,
}

impl Landing {
    /// The lowest and the highest corner of the blocks of a ship of this size.
    pub fn corners(&self, size: [i32; 3]) -> [BlockPos; 2] {
        let ends = [[0; 3], size.map(|side| side - 1)].map(|it| self.grid.block(it.into()));
        let [first, last] = ends.map(BlockPos::to_array);
        [i32::min, i32::max].map(|pick| [0, 1, 2].map(|axis| pick(first[axis], last[axis])).into())
    }
}

/// Disassembles the ship a quarter turn from how it was built, or else as it was built.
pub(super) fn land(voyage: &mut Voyage) -> Result<Landing> {
    let sky = f64::from(voyage.world.sky);
    voyage.riders.stand_by(&mut voyage.world)?;
    manoeuvre(voyage, |carrier, limits| {
        // The ship is level and nothing is overhead, so the way up is free.
        let is_low = carrier.pose().world_from_local(Vec3::zeros()).y < sky;
        let climb = Step::new(Vec3::y() * limits.step_blocks, Vec3::zeros(), limits)?;
        Ok(is_low.then_some(climb))
    })?;
    let cause = match dock_and_disassemble(voyage, FRAC_PI_2)? {
        Ok(grid) => return Ok(Landing { grid, unturned_because: None }),
        Err(refusal @ Refusal::Unturnable(..)) => refusal.to_string(),
        Err(refusal) => return Err(refusal.into()),
    };
    Ok(Landing { grid: dock_and_disassemble(voyage, 0.0)??, unturned_because: Some(cause) })
}

/// Runs the game on after a landing between these corners, and counts who stands on the blocks.
pub(super) fn settle(voyage: &mut Voyage, [min, max]: [BlockPos; 2]) -> Result<Muster> {
    let Voyage { world, riders, log, .. } = voyage;
    // A rider may stand with its middle over the edge.
    let area = ChunkArea { min: min.moved([-1; 3]).chunk(), max: max.moved([1; 3]).chunk() };
    world.sandbox.force(&overworld(), area, ChunkStatus::Ticking)?;
    (0..SETTLING_TICKS).try_for_each(|_| world.tick().map(drop))?;
    riders.check_clear(world)?;
    log.overlap_checks += 1;
    riders.muster(world, |rider| {
        let feet = rider.feet();
        let is_over = area.intersects(&ChunkArea::under(feet.into(), feet.into()));
        is_over && feet.y >= min.y.into() && rider.fall_distance < STUMBLE
    })
}

/// The inner result is that of the disassembly.
fn dock_and_disassemble(
    voyage: &mut Voyage,
    yaw_radians: f64,
) -> Result<Result<GridPose, Refusal>> {
    manoeuvre(voyage, |carrier, limits| {
        let east = carrier.pose().rotation().matrix() * Vec3::x();
        let left_radians = yaw_between(east, direction(yaw_radians));
        let most_radians = limits.step_degrees.to_radians();
        // Docking goes to the nearest grid pose, so the wanted one must first be the nearest.
        if left_radians.abs() < FRAC_PI_4 - most_radians {
            return Ok(docking_step(carrier, limits)?);
        }
        Ok(Some(Step::new(Vec3::zeros(), Vec3::y() * most_radians.copysign(left_radians), limits)?))
    })?;
    let sandbox = &mut voyage.world.sandbox;
    Ok(sandbox.server.disassemble(&mut sandbox.game, Caller::Game, voyage.id))
}

/// Takes the steps that `next` gives, until it gives none.
fn manoeuvre(
    Voyage { world, id, riders, .. }: &mut Voyage,
    next: impl Fn(&Carrier, &Limits) -> Result<Option<Step>>,
) -> Result<()> {
    for _ in 0..MOST_TICKS {
        let server = &world.sandbox.server;
        let Some(step) = next(server.carrier(*id)?, &server.config().limits)? else {
            return Ok(());
        };
        let passage = world.take(*id, step).context("a step failed")?;
        if let Some(hit) = passage.hit {
            bail!("the block at {} is in the way", hit.obstacle_cell);
        } else if let Some(rider) = passage.stopped_for {
            riders.stopped_for(world, rider)?;
        }
    }
    bail!("it is not in place after {MOST_TICKS} ticks")
}
