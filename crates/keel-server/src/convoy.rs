//! Carriers that make the same rigid motion.
//!
//! A step moves the pivot along a chord, so two carriers with different pivots that begin and end
//! a turn side by side seem to cross in between. Such a pair is not swept against each other,
//! provided that both take their whole steps.

use keel_contact::{Body, Collider, Scene};

use crate::solver::from;

/// A few roundings of a position at the world border.
const ROUNDING: f64 = 2e-8;

/// Whether the two steps end in the same displacement of every point.
pub(crate) fn move_as_one(first: &Body, second: &Body) -> bool {
    if !first.step.turns() || (first.step.turn() - second.step.turn()).amax() > 1e-12 {
        return false;
    }
    let pivot = second.pose.translation() + second.pose.pivot();
    let carried = from(first, 1.0).pose.world_from_local(first.pose.local_from_world(pivot));
    (carried - pivot - second.step.translation()).amax() <= ROUNDING
}

/// Whether rounding has not added up to an overlap.
pub(crate) fn end_apart(first: &Body, second: &Body, collider: &mut Collider) -> bool {
    collider.overlaps(&from(first, 1.0), &Scene::of_bodies(&[from(second, 1.0)])) == Ok(&[])
}
