//! A segment offers a few boxes of cells, so the boxes themselves serve as its set of seen cells.

use std::{array::from_fn, ops::ControlFlow};

use crate::{
    Aabb,
    geometry::{Vector, floor, z_before_x},
};

pub(crate) type Cell = [i32; 3];

/// Includes both ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct CellRange {
    min: Cell,
    max: Cell,
}

impl CellRange {
    #[inline]
    pub fn covering(bounds: &Aabb) -> Self {
        Self::spanning(floor(bounds.min), floor(bounds.max))
    }

    #[inline]
    pub fn spanning(one: Cell, other: Cell) -> Self {
        Self {
            min: from_fn(|axis| one[axis].min(other[axis])),
            max: from_fn(|axis| one[axis].max(other[axis])),
        }
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.meets(&Self { min: cell, max: cell })
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        (0..3).fold(true, |meets, axis| {
            meets & (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis])
        })
    }

    /// Cuts off what `seen` covers, as far as a box remains. Also returns a bit for each range of
    /// `seen` that may still overlap that box. `None` means that nothing remains.
    #[inline]
    pub fn without(mut self, seen: &[Self]) -> Option<(Self, u32)> {
        let mut overlapping = 0;
        for (index, other) in seen.iter().enumerate().rev() {
            if !self.meets(other) {
                continue;
            }
            let below: [bool; 3] = from_fn(|axis| self.min[axis] < other.min[axis]);
            let above: [bool; 3] = from_fn(|axis| self.max[axis] > other.max[axis]);
            match below.into_iter().chain(above).map(u32::from).sum() {
                0 => return None,
                1 => {
                    self.min = from_fn(|a| if above[a] { other.max[a] + 1 } else { self.min[a] });
                    self.max = from_fn(|a| if below[a] { other.min[a] - 1 } else { self.max[a] });
                }
                _ => overlapping |= 1 << index,
            }
        }
        Some((self, overlapping))
    }

    /// X runs fastest and Z slowest.
    #[inline]
    pub fn ascending(&self, mut visit: impl FnMut(Cell) -> ControlFlow<()>) -> ControlFlow<()> {
        for z in self.min[2]..self.max[2] + 1 {
            for y in self.min[1]..self.max[1] + 1 {
                for x in self.min[0]..self.max[0] + 1 {
                    visit([x, y, z])?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Each axis runs the way of `motion`. Y runs slowest, then the axis with more motion.
    #[inline]
    pub fn along(
        &self,
        motion: Vector,
        mut visit: impl FnMut(Cell) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [along_x, along_y, along_z] = from_fn(|axis| {
            let (min, max) = (self.min[axis], self.max[axis]);
            let (first, stride) = if motion[axis] >= 0.0 { (min, 1) } else { (max, -1) };
            (first, stride, max - min + 1)
        });
        let run =
            |(first, stride, count): (i32, i32, i32)| (0..count).map(move |n| first + n * stride);
        let x_inside = z_before_x(motion);
        let (middle, inner) = if x_inside { (along_z, along_x) } else { (along_x, along_z) };
        for y in run(along_y) {
            for middle in run(middle) {
                for inner in run(inner) {
                    visit(if x_inside { [inner, y, middle] } else { [middle, y, inner] })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
