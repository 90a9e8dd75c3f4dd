//! Counts what the world holds before and after a voyage. Any difference is an error.

use std::mem;

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockEntity, Omission};
use keel_sandbox::{Census, overworld};
use keel_server::{CarrierId, adapters::Stack};
use keel_voxel::{BlockPos, Key};

use super::{slipway::Slipway, world::World};
use crate::build_file::BuildFile;

pub(super) struct Manifest {
    pub cells: usize,
    /// Every item of the world, wherever it is, but for cargo that has been set apart.
    pub items: Census,
}

impl Manifest {
    /// What has been pasted, which must be all that the file holds.
    pub fn of_slipway(world: &mut World, slipway: Slipway, file: &BuildFile) -> Result<Self> {
        let manifest = Self::of_blocks(world, [slipway.min, slipway.max])?;
        let (cells, items) = (file.build.cells().len(), items_on_cells(file)?);
        ensure!(manifest.cells == cells, "{} of its {cells} cells were pasted", manifest.cells);
        let pasted = manifest.items.total();
        ensure!(pasted == items, "{pasted} of its {items} items were pasted");
        Ok(manifest)
    }

    /// For a ship that is blocks between these corners.
    pub fn of_blocks(world: &mut World, corners: [BlockPos; 2]) -> Result<Self> {
        Ok(Self { cells: count_blocks(world, corners)?, items: world.sandbox.census()? })
    }

    /// For a ship that is a carrier.
    pub fn of_carrier(world: &mut World, id: CarrierId) -> Result<Self> {
        let cells = world.sandbox.server.carrier(id)?.cell_count();
        Ok(Self { cells, items: world.sandbox.census()? })
    }

    /// Takes the items that lie about out of the count. They must be `cargo`, and all of it.
    pub fn set_apart<'a>(&mut self, cargo: impl Iterator<Item = &'a Stack>) -> Result<u64> {
        let (Census { items, dropped, .. }, mut loaded) = (&mut self.items, 0);
        for Stack { item, count, .. } in cargo {
            let left = items.get(item).and_then(|held| held.checked_sub(u64::from(*count)));
            items.insert(
                item.clone(),
                left.with_context(|| format!("the cargo of {item} is short"))?,
            );
            loaded += u64::from(*count);
        }
        ensure!(*dropped == loaded, "the cargo was {loaded} items, and {dropped} lie in the world");
        Ok(mem::take(dropped))
    }

    pub fn check_same(&self, later: &Self) -> Result<()> {
        let (before, after) = (self.cells, later.cells);
        ensure!(before == after, "the ship had {before} cells, and now has {after}");
        let (before, after) = (self.items.total(), later.items.total());
        ensure!(before == after, "the world had {before} items, and now has {after}");
        let has_same_kinds = self.kinds().eq(later.kinds());
        ensure!(has_same_kinds, "the world still has {after} items, but of other kinds");
        Ok(())
    }

    fn kinds(&self) -> impl Iterator<Item = (&Key, &u64)> {
        self.items.items.iter().filter(|&(_, &count)| count > 0)
    }
}

pub(super) fn check_empty(world: &mut World, slipway: Slipway) -> Result<()> {
    let left = count_blocks(world, [slipway.min, slipway.max])?;
    ensure!(left == 0, "{left} blocks are still where the ship was assembled");
    Ok(())
}

fn count_blocks(world: &mut World, [min, max]: [BlockPos; 2]) -> Result<usize> {
    Ok(world.sandbox.copy(&overworld(), min, max)?.cells().len())
}

/// The file's `item_total`, less the items of block entities that have no block to board with.
fn items_on_cells(file: &BuildFile) -> Result<i64> {
    if !file.report.omissions.contains_key(&Omission::StrayBlockEntities) {
        return Ok(file.report.item_total);
    }
    let payloads = file.build.cells().filter_map(|cell| cell.payload);
    payloads.map(|payload| Ok(BlockEntity::parse(&payload)?.item_total())).sum()
}
