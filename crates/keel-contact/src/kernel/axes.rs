//! The separating axes of two boxes (Gottschalk, Lin and Manocha, *OBBTree*, 1996), eight to a
//! vector. All boxes of two bodies share them, so they are computed once for a pose.

use fearless_simd::{f64x8, prelude::*};
use keel_model::Vec3;

use super::motion::{Bending, Relative};
use crate::{index::Brick, lanes::Vec3x8};

/// Which directions the lanes of a group hold. The first group has the obstacle's three faces,
/// the mover's three, the axis of the spin and one pair of edges; the second has the other eight
/// pairs. The spin axis never moves, so it settles at once whatever turns in a plane of contact.
struct Layout {
    obstacle_face: [[f64; 8]; 3],
    obstacle_edge: [[f64; 8]; 3],
    /// The mover's axis that gives a lane its face or its edge.
    mover_axis: [[f64; 8]; 3],
    is_mover_face: [f64; 8],
    is_spin: [f64; 8],
}

const NONE: usize = 3;

/// A unit vector along the given axis in each lane.
const fn unit_vectors(axes: [usize; 8]) -> [[f64; 8]; 3] {
    let mut vectors = [[0.0; 8]; 3];
    let mut lane = 0;
    while lane < 8 {
        if axes[lane] != NONE {
            vectors[axes[lane]][lane] = 1.0;
        }
        lane += 1;
    }
    vectors
}

const LAYOUTS: [Layout; 2] = [
    Layout {
        obstacle_face: unit_vectors([0, 1, 2, NONE, NONE, NONE, NONE, NONE]),
        obstacle_edge: unit_vectors([NONE, NONE, NONE, NONE, NONE, NONE, NONE, 0]),
        mover_axis: unit_vectors([NONE, NONE, NONE, 0, 1, 2, NONE, 0]),
        is_mover_face: [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0],
        is_spin: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0],
    },
    Layout {
        obstacle_face: unit_vectors([NONE; 8]),
        obstacle_edge: unit_vectors([0, 0, 1, 1, 1, 2, 2, 2]),
        mover_axis: unit_vectors([1, 2, 0, 1, 2, 0, 1, 2]),
        is_mover_face: [0.0; 8],
        is_spin: [0.0; 8],
    },
];

/// The first lane of the mover's faces. The obstacle's come before.
pub(super) const MOVER_FACES: usize = 3;

/// Edges closer to parallel than this give no axis. Faces then separate just as well.
const PARALLEL: f64 = 1e-12;
/// The overlap that a lane with no axis reports, so that it never separates.
const NO_AXIS: f64 = 1e9;

/// Eight unit axes at one instant.
#[derive(Clone, Copy)]
pub(super) struct Axes<S: Simd> {
    pub in_obstacle: Vec3x8<S>,
    pub in_mover: Vec3x8<S>,
    /// Where the mover's pivot lies along each axis.
    pub pivot: f64x8<S>,
    /// The velocity of that pivot along each axis.
    pub pivot_speed: f64x8<S>,
    unused: f64x8<S>,
    /// The mover's axis behind each lane, divided by the length that the lane's direction had.
    carrier: Vec3x8<S>,
}

/// How eight axes turn, and what bounds the curvature of a gap along them.
#[derive(Clone, Copy)]
pub(super) struct Turning<S: Simd> {
    in_obstacle: Vec3x8<S>,
    in_mover: Vec3x8<S>,
    pivot_speed: f64x8<S>,
    /// No axis changes faster than this during the step.
    pub sway: f64x8<S>,
    bend_per_span: f64x8<S>,
    bend_per_radius: f64x8<S>,
    bend: f64x8<S>,
}

/// Two boxes, each in its own body's frame. The mover's is measured from its pivot.
#[derive(Clone, Copy)]
pub(super) struct Boxes {
    pub mover_centre: Vec3,
    pub mover_half: Vec3,
    pub obstacle_centre: Vec3,
    pub obstacle_half: Vec3,
}

impl Boxes {
    #[inline(always)]
    pub fn new(mover: &Brick, pivot: Vec3, obstacle: &Brick) -> Self {
        Self {
            mover_centre: mover.centre() - pivot,
            mover_half: mover.half_size(),
            obstacle_centre: obstacle.centre(),
            obstacle_half: obstacle.half_size(),
        }
    }
}

/// Two boxes as eight axes see them.
#[derive(Clone, Copy)]
pub(super) struct Shadows<S: Simd> {
    /// From the obstacle's centre to the mover's.
    pub offset: f64x8<S>,
    /// The offset at which they touch.
    pub reach: f64x8<S>,
    /// Negative where they overlap.
    pub gap: f64x8<S>,
}

