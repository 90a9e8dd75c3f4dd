//! An empty world in which a scenario is played.

use std::{
    fmt::Debug,
    panic::Location,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result, ensure};
use keel_sandbox::{Options, Sandbox, Void, overworld};
use keel_server::{
    Caller, CarrierId, Motion,
    model::{Cell, Step, Uuid, Vec3},
    residency::{ChunkStatus, Place},
    store::SimulatedDisk,
    voxel::{ChunkArea, ChunkPos},
};

pub(crate) static VOID: LazyLock<Options> =
    LazyLock::new(|| Options { threads: false, view_chunks: 2, ..Options::with_terrain(Void) });
const AREA: ChunkArea = ChunkArea { min: ChunkPos::new(-1, -1), max: ChunkPos::new(1, 1) };

pub(crate) struct Stage {
    pub sandbox: Sandbox,
    pub disk: SimulatedDisk,
}

impl Stage {
    pub fn new() -> Result<Self> {
        Self::open(SimulatedDisk::new(1))
    }

    pub fn open(disk: SimulatedDisk) -> Result<Self> {
        let mut sandbox = Sandbox::open(Arc::new(disk.clone()), VOID.clone())?;
        sandbox.force(&overworld(), AREA, ChunkStatus::Ticking)?;
        sandbox.server.watch(Uuid::nil(), Some(Place { dimension: overworld(), area: AREA }));
        Ok(Self { sandbox, disk })
    }

    pub fn set(&mut self, pos: [i32; 3], state: &str) -> Result<()> {
        let cell = Cell::new(self.sandbox.state(state)?);
        Ok(self.sandbox.set_block(&overworld(), pos.into(), Some(cell))?)
    }

    pub fn drive(&mut self, id: CarrierId, step: Step) -> Result<Motion> {
        self.sandbox.server.drive(&self.sandbox.game, Caller::Game, id, step)?;
        self.sandbox.tick()?.motions.pop().context("the step has no report")
    }
}

#[track_caller]
pub(crate) fn expect<T: PartialEq + Debug>(found: T, expected: T) -> Result<()> {
    ensure!(
        found == expected,
        "{}: found {found:?}, and expected {expected:?}",
        Location::caller()
    );
    Ok(())
}

#[track_caller]
pub(crate) fn expect_near(found: Vec3, expected: [f64; 3]) -> Result<()> {
    let is_near = (found - Vec3::from(expected)).amax() < 1e-9;
    expect(if is_near { expected } else { found.into() }, expected)
}
