//! How one body moves as seen from another.

use fearless_simd::{f64x4, prelude::*};
use keel_model::{Mat3, Pose, Step, Vec3};

use crate::{
    index::Slot,
    lanes::{WideBounds, cycled},
};

/// A body's own frame through a step.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub world_from_local: Mat3,
    /// The pivot lies at `translation + pivot`. They are kept apart, as their sum would round.
    pub translation: Vec3,
    pub pivot: Vec3,
    pub velocity: Vec3,
    turn: Vec3,
    /// The pose and step, if the body turns.
    turning: Option<(&'a Pose, &'a Step)>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(pose: &'a Pose, step: &'a Step) -> Self {
        Self {
            world_from_local: pose.rotation().matrix(),
            pivot: pose.pivot(),
            turn: step.turn(),
            turning: step.turns().then_some((pose, step)),
            ..Self::aligned(pose.translation(), step.translation())
        }
    }

    /// A frame with the world's axes.
    #[inline(always)]
    pub fn aligned(origin: Vec3, displacement: Vec3) -> Self {
        Self {
            world_from_local: Mat3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0),
            translation: origin,
            pivot: Vec3::zeros(),
            // Far out, the end of a step rounds by up to 2e-9. Sweeping to where it will really
            // be keeps that from adding up, step by step, to a creep through a wall.
            velocity: (origin + displacement) - origin,
            turn: Vec3::zeros(),
            turning: None,
        }
    }

    #[inline(always)]
    pub fn turns(&self) -> bool {
        self.turning.is_some()
    }

    #[inline(always)]
    pub fn rotation_at(&self, fraction: f64) -> Mat3 {
        match &self.turning {
            Some((pose, step)) if fraction > 0.0 => pose.rotation_after(step, fraction).matrix(),
            _ => self.world_from_local,
        }
    }

    /// How far any point within `bounds` is from the pivot.
    #[inline(always)]
    pub fn radius(&self, min: Vec3, max: Vec3) -> f64 {
        (max - self.pivot).zip_map(&(self.pivot - min), greater).norm()
    }

    /// World bounds of everything that the local `bounds` pass through. Each axis is bounded on
    /// its own, so a yaw adds nothing to the height.
    #[inline(always)]
    pub fn swept_bounds<S: Simd>(&self, simd: S, bounds: &Slot) -> WideBounds<S> {
        let (min, max) = (bounds.min(), bounds.max());
        let (middle, half) = ((min + max) * 0.5 - self.pivot, (max - min) * 0.5);
        let [next_turn, last_turn] = [cycled(simd, self.turn, 1), cycled(simd, self.turn, 2)];
        let (mut centre, mut velocity) =
            (cycled(simd, self.pivot, 0), cycled(simd, self.velocity, 0));
        // A point strays from its tangent by at most half its acceleration, ω × (ω × r).
        let stray = (next_turn.abs() + last_turn.abs()) * (0.5 * self.turn.abs().sum());
        let stray = stray * (middle.abs() + half).sum();
        // Adding -0 changes nothing, so the compiler leaves it out.
        let [mut extent, mut spread] = [f64x4::splat(simd, -0.0); 2];
        for axis in 0..3 {
            let local_axis = Vec3::from(self.world_from_local.data.0[axis]);
            let direction = cycled(simd, local_axis, 0);
            let rate =
                next_turn * cycled(simd, local_axis, 2) - last_turn * cycled(simd, local_axis, 1);
            (centre, extent) =
                (centre + direction * middle[axis], extent + direction.abs() * half[axis]);
            (velocity, spread) = (velocity + rate * middle[axis], spread + rate.abs() * half[axis]);
        }
        let translation = cycled(simd, self.translation, 0);
        WideBounds {
            min: translation + (centre - extent - (spread + (stray - velocity)).max(0.0)),
            max: translation + (centre + extent + (spread + (stray + velocity)).max(0.0)),
        }
    }
}

/// `f64::max` for values that are never NaN, in one instruction.
#[inline(always)]
pub(super) fn greater(first: f64, second: f64) -> f64 {
    if first > second { first } else { second }
}

/// The mover's place and velocity in the obstacle's frame, at one instant.
#[derive(Clone, Copy)]
pub(crate) struct Relative {
    pub obstacle_from_mover: Mat3,
    /// Where the mover's pivot is.
    pub pivot: Vec3,
    pub pivot_velocity: Vec3,
    /// The mover's angular velocity.
    pub spin: Vec3,
    /// The obstacle's own angular velocity in the world, in its own axes.
    pub obstacle_turn: Vec3,
}

/// A mover and an obstacle through one step.
pub(crate) struct Motion<'a> {
    pub mover: &'a Frame<'a>,
    pub obstacle: &'a Frame<'a>,
    /// From the obstacle's pivot to the mover's, and how that changes, in world axes.
    offset: Vec3,
    drift: Vec3,
}

/// Bounds, over the whole step, on how the relative motion bends.
#[derive(Clone, Copy, Default)]
pub(super) struct Bending {
    /// The length of [`Relative::spin`], which is constant.
    pub spin: f64,
    /// How fast the direction of that spin changes.
    pub precession: f64,
    /// The relative speed of the pivots in the world.
    pub drift: f64,
    /// The greatest distance between the pivots.
    pub distance: f64,
    pub mover_turn: f64,
    pub obstacle_turn: f64,
}

impl<'a> Motion<'a> {
    #[inline(always)]
    pub fn new(mover: &'a Frame<'a>, obstacle: &'a Frame<'a>) -> Self {
        let offset = (mover.translation - obstacle.translation) + (mover.pivot - obstacle.pivot);
        Self { mover, obstacle, offset, drift: mover.velocity - obstacle.velocity }
    }

    #[inline(always)]
    pub fn turns(&self) -> bool {
        self.mover.turns() || self.obstacle.turns()
    }

    #[inline(always)]
    pub fn at(&self, fraction: f64) -> Relative {
        let obstacle_from_world = self.obstacle.rotation_at(fraction).transpose();
        let offset = self.offset + self.drift * fraction;
        let obstacle_turn = self.obstacle.turn;
        Relative {
            obstacle_from_mover: obstacle_from_world * self.mover.rotation_at(fraction),
            pivot: self.obstacle.pivot + obstacle_from_world * offset,
            pivot_velocity: obstacle_from_world * (self.drift - obstacle_turn.cross(&offset)),
            spin: obstacle_from_world * (self.mover.turn - obstacle_turn),
            obstacle_turn: obstacle_from_world * obstacle_turn,
        }
    }

    #[inline(always)]
    pub(super) fn bending(&self) -> Bending {
        let (mover_turn, obstacle_turn) = (self.mover.turn, self.obstacle.turn);
        let drift = self.drift.norm();
        let spin = (mover_turn - obstacle_turn).norm();
        if !self.obstacle.turns() {
            return Bending { spin, drift, mover_turn: spin, ..Bending::default() };
        }
        Bending {
            spin,
            precession: mover_turn.cross(&obstacle_turn).norm(),
            drift,
            distance: self.offset.norm() + drift,
            mover_turn: mover_turn.norm(),
            obstacle_turn: obstacle_turn.norm(),
        }
    }
}

impl Relative {
    /// Whether the bodies share their Y axis and turn about no other. Boxes are then prisms along
    /// it, and their faces alone separate them.
    #[inline(always)]
    pub(super) fn is_upright(&self) -> bool {
        let along_y = |vector: Vec3| (vector.x == 0.0) & (vector.z == 0.0);
        along_y(self.obstacle_from_mover.data.0[1].into())
            & along_y(self.spin)
            & along_y(self.obstacle_turn)
    }
}
