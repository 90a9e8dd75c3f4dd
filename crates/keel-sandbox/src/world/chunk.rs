use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use foldhash::HashMap;
use keel_adapters::Stack;
use keel_model::{ScheduledTick, Vec3};
use keel_server::BlockData;
use keel_voxel::{BlockPos, ChunkPos, SectionPos, StateId};

use super::Section;
use crate::content::AIR;

/// Items that lie in the world. They are saved with their chunk until they become entities.
#[derive(Clone, Debug, PartialEq)]
pub struct Dropped {
    /// Where they lie.
    pub at: Vec3,
    /// What they are.
    pub stack: Stack,
}

/// All that is saved of a chunk. A clone copies no block.
#[derive(Clone)]
pub(crate) struct Chunk {
    /// The section Y of the first of `sections`.
    pub bottom: i32,
    pub sections: Vec<Section>,
    pub data: Arc<HashMap<BlockPos, BlockData>>,
    /// Each with its place in the dimension's order of scheduling.
    pub ticks: Arc<Vec<(u64, ScheduledTick)>>,
    pub drops: Arc<Vec<Dropped>>,
}

impl Chunk {
    pub fn empty(heights: &Range<i32>) -> Self {
        let layers = heights.start >> 4..(heights.end + 15) >> 4;
        Self {
            bottom: layers.start,
            sections: vec![Section::Uniform(AIR); layers.len()],
            data: Arc::default(),
            ticks: Arc::default(),
            drops: Arc::default(),
        }
    }

    #[inline]
    pub fn section(&self, y: i32) -> Option<&Section> {
        self.sections.get(y.wrapping_sub(self.bottom) as usize)
    }

    #[inline]
    pub fn section_mut(&mut self, y: i32) -> Option<&mut Section> {
        self.sections.get_mut(y.wrapping_sub(self.bottom) as usize)
    }

    #[inline]
    pub fn state(&self, pos: BlockPos) -> StateId {
        self.section(pos.y >> 4).map_or(AIR, |section| section.get(pos.index_in_section()))
    }

    /// Visits every block but air in the sections at these section Ys.
    pub fn for_each_block(
        &self,
        pos: ChunkPos,
        layers: RangeInclusive<i32>,
        mut visit: impl FnMut(BlockPos, StateId),
    ) {
        for (section, y) in
            self.sections.iter().zip(self.bottom..).filter(|it| layers.contains(&it.1))
        {
            let pos = SectionPos::new(pos.x, y, pos.z);
            section.for_each_run(|state, run| {
                if state != AIR {
                    run.for_each(|index| visit(pos.block(index), state));
                }
            });
        }
    }

    /// The positions that have data, in order.
    pub fn block_entities(&self) -> Vec<BlockPos> {
        let mut positions = Vec::from_iter(self.data.keys().copied());
        positions.sort_unstable();
        positions
    }
}

pub(crate) fn in_running_order(
    ticks: impl IntoIterator<Item = (u64, ScheduledTick)>,
) -> Vec<ScheduledTick> {
    let mut ticks = Vec::from_iter(ticks);
    ticks.sort_unstable_by_key(|(order, tick)| (tick.delay, tick.priority.get(), *order));
    ticks.into_iter().map(|(_, tick)| tick).collect()
}
