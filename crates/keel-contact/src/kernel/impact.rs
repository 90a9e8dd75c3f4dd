//! When two boxes first block each other.
//!
//! Their *separation* is the greatest gap along any separating axis. They block when it would
//! fall below a *floor* slightly under zero, and the mover then stops where it was zero. So
//! contact that only slides or leaves is clear, and nothing ever sinks past the floor.

use fearless_simd::{f64x8, prelude::*};
use keel_model::Vec3;

use super::{
    axes::{Axes, Boxes, Shadows},
    motion::{Bending, Motion, Relative, greater},
};
use crate::{Halt, budget::Meter, index::Brick};

/// Boxes that overlap by no more than this only touch.
pub(crate) const TOUCH_DEPTH: f64 = 1e-6;
/// The usual floor. It is a hundred times the rounding of a position at the world border.
const FLOOR: f64 = -4e-7;
/// An axis that starts at the floor gets this much room for rounding, so that it does not stick.
const ROOM: f64 = 1e-10;
/// Steps cannot add such room up past this.
const LOWEST_FLOOR: f64 = -9e-7;
/// The rounding of a gap itself.
const NOISE: f64 = 1e-13;
/// Room for rounding at the world border while an existing overlap slides.
const OVERLAP_ROOM: f64 = 1e-8;
/// Advancement has converged when no point could move further than this.
const CONVERGED: f64 = 1e-7;
/// A horizon so short that its chords are as good as tangents.
const SHORT_HORIZON: f64 = 1e-3;
/// Stands in for zero in a divisor.
const TINY: f64 = 1e-100;

/// How deep two boxes may be.
#[derive(Clone, Copy)]
pub(crate) enum Allowance {
    Touch,
    /// As deep as an overlap that exists already.
    Depth(f64),
}

pub(crate) enum Meeting {
    /// They do not block each other before the limit.
    Clear,
    Blocked(Impact),
    /// They start deeper than the allowance.
    Overlapping,
}

#[derive(Clone, Copy)]
pub(crate) struct Impact {
    /// When they block. Impacts are ordered by this.
    pub time: f64,
    /// Where the mover stops: at `time`, or just before.
    pub stop: f64,
    /// Out of the obstacle, in its frame.
    pub normal: Vec3,
    /// They also touch along another direction, as at the seam between two floor boxes. Then the
    /// normal may be that of a hidden face.
    pub glancing: bool,
}

/// The axes at one instant: one group for upright bodies, else two.
#[derive(Clone, Copy)]
struct Instant<S: Simd, const GROUPS: usize> {
    relative: Relative,
    axes: [Axes<S>; GROUPS],
}

impl<S: Simd, const GROUPS: usize> Instant<S, GROUPS> {
    #[inline(always)]
    fn new(simd: S, relative: Relative) -> Self {
        let mut axes = [Axes::new(simd, &relative, 0, GROUPS > 1); GROUPS];
        if GROUPS > 1 {
            axes[GROUPS - 1] = Axes::new(simd, &relative, 1, true);
        }
        Self { relative, axes }
    }

    #[inline(always)]
    fn shadows(&self, boxes: &Boxes) -> [Shadows<S>; GROUPS] {
        let mut shadows = [self.axes[0].shadows(boxes); GROUPS];
        if GROUPS > 1 {
            shadows[GROUPS - 1] = self.axes[GROUPS - 1].shadows(boxes);
        }
        shadows
    }

    /// The outward normal along a lane, and whether another direction has a gap of `touching`.
    #[inline(always)]
    fn normal(
        &self,
        (group, lane): (usize, usize),
        offset: f64,
        gaps: &[f64x8<S>; GROUPS],
        touching: f64,
    ) -> (Vec3, bool) {
        let normal = self.axes[group].in_obstacle.lane(lane) * offset.signum();
        let mut glancing = false;
        for (axes, gap) in self.axes.iter().zip(gaps) {
            let oblique = axes.in_obstacle.dot(normal).abs().simd_lt(0.999);
            glancing |= (oblique & gap.simd_gt(touching)).any_true();
        }
        (normal, glancing)
    }
}

/// Exact tests between the boxes of one mover and one obstacle.
pub(crate) struct Narrow<'a, S: Simd, const GROUPS: usize> {
    motion: &'a Motion<'a>,
    bending: Bending,
    start: Instant<S, GROUPS>,
}

