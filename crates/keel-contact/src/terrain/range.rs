use fearless_simd::prelude::*;
use keel_model::Vec3;
use keel_voxel::{BlockBox, SectionPos, Terrain};

use crate::{
    Aabb,
    lanes::{WideBounds, nearest_whole},
};

/// The sections from `first` to `last`.
#[derive(Clone, Copy)]
pub(crate) struct SectionRange {
    pub(super) first: [i32; 3],
    pub(super) last: [i32; 3],
}

impl SectionRange {
    /// The sections whose blocks can reach into `bounds`.
    #[inline(always)]
    pub fn near<S: Simd>(bounds: WideBounds<S>, reach: f64) -> Self {
        let WideBounds { min, max } = bounds.grown(reach);
        let per_block = 1.0 / f64::from(SectionPos::SIDE);
        let (first, last) = ((min * per_block).floor(), (max.max(min) * per_block).floor());
        let mut range = Self { first: [0; 3], last: [0; 3] };
        for axis in 0..3 {
            (range.first[axis], range.last[axis]) =
                (nearest_whole(first[axis]), nearest_whole(last[axis]));
        }
        range
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        let side = |axis: usize| (self.last[axis] - self.first[axis] + 1) as usize;
        side(0) * side(1) * side(2)
    }

    /// Two halves, if any side has more than `longest` sections.
    #[inline(always)]
    pub(super) fn halves(&self, longest: i32) -> Option<[Self; 2]> {
        let axis = (0..3).find(|&axis| self.last[axis] - self.first[axis] >= longest)?;
        let (mut lower, mut upper) = (*self, *self);
        lower.last[axis] = self.first[axis].midpoint(self.last[axis]);
        upper.first[axis] = lower.last[axis] + 1;
        Some([lower, upper])
    }

    pub(super) fn sections(self) -> impl Iterator<Item = [i32; 3]> {
        let along = move |axis: usize| self.first[axis]..=self.last[axis];
        along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
    }
}

/// The host's reach, or the most that a box can have if the host's is no such number.
#[inline(always)]
pub(super) fn reach_of(terrain: &dyn Terrain) -> f64 {
    let reach = terrain.reach();
    if (0.0..BlockBox::MAX_REACH).contains(&reach) { reach } else { BlockBox::MAX_REACH }
}

/// The space that a section's blocks fill.
pub(crate) fn block_bounds(section: SectionPos) -> Aabb {
    let min = Vec3::from(section.origin().to_array().map(f64::from));
    Aabb { min, max: min.add_scalar(SectionPos::SIDE.into()) }
}
