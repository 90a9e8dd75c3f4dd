//! The pond as the server reads and writes it.

use std::ops::Range;

use keel_server::model::ScheduledTick;
use keel_server::voxel::{BlockPos, ChunkArea, StateId, Unavailable};
use keel_server::{Actor, BlockData, Bounds, World, WorldBlock};

use crate::pond::{HEIGHTS, Pond, Tile};

fn lend<Data>(tile: Tile) -> Option<WorldBlock<Data>> {
    (tile != Tile::Air).then_some(WorldBlock { state: StateId(tile as u32), data: None })
}

impl World for Pond {
    fn block(&self, pos: BlockPos) -> Result<Option<WorldBlock<&BlockData>>, Unavailable> {
        self.get(pos.to_array()).map(lend).ok_or(Unavailable(pos.section()))
    }

    fn swap(&mut self, pos: BlockPos, block: Option<WorldBlock>) -> Option<WorldBlock> {
        // A game with block entities keeps `block.data` too, and returns the old block's.
        let tile = block.map_or(Tile::Air, |block| Tile::ALL[block.state.0 as usize]);
        self.set(pos.to_array(), tile).and_then(lend)
    }

    fn new_epoch(&mut self) -> u64 {
        self.epoch += 1;
        self.epoch
    }

    fn heights(&self) -> Range<i32> {
        HEIGHTS
    }

    fn actors(&self, _within: Bounds, visit: &mut dyn FnMut(&Actor)) {
        self.sailors.iter().for_each(visit);
    }

    fn update_actor(&mut self, actor: &Actor) {
        if let Some(sailor) = self.sailors.iter_mut().find(|sailor| sailor.id == actor.id) {
            *sailor = *actor;
        }
    }

    // No tile has an adapter, so nothing ever schedules a tick.
    fn scheduled_ticks(&self, _: ChunkArea) -> Vec<ScheduledTick> {
        Vec::new()
    }
    fn schedule(&mut self, _: ScheduledTick) {}
    fn unschedule(&mut self, _: &ScheduledTick) {}
}