impl<'a, S: Simd, const GROUPS: usize> Narrow<'a, S, GROUPS> {
    #[inline(always)]
    pub(super) fn new(simd: S, motion: &'a Motion<'a>, relative: Relative) -> Self {
        let bending = motion.bending();
        Self { motion, bending, start: Instant::new(simd, relative) }
    }

    #[inline(always)]
    pub(super) fn start(&self) -> (&Relative, &Axes<S>, &Bending) {
        (&self.start.relative, &self.start.axes[0], &self.bending)
    }

    /// No point within `radius` of the mover's pivot moves faster, as the obstacle sees it.
    #[inline(always)]
    pub(super) fn top_speed(&self, radius: f64) -> f64 {
        let Bending { spin, drift, distance, obstacle_turn, .. } = self.bending;
        spin * radius + drift + obstacle_turn * distance
    }

    /// How deep two boxes overlap at the start; negative if they are apart.
    #[inline(always)]
    pub fn depth(&self, mover: &Brick, obstacle: &Brick) -> f64 {
        let shadows = self.start.shadows(&Boxes::new(mover, self.motion.mover.pivot, obstacle));
        -shadows[0].gap.max(shadows[GROUPS - 1].gap).reduce_max()
    }

    /// How two boxes meet. An impact after `limit` counts as clear; apart from that, the answer
    /// does not depend on `limit`, and so not on the order in which pairs are tested.
    #[inline(always)]
    pub fn meet(
        &self,
        mover: &Brick,
        obstacle: &Brick,
        allowance: Allowance,
        limit: f64,
        meter: &mut Meter,
    ) -> Result<Meeting, Halt> {
        let boxes = Boxes::new(mover, self.motion.mover.pivot, obstacle);
        let shadows = self.start.shadows(&boxes);
        let mut floors = [shadows[0].gap; GROUPS];
        let mut apart = false;
        for (floor, &Shadows { gap, .. }) in floors.iter_mut().zip(&shadows) {
            *floor = match allowance {
                Allowance::Touch => {
                    let lowered = (gap - ROOM).min(FLOOR).max(LOWEST_FLOOR).min(gap - NOISE);
                    gap.simd_ge(-TOUCH_DEPTH).select(lowered, f64x8::splat(gap.simd, FLOOR))
                }
                Allowance::Depth(depth) => f64x8::splat(gap.simd, -depth - OVERLAP_ROOM),
            };
            apart |= gap.simd_ge(*floor).any_true();
        }
        if !apart {
            return Ok(Meeting::Overlapping);
        }
        let rest = match allowance {
            Allowance::Touch => 0.0,
            Allowance::Depth(depth) => -depth,
        };
        let impact = if self.motion.turns() {
            self.advance(&boxes, shadows, &floors, rest, limit, meter)?
        } else {
            self.slide(&shadows, &floors, rest, limit)
        };
        Ok(impact.map_or(Meeting::Clear, Meeting::Blocked))
    }

    /// The swept separating-axis test: without a turn, each axis is under its floor for one
    /// interval of time, and the boxes block if all those intervals meet.
    #[inline(always)]
    fn slide(
        &self,
        shadows: &[Shadows<S>; GROUPS],
        floors: &[f64x8<S>; GROUPS],
        rest: f64,
        limit: f64,
    ) -> Option<Impact> {
        let simd = floors[0].simd;
        let mut entries = *floors;
        let (mut exit, mut stop) = (f64x8::splat(simd, 1.0), f64x8::splat(simd, 0.0));
        for group in 0..GROUPS {
            let Shadows { offset, reach, gap } = shadows[group];
            let velocity = self.start.axes[group].pivot_speed;
            let approaching = (offset * velocity).simd_lt(0.0);
            let speed = velocity.abs().max(TINY);
            let slack = gap - floors[group];
            let far_side = offset.abs() + reach + floors[group];
            let pace = speed.recip();
            entries[group] = approaching.select(slack * pace, f64x8::splat(simd, -1.0));
            exit = exit.min(approaching.select(far_side, -slack) * pace);
            stop = stop.max(approaching.select((gap - rest) / speed, stop));
        }
        let (entry, stop) = (entries[0].max(entries[GROUPS - 1]).reduce_max(), stop.reduce_max());
        if stop > limit || greater(entry, 0.0) >= exit.reduce_min() {
            return None;
        }
        let mut gaps = *floors;
        for group in 0..GROUPS {
            let offset = shadows[group].offset + self.start.axes[group].pivot_speed * stop;
            gaps[group] = offset.abs() - shadows[group].reach;
        }
        let (group, lane) = first_at_least(&entries, entry - 1e-9);
        let offset = shadows[group].offset[lane];
        let (normal, glancing) =
            self.start.normal((group, lane), offset, &gaps, rest - TOUCH_DEPTH);
        Some(Impact { time: stop, stop, normal, glancing })
    }

