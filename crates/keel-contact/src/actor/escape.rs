//! The least displacement that takes an actor out of the solids that have just moved into it.

use keel_model::{Mat3, Vec3};

use super::{
    EPSILON, face_rank,
    solids::{Solid, Solids},
    supports,
};
use crate::{Halt, budget::Meter, query::Source};

/// An actor that must leave through more faces than this has no room.
const MOST_EXITS: usize = 12;

/// A face that the actor must end outside: `normal · displacement ≥ distance`.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub source: Source,
    normal: Vec3,
    distance: f64,
}

impl Exit {
    fn depth(&self, at: Vec3) -> f64 {
        self.distance - self.normal.dot(&at)
    }

    /// The nearest face of `solid` that the actor was outside, so that it never leaves by the far
    /// side.
    fn of(solid: &Solid, at: Vec3) -> Option<Self> {
        let (source, doubt) = (solid.group.source, solid.group.sighting.doubt);
        let mut nearest: Option<Self> = None;
        for (axis, &[lo, hi]) in solid.axes.iter().zip(solid.spans) {
            for (sign, distance) in [(1.0, hi), (-1.0, -lo)] {
                let exit = Self { source, normal: axis.normal * sign, distance };
                if distance - axis.came_from * sign <= doubt
                    && nearest.is_none_or(|nearest| exit.depth(at) < nearest.depth(at))
                {
                    nearest = Some(exit);
                }
            }
        }
        nearest
    }
}

/// A displacement of at most `limit` that is in no solid. If there is none, `exits` holds the faces
/// that leave no room.
pub(super) fn escape(
    solids: &Solids,
    limit: f64,
    exits: &mut Vec<Exit>,
    meter: &mut Meter,
) -> Result<Option<Vec3>, Halt> {
    exits.clear();
    let (mut goal, mut at) = (Vec3::zeros(), Vec3::zeros());
    while exits.len() < MOST_EXITS {
        // Leaving the deepest first also leaves its neighbours, whose hidden faces may be nearer.
        let order = |exit: &Exit| (-exit.depth(at), face_rank(exit.normal));
        let mut deepest = None;
        solids.each(meter, |solid| {
            if solid.depth(at) > EPSILON
                && let Some(exit) = Exit::of(&solid, at)
                && deepest.is_none_or(|deepest| order(&exit) < order(&deepest))
            {
                deepest = Some(exit);
            }
        })?;
        let Some(exit) = deepest else { return Ok(Some(at)) };
        if supports(exit.normal) {
            // A floor lifts straight up. Along its normal, a rolling deck would shed its crew.
            goal.y += exit.depth(goal).max(0.0) / exit.normal.y;
        }
        exits.push(exit);
        match nearest_outside(goal, Mat3::identity(), exits) {
            Some(nearest) if nearest.norm() <= limit => at = nearest,
            _ => break,
        }
    }
    Ok(None)
}

/// The point nearest to `goal` that is outside every face, moving only in the directions that
/// `free` projects onto. A face that the best point so far is inside must touch the answer, which
/// leaves a problem of one dimension less (Seidel, 1991).
fn nearest_outside(goal: Vec3, free: Mat3, exits: &[Exit]) -> Option<Vec3> {
    let mut at = goal;
    for (index, exit) in exits.iter().enumerate() {
        if exit.depth(at) > EPSILON / 2.0 {
            let out = (free * exit.normal).try_normalize(1e-6)?;
            let on_face = goal + out * (exit.depth(goal) / out.dot(&exit.normal));
            at = nearest_outside(on_face, free - out * out.transpose(), &exits[..index])?;
        }
    }
    Some(at)
}
