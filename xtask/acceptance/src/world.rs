//! An empty world whose middle always runs.

use std::sync::{Arc, LazyLock};

use anyhow::Result;
use keel_sandbox::{Options, Sandbox, Void, overworld};
use keel_server::{
    model::{Cell, Uuid},
    residency::{ChunkStatus, Place},
    store::SimulatedDisk,
    voxel::{ChunkArea, ChunkPos},
};

use crate::run::Run;

pub(crate) static VOID: LazyLock<Options> =
    LazyLock::new(|| Options { threads: false, view_chunks: 2, ..Options::with_terrain(Void) });
pub(crate) const AREA: ChunkArea =
    ChunkArea { min: ChunkPos::new(-1, -1), max: ChunkPos::new(1, 1) };

pub(crate) fn open(run: &Run, disk: &SimulatedDisk) -> Result<Sandbox> {
    let options = Options { mods: run.mods.clone(), ..VOID.clone() };
    let mut sandbox = Sandbox::open(Arc::new(disk.clone()), options)?;
    sandbox.force(&overworld(), AREA, ChunkStatus::Ticking)?;
    sandbox.server.watch(Uuid::nil(), Some(Place { dimension: overworld(), area: AREA }));
    Ok(sandbox)
}

pub(crate) fn set(sandbox: &mut Sandbox, pos: [i32; 3], state: &str) -> Result<()> {
    let cell = Cell::new(sandbox.state(state)?);
    Ok(sandbox.set_block(&overworld(), pos.into(), Some(cell))?)
}
