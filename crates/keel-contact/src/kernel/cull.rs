//! The earliest time at which one moving box can meet each of a node's sixteen, in `f32`.
//!
//! Six directions are used, the faces of both bodies at the start of the step. Along each, the
//! one box covers an interval whose ends move no faster than a bound. A vector of *ends* has the
//! high ends of those intervals in its first eight lanes, and the low ends in the rest.

use fearless_simd::{f32x8, f32x16, f64x8, prelude::*};

use super::{
    axes::{Axes, MOVER_FACES},
    motion::{Bending, Motion, Relative},
    tasks::TICKS,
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
const LOW_ENDS: usize = 8;

/// A linear function of position along each direction, arranged to give its ends over a box.
#[derive(Clone, Copy)]
struct Extremes<S: Simd> {
    of_lo: [f32x16<S>; 3],
    of_hi: [f32x16<S>; 3],
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    fn new(slopes: [f32x8<S>; 3]) -> Self {
        let zero = f32x16::splat(slopes[0].simd, 0.0);
        let mut extremes = Self { of_lo: [zero; 3], of_hi: [zero; 3] };
        for (axis, slope) in slopes.into_iter().enumerate() {
            let (rising, falling) = (slope.max(0.0), slope.min(0.0));
            extremes.of_lo[axis] = falling.combine(rising);
            extremes.of_hi[axis] = rising.combine(falling);
        }
        extremes
    }

    #[inline(always)]
    fn over(&self, slot: &Slot, constant: f32x16<S>) -> f32x16<S> {
        (self.term(slot, 0) + self.term(slot, 1)) + (self.term(slot, 2) + constant)
    }

    #[inline(always)]
    fn term(&self, slot: &Slot, axis: usize) -> f32x16<S> {
        self.of_lo[axis] * slot.lo[axis] + self.of_hi[axis] * slot.hi[axis]
    }

    /// How the function changes when its argument moves by `offset`.
    #[inline(always)]
    fn change(&self, offset: [i32; 3]) -> f32x16<S> {
        let [x, y, z] = [self.slope(0), self.slope(1), self.slope(2)];
        x * offset[0] as f32 + y * offset[1] as f32 + z * offset[2] as f32
    }

    #[inline(always)]
    fn slope(&self, axis: usize) -> f32x16<S> {
        self.of_lo[axis] + self.of_hi[axis]
    }
}

/// How the points of one body lie and move along the directions, as the other body sees them.
#[derive(Clone, Copy)]
struct Side<S: Simd> {
    place: Extremes<S>,
    speed: Extremes<S>,
    /// Half the slope of `place`, and its magnitude: these apply to sums and differences of bounds.
    half_slope: [[f32; 8]; 3],
    half_magnitude: [[f32; 8]; 3],
}

/// The constant terms of each side's ends. They differ between the parts of an obstacle, as each
/// has an origin of its own.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Origins {
    places: [[f32; 16]; 2],
    speeds: [[f32; 16]; 2],
}

