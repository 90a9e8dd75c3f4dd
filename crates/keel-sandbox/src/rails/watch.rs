//! Notes what the server must hear of a dimension's blocks to keep its track like them.

use std::{collections::BTreeSet, mem, sync::Arc};

use keel_server::{BlockEdits, rails::RailKind};
use keel_voxel::{BlockPos, ChunkPos, Key, StateId};

use super::RailBlocks;
use crate::world::Chunk;

/// The default knows no rail, and so notes nothing.
#[derive(Default)]
pub(crate) struct TrackWatch {
    blocks: Arc<RailBlocks>,
    /// Whether the dimension has had a rail. Until then, nothing is noted.
    pub is_laid: bool,
    changed: Vec<BlockPos>,
    arrived: Vec<(ChunkPos, Vec<BlockPos>)>,
    /// Those that have been loaded, and not yet compared with the carts on them.
    pub detectors: BTreeSet<BlockPos>,
}

impl TrackWatch {
    pub fn new(blocks: Arc<RailBlocks>, is_laid: bool) -> Self {
        Self { blocks, is_laid, ..Self::default() }
    }

    #[inline]
    pub fn note_change(&mut self, pos: BlockPos, state: StateId) {
        self.is_laid = self.is_laid || self.blocks.get(state).is_some();
        if self.is_laid {
            self.changed.push(pos);
        }
    }

    pub fn note_arrival(&mut self, pos: ChunkPos, chunk: &Chunk) {
        let (is_rail, mut rails) = (|state| self.blocks.get(state).is_some(), Vec::new());
        let sections = chunk.sections.iter().zip(chunk.bottom..);
        for (_, y) in sections.filter(|(section, _)| section.may_have(is_rail)) {
            chunk.for_each_block(pos, y..=y, |pos, state| {
                let Some(rail) = self.blocks.get(state) else { return };
                self.detectors.extend((rail.kind == RailKind::Detector).then_some(pos));
                rails.push(pos);
            });
        }
        self.is_laid |= !rails.is_empty();
        if self.is_laid {
            self.arrived.push((pos, rails));
        }
    }

    #[inline]
    pub fn take(&mut self, dimension: &Key) -> Option<BlockEdits> {
        (!self.changed.is_empty() || !self.arrived.is_empty()).then(|| BlockEdits {
            dimension: dimension.clone(),
            changed: mem::take(&mut self.changed),
            arrived: mem::take(&mut self.arrived),
        })
    }
}
