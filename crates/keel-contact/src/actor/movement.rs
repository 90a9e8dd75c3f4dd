//! An actor's own move: vertical, then horizontal, then perhaps over a step instead.

use keel_model::Vec3;

use super::{
    EPSILON, FORGIVEN, Memory, Support,
    cast::Caster,
    escape::escape,
    glide::level,
    solids::{Sighting, Slant, Stance},
    step_up::{StepUp, slope_drop},
};
use crate::{
    Aabb, Halt, MovingBox,
    query::{Place, Surroundings},
    scene::held_length,
};

/// The furthest that an actor is shifted to undo a forgiven overlap.
const MOST_SHIFT: f64 = 4.0 * FORGIVEN;
/// Vanilla's least loss along X or Z that counts as a collision.
const STOPPED: f64 = 1e-5_f32 as f64;

/// Whether and how high a move may step up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stepping {
    /// The highest ledge, along its own normal; 0.6 for a player. It is held within 0 to
    /// [`MAX_LENGTH`](crate::MAX_LENGTH).
    pub height: f32,
    /// Whether the actor's last move ended on the ground. If not, it steps only as it lands.
    pub on_ground: bool,
}

impl Stepping {
    /// For items and other actors that never step up.
    pub const NEVER: Self = Self { height: 0.0, on_ground: false };
}

/// How an actor's move ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moved {
    /// What to add to the actor's position.
    pub displacement: Vec3,
    /// The displacement that was asked for, less what collisions took: the velocity to go on with.
    /// A slanted wall leaves the part along it.
    pub velocity: Vec3,
    /// Whether the move was stopped or deflected along X, Y and Z. A slide down a steep face does
    /// not stop Y, and a step up does.
    pub stopped: [bool; 3],
    /// Whether a fall was stopped. As in vanilla, this is still true of the move that leaves a
    /// ledge.
    pub on_ground: bool,
    /// What the actor stands on where the move ends.
    pub support: Option<Support>,
}

pub(crate) fn move_box(
    &MovingBox { start, displacement: wish }: &MovingBox,
    stepping: Stepping,
    surroundings: &mut Surroundings,
    Memory { solids, ledges, exits }: &mut Memory,
) -> Result<Moved, Halt> {
    let (scene, actor) = (surroundings.scene, Stance::new(&start));
    let max_height = held_length(stepping.height.into());
    let reach = |slant| reach(wish, max_height, slant);
    let mut slant = Slant::Aligned;
    for body in scene.bodies {
        let (place, root) = (Place::of_body(body, 0.0), body.hull.tree.root());
        let own = Slant::of(&place.world_from_local);
        if own > slant && actor.region_in(&place, &reach(own)).overlaps(root.min(), root.max()) {
            slant = own;
        }
    }
    loop {
        solids.gather(surroundings, &actor, &reach(slant), |source| {
            Sighting::still(Place::at_start(scene, source))
        })?;
        if solids.slant <= slant {
            break;
        }
        slant = solids.slant;
    }

    let mut caster = Caster::new(solids, &mut surroundings.meter);
    let mut from = Vec3::zeros();
    if solids.start_depth > EPSILON
        && let Some(shift) = escape(solids, MOST_SHIFT, exits, caster.meter)?
    {
        // A little over the depth that an escape may leave.
        (from, caster.tolerance) = (shift, EPSILON + 1e-12);
    }

    let vertical = caster.vertical(from, wish.y)?;
    let floor = vertical.stopped_by.filter(|_| wish.y < 0.0);
    let mut horizontal =
        caster.horizontal(vertical.end, level(wish), floor.unwrap_or(Vec3::y()))?;
    let (landed, mut stopped_y) = (floor.is_some(), vertical.stopped_by.is_some());

    let stepped = if horizontal.met_wall && max_height > 0.0 && (landed || stepping.on_ground) {
        let (base, plain_rise) =
            (if landed { vertical.end } else { from }, vertical.end.y - from.y);
        StepUp { base, wish: level(wish), max_height: max_height as f32, plain_rise, landed }
            .attempt(&horizontal, &mut caster, ledges)?
    } else {
        None
    };
    if let Some(stepped) = stepped {
        (horizontal, stopped_y) = (stepped, true);
    } else if landed && solids.slant == Slant::Tilted {
        // Otherwise a walk over a crest would be a series of falls.
        let drop = slope_drop(vertical.end, &horizontal);
        horizontal.end.y -= caster.drop_to_support(horizontal.end, drop)?.unwrap_or(0.0);
    }

    let stopped_along = |axis: usize| (horizontal.progress[axis] - wish[axis]).abs() >= STOPPED;
    let stopped = [stopped_along(0), stopped_y, stopped_along(2)];
    let kept = |axis: usize| if stopped[axis] { horizontal.velocity[axis] } else { wish[axis] };
    Ok(Moved {
        displacement: horizontal.end,
        velocity: Vec3::new(kept(0), kept(1), kept(2)),
        stopped,
        on_ground: stopped_y && wish.y < 0.0,
        support: caster.support(scene, surroundings.level, &actor, horizontal.end)?,
    })
}

/// Every displacement that a move may pass through, among solids of this slant.
#[inline]
fn reach(wish: Vec3, step: f64, slant: Slant) -> Aabb {
    let (mut min, mut max) = (wish.inf(&Vec3::zeros()), wish.sup(&Vec3::zeros()));
    max.y += step;
    if slant >= Slant::Turned {
        // By Thales' theorem, each projection of a vector ends on the sphere that it spans.
        let length = level(wish).norm();
        let mut radius = length / 2.0;
        if slant == Slant::Tilted {
            radius += wish.y.abs() / 2.0 + step;
            (min.y, max.y) = (min.y - 2.0 * length, max.y + length);
        }
        (min.x, max.x) = (wish.x / 2.0 - radius, wish.x / 2.0 + radius);
        (min.z, max.z) = (wish.z / 2.0 - radius, wish.z / 2.0 + radius);
    }
    Aabb { min, max }.grown(2.0 * MOST_SHIFT)
}
