//! The first overlap of moving boxes, found by proving spans of the step clear and halving those
//! that cannot be proved. Nothing is left to sampling, so no contact is too brief to be found.

use crate::Vector;
use crate::body::{Block, Body, Rebased};
use crate::cuboid::Cuboid;
use crate::near::{self, bulge};

/// An overlap that passes the given depth by less than this may go unreported. That absorbs
/// rounding, and ends the halving of a span in which the depth is only just reached.
const RESOLUTION: f64 = 1e-10;

/// The step is cut into slices of about this many blocks of travel, to keep swept bounds small.
const SLICE_TRAVEL: f64 = 3.0;

/// The first fraction at which two boxes overlap by more than `depth`, if any.
///
/// Both bodies may move and turn. `depth` must not be negative, and is resolved to 1e-10.
pub fn first_overlap(a: Body, b: Body, depth: f64) -> Option<f64> {
    first_overlap_until(&Rebased::pair(a, b), 1.0, depth).map(|overlap| overlap.fraction)
}

pub(crate) struct Overlap {
    pub fraction: f64,
    pub cells: [[i32; 3]; 2],
}

pub(crate) fn first_overlap_until(bodies: &[Rebased; 2], end: f64, depth: f64) -> Option<Overlap> {
    let travel = end * (bodies[0].longest_path() + bodies[1].longest_path());
    let slices = (travel / SLICE_TRAVEL).ceil().max(1.0);
    (0..slices as u32).find_map(|slice| {
        let [from, to] = [slice, slice + 1].map(|edge| f64::from(edge) / slices * end);
        let mut first: Option<Overlap> = None;
        for blocks in near::pairs(bodies, from, to, 0.0) {
            let to = first.as_ref().map_or(to, |overlap| overlap.fraction);
            if let Some(fraction) = (Pair { bodies, blocks }).first_overlap(from, to, depth) {
                first = Some(Overlap { fraction, cells: blocks.map(|block| block.cell) });
            }
        }
        first
    })
}

/// One box of each of two bodies.
pub(crate) struct Pair<'a> {
    pub bodies: &'a [Rebased<'a>; 2],
    pub blocks: [&'a Block; 2],
}

impl Pair<'_> {
    pub fn first_overlap(&self, from: f64, to: f64, depth: f64) -> Option<f64> {
        let [a, b] =
            [0, 1].map(|side| Passage::new(&self.bodies[side], self.blocks[side], from, to));
        if stay_apart(&a, &b, depth + RESOLUTION) {
            return None;
        }
        if a.start.widest_gap(&b.start) < -(depth + RESOLUTION / 2.0) {
            return Some(from);
        }
        let middle = from.midpoint(to);
        assert!(from < middle && middle < to, "the scene is too large, or not finite");
        self.first_overlap(from, middle, depth).or_else(|| self.first_overlap(middle, to, depth))
    }
}

/// A box's motion over a span of the step.
struct Passage<'a> {
    body: &'a Rebased<'a>,
    from: f64,
    span: f64,
    start: Cuboid,
    end: Cuboid,
}

impl<'a> Passage<'a> {
    fn new(body: &'a Rebased, block: &Block, from: f64, to: f64) -> Self {
        let [start, end] = [from, to].map(|fraction| body.at(fraction).place(block));
        Self { body, from, span: to - from, start, end }
    }

    /// Whether an axis that starts as `axis` and turns with this box shows that `other` overlaps
    /// it by at most `depth` throughout.
    fn keeps_off(&self, other: &Self, axis: Vector, depth: f64) -> bool {
        let first_axis = self.start.towards(&other.start, axis);
        let first_gap = self.start.gap_along(&other.start, &first_axis);
        if first_gap < -depth {
            return false;
        }
        let last_axis = self.end.axes * self.start.axes.tr_mul(&first_axis);
        let gap = first_gap.min(self.end.gap_along(&other.end, &last_axis));
        gap >= -depth && gap - bulge(self.acceleration(other, first_axis), self.span) >= -depth
    }

    /// Bounds the second derivative of the gap to any corner of `other`, along an axis that turns
    /// with this box. It is zero for a slide, and for any turn about the axis itself.
    ///
    /// With n the axis, p the line from our pivot to theirs and r the arm from their pivot to
    /// the corner, the gap is n·p + n·r plus a constant. Since p″ = 0,
    /// (n·p)″ = n″·p + 2n′·p′, and with Δ the difference of the turns,
    /// (n·r)″ = r′·(n × Δ) + n′·(Δ × r).
    fn acceleration(&self, other: &Self, axis: Vector) -> f64 {
        let [pivot, other_pivot] = [self, other].map(|it| it.body.pivot_for(&it.start, it.from));
        let pivot_speed = (other.body.step - self.body.step).norm();
        let pivot_distance = (other_pivot - pivot).norm() + pivot_speed * self.span;
        let axis_speed = self.body.turn.cross(&axis).norm();
        let of_pivots = axis_speed * (self.body.turn.norm() * pivot_distance + 2.0 * pivot_speed);

        let relative_turn = other.body.turn - self.body.turn;
        let arm = (other.start.centre - other_pivot).norm() + other.start.half.norm();
        let arm_speed = other.body.turning_speed(&other.start, other.from);
        let axis_swing = axis_speed * relative_turn.norm();
        let across_axis = axis.cross(&relative_turn).norm() + axis_swing * self.span;
        of_pivots + arm_speed * across_axis + axis_swing * arm
    }
}

/// Whether one of the 15 separating axes holds for the whole span.
fn stay_apart(a: &Passage, b: &Passage, depth: f64) -> bool {
    (0..3).any(|i| b.keeps_off(a, b.start.axis(i), depth) || a.keeps_off(b, a.start.axis(i), depth))
        || a.start.edge_normals(&b.start).any(|normal| b.keeps_off(a, normal, depth))
}
