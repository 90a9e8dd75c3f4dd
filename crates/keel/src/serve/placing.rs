//! The console's `put` and `assemble`.

use anyhow::{Context, Result, ensure};
use keel_sandbox::{Error, Sandbox, overworld};
use keel_server::{Assembly, Caller, Selection};
use keel_voxel::{BlockPos, ChunkArea};

use super::{console::Put, watches::Watches};
use crate::build_file::BuildFile;

pub(super) fn put(sandbox: &mut Sandbox, watches: &Watches, put: &Put) -> Result<Vec<String>> {
    let (file, key) = (BuildFile::load(&put.file)?, overworld());
    let corner = BlockPos::new(put.corner[0], put.corner[1], put.corner[2]);
    let blocks = Vec::from_iter(file.build.cells().map(|cell| corner.moved(cell.pos.to_array())));
    let (count, most) = (blocks.len(), sandbox.server.config().limits.cells);
    ensure!(count > 0, "the file has no blocks");
    ensure!(
        !put.assemble || count <= most,
        "its {count} blocks are more than limits.cells, {most}"
    );
    for &pos in blocks.iter().filter(|_| !put.replace) {
        let is_free = sandbox.block(&key, pos)?.is_none();
        ensure!(is_free, "the block at {pos} is in the way; --replace overwrites it");
    }
    sandbox.paste(&file.build, &file.table, &key, corner)?;

    let mut lines = Vec::from_iter(file.notes().lines().map(String::from));
    lines.push(format!("put {count} blocks at {corner}"));
    if put.assemble {
        let far = corner.moved(file.build.size().map(|side| side - 1));
        let assembled = lift(sandbox, watches, Selection::List(blocks), [corner, far]);
        lines.push(assembled.context("the blocks are in the world, but cannot be assembled")?);
    }
    Ok(lines)
}

pub(super) fn assemble(
    sandbox: &mut Sandbox,
    watches: &Watches,
    corners: &[i32],
) -> Result<String> {
    let [min, max] = [i32::min, i32::max]
        .map(|pick| BlockPos::from([0, 1, 2].map(|axis| pick(corners[axis], corners[axis + 3]))));
    // Before any chunk is loaded for it.
    let most = sandbox.server.config().limits.extent;
    let is_within = |axis: usize| corners[axis + 3].abs_diff(corners[axis]) as usize <= 2 * most;
    ensure!((0..3).all(is_within), "the box is wider than twice limits.extent, {most}");
    Ok(lift(sandbox, watches, Selection::Box(min, max), [min, max])?)
}

fn lift(
    sandbox: &mut Sandbox,
    watches: &Watches,
    selection: Selection,
    [min, max]: [BlockPos; 2],
) -> Result<String, Error> {
    let area = ChunkArea { min: min.moved([-1; 3]).chunk(), max: max.moved([1; 3]).chunk() };
    let assembly = Assembly::new(overworld(), selection);
    let id = watches.during(sandbox, area, |Sandbox { server, game, .. }| {
        Ok(server.assemble(game, Caller::Game, &assembly)?)
    })?;
    Ok(format!("assembled carrier {}", id.generation))
}
