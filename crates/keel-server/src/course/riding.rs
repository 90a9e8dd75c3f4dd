//! Takes a course from one set of poses to a later one.

use keel_contact::{Body, Carry, Collider, Obstacle, Scene, Support, WalkError};
use keel_model::{Limits, Pose, Step, Vec3, nalgebra::Quaternion};
use keel_voxel::ShapeKind;

use super::{Course, Misstep, Sighting, Stage};
use crate::{Hold, actor::SURROUNDINGS, transfer::moved};

/// A ride is cut into steps no longer than these.
const LONGEST_BLOCKS: f64 = 4.0;
const LONGEST_RADIANS: f64 = 0.35;
/// A carrier that would need more such steps has jumped.
const MOST_STEPS: f64 = 64.0;
/// Until then, a carrier whose next pose is late is taken to be moving still.
const LATE_STRIDES: u8 = 5;

/// The steady motion from one pose to another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub translation: Vec3,
    pub turn: Vec3,
}

impl Span {
    /// `None` if the carrier has jumped.
    pub fn between(from: &Pose, to: &Pose) -> Option<Self> {
        if from == to {
            return Some(Self::default());
        }
        let [start, end] = [from, to]
            .map(|pose| pose.rotation().quat())
            .map(|it| Quaternion::new(it.w, it.x, it.y, it.z));
        let difference = end * start.conjugate();
        let sine = difference.imag().norm();
        let radians = 2.0 * libm::atan2(sine, difference.w.abs());
        let per_sine = if start == end { 0.0 } else { radians / sine.max(f64::MIN_POSITIVE) };
        let turn = difference.imag() * per_sine.copysign(difference.w);
        let span = Self { translation: to.translation() - from.translation(), turn };
        (from.pivot() == to.pivot() && span.steps() <= MOST_STEPS).then_some(span)
    }

    fn steps(&self) -> f64 {
        (self.translation.norm() / LONGEST_BLOCKS).max(self.turn.norm() / LONGEST_RADIANS).ceil()
    }

    fn divided(&self, parts: f64) -> Step {
        let step = Step::new(self.translation / parts, self.turn / parts, &Limits::HARD_CAPS);
        step.unwrap_or(Step::STILL)
    }
}

impl Sighting {
    /// What is known once `next` has been seen too, and the motion in between.
    fn followed_by(&self, next: &Self) -> (Self, Option<Span>) {
        if next.tick <= self.tick || next.pose == self.pose {
            let idle_strides = self.idle_strides.saturating_add(1);
            let step = if idle_strides < LATE_STRIDES { self.step } else { Step::STILL };
            return (Self { step, idle_strides, ..*self }, Some(Span::default()));
        }
        let span = Span::between(&self.pose, &next.pose);
        let step = span.unwrap_or_default().divided((next.tick - self.tick) as f64);
        (Self { step, idle_strides: 0, ..*next }, span)
    }
}

impl Course {
    /// The course once the carriers have gone to where they are `seen`, and carried or pushed the
    /// player on their way.
    pub(crate) fn ridden(
        &self,
        seen: &[Sighting],
        stage: &dyn Stage,
        collider: &mut Collider,
    ) -> Result<Self, Misstep> {
        let mut seen = Vec::from_iter(seen);
        seen.sort_by_key(|it| it.carrier.uuid);
        seen.dedup_by_key(|it| it.carrier.uuid);
        let mut after = Self { sightings: Vec::with_capacity(seen.len()), ..*self };
        let (mut bodies, mut spans) = (Vec::new(), Vec::new());
        for next in seen {
            let Some(hull) = stage.hull(next.carrier, ShapeKind::Collision) else { continue };
            let last = self.sighting(next.carrier.uuid).filter(|it| it.carrier == next.carrier);
            let (sighting, span) = last.map_or((*next, None), |last| last.followed_by(next));
            if span.is_none() && self.actor.deck() == Some(next.carrier) {
                return Err(Misstep::DeckLost);
            }
            let start = span.and(last).unwrap_or(next).pose;
            bodies.push(Body::new(next.carrier.uuid, hull, start));
            spans.push(span.unwrap_or_default());
            after.sightings.push(sighting);
        }
        if self.actor.deck().is_some_and(|deck| after.sighting(deck.uuid).is_none()) {
            return Err(Misstep::DeckLost);
        }
        let steps = spans.iter().map(Span::steps).fold(0.0, f64::max);
        if self.actor.is_seated() {
            return Ok(self.shifted(&after.sightings));
        } else if steps == 0.0 {
            return Ok(after);
        }

        bodies.iter_mut().zip(&spans).for_each(|(body, span)| body.step = span.divided(steps));
        if self.actor.berth.is_none() {
            let scene = Scene { bodies: &bodies, ..Scene::of_terrain(stage.terrain()) };
            self.adopt(&mut after, &scene, collider)?;
        }
        let (deck, fractions) = (after.actor.deck().map(|it| it.uuid), vec![1.0; bodies.len()]);
        for _ in 0..steps as usize {
            let scene = Scene { bodies: &bodies, ..Scene::of_terrain(stage.terrain()) };
            let bounds = after.actor.walker.bounds().map_err(WalkError::from)?;
            let carry = collider.carry_box(&bounds, deck, &scene, &fractions);
            let Carry::Free(carried) = carry.map_err(WalkError::from)? else {
                return Err(Misstep::Crushed);
            };
            after.actor.ride(&carried);
            for body in &mut bodies {
                body.pose = body.pose.advanced(&body.step, 1.0).unwrap_or(body.pose);
            }
        }
        if let Some(berth) = after.actor.berth
            && let Some(&Sighting { pose, .. }) = after.sighting(berth.carrier.uuid)
        {
            after.actor.board(berth.carrier, &pose, berth.hold);
        }
        Ok(after)
    }

    /// The course with these sightings, and the player at the same place on its deck whatever is
    /// in the way. It is for when a [`stride`](Self::stride) has no result.
    pub fn shifted(&self, seen: &[Sighting]) -> Self {
        let mut after = Self { sightings: seen.to_vec(), ..*self };
        after.sightings.sort_by_key(|it| it.carrier.uuid);
        let Some(deck) = self.actor.deck() else { return after };
        match self.sighting(deck.uuid).zip(after.sighting(deck.uuid)) {
            Some((from, to)) => after.actor = moved(self.actor, &from.pose, &to.pose),
            None => after.actor.berth = None,
        }
        after
    }

    /// Gives a berth to a player that stands on a deck, or is over one that is setting off.
    fn adopt(&self, after: &mut Self, scene: &Scene, collider: &mut Collider) -> super::Walked {
        let support = collider.support(&self.actor.walker.bounds()?, SURROUNDINGS, scene)?;
        if let Some(Support { obstacle: Obstacle::Body(uuid), gap, .. }) = support
            && let Some(deck) = self.sighting(uuid)
        {
            if gap <= Support::STANDING_GAP {
                after.actor.board(deck.carrier, &deck.pose, Hold::Standing);
            } else if deck.step == Step::STILL {
                after.actor.board(deck.carrier, &deck.pose, Hold::Airborne);
            }
        }
        Ok(())
    }
}
