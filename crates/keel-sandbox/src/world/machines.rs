//! What the world's own blocks do: Keel's adapters run its machines.

use std::{mem, sync::Arc};

use keel_adapters::{Fault, Machinery, Stack};
use keel_model::{Vec3, centre};
use keel_server::{Content, World, WorldLevel};
use keel_voxel::{BlockPos, ChunkPos, Direction};

use super::{Dimension, Dropped};
use crate::Catalog;

impl Dimension {
    /// Runs the machines of the ticking chunks, and tells between which chunks anything moved.
    pub(crate) fn tick(
        &mut self,
        catalog: &Catalog,
        faults: &mut Vec<Fault>,
    ) -> Vec<[ChunkPos; 2]> {
        if self.parked || self.machinery.is_idle() {
            return Vec::new();
        }
        self.only_ticking = true;
        let moves = self.with_machinery(|machinery, level| {
            faults.extend(machinery.tick(level, <dyn Content>::rules(catalog)));
            let moves = level.transfers().iter().map(|(from, to)| [from.chunk(), to.chunk()]);
            moves.filter(|[from, to]| from != to).collect()
        });
        self.only_ticking = false;
        moves
    }

    pub(crate) fn set_ticking(&mut self, pos: ChunkPos, ticking: bool, catalog: &Catalog) {
        let Some(loaded) = self.chunks.get_mut(&pos) else { return };
        let starts = !mem::replace(&mut loaded.ticking, ticking) && ticking;
        // A machine whose chunk has stopped is forgotten at its next turn.
        if starts && !(loaded.chunk.data.is_empty() && loaded.chunk.ticks.is_empty()) {
            let machines = loaded.chunk.block_entities();
            self.refresh(&machines, catalog);
        }
    }

    /// The blocks of the ticking chunks that mods run.
    pub(crate) fn tended(&mut self, catalog: &Catalog) -> Vec<BlockPos> {
        let is_ticking =
            |pos: &BlockPos| self.chunks.get(&pos.chunk()).is_some_and(|it| it.ticking);
        let (ticking, stopped): (Vec<_>, Vec<_>) = self.machinery.tended().partition(is_ticking);
        // These are forgotten, and are found again when their chunks start.
        self.only_ticking = true;
        self.refresh(&stopped, catalog);
        self.only_ticking = false;
        ticking
    }

    /// Starts, stops and wakes machines, and writes nothing.
    pub(crate) fn refresh(&mut self, positions: &[BlockPos], catalog: &Catalog) {
        if !catalog.is_passive() {
            self.with_machinery(|machinery, level| {
                machinery.refresh(level, <dyn Content>::rules(catalog), positions.iter().copied());
            });
        }
    }

    /// The neighbour updates of blocks that have been replaced.
    pub(crate) fn update_around(&mut self, positions: &[BlockPos], catalog: &Catalog) {
        if catalog.is_passive() {
            return;
        }
        let (mut changed, mut next) = (positions.to_vec(), 0);
        while let Some(&pos) = changed.get(next) {
            next += 1;
            if self.block(pos) == Ok(None) {
                let sides = Direction::ALL.into_iter();
                changed.extend(sides.filter_map(|side| self.pop_off(pos, side, catalog)));
            }
        }
        self.with_machinery(|machinery, level| {
            machinery.blocks_changed(level, <dyn Content>::rules(catalog), changed);
        });
    }

    /// Breaks the block on one side of `gap`, if it was attached to what was there.
    fn pop_off(&mut self, gap: BlockPos, side: Direction, catalog: &Catalog) -> Option<BlockPos> {
        let pos = gap.neighbour(side);
        let block = self.block(pos).ok()??;
        catalog.support(block.state).filter(|&towards| towards == side.opposite())?;
        let payload = block.data.and_then(|data| data.payload.as_ref());
        let stacks = catalog.drops(block.state, payload).ok()?;
        self.swap(pos, None);
        self.cancel_ticks(pos);
        self.spill(pos.chunk(), centre(pos), stacks);
        Some(pos)
    }

    pub(crate) fn cancel_ticks(&mut self, pos: BlockPos) {
        let pending = self.scheduled_ticks(pos.chunk().into());
        pending.iter().filter(|tick| tick.pos == pos).for_each(|tick| self.unschedule(tick));
    }

    pub(crate) fn spill(&mut self, chunk: ChunkPos, at: Vec3, stacks: Vec<Stack>) {
        if stacks.is_empty() {
            return;
        }
        self.with_drops.insert(chunk);
        let chunk = self.chunk_mut(chunk).expect("items are dropped only in loaded chunks");
        Arc::make_mut(&mut chunk.drops)
            .extend(stacks.into_iter().map(|stack| Dropped { at, stack }));
    }

    pub(crate) fn with_machinery<T>(
        &mut self,
        work: impl FnOnce(&mut Machinery, &mut WorldLevel) -> T,
    ) -> T {
        let mut machinery = mem::take(&mut self.machinery);
        let result = work(&mut machinery, &mut WorldLevel::new(self));
        self.machinery = machinery;
        result
    }
}