    /// Conservative advancement (Mirtich, 1996), to second order and axis by axis: each gap stays
    /// above a parabola, and time moves on to where the last of those reaches its floor. Near an
    /// impact this is Newton's method, and an axis that the turn leaves alone clears at once.
    #[inline(always)]
    fn advance(
        &self,
        boxes: &Boxes,
        mut shadows: [Shadows<S>; GROUPS],
        floors: &[f64x8<S>; GROUPS],
        rest: f64,
        limit: f64,
        meter: &mut Meter,
    ) -> Result<Option<Impact>, Halt> {
        let simd = floors[0].simd;
        let radius = (boxes.mover_centre.abs() + boxes.mover_half).norm();
        let speed = self.top_speed(radius);
        let start = &self.start.relative;
        let between =
            start.obstacle_from_mover * boxes.mover_centre + start.pivot - boxes.obstacle_centre;
        let span = between.norm() + (boxes.mover_half.norm() + boxes.obstacle_half.norm()) + speed;

        let mut instant = self.start;
        let mut curvatures = *floors;
        let (mut time, mut last_rested, mut horizon) = (0.0, 0.0, 1.0);
        loop {
            meter.iterate()?;
            let (mut advances, mut closings, mut gaps) = (*floors, *floors, *floors);
            for group in 0..GROUPS {
                let (Shadows { offset, gap, .. }, floor) = (shadows[group], floors[group]);
                let turning = instant.axes[group].turning(&instant.relative, &self.bending, group);
                // An axis between edges shrinks as it sways, and its floor with it.
                let mut closing = turning.closing(&instant.axes[group], boxes, offset, horizon);
                if GROUPS > 1 {
                    closing -= floor * turning.sway;
                }
                // The bound for a face holds for the whole step. That for two edges follows their angle.
                if GROUPS > 1 || time == 0.0 {
                    curvatures[group] = turning.curvature(span, radius).max(TINY);
                }
                let curvature = curvatures[group];
                let slack = gap - floor;
                let root = (closing * closing + curvature * slack.max(0.0) * 2.0).sqrt();
                // Each form of the quadratic's root is used where it does not cancel.
                let closes = closing.simd_gt(0.0);
                let advance = closes.select(slack * 2.0, root - closing)
                    / closes.select(root + closing, curvature);
                advances[group] = slack.simd_ge(0.0).select(advance, f64x8::splat(simd, 0.0));
                (closings[group], gaps[group]) = (closing, gap);
            }
            let advance = advances[0].max(advances[GROUPS - 1]).reduce_max();
            let advance = if advance < horizon { advance } else { horizon };
            if advance >= 1.0 - time || time + advance > limit {
                return Ok(None);
            }
            let separation = gaps[0].max(gaps[GROUPS - 1]).reduce_max();
            if separation >= rest {
                last_rested = time;
            }
            if advance < horizon && advance * speed <= CONVERGED && horizon <= SHORT_HORIZON {
                let (group, lane) = first_at_least(&gaps, separation - 1e-9);
                let rested = time - (rest - separation) / greater(closings[group][lane], TINY);
                let stop = greater(rested, last_rested).min(time);
                let offset = shadows[group].offset[lane];
                let (normal, glancing) =
                    instant.normal((group, lane), offset, &gaps, rest - TOUCH_DEPTH);
                let stop = if stop * speed > ROOM { stop } else { 0.0 };
                return Ok(Some(Impact { time: time + advance, stop, normal, glancing }));
            }
            time += advance;
            horizon = greater(advance * 4.0, SHORT_HORIZON / 8.0).min(1.0 - time);
            instant = Instant::new(simd, self.motion.at(time));
            shadows = instant.shadows(boxes);
        }
    }
}

/// The first group and lane with at least `least`. Faces come first, so they win ties.
#[inline(always)]
fn first_at_least<S: Simd, const GROUPS: usize>(
    values: &[f64x8<S>; GROUPS],
    least: f64,
) -> (usize, usize) {
    let mut lanes = 0;
    for (group, values) in values.iter().enumerate() {
        lanes |= values.simd_ge(least).to_bitmask() << (8 * group);
    }
    let first = lanes.trailing_zeros() as usize;
    (first / 8 % GROUPS, first % 8)
}
