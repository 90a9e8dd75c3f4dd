//! A sandbox in a real folder, with solid boxes of a build's blocks to assemble.

use std::sync::Arc;

use anyhow::{Result, ensure};
use keel_builds::{Build, Cell};
use keel_model::Limits;
use keel_residency::ChunkStatus;
use keel_sandbox::{Behaviour, Options, Sandbox, Void, overworld};
use keel_server::{Assembly, Caller, CarrierId, Content, Selection, World};
use keel_store::Folder;
use keel_voxel::{BlockPos, ChunkArea};
use tempfile::TempDir;

use super::new_folder;
use crate::Subject;

pub(super) struct Yard {
    pub sandbox: Sandbox,
    pub folder: TempDir,
    /// What each box is filled with.
    pub block: Build,
    /// The least corner of each box.
    pub corners: Vec<BlockPos>,
}

impl Yard {
    /// Each box has the build's cells in their order, repeated as often as it takes. The first
    /// lies across the borders of chunks and sections.
    pub fn new(
        subject: &Subject,
        behaviour: Behaviour,
        size: [i32; 3],
        boxes: i32,
    ) -> Result<Self> {
        let (folder, Subject { build, table }) = (new_folder()?, subject);
        let mut options = Options { behaviour, autosave_ticks: 0, ..Options::with_terrain(Void) };
        options.server.limits = Limits::HARD_CAPS;
        let mut sandbox = Sandbox::open(Arc::new(Folder::existing(&folder)?), options)?;

        let catalog = sandbox.game.catalog();
        let boards =
            |cell: &Cell| !(table.is_vanilla(cell.state) && catalog.traits(cell.state).fixed);
        let cells = build.cells().filter(boards).cycle().zip(positions(BlockPos::default(), size));
        let block = Build::new(cells.map(|(cell, pos)| Cell { pos, ..cell }), table)?;
        ensure!(block.size() == size, "the build has no block that can be assembled");

        // Stacks of ten in rows of ten, so that the number of chunks grows with that of boxes.
        let [x, y, z] = size.map(|side| side + 4);
        let corner = |n: i32| BlockPos::new(n / 100 * x + 8, n % 10 * y + 8, n / 10 % 10 * z + 8);
        let corners = Vec::from_iter((0..boxes).map(corner));
        for &corner in &corners {
            let (min, max) = (corner.moved([-2; 3]).chunk(), corner.moved([x, y, z]).chunk());
            sandbox.force(&overworld(), ChunkArea { min, max }, ChunkStatus::Ticking)?;
            sandbox.paste(&block, table, &overworld(), corner)?;
        }
        sandbox.save()?;
        Ok(Self { sandbox, folder, block, corners })
    }

    /// All that assembling every box asks of the tick thread: the calls, and the server's tick
    /// that captures their commit.
    pub fn assemble(&mut self) -> Result<Vec<CarrierId>> {
        let (Sandbox { server, game, .. }, mut ids) = (&mut self.sandbox, Vec::new());
        for &corner in &self.corners {
            let blocks = Selection::Box(corner, corner.moved(self.block.size().map(|it| it - 1)));
            ids.push(server.assemble(game, Caller::Game, &Assembly::new(overworld(), blocks))?);
        }
        self.capture()?;
        Ok(ids)
    }

    /// The inverse of [`assemble`](Self::assemble).
    pub fn disassemble(&mut self, ids: &[CarrierId]) -> Result<()> {
        let Sandbox { server, game, .. } = &mut self.sandbox;
        ids.iter().try_for_each(|&id| server.disassemble(game, Caller::Game, id).map(drop))?;
        self.capture()
    }

    /// Waits for the commit in flight.
    pub fn settle(&mut self) -> Result<()> {
        Ok(self.sandbox.server.save(&mut self.sandbox.game)?)
    }

    /// Fails unless the world has nothing in the boxes.
    pub fn check_cleared(&self) -> Result<()> {
        let world = self.sandbox.game.dimension(&overworld())?;
        for pos in self.corners.iter().flat_map(|&corner| positions(corner, self.block.size())) {
            ensure!(world.block(pos)?.is_none(), "{pos} is not cleared");
        }
        Ok(())
    }

    fn capture(&mut self) -> Result<()> {
        let Sandbox { server, game, .. } = &mut self.sandbox;
        server.tick(game)?;
        ensure!(!server.store().has_links(), "the tick captured no commit");
        Ok(())
    }
}

/// In position order.
pub(super) fn positions(corner: BlockPos, size: [i32; 3]) -> impl Iterator<Item = BlockPos> {
    let column = move |x, y| (0..size[2]).map(move |z| corner.moved([x, y, z]));
    (0..size[0]).flat_map(move |x| (0..size[1]).flat_map(move |y| column(x, y)))
}
