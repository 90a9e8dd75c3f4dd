use fearless_simd::Level;
use keel_model::Limits;
use keel_voxel::{BlockPos, Shape};

use crate::{
    Aabb,
    index::{Merger, Tree},
    lanes::dispatch,
};

/// The solid boxes of a carrier's cells, indexed for contact queries.
///
/// A hull holds geometry in local coordinates and nothing else, so any number of bodies can share
/// one. It gives the same answers, bit for bit, however its cells came to be there.
#[derive(Clone, Debug)]
pub struct Hull {
    pub(crate) tree: Tree,
}

/// Why cells do not make a [`Hull`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HullError {
    /// The cell is beyond the extent of [`Limits::HARD_CAPS`].
    #[error("cell {0} is not within -{EXTENT} to {last}", last = EXTENT - 1)]
    OutOfRange(BlockPos),
    /// The cell is given twice.
    #[error("cell {0} is given twice")]
    Duplicate(BlockPos),
}

const EXTENT: i32 = Limits::HARD_CAPS.extent as i32;

impl Hull {
    /// Indexes cells, given in any order, with the shape that the host has for each.
    pub fn new<'a>(
        cells: impl IntoIterator<Item = (BlockPos, &'a Shape)>,
    ) -> Result<Self, HullError> {
        let cells = cells.into_iter();
        let mut keyed = Vec::with_capacity(cells.size_hint().0);
        for (cell, shape) in cells {
            check_range(cell)?;
            if !shape.is_empty() {
                keyed.push((Merger::key(cell), shape));
            }
        }
        Self::from_keyed(keyed)
    }

    fn from_keyed(mut cells: Vec<(u64, &Shape)>) -> Result<Self, HullError> {
        cells.sort_by_key(|&(key, _)| key);
        if let Some([(key, _), _]) =
            cells.array_windows().find(|[first, second]| first.0 == second.0)
        {
            return Err(HullError::Duplicate(Merger::cell(*key)));
        }
        let mut merger = Merger::default();
        for (key, shape) in cells {
            merger.add(key, shape);
        }
        Ok(Self { tree: merger.finish() })
    }

    /// Gives one cell a new shape; [`Shape::EMPTY`] removes it. Only the boxes that meet at the
    /// cell are touched, so the cost hardly depends on the size of the hull.
    pub fn set_cell(&mut self, cell: BlockPos, shape: &Shape) -> Result<(), HullError> {
        check_range(cell)?;
        dispatch!(Level::new(), simd => self.tree.set_cell(simd, cell.to_array(), shape));
        Ok(())
    }

    /// Local bounds of every box, rounded outwards to 1/32 block, or `None` if there is no box.
    pub fn bounds(&self) -> Option<Aabb> {
        let root = self.tree.root();
        (!root.is_empty()).then(|| Aabb { min: root.min(), max: root.max() })
    }

    /// How many boxes the cells have merged into.
    pub fn box_count(&self) -> usize {
        self.tree.piece_count()
    }

    /// The memory that the hull holds.
    pub fn heap_bytes(&self) -> usize {
        self.tree.heap_bytes()
    }
}

impl Default for Hull {
    /// A hull with no cells.
    fn default() -> Self {
        Self { tree: Merger::default().finish() }
    }
}

#[inline]
fn check_range(cell: BlockPos) -> Result<(), HullError> {
    let within = cell.to_array().iter().all(|coordinate| (-EXTENT..EXTENT).contains(coordinate));
    if within { Ok(()) } else { Err(HullError::OutOfRange(cell)) }
}
