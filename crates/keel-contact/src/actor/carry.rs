//! Carrying and pushing an actor through one tick.
//!
//! The actor is fixed to its deck for as long as nothing comes near, which is usually all the tick.
//! Near an obstacle, time goes in strides too short to cross anything, and after each the actor
//! leaves what has moved into it, on the side where it was.

use keel_model::{Uuid, Vec3};

use super::{
    EPSILON, FORGIVEN, Memory, Support,
    cast::Caster,
    escape::escape,
    passage::{Fleet, Passage},
    solids::{Sighting, Slant, Solids, Stance},
    support::drop_of,
};
use crate::{
    Aabb, Halt,
    query::{Source, Surroundings},
};

/// A stride is this share of the actor's least side. With the longest push, that is 5/8 of a side.
const STRIDE: f64 = 1.0 / 8.0;
/// Thinner actors take the strides of one this thick.
const THINNEST: f64 = 1.0 / 32.0;
/// Faces that would squeeze an actor out at more than this many times their speed crush it.
const MOST_LEVERAGE: f64 = 4.0;
/// A crush is found to within this distance.
const PRECISION: f64 = 1e-6;
/// More retries than it takes to find a crush to that precision.
const MOST_RETRIES: usize = 100;
/// The bounds of a longer path would read much terrain that it never comes near.
const LONGEST_LEAP: f64 = 16.0;

/// What a tick of the carriers does to an actor.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Carry {
    /// The actor has room all the way.
    Free(Carried),
    /// It has not, so the steps must not be committed as they are.
    Crushed(Crush),
}

/// How the carriers move an actor.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Carried {
    /// What to add to the actor's position as the steps are committed.
    pub displacement: Vec3,
    /// How far its deck turns about +Y.
    pub turn_radians: f64,
}

impl Carried {
    /// What to add to a vanilla yaw, so that the actor turns with its deck.
    pub fn yaw_degrees(&self) -> f64 {
        -self.turn_radians.to_degrees()
    }
}

/// Steps that leave an actor no room. Hold the fractions of `by` to `fraction`, and ask again.
#[derive(Clone, Debug, PartialEq)]
pub struct Crush {
    /// The time in the tick, under 1, up to which the actor has room.
    pub fraction: f64,
    /// The bodies that would then squeeze it, in order. There is at least one, and each is moving
    /// at that time.
    pub by: Vec<Uuid>,
}

pub(crate) fn carry_box(
    bounds: &Aabb,
    deck: Option<Uuid>,
    fractions: &[f64],
    surroundings: &mut Surroundings,
    Memory { solids, exits, .. }: &mut Memory,
) -> Result<Carry, Halt> {
    let bodies = surroundings.scene.bodies;
    let deck = bodies.iter().position(|body| Some(body.id) == deck).map(Source::Body);
    let fleet = Fleet { bodies, fractions, deck };
    let stride = (bounds.half_size().min() * 2.0).max(THINNEST) * STRIDE;

    let mut actor = Stance::new(bounds);
    let (mut now, mut span, mut retries) = (0.0, 1.0, 0);
    while now < 1.0 {
        surroundings.meter.iterate()?;
        let next = fleet.next_stop(now).min(now + span);
        let passage = Passage::new(&fleet, &actor, [now, next]);
        let Some(travel) = travel_near_obstacles(&passage, surroundings)? else {
            (actor, now, span) = (passage.end, next, (span * 2.0).min(1.0));
            continue;
        };
        if travel <= stride {
            let start_depth = if now == 0.0 { FORGIVEN } else { 2.0 * EPSILON };
            let limit = (travel + start_depth) * MOST_LEVERAGE;
            let reach = Aabb { min: Vec3::zeros(), max: Vec3::zeros() }.grown(limit);
            solids.gather(surroundings, &passage.end, &reach, |it| passage.track(it).sighting)?;
            if let Some(push) = escape(solids, limit, exits, &mut surroundings.meter)? {
                (actor, now) = (passage.end.moved(push), next);
                span = if travel * 2.0 <= stride { (span * 2.0).min(1.0) } else { span };
                continue;
            }
            retries += 1;
            if travel <= PRECISION || retries > MOST_RETRIES {
                let pressing = exits.iter().map(|exit| exit.source);
                return Ok(Carry::Crushed(crush(&fleet, pressing, [now, next])));
            }
        }
        span = (next - now) / 2.0;
    }

    let Some(deck) = deck else {
        return Ok(Carry::Free(Carried { displacement: actor.offset, turn_radians: 0.0 }));
    };
    // The box does not tilt or turn with the deck, so its lowest corner may have come away.
    let motion = fleet.motion(deck, [0.0, 1.0]);
    let is_tilted = || Slant::of(&fleet.place(deck, 0.0).world_from_local) == Slant::Tilted;
    if motion.tilts() || motion.turn.y != 0.0 && is_tilted() {
        let mut drop = |actor: &Stance, time: f64, reach: f64| {
            drop_to_support(&fleet, actor, time, reach, surroundings, solids)
        };
        let lift = 2.0 * motion.swing(bounds.half_size()) + Support::STANDING_GAP;
        if drop(&Stance::new(bounds), 0.0, Support::STANDING_GAP)?.is_some() {
            actor.offset.y -= drop(&actor, 1.0, lift)?.unwrap_or(0.0);
        }
    }
    Ok(Carry::Free(Carried { displacement: actor.offset, turn_radians: motion.turn.y }))
}

/// How far the actor moves past the obstacles that it may touch, or `None` if there are none.
#[inline]
fn travel_near_obstacles(
    passage: &Passage,
    surroundings: &mut Surroundings,
) -> Result<Option<f64>, Halt> {
    let mut furthest = None;
    surroundings.meter.test_boxes(surroundings.scene.bodies.len())?;
    for source in surroundings.scene.sources().filter(|&source| passage.moves_past(source)) {
        let track = passage.track(source);
        let is_near = source == Source::Terrain && track.travel > LONGEST_LEAP
            || match surroundings.any_brick(source, &track.region, &mut |_, _| Ok(true)) {
                // A stride will tell whether the actor really goes there.
                Err(Halt::Unavailable(_)) => true,
                found => found?,
            };
        if is_near && furthest.is_none_or(|furthest| track.travel > furthest) {
            furthest = Some(track.travel);
        }
    }
    Ok(furthest)
}

fn drop_to_support(
    fleet: &Fleet,
    actor: &Stance,
    time: f64,
    reach: f64,
    surroundings: &mut Surroundings,
    solids: &mut Solids,
) -> Result<Option<f64>, Halt> {
    let sight = |source| Sighting::still(fleet.place(source, time));
    solids.gather(surroundings, actor, &drop_of(reach), sight)?;
    Caster::new(solids, &mut surroundings.meter).drop_to_support(Vec3::zeros(), reach)
}

#[cold]
fn crush(fleet: &Fleet, pressing: impl Iterator<Item = Source>, times: [f64; 2]) -> Crush {
    let id_if_moving = |source| match source {
        Source::Body(index) if !fleet.motion(source, times).is_still() => {
            Some(fleet.bodies[index].id)
        }
        _ => None,
    };
    let mut by = Vec::from_iter(pressing.filter_map(id_if_moving));
    if by.is_empty() {
        // The actor is stuck between still boxes, and what moves it, or moves beside it, must wait.
        by.extend(fleet.deck.and_then(id_if_moving));
    }
    if by.is_empty() {
        by.extend((0..fleet.bodies.len()).map(Source::Body).filter_map(id_if_moving));
    }
    by.sort_unstable();
    by.dedup();
    Crush { fraction: times[0], by }
}