pub(super) struct Cull<S: Simd> {
    sides: [Side<S>; 2],
    origins: Origins,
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
        let zero = f64x8::splat(simd, 0.0);
        let (mut speeds, mut bends) = ([-axes.pivot_speed, axes.pivot_speed], [zero; 2]);
        let mut levers = [Vec3x8([zero; 3]); 2];
        if motion.turns() {
            // n · (ω × r) = r · (n × ω)
            let lever = axes.in_obstacle.cross(Vec3x8::splat(simd, relative.spin));
            levers = [levers[OBSTACLE] - lever, lever.unrotated(&relative.obstacle_from_mover)];
            speeds[OBSTACLE] += lever.dot(relative.pivot);
            speeds[MOVER] -= levers[MOVER].dot(pivot);

            let Bending { spin, precession, drift, distance, .. } = *bending;
            let across_spin = lever.norm();
            let rates = [bending.obstacle_turn, bending.mover_turn];
            let turns = [relative.obstacle_turn, relative.obstacle_turn + relative.spin];
            for own in 0..2 {
                let other = 1 - own;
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
                // Within one step, an acceleration does no more than half as much speed would.
                bends[own] = acceleration * 0.5;
            }
        }
        let largest = radii[0] + radii[1] + (pivot.abs() + relative.pivot.abs()).sum();
        let margin = f64x8::splat(simd, MARGIN + ROUNDING * largest);
        let place = axes.pivot - axes.in_mover.dot(pivot);
        Self {
            sides: [
                Side::new(axes.in_obstacle, levers[OBSTACLE]),
                Side::new(axes.in_mover, levers[MOVER]),
            ],
            origins: Origins {
                places: [ends(-place, margin), ends(place, margin)],
                speeds: [
                    ends(speeds[OBSTACLE], bends[OBSTACLE]),
                    ends(speeds[MOVER], bends[MOVER]),
                ],
            },
        }
    }

    /// For a part of the obstacle whose coordinates start at `offset`.
    #[inline(always)]
    pub fn origins(&self, offset: [i32; 3]) -> Origins {
        let (obstacle, Origins { places, speeds }) = (&self.sides[OBSTACLE], &self.origins);
        let (place, speed) = (obstacle.place.change(offset), obstacle.speed.change(offset));
        let load = |ends: [f32; 16]| f32x16::simd_from(place.simd, ends);
        Origins {
            places: [*(load(places[OBSTACLE]) + place), *(load(places[MOVER]) - place)],
            speeds: [*(load(speeds[OBSTACLE]) + speed), speeds[MOVER]],
        }
    }

    /// How `single`, of the body other than `opened`, moves along the directions.
    #[inline(always)]
    pub fn intervals<const TURNS: bool>(
        &self,
        simd: S,
        opened: usize,
        single: &Slot,
        origins: &Origins,
    ) -> Intervals {
        let side = &self.sides[1 - opened];
        let ends = side.place.over(single, origins.places[1 - opened].simd_into(simd));
        let mut speeds = origins.speeds[1 - opened].simd_into(simd);
        if TURNS {
            speeds = side.speed.over(single, speeds);
        }
        // An end that retreats is taken to stand still.
        let outwards = f32x8::splat(simd, 1.0).combine(f32x8::splat(simd, -1.0));
        Intervals { ends: *ends, paces: *(outwards * TICKS / (speeds * outwards).max(SLOWEST)) }
    }

    /// For each lane of `node`, which is body `opened`'s, the [`TICKS`] before which the moving
    /// box cannot touch it. `UPRIGHT` bodies share their Y axis, which saves a direction.
    #[inline(always)]
    pub fn ticks<const UPRIGHT: bool>(
        &self,
        simd: S,
        node: &Node,
        opened: usize,
        moving: &Intervals,
    ) -> f32x16<S> {
        let [x, y, z] = [node.extents(simd, 0), node.extents(simd, 1), node.extents(simd, 2)];
        let (own, other) = (opened * MOVER_FACES, (1 - opened) * MOVER_FACES);
        let mut ticks = moving
            .ticks_to(own, x)
            .max(moving.ticks_to(own + 2, z))
            .max(moving.ticks_to(own + 1, y).max(0.0));
        let boxes = [[x.0 + x.1, y.0 + y.1, z.0 + z.1], [x.1 - x.0, y.1 - y.0, z.1 - z.0]];
        let side = &self.sides[opened];
        if !UPRIGHT {
            ticks =
                ticks.max(moving.ticks_to(other + 1, side.project::<UPRIGHT>(other + 1, &boxes)));
        }
        let across = moving.ticks_to(other, side.project::<UPRIGHT>(other, &boxes));
        ticks
            .max(across.max(moving.ticks_to(other + 2, side.project::<UPRIGHT>(other + 2, &boxes))))
    }
}

/// The ends of a moving box, and the ticks that each takes to go one block outwards.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Intervals {
    ends: [f32; 16],
    paces: [f32; 16],
}

impl Intervals {
    /// When the interval along `direction` can first reach each of `lo..=hi`.
    #[inline(always)]
    fn ticks_to<S: Simd>(&self, direction: usize, (lo, hi): (f32x16<S>, f32x16<S>)) -> f32x16<S> {
        let (high, low) = (direction, direction + LOW_ENDS);
        ((lo - self.ends[high]) * self.paces[high]).max((hi - self.ends[low]) * self.paces[low])
    }
}

impl<S: Simd> Side<S> {
    #[inline(always)]
    fn new(place: Vec3x8<S>, speed: Vec3x8<S>) -> Self {
        let slopes = narrow_each(place);
        let [x, y, z] = [slopes[0] * 0.5, slopes[1] * 0.5, slopes[2] * 0.5];
        Self {
            place: Extremes::new(slopes),
            speed: Extremes::new(narrow_each(speed)),
            half_slope: [*x, *y, *z],
            half_magnitude: [*x.abs(), *y.abs(), *z.abs()],
        }
    }

    /// The intervals along `direction` of sixteen boxes, given as sums and differences of bounds.
    #[inline(always)]
    fn project<const UPRIGHT: bool>(
        &self,
        direction: usize,
        [sums, sizes]: &[[f32x16<S>; 3]; 2],
    ) -> (f32x16<S>, f32x16<S>) {
        let (slope, magnitude) = (&self.half_slope, &self.half_magnitude);
        let mut middle = sums[0] * slope[0][direction] + sums[2] * slope[2][direction];
        let mut half = sizes[0] * magnitude[0][direction] + sizes[2] * magnitude[2][direction];
        if !UPRIGHT {
            middle += sums[1] * slope[1][direction];
            half += sizes[1] * magnitude[1][direction];
        }
        (middle - half, middle + half)
    }
}

#[inline(always)]
fn ends<S: Simd>(middle: f64x8<S>, half: f64x8<S>) -> [f32; 16] {
    *narrow(middle + half).combine(narrow(middle - half))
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
fn narrow_each<S: Simd>(Vec3x8([x, y, z]): Vec3x8<S>) -> [f32x8<S>; 3] {
    [narrow(x), narrow(y), narrow(z)]
}
