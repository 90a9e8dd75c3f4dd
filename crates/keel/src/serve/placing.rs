//! The console's `put`.

use anyhow::{Context, Result, ensure};
use keel_residency::ChunkStatus;
use keel_sandbox::{Sandbox, overworld};
use keel_server::{Assembly, Caller, Selection};
use keel_voxel::{BlockPos, ChunkArea};

use super::console::Put;
use crate::build_file::BuildFile;

pub(super) fn put(sandbox: &mut Sandbox, put: &Put) -> Result<Vec<String>> {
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
        let [min, max] = [[-1; 3], file.build.size()].map(|it| corner.moved(it).chunk());
        let area = ChunkArea { min, max };
        let assembly = Assembly::new(key.clone(), Selection::List(blocks));
        let assembled = sandbox.force(&key, area, ChunkStatus::Ticking).and_then(|()| {
            Ok(sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly)?)
        });
        sandbox.force(&key, area, ChunkStatus::Absent)?;
        let id = assembled.context("the blocks are in the world, but cannot be assembled")?;
        lines.push(format!("assembled carrier {}", id.generation));
    }
    Ok(lines)
}
