//! Reads and writes blocks as an operator would, heedless of protection.

use std::collections::BTreeSet;

use foldhash::HashMap;
use keel_builds::{BlockTable, Build};
use keel_model::Cell;
use keel_server::{BlockData, BlockId, Content, Refusal, World, WorldBlock};
use keel_voxel::{BlockPos, ChunkArea, Key, Registry, StateId, WORLD_BORDER};

use crate::{Catalog, Dimension, Error, Game, Sandbox, world::is_within};

impl Game {
    /// The block at a position of a loaded chunk, or `None` for air.
    pub fn block(&self, dimension: &Key, pos: BlockPos) -> Result<Option<Cell>, Error> {
        let block = self.running(dimension)?.block(pos).map_err(Refusal::from)?;
        Ok(block.map(|WorldBlock { state, data }| {
            let BlockData { payload, attachments, .. } = data.cloned().unwrap_or_default();
            Cell { state, payload, attachments }
        }))
    }

    /// The handle of the block entity at a position of a loaded chunk.
    pub fn block_id(&self, dimension: &Key, pos: BlockPos) -> Result<BlockId, Error> {
        let block = self.running(dimension)?.block(pos).map_err(Refusal::from)?;
        let epoch = block.and_then(|block| block.data).ok_or(Error::NoBlockEntity(pos))?.epoch;
        Ok(BlockId { dimension: dimension.clone(), pos, epoch })
    }

    /// Replaces a block of a loaded chunk, and runs the neighbour updates. The old one drops nothing.
    pub fn set_block(&mut self, key: &Key, pos: BlockPos, cell: Option<Cell>) -> Result<(), Error> {
        if let Some(cell) = cell.as_ref().filter(|cell| !self.catalog.keeps(cell.state)) {
            return Err(keel_builds::Error::ForeignState(cell.state.0).into());
        }
        let (dimension, catalog) = self.running_mut(key)?;
        dimension.check_inside(pos)?;
        dimension.block(pos).map_err(Refusal::from)?;
        dimension.put(pos, cell, catalog);
        dimension.update_around(&[pos], catalog);
        Ok(())
    }

    /// Uses a block of a loaded chunk as a player would, and tells whether it can be used.
    pub fn use_block(&mut self, dimension: &Key, pos: BlockPos) -> Result<bool, Error> {
        let (dimension, catalog) = self.running_mut(dimension)?;
        let used = dimension.with_machinery(|machinery, level| {
            machinery.edit(level, <dyn Content>::rules(catalog), |level| level.use_block(pos))
        });
        Ok(used.map_err(Refusal::from)?)
    }
}

impl Dimension {
    fn check_inside(&self, pos: BlockPos) -> Result<(), Error> {
        let border = -WORLD_BORDER..WORLD_BORDER;
        let is_inside =
            self.heights().contains(&pos.y) && border.contains(&pos.x) && border.contains(&pos.z);
        if is_inside { Ok(()) } else { Err(Error::OutsideWorld(pos)) }
    }

    /// Tells whether the old block or the new one has data.
    fn put(&mut self, pos: BlockPos, cell: Option<Cell>, catalog: &Catalog) -> bool {
        let block = cell.map(|Cell { state, payload, attachments }| {
            let has_data =
                payload.is_some() || !attachments.is_empty() || catalog.traits(state).block_entity;
            let data =
                has_data.then(|| BlockData { payload, attachments, epoch: self.new_epoch() });
            WorldBlock { state, data: data.map(Box::new) }
        });
        let has_data = block.as_ref().is_some_and(|block| block.data.is_some());
        let old = self.swap(pos, block);
        if old.is_some() {
            self.cancel_ticks(pos);
        }
        has_data || old.is_some_and(|old| old.data.is_some())
    }
}

impl Sandbox {
    /// The most chunks that one call may load.
    pub const MAX_CHUNKS: usize = 1 << 18;

