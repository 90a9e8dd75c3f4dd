//! The cells that one segment offers. This is vanilla's walk, which is not the exact swept volume.

use std::{array::from_fn, ops::ControlFlow};

use crate::{
    Aabb, Offer, Segment,
    cells::{Cell, CellRange},
    geometry::{DEFLATION, STILL_LENGTH_SQUARED, Vector, dot, floor, sub},
};

/// The steps that one movement may take.
pub(crate) const STEP_BUDGET: u8 = 16;

/// Offers each cell of the steps below `limit` once, and returns how many steps that used.
#[inline(always)]
pub(crate) fn walk(
    segment: &Segment,
    limit: u8,
    visit: &mut impl FnMut(Offer) -> ControlFlow<()>,
) -> ControlFlow<(), u8> {
    let motion = segment.motion();
    if dot(motion, motion) >= STILL_LENGTH_SQUARED {
        return walk_moving(segment, limit, visit);
    }
    let cells = CellRange::covering(&segment.target());
    cells.ascending(|cell| visit(Offer { segment, pos: cell.into(), step: 0 }))?;
    ControlFlow::Continue(1)
}

#[inline(never)]
fn walk_moving(
    segment: &Segment,
    limit: u8,
    visit: &mut impl FnMut(Offer) -> ControlFlow<()>,
) -> ControlFlow<(), u8> {
    let (motion, target) = (segment.motion(), segment.target());
    let mut corner = Corner::new(&target, motion);
    let mut seen = [CellRange::default(); STEP_BUDGET as usize];
    let mut range = CellRange::covering(&target.moved(motion.map(|along| -along)));
    let (mut last_step, mut at_target) = (0, false);
    for step in 0..limit {
        if let Some((fresh, overlapping)) = range.without(&seen[..step.into()]) {
            fresh.along(motion, |cell| {
                let mut unchecked = overlapping;
                while let Some(index) = unchecked.lowest_one() {
                    if seen[index as usize].contains(cell) {
                        return ControlFlow::Continue(());
                    }
                    unchecked &= unchecked - 1;
                }
                last_step = step;
                visit(Offer { segment, pos: cell.into(), step })
            })?;
        }
        if at_target {
            break;
        }
        seen[usize::from(step)] = range;
        range = corner.next_range().unwrap_or_else(|| {
            at_target = true;
            CellRange::covering(&target)
        });
    }
    ControlFlow::Continue(last_step + 1)
}

/// One corner of the body, traced from cell to cell.
struct Corner {
    start: Vector,
    ray: Vector,
    /// From the opposite corner to this one.
    diagonal: Vector,
    cell: Cell,
    stride: Cell,
    /// The fraction of the motion at which each axis next crosses a cell boundary.
    crossing: Vector,
    period: Vector,
}

impl Corner {
    #[inline]
    fn new(target: &Aabb, motion: Vector) -> Self {
        let [sign_x, sign_y, sign_z] = motion.map(|along| if along >= 0.0 { 1.0 } else { -1.0 });
        let [x, y, z] = motion.map(f64::abs);
        // Vanilla mixes the axes like this, so the corner is seldom the leading one.
        let side = if x <= y && x <= z {
            [-sign_x, -sign_z, sign_y]
        } else if y <= z {
            [sign_z, -sign_y, -sign_x]
        } else {
            [-sign_y, sign_x, -sign_z]
        };
        let (size, centre) = (target.size(), target.centre());
        let end: Vector = from_fn(|axis| centre[axis] + size[axis] * 0.5 * side[axis]);
        let start = sub(end, motion);
        let cell = floor(start);
        // An infinite period would make a crossing NaN on a boundary, and the trace endless.
        let period = [x, y, z].map(|speed| (1.0 / speed).min(f64::MAX));
        let crossing = from_fn(|axis| {
            let inside = start[axis] - f64::from(cell[axis]);
            period[axis] * if motion[axis] > 0.0 { 1.0 - inside } else { inside }
        });
        Self {
            start,
            ray: sub(end, start),
            diagonal: from_fn(|axis| size[axis] * side[axis]),
            cell,
            stride: motion.map(|along| i32::from(along > 0.0) - i32::from(along < 0.0)),
            crossing,
            period,
        }
    }

    /// The cells of the body when the corner enters its next cell.
    #[inline]
    fn next_range(&mut self) -> Option<CellRange> {
        loop {
            let [x, y, z] = self.crossing;
            if x > 1.0 && y > 1.0 && z > 1.0 {
                return None;
            }
            let crosses = [x < y && x < z, x >= y && y < z, x >= z && y >= z];
            for (axis, crosses) in crosses.into_iter().enumerate() {
                self.cell[axis] += if crosses { self.stride[axis] } else { 0 };
                self.crossing[axis] += if crosses { self.period[axis] } else { 0.0 };
            }
            let bounds = Aabb::of_cell(self.cell);
            let Some(fraction) = bounds.entry(self.start, self.ray) else { continue };
            let opposite = from_fn(|axis| {
                let entry = self.start[axis] + self.ray[axis] * fraction;
                let inside =
                    entry.max(bounds.min[axis] + DEFLATION).min(bounds.max[axis] - DEFLATION);
                inside - self.diagonal[axis]
            });
            return Some(CellRange::spanning(self.cell, floor(opposite)));
        }
    }
}
