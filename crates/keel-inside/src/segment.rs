use keel_voxel::BlockPos;

use crate::{
    Aabb, LocalBox,
    geometry::{DEFLATION, EPSILON, Vector, add, dot, sub},
    turned::Turned,
};

/// Every contact of a longer segment is precise.
const FAR_LENGTH_SQUARED: f64 = 0.9999900000002526 * 0.9999900000002526;

/// A body as one grid sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Figure {
    /// Its bounds, relative to the feet.
    pub extent: Aabb,
    /// Present if the body does not fill those bounds.
    pub turned: Option<Turned>,
}

/// A straight part of a movement, in the coordinates of the blocks that it passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub(crate) from: Vector,
    pub(crate) to: Vector,
    pub(crate) figure: Figure,
    /// Grows over the tick, and is the same for one part of the path in every space.
    pub(crate) ordinal: usize,
}

impl Segment {
    /// Where the feet start.
    #[inline]
    pub fn from(&self) -> [f64; 3] {
        self.from
    }

    /// Where the feet end.
    #[inline]
    pub fn to(&self) -> [f64; 3] {
        self.to
    }

    /// The bounds of the body at the end.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.figure.extent.moved(self.to)
    }

    /// Whether the body meets any of `boxes`, placed in `cell`, on its way.
    #[inline]
    pub fn touches(&self, cell: BlockPos, boxes: &[LocalBox]) -> bool {
        let corner = cell.to_array().map(f64::from);
        let mut boxes =
            boxes.iter().map(|&[x, y, z, max @ ..]| Aabb { min: [x, y, z], max }.moved(corner));
        let body = self.figure.extent.moved(self.from);
        let start = body.centre();
        if let Some(turned) = &self.figure.turned {
            return boxes.any(|placed| turned.meets(start, self.motion(), EPSILON, &placed));
        }
        let end = add(start, self.motion());
        let growth = body.size().map(|side| side * 0.5 - EPSILON);
        boxes.any(|placed| {
            let grown = placed.grown(growth);
            grown.contains(end)
                || grown.contains(start)
                || grown.entry(start, sub(end, start)).is_some()
        })
    }

    /// Whether a full block in `cell`, which this segment offered, is hit. It always is, but for
    /// a turned body, whose bounds reach into cells that it does not.
    #[inline]
    pub fn touches_full_block(&self, cell: BlockPos) -> bool {
        self.figure.turned.as_ref().is_none_or(|turned| {
            let start = self.figure.extent.moved(self.from).centre();
            turned.meets(start, self.motion(), DEFLATION, &Aabb::of_cell(cell.to_array()))
        })
    }

    /// Whether the segment is about a block long or more, or ends with the body in `cell`.
    #[inline]
    pub fn is_precise(&self, cell: BlockPos) -> bool {
        let (motion, cell) = (self.motion(), Aabb::of_cell(cell.to_array()));
        dot(motion, motion) > FAR_LENGTH_SQUARED
            || match &self.figure.turned {
                None => self.target().overlaps(&cell),
                Some(turned) => turned.meets(self.bounds().centre(), [0.0; 3], DEFLATION, &cell),
            }
    }

    #[inline]
    pub(crate) fn motion(&self) -> Vector {
        sub(self.to, self.from)
    }

    /// The deflated bounds at the end.
    #[inline]
    pub(crate) fn target(&self) -> Aabb {
        self.bounds().grown([-DEFLATION; 3])
    }
}
