//! The earliest time at which one moving box can meet each of a node's sixteen, in `f32`.
//!
//! Six directions are used, the faces of both bodies at the start of the step. Along each, the
//! one box covers an interval whose ends move no faster than a bound.

use fearless_simd::{f32x8, f32x16, f64x8, prelude::*};

use super::{
    axes::{Axes, FACE_LANES},
    motion::{Bending, Motion, Relative},
};
use crate::{
    index::{Node, Slot},
    lanes::Vec3x8,
};

pub(super) const OBSTACLE: usize = 0;
pub(super) const MOVER: usize = 1;

/// A few dozen roundings of `f32`, as a share of the largest coordinate.
const ROUNDING: f64 = 1.5e-6;
/// Covers the tolerances of the exact tests.
const MARGIN: f64 = 1e-5;
/// The least speed, so that its reciprocal is finite.
const SLOWEST: f32 = 1e-12;

/// How the points of one body lie and move along the directions, as the other body sees them.
/// Both are affine in the point's coordinates; the slopes are halved, to apply to sums of bounds.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    place_slope: [f32x8<S>; 3],
    place: f32x8<S>,
    speed_slope: [f32x8<S>; 3],
    speed: f32x8<S>,
    /// Half the acceleration, which over a fraction of a step does no more than this much speed.
    bend: f32x8<S>,
}

#[derive(Clone, Copy)]
pub(super) struct Cull<S: Simd> {
    sides: [Side<S>; 2],
    margin: f32,
    turns: bool,
}

impl<S: Simd> Cull<S> {
    /// `radii` say how far from its pivot each body reaches, or that part of it which matters.
    #[inline(always)]
    pub fn new(
        motion: &Motion,
        (relative, axes, bending): (&Relative, &Axes<S>, &Bending),
        radii: [f64; 2],
    ) -> Self {
        let simd = axes.pivot.simd;
        let pivot = motion.mover.pivot;
        let place = axes.pivot - axes.in_mover.dot(pivot);
        let zero = f32x8::splat(simd, 0.0);
        let still = Side {
            place_slope: [zero; 3],
            place: zero,
            speed_slope: [zero; 3],
            speed: zero,
            bend: zero,
        };
        let mut sides = [
            Side {
                place_slope: halved(axes.in_obstacle),
                place: narrow(-place),
                speed: narrow(-axes.pivot_speed),
                ..still
            },
            Side {
                place_slope: halved(axes.in_mover),
                place: narrow(place),
                speed: narrow(axes.pivot_speed),
                ..still
            },
        ];
        if motion.turns() {
            // n · (ω × r) = r · (n × ω)
            let lever = axes.in_obstacle.cross(Vec3x8::splat(simd, relative.spin));
            let lever_in_mover = lever.unrotated(&relative.obstacle_from_mover);
            sides[OBSTACLE].speed_slope = halved(lever * f64x8::splat(simd, -1.0));
            sides[OBSTACLE].speed = narrow(lever.dot(relative.pivot) - axes.pivot_speed);
            sides[MOVER].speed_slope = halved(lever_in_mover);
            sides[MOVER].speed = narrow(axes.pivot_speed - lever_in_mover.dot(pivot));

            let Bending { spin, precession, drift, distance, .. } = *bending;
            let across_spin = lever.norm();
            let rates = [bending.obstacle_turn, bending.mover_turn];
            let turns = [relative.obstacle_turn, relative.obstacle_turn + relative.spin];
            for (own, other) in [(OBSTACLE, MOVER), (MOVER, OBSTACLE)] {
                let acceleration = if rates[other] == 0.0 {
                    across_spin * (spin * radii[own])
                } else if rates[own] == 0.0 {
                    // Only the points that come within the turning body's radius matter.
                    across_spin * (2.0 * drift + spin * (radii[other] + drift))
                } else {
                    let across = axes.in_obstacle.cross(Vec3x8::splat(simd, turns[other])).norm();
                    (across_spin * spin + precession * (1.0 + spin)) * radii[own]
                        + across * (2.0 * drift + rates[other] * distance)
                };
                sides[own].bend = narrow(acceleration * 0.5);
            }
        }
        let largest = radii[0] + radii[1] + pivot.abs().sum() + relative.pivot.abs().sum();
        Self { sides, margin: (MARGIN + ROUNDING * largest) as f32, turns: motion.turns() }
    }

