use keel_contact::Aabb;
use keel_model::{Pose, Step, Vec3};
use keel_voxel::{BlockPos, ChunkArea};

/// A box for the broad phase. Unlike an [`Aabb`], it may be of any size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    pub(crate) fn of_point(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    /// Around the blocks from `min` to `max`, both included.
    pub(crate) fn of_blocks(min: BlockPos, max: BlockPos) -> Self {
        Self { min: corner(min), max: corner(max).add_scalar(1.0) }
    }

    #[inline]
    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// All that the box passes through on its way to `offset`.
    #[inline]
    pub(crate) fn stretched(self, offset: Vec3) -> Self {
        self.union(Self { min: self.min + offset, max: self.max + offset })
    }

    /// Whether the two overlap or touch.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.min <= other.max && other.min <= self.max
    }

    /// The chunks under it.
    #[inline]
    pub fn area(&self) -> ChunkArea {
        ChunkArea::under(self.min.into(), self.max.into())
    }

    /// World bounds of this local box.
    #[inline]
    pub(crate) fn placed(&self, pose: &Pose) -> Self {
        let centre = pose.world_from_local((self.min + self.max) / 2.0);
        let half_size = pose.rotation().matrix().abs() * ((self.max - self.min) / 2.0);
        Self { min: centre - half_size, max: centre + half_size }
    }

    /// All that this world box passes through if it takes `step` with a carrier at `pose`.
    #[inline]
    pub(crate) fn swept(self, pose: &Pose, step: &Step) -> Self {
        // A turn moves a point along an arc no longer than the angle times its radius.
        let pivot = pose.translation() + pose.pivot();
        let arm = (self.max - pivot).sup(&(pivot - self.min));
        self.stretched(step.translation()).grown(step.turn().norm() * arm.norm())
    }
}

impl From<Aabb> for Bounds {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        Self { min: aabb.min(), max: aabb.max() }
    }
}

pub(crate) fn corner(pos: BlockPos) -> Vec3 {
    pos.to_array().map(f64::from).into()
}

/// The least and the greatest coordinates on each axis.
pub(crate) fn span(blocks: impl IntoIterator<Item = BlockPos>) -> Option<[BlockPos; 2]> {
    blocks.into_iter().map(|pos| [pos; 2]).reduce(|[min, max], [pos, _]| {
        let least = BlockPos::new(min.x.min(pos.x), min.y.min(pos.y), min.z.min(pos.z));
        [least, BlockPos::new(max.x.max(pos.x), max.y.max(pos.y), max.z.max(pos.z))]
    })
}