    /// The state that `text` describes, read as [`BlockTable::intern`] reads it. A block that is
    /// not vanilla becomes part of the world from now on, as a passive cube.
    pub fn state(&mut self, text: &str) -> Result<StateId, Error> {
        Ok(self.register(&[text])?[0])
    }

    /// [`Game::block`], after loading the chunk. One that nothing claims is unloaded again.
    pub fn block(&mut self, dimension: &Key, pos: BlockPos) -> Result<Option<Cell>, Error> {
        self.load(dimension, pos.chunk())?;
        self.game.block(dimension, pos)
    }

    /// [`Game::set_block`], after loading the chunk.
    pub fn set_block(&mut self, key: &Key, pos: BlockPos, cell: Option<Cell>) -> Result<(), Error> {
        self.load(key, pos.chunk())?;
        self.game.set_block(key, pos, cell)
    }

    /// Puts a build in the world with its lowest corner at `origin`, and runs no neighbour update,
    /// so states are as in the file. `table` is the one that it was read with. Its air is skipped.
    pub fn paste(
        &mut self,
        build: &Build,
        table: &BlockTable,
        dimension: &Key,
        origin: BlockPos,
    ) -> Result<(), Error> {
        if build.cells().len() == 0 {
            return Ok(());
        }
        self.game.running(dimension)?.check_inside(origin)?;
        let far_corner = origin.moved(build.size().map(|side| side - 1));
        self.game.running(dimension)?.check_inside(far_corner)?;
        let (mut chunks, mut foreign) = (BTreeSet::new(), BTreeSet::new());
        for cell in build.cells() {
            chunks.insert(origin.moved(cell.pos.to_array()).chunk());
            foreign.extend(Some(cell.state).filter(|&state| !table.is_vanilla(state)));
        }
        check_count(chunks.len())?;
        let name = |&it: &StateId| table.name(it).ok_or(keel_builds::Error::ForeignState(it.0));
        let names = foreign.iter().map(name).collect::<Result<Vec<_>, _>>()?;
        let own = HashMap::from_iter(foreign.into_iter().zip(self.register(&names)?));
        chunks.into_iter().try_for_each(|pos| self.load(dimension, pos))?;

        let (dimension, catalog) = self.game.running_mut(dimension)?;
        let mut machines = Vec::new();
        for keel_builds::Cell { pos, state, payload } in build.cells() {
            let (pos, state) = (origin.moved(pos.to_array()), *own.get(&state).unwrap_or(&state));
            if dimension.put(pos, Some(Cell { payload, ..Cell::new(state) }), catalog) {
                machines.push(pos);
            }
        }
        dimension.refresh(&machines, catalog);
        Ok(())
    }

    /// The blocks from `min` to `max`, both included, as a build in the states of
    /// [`Catalog::table`]. A build has no place for attachments.
    pub fn copy(&mut self, key: &Key, min: BlockPos, max: BlockPos) -> Result<Build, Error> {
        let area = ChunkArea { min: min.chunk(), max: max.chunk() };
        check_count(area.count())?;
        area.chunks().try_for_each(|pos| self.load(key, pos))?;
        let (dimension, mut cells) = (self.game.running(key)?, Vec::new());
        for (pos, chunk) in area.chunks().filter_map(|pos| Some((pos, dimension.chunk(pos)?))) {
            chunk.for_each_block(pos, min.y >> 4..=max.y >> 4, |pos, state| {
                if is_within(pos, min, max) {
                    let payload = chunk.data.get(&pos).and_then(|data| data.payload.clone());
                    cells.push(keel_builds::Cell { pos, state, payload });
                }
            });
        }
        Ok(Build::new(cells, self.game.catalog.table())?)
    }
}

pub(crate) fn check_count(chunks: usize) -> Result<(), Error> {
    if chunks > Sandbox::MAX_CHUNKS { Err(Error::TooManyChunks(chunks)) } else { Ok(()) }
}
