//! The answer to a region query, in the layout in which it crosses to a mod.

mod cells;
mod palette;
mod shapes;
mod size;
mod watch;

use keel_voxel::{ShapeKind, StateId};

use crate::Physics;
pub(crate) use watch::RegionWatch;

/// Names one sample of one query. Two regions with equal stamps are equal in every field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// See [`Reader::new`](crate::Reader::new).
    pub session: u64,
    /// See [`Frame::dimension`](crate::Frame::dimension).
    pub dimension: i32,
    /// See [`Frame::registry`](crate::Frame::registry).
    pub registry: u64,
    /// Counts the samples of all the reader's queries.
    pub revision: u64,
}

/// The blocks of a [`RegionQuery`](crate::RegionQuery), all from one frame.
///
/// Cells are numbered by [`RegionQuery::cell`](crate::RegionQuery::cell). A cell has one *slot* in
/// each layer, numbered `layer * cell_count + cell`.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    /// Pass it to the next read.
    pub stamp: Stamp,
    /// The columns that it was read from, in order, as they were then.
    pub chunks: Vec<ChunkRevision>,
    /// At least 1.
    pub layer_count: u8,
    /// Bit `cell % 64` of word `cell / 64` is set if that cell is loaded.
    pub loaded: Vec<u64>,
    /// For each slot, an index into `palette`, or [`Region::UNLOADED`].
    pub states: Vec<u16>,
    /// Each state once, in the order of its first slot.
    pub palette: Vec<BlockState>,
    /// Shape `n` is the boxes from `shape_offsets[n]` up to `shape_offsets[n + 1]`. Shape 0 has
    /// none, and no two shapes are equal.
    pub shape_offsets: Vec<u32>,
    /// Six numbers a box: its lowest corner, then its highest, in the block's own coordinates.
    pub shape_boxes: Vec<f64>,
    /// One for each slot whose state has a [`ShapeBinding::PerCell`], in order.
    pub overrides: Vec<ShapeOverride>,
}

/// A column that a region depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkRevision {
    /// In chunks.
    pub x: i32,
    /// In chunks.
    pub z: i32,
    /// `None` if it is absent. If the source keeps no revisions, the stamp's.
    pub revision: Option<u64>,
}

/// A state, with all that the registry says of it.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockState {
    /// It means the same for as long as [`Stamp::registry`] does.
    pub runtime_id: StateId,
    /// `namespace:block`.
    pub identifier: Option<String>,
    /// The identifier with the properties.
    pub canonical_state: Option<String>,
    /// Each a `namespace:path`.
    pub tags: Vec<String>,
    /// How it affects movement.
    pub physics: Option<Physics>,
    /// Where its collision shape is.
    pub collision: ShapeBinding,
    /// Where its selection shape is.
    pub selection: ShapeBinding,
}

/// Where to find one of a state's shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeBinding {
    /// The query did not ask for it.
    NotRequested,
    /// All the state's slots share it.
    Fixed(ResolvedShape),
    /// Each slot has its own, in [`Region::overrides`].
    PerCell,
}

/// A shape of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResolvedShape {
    /// The host could not say. That never means empty.
    Unavailable,
    /// An index into [`Region::shape_offsets`].
    Known(u32),
}

/// The shapes that one slot has for itself. `None` leaves the matter to its state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapeOverride {
    /// An index into [`Region::states`].
    pub slot: u32,
    /// Its collision shape.
    pub collision: Option<ResolvedShape>,
    /// Its selection shape.
    pub selection: Option<ResolvedShape>,
}

impl Region {
    /// Stands in every slot of a cell that is not loaded. No palette is this long, so a caller
    /// that forgets to look at `loaded` still cannot take the cell for air.
    pub const UNLOADED: u16 = u16::MAX;

    /// How many cells it has.
    #[inline]
    pub fn cell_count(&self) -> usize {
        self.states.len() / usize::from(self.layer_count.max(1))
    }

    /// Whether there is such a cell, and it is loaded.
    #[inline]
    pub fn is_loaded(&self, cell: usize) -> bool {
        self.loaded.get(cell / 64).is_some_and(|word| word >> (cell % 64) & 1 == 1)
    }

    /// The state in one layer of a loaded cell.
    #[inline]
    pub fn state(&self, cell: usize, layer: u8) -> Option<&BlockState> {
        self.palette.get(usize::from(*self.states.get(self.slot(cell, layer)?)?))
    }

    /// The boxes in one layer of a loaded cell, if they were asked for and are known.
    pub fn boxes(&self, cell: usize, layer: u8, kind: ShapeKind) -> Option<&[[f64; 6]]> {
        let (slot, state) = (self.slot(cell, layer)?, self.state(cell, layer)?);
        let own = self.overrides.binary_search_by_key(&slot, |own| own.slot as usize);
        let own = own.ok().map(|at| self.overrides[at]);
        let (binding, own) = match kind {
            ShapeKind::Collision => (state.collision, own.and_then(|own| own.collision)),
            ShapeKind::Selection => (state.selection, own.and_then(|own| own.selection)),
        };
        let ShapeBinding::Fixed(ResolvedShape::Known(shape)) =
            own.map_or(binding, ShapeBinding::Fixed)
        else {
            return None;
        };
        let &[start, end] = self.shape_offsets.get(shape as usize..)?.first_chunk()?;
        self.shape_boxes.as_chunks().0.get(start as usize..end as usize)
    }

    #[inline]
    fn slot(&self, cell: usize, layer: u8) -> Option<usize> {
        self.is_loaded(cell).then(|| usize::from(layer) * self.cell_count() + cell)
    }
}
