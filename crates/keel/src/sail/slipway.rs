//! The start of a voyage: a build becomes blocks of the world, and those become a carrier.

use anyhow::{Context, Result, bail};
use keel_builds::{BlockTable, Build};
use keel_model::{Pose, Step, Vec3};
use keel_residency::ChunkStatus;
use keel_sandbox::overworld;
use keel_server::{Assembly, Caller, CarrierId, Refusal, Selection};
use keel_voxel::{BlockPos, ChunkArea};

use super::world::{MOST_WAITING_TICKS, World};

/// The blocks, in the open air over the start of the course, that a build was pasted into.
#[derive(Clone, Copy)]
pub(super) struct Slipway {
    pub min: BlockPos,
    pub max: BlockPos,
}

impl Slipway {
    pub fn paste(world: &mut World, build: &Build, table: &BlockTable) -> Result<Self> {
        let min = BlockPos::new(0, world.sky, 0);
        let slipway = Self { min, max: min.moved(build.size().map(|side| side - 1)) };
        world.sandbox.force(&overworld(), slipway.area(), ChunkStatus::Ticking)?;
        world.sandbox.paste(build, table, &overworld(), min)?;
        // With the blocks on disk, a restart would bring back any that assembly failed to take.
        world.sandbox.save()?;
        Ok(slipway)
    }

    /// Assembles every cell of `build`, at its position there, and sends the carrier to `pose`.
    pub fn launch(self, world: &mut World, build: &Build, pose: Pose) -> Result<CarrierId> {
        let id = self.assemble(world, build, pose.pivot()).context("cannot assemble the ship")?;
        send(world, id, pose).context("cannot launch the ship")?;
        world.sandbox.force(&overworld(), self.area(), ChunkStatus::Absent)?;
        // Otherwise the speed of the disk would decide when the slipway's chunks may go.
        world.sandbox.save()?;
        world.take(id, Step::STILL)?;
        Ok(id)
    }

    fn assemble(self, world: &mut World, build: &Build, pivot: Vec3) -> Result<CarrierId> {
        let blocks = build.cells().map(|cell| self.min.moved(cell.pos.to_array()));
        let assembly = Assembly {
            origin: Some(self.min),
            pivot: Some(pivot),
            ..Assembly::new(overworld(), Selection::List(blocks.collect()))
        };
        Ok(world.sandbox.server.assemble(&mut world.sandbox.game, Caller::Game, &assembly)?)
    }

    fn area(self) -> ChunkArea {
        ChunkArea { min: self.min.chunk(), max: self.max.chunk() }
    }
}

fn send(world: &mut World, id: CarrierId, pose: Pose) -> Result<()> {
    for _ in 0..MOST_WAITING_TICKS {
        let sandbox = &mut world.sandbox;
        match sandbox.server.transfer(&mut sandbox.game, Caller::Game, id, &overworld(), pose) {
            Err(Refusal::Paused(_)) => _ = world.tick()?,
            outcome => return Ok(outcome?),
        }
    }
    bail!("its chunks did not arrive in {MOST_WAITING_TICKS} ticks")
}