    /// The same motion, for an obstacle whose coordinates start `offset` further on.
    #[inline(always)]
    pub fn shifted(mut self, offset: [i32; 3]) -> Self {
        let [obstacle, mover] = &mut self.sides;
        for (axis, blocks) in offset.into_iter().enumerate() {
            let doubled = (2 * blocks) as f32;
            obstacle.place += obstacle.place_slope[axis] * doubled;
            obstacle.speed += obstacle.speed_slope[axis] * doubled;
        }
        mover.place = -obstacle.place;
        self
    }

    /// For each lane of `node`, which is body `OPENED`'s, a time before which `slot` of the other
    /// body cannot touch it.
    #[inline(always)]
    pub fn times<const OPENED: usize>(&self, node: &Node, slot: &Slot) -> f32x16<S> {
        let (opened, single) = (&self.sides[OPENED], &self.sides[1 - OPENED]);
        let simd = single.place.simd;
        let (mut centre, mut extent) = (single.place, f32x8::splat(simd, self.margin));
        let (mut speed, mut spread) = (single.speed, single.bend);
        for axis in 0..3 {
            let (sum, size) = (slot.lo[axis] + slot.hi[axis], slot.hi[axis] - slot.lo[axis]);
            centre += single.place_slope[axis] * sum;
            extent += single.place_slope[axis].abs() * size;
            if self.turns {
                speed += single.speed_slope[axis] * sum;
                spread += single.speed_slope[axis].abs() * size;
            }
        }
        let (low, high) = (centre - extent, centre + extent);
        let pace_up = (spread + speed).max(SLOWEST).recip();
        let pace_down = (spread - speed).max(SLOWEST).recip();

        let mut times = f32x16::splat(simd, 0.0);
        let (mut sums, mut sizes) = ([times; 3], [times; 3]);
        for axis in 0..3 {
            let (lo, hi) = node.extents(simd, axis);
            let lane = FACE_LANES[OPENED] + axis;
            times = times
                .max(((lo - high[lane]) * pace_up[lane]).max((-hi + low[lane]) * pace_down[lane]));
            (sums[axis], sizes[axis]) = (lo + hi, hi - lo);
        }
        for lane in FACE_LANES[1 - OPENED]..FACE_LANES[1 - OPENED] + 3 {
            let [x, y, z] = [
                opened.place_slope[0][lane],
                opened.place_slope[1][lane],
                opened.place_slope[2][lane],
            ];
            let middle = sums[0] * x + sums[1] * y + sums[2] * z;
            let half = sizes[0] * x.abs() + sizes[1] * y.abs() + sizes[2] * z.abs();
            let up = (middle - half - high[lane]) * pace_up[lane];
            let down = (-middle - half + low[lane]) * pace_down[lane];
            times = times.max(up.max(down));
        }
        times
    }
}

#[inline(always)]
fn narrow<S: Simd>(values: f64x8<S>) -> f32x8<S> {
    let mut narrowed = [0.0; 8];
    for (narrowed, value) in narrowed.iter_mut().zip(*values) {
        *narrowed = value as f32;
    }
    narrowed.simd_into(values.simd)
}

#[inline(always)]
fn halved<S: Simd>(Vec3x8([x, y, z]): Vec3x8<S>) -> [f32x8<S>; 3] {
    [narrow(x) * 0.5, narrow(y) * 0.5, narrow(z) * 0.5]
}