impl<S: Simd> Axes<S> {
    /// Without `edges`, only the six faces are filled in.
    #[inline(always)]
    pub fn new(simd: S, relative: &Relative, group: usize, edges: bool) -> Self {
        let layout = &LAYOUTS[group];
        let rotation = &relative.obstacle_from_mover;
        let mut carrier = Vec3x8::load(simd, layout.mover_axis).unrotated(&rotation.transpose());
        let mut direction = Vec3x8::load(simd, layout.obstacle_face)
            + carrier * layout.is_mover_face.simd_into(simd);
        let mut unused = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, NO_AXIS, NO_AXIS].simd_into(simd);
        if edges {
            direction = direction
                + Vec3x8::load(simd, layout.obstacle_edge).cross(carrier)
                + Vec3x8::splat(simd, relative.spin) * layout.is_spin.simd_into(simd);
            let length = direction.norm();
            let (zero, usable) = (f64x8::splat(simd, 0.0), length.simd_gt(PARALLEL));
            let scale = usable.select(length.max(PARALLEL).recip(), zero);
            (direction, carrier) = (direction * scale, carrier * scale);
            unused = usable.select(zero, f64x8::splat(simd, NO_AXIS));
        }
        Self {
            in_obstacle: direction,
            // Projecting, rather than using the identities for cross products, keeps an axis from
            // nearly parallel edges a true direction, whatever its rounding.
            in_mover: direction.unrotated(rotation),
            pivot: direction.dot(relative.pivot),
            pivot_speed: direction.dot(relative.pivot_velocity),
            unused,
            carrier,
        }
    }

    #[inline(always)]
    pub fn shadows(&self, boxes: &Boxes) -> Shadows<S> {
        let offset = self.in_mover.dot(boxes.mover_centre)
            + (self.pivot - self.in_obstacle.dot(boxes.obstacle_centre));
        let reach = self.in_mover.abs().dot(boxes.mover_half)
            + (self.in_obstacle.abs().dot(boxes.obstacle_half) + self.unused);
        Shadows { offset, reach, gap: offset.abs() - reach }
    }

    #[inline(always)]
    pub fn turning(&self, relative: &Relative, bending: &Bending, group: usize) -> Turning<S> {
        let (simd, layout) = (self.pivot.simd, &LAYOUTS[group]);
        let spin = Vec3x8::splat(simd, relative.spin);
        let carrier_rate = spin.cross(self.carrier);
        let in_obstacle = carrier_rate * layout.is_mover_face.simd_into(simd)
            + Vec3x8::load(simd, layout.obstacle_edge).cross(carrier_rate);
        let across_spin = spin.cross(self.in_obstacle);

        // A gap is n · Δ for an axis n and the offset Δ between two corners. Its second
        // derivative n'' · Δ + 2 n' · Δ' + n · Δ'' is bounded term by term.
        let Bending { spin: rate, precession, drift, distance, obstacle_turn, .. } = *bending;
        let mut sway = carrier_rate.norm();
        let mut bend_per_span = sway * rate;
        let mut bend = f64x8::splat(simd, 0.0);
        let mut bend_per_radius = (across_spin.norm() + sway * (2.0 + rate)) * rate;
        if obstacle_turn > 0.0 {
            let wobble = self.carrier.norm() * precession;
            sway += wobble;
            bend_per_span = sway * rate + wobble;
            let across_turn = Vec3x8::splat(simd, relative.obstacle_turn).cross(self.in_obstacle);
            bend = (across_turn.norm() + sway * obstacle_turn)
                * (2.0 * drift + obstacle_turn * distance);
            bend_per_radius +=
                wobble * ((2.0 + rate) * rate) + (sway + 1.0) * (precession * (1.0 + rate));
        }
        Turning {
            in_obstacle,
            in_mover: (in_obstacle - across_spin).unrotated(&relative.obstacle_from_mover),
            pivot_speed: self.pivot_speed + in_obstacle.dot(relative.pivot),
            sway,
            bend_per_span,
            bend_per_radius,
            bend: bend + sway * (2.0 * (drift + obstacle_turn * distance)),
        }
    }
}

impl<S: Simd> Turning<S> {
    /// How fast each gap closes, to first order and at worst, during the next `horizon`.
    #[inline(always)]
    pub fn closing(
        &self,
        axes: &Axes<S>,
        boxes: &Boxes,
        offset: f64x8<S>,
        horizon: f64,
    ) -> f64x8<S> {
        let speed = self.in_mover.dot(boxes.mover_centre)
            + (self.pivot_speed - self.in_obstacle.dot(boxes.obstacle_centre));
        let growth = chord_slope(axes.in_mover, self.in_mover, horizon).dot(boxes.mover_half)
            + chord_slope(axes.in_obstacle, self.in_obstacle, horizon).dot(boxes.obstacle_half);
        growth + offset.simd_lt(0.0).select(speed, -speed)
    }

    /// A bound on each gap's second derivative, for corners at most `span` apart, of which the
    /// mover's is at most `radius` from its pivot.
    #[inline(always)]
    pub fn curvature(&self, span: f64, radius: f64) -> f64x8<S> {
        self.bend_per_span * span + self.bend_per_radius * radius + self.bend
    }
}

/// The slope of the chord of `|value + rate · t|` from 0 to `horizon`, which lies above it. It is
/// the exact slope unless the sign changes, which is when another corner takes the lead.
#[inline(always)]
fn chord_slope<S: Simd>(value: Vec3x8<S>, rate: Vec3x8<S>, horizon: f64) -> Vec3x8<S> {
    let mut slope = rate;
    for axis in 0..3 {
        let (value, rate) = (value.0[axis], rate.0[axis]);
        let outwards = value.simd_lt(0.0).select(-rate, rate);
        slope.0[axis] = outwards.max(-outwards - value.abs() * (2.0 / horizon));
    }
    slope
}
