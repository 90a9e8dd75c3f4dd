//! The track graph: every rail of a dimension, loaded or not.

mod passage;
mod placement;
mod segment;
mod zone;

use std::collections::BTreeSet;

use foldhash::HashMap;
use keel_voxel::{BlockPos, ChunkPos};
pub use passage::Passage;
pub use segment::{Claim, End, Segment, SegmentId};
pub use zone::Zone;

use crate::{Catalog, Rail, RailKind, RailShape, Rules, Side, arena::Arena};

/// A rail, and what the host has said of its surroundings.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub rail: Rail,
    pub watched: bool,
    /// By [`Side`]: whether the block that a cart would enter there is solid.
    pub solid: [bool; 4],
}

impl Cell {
    /// Whether they differ at most in power that drives nothing.
    pub fn moves_carts_like(&self, other: &Self) -> bool {
        let (own, others) = (&self.rail, &other.rail);
        !matches!(own.kind, RailKind::Powered | RailKind::Custom(_))
            && (&own.kind, own.shape, self.watched, self.solid)
                == (&others.kind, others.shape, other.watched, other.solid)
    }
}

#[derive(Clone, Debug, Default)]
struct Chunk {
    rails: BTreeSet<BlockPos>,
    segments: Vec<SegmentId>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub rules: Rules,
    pub catalog: Catalog,
    cells: HashMap<BlockPos, Cell>,
    chunks: HashMap<ChunkPos, Chunk>,
    /// Built when a train first needs them, and dropped by edits.
    pub segments: Arena<Segment>,
    /// The segment that each rail is in, and its place there.
    built: HashMap<BlockPos, (SegmentId, u32)>,
    segments_built: u64,
}

impl Track {
    pub fn new(rules: Rules, catalog: Catalog) -> Self {
        let (cells, chunks, segments, built) = Default::default();
        Self { rules, catalog, cells, chunks, segments, built, segments_built: 0 }
    }

    pub fn cell(&self, pos: BlockPos) -> Option<&Cell> {
        self.cells.get(&pos)
    }

    pub fn shape(&self, pos: BlockPos) -> Option<RailShape> {
        self.cell(pos).map(|cell| cell.rail.shape)
    }

    /// The segments that this affects must have been dropped.
    pub fn set(&mut self, pos: BlockPos, cell: Option<Cell>) {
        let chunk = self.chunks.entry(pos.chunk()).or_default();
        if let Some(cell) = cell {
            chunk.rails.insert(pos);
            self.cells.insert(pos, cell);
        } else {
            chunk.rails.remove(&pos);
            self.cells.remove(&pos);
            if chunk.rails.is_empty() {
                self.chunks.remove(&pos.chunk());
            }
        }
    }

    /// Changes power that drives nothing. Segments and plans stay, so a detector's own signal
    /// costs little and cannot disturb the cart on it.
    pub fn switch(&mut self, pos: BlockPos, powered: bool) {
        self.cells.entry(pos).and_modify(|cell| cell.rail.powered = powered);
        if let Some(&(id, place)) = self.built.get(&pos) {
            let segment = &mut self.segments[id];
            let (end, _) = segment.passages[place as usize];
            let zone = segment.zones.partition_point(|zone| zone.end < end);
            segment.zones[zone].powered = powered;
        }
    }

    pub fn cells_in(&self, chunk: ChunkPos) -> impl Iterator<Item = (BlockPos, &Cell)> {
        let rails = self.chunks.get(&chunk).into_iter().flat_map(|chunk| &chunk.rails);
        rails.map(|pos| (*pos, &self.cells[pos]))
    }

    pub fn segments_in(&self, chunk: ChunkPos) -> &[SegmentId] {
        self.chunks.get(&chunk).map_or(&[], |chunk| &chunk.segments)
    }

    /// In no particular order.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = ChunkPos> {
        self.chunks.keys().copied()
    }

    pub fn segment_at(&self, pos: BlockPos) -> Option<SegmentId> {
        self.built.get(&pos).map(|&(id, _)| id)
    }

    /// The rail that meets `side` of the block at `level`, at that block's floor: its own, or
    /// else a slope that rises from below.
    fn meeting(&self, level: BlockPos, side: Side) -> Option<BlockPos> {
        let meets = |pos, height| {
            let shape = self.shape(pos)?;
            (shape.leads_to(side) && shape.height_at(side) == height).then_some(pos)
        };
        meets(level, 0).or_else(|| meets(level.moved([0, -1, 0]), 1))
    }

    /// The rail that a cart comes to when it leaves `pos` by `side`. The relation is mutual.
    pub fn joined(&self, pos: BlockPos, side: Side) -> Option<BlockPos> {
        let level = pos.moved([0, self.shape(pos)?.height_at(side), 0]);
        self.meeting(level, side).filter(|&own| own == pos)?;
        self.meeting(side.beyond(level, 0), side.opposite())
    }

    /// The rails whose joints or lengths can depend on the rail at `pos`, and `pos`.
    pub fn around(pos: BlockPos) -> impl Iterator<Item = BlockPos> {
        let beside =
            Side::ALL.into_iter().flat_map(move |side| [-1, 0, 1].map(|up| side.beyond(pos, up)));
        beside.chain([pos, pos.moved([0, -1, 0])])
    }
}
