use keel_voxel::{BlockPos, ChunkArea, ShapeKind};

use crate::{Limits, ReadError};

/// Which shapes a region comes with. The default is neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Geometry {
    /// See [`ShapeKind::Collision`].
    pub collision: bool,
    /// See [`ShapeKind::Selection`].
    pub selection: bool,
}

impl Geometry {
    /// No shapes.
    pub const NONE: Self = Self { collision: false, selection: false };
    /// Both kinds.
    pub const ALL: Self = Self { collision: true, selection: true };

    pub(crate) fn has(self, kind: ShapeKind) -> bool {
        match kind {
            ShapeKind::Collision => self.collision,
            ShapeKind::Selection => self.selection,
        }
    }
}

/// A box of blocks to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionQuery {
    /// The lowest block in it.
    pub min: BlockPos,
    /// The first block past it, on every axis.
    pub max: BlockPos,
    /// The shapes that are wanted.
    pub geometry: Geometry,
}

impl RegionQuery {
    /// Blocks along X, Y and Z; 0 where the corners are the wrong way round.
    #[inline]
    pub fn size(&self) -> [usize; 3] {
        let (min, max) = (self.min.to_array(), self.max.to_array());
        [0, 1, 2].map(|axis| max[axis].max(min[axis]).abs_diff(min[axis]) as usize)
    }

    /// How many cells it has.
    #[inline]
    pub fn cell_count(&self) -> usize {
        self.size().into_iter().fold(1, usize::saturating_mul)
    }

    /// The number of the cell at `pos`, if that is inside. Y changes fastest, then Z, then X.
    #[inline]
    pub fn cell(&self, pos: BlockPos) -> Option<usize> {
        let [x, y, z] = Self { max: pos, ..*self }.size();
        let [_, size_y, size_z] = self.size();
        let is_inside = (self.min.x..self.max.x).contains(&pos.x)
            && (self.min.y..self.max.y).contains(&pos.y)
            && (self.min.z..self.max.z).contains(&pos.z);
        let column = x.checked_mul(size_z)?.checked_add(z)?;
        column.checked_mul(size_y)?.checked_add(y).filter(|_| is_inside)
    }

    /// Every position, in the order of the cells' numbers.
    pub fn positions(&self) -> impl Iterator<Item = BlockPos> + use<> {
        let Self { min, max, .. } = *self;
        let columns = (min.x..max.x).flat_map(move |x| (min.z..max.z).map(move |z| (x, z)));
        columns.flat_map(move |(x, z)| (min.y..max.y).map(move |y| BlockPos::new(x, y, z)))
    }

    #[inline]
    pub(crate) fn check(&self, origin: [f64; 3], limits: &Limits) -> Result<(), ReadError> {
        let sides_fit = self.size().iter().all(|side| (1..=limits.extent).contains(side));
        if !sides_fit || self.cell_count() > limits.cells {
            return Err(ReadError::InvalidQuery);
        }
        let is_near = |corner: BlockPos| {
            let offsets = corner.to_array().into_iter().zip(origin).map(|(a, b)| f64::from(a) - b);
            offsets.map(f64::abs).all(|offset| offset <= limits.distance as f64)
        };
        if is_near(self.min) && is_near(self.max) { Ok(()) } else { Err(ReadError::OutOfRange) }
    }

    /// The columns of its blocks, and of those up to `margin` blocks away.
    pub(crate) fn chunks(&self, margin: i32) -> ChunkArea {
        let (min, max) = (self.min.moved([-margin; 3]), self.max.moved([margin - 1; 3]));
        ChunkArea { min: min.chunk(), max: max.chunk() }
    }
}
