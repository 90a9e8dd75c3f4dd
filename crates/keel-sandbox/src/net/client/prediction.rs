//! Moves the player at once, and again from the server's course when that differs.

use std::collections::VecDeque;

use keel_model::{Uuid, Vec3};
use keel_server::{
    Bounds, CarrierId, Claim, Controls, Course, Footing, Path, Sighting, contact::Collider,
};
use keel_tracking::{Exit, Replica};

use super::Client;
use crate::net::{CartSeat, NetError, Stance, wire::Call};

/// A carrier this near is named in each stride. It allows for a second's travel.
const WATCHED_BLOCKS: f64 = 32.0;
/// How far it may run ahead of the server's ticks. It is well within the server's patience.
const MOST_CREDIT: u32 = 10;
const MOST_PENDING: usize = 100;

#[derive(Default)]
pub(super) struct Prediction {
    pub course: Option<Course>,
    /// While it has one, its strides only turn it.
    pub seat: Option<CartSeat>,
    pub earlier: Option<Stance>,
    pub strides: u64,
    pub collider: Collider,
    corrections: u64,
    /// The server's course, while its surroundings are still on their way.
    pub unrepeated: Option<Course>,
    /// The latest strides, which no course has yet included, and what was seen in each.
    pending: VecDeque<(Controls, Vec<Sighting>)>,
    /// Strides since the server's ticks last made up for them.
    debt: u32,
    /// What it has turned while it could not stride.
    turn_degrees: f32,
}

impl Prediction {
    pub fn server_ticked(&mut self) {
        self.debt = self.debt.saturating_sub(1);
    }

    /// Stops waiting for a carrier that has left, unless it is a deck that may come back.
    pub fn forget(&mut self, carrier: Uuid, exit: Exit) {
        for course in self.course.iter_mut().chain(&mut self.unrepeated) {
            if exit == Exit::Removed || Footing::of(&course.actor).deck != Some(carrier) {
                course.actor.berth.take_if(|berth| berth.carrier.uuid == carrier);
                course.sightings.retain(|it| it.carrier.uuid != carrier);
            }
        }
    }

    pub fn corrected(&mut self, strides: u64) -> Result<(), NetError> {
        self.corrections += 1;
        let later = self.strides.checked_sub(strides);
        let later =
            later.ok_or_else(|| NetError::protocol("it corrects a stride that was never sent"))?;
        self.pending.drain(..self.pending.len().saturating_sub(later as usize));
        Ok(())
    }

    pub fn stance(&self) -> Option<Stance> {
        let Course { actor, .. } = self.course.as_ref()?;
        let deck = actor.berth.and_then(|it| self.course.as_ref()?.sighting(it.carrier.uuid));
        Some(match self.seat {
            Some(seat) => seat.stance(actor.yaw_degrees),
            None => Stance::of(actor, deck.map(|deck| &deck.pose)),
        })
    }
}

fn sighting(replica: &Replica) -> Sighting {
    let identity = replica.identity();
    let id = CarrierId { uuid: identity.uuid, generation: identity.generation };
    Sighting::new(id, replica.pose_tick(), *replica.pose())
}

impl Client {
    /// The player as it is predicted, among the carriers as it has seen them, once it has joined.
    pub fn course(&self) -> Option<&Course> {
        self.prediction.course.as_ref()
    }

    /// Whether the ground and the carriers around the player have arrived. Until then it stays
    /// where the server has put it.
    pub fn is_ready(&self) -> bool {
        self.course().is_some_and(|course| self.has_surroundings(course))
    }

    fn has_surroundings(&self, course: &Course) -> bool {
        let Bounds { min, max } = course.actor.bounds();
        let around = Bounds { min: min.add_scalar(-4.0), max: max.add_scalar(4.0) };
        let has_come = |&Sighting { carrier, .. }: &Sighting| {
            self.world.replica(carrier).is_some() || self.world.faulty.contains(&carrier.uuid)
        };
        around.area().chunks().all(|pos| self.world.has_chunk(pos))
            && course.sightings.iter().all(has_come)
    }

    pub(super) fn stride(&mut self, controls: Controls) -> Option<Call> {
        let turn = if controls.turn_degrees.is_finite() { controls.turn_degrees } else { 0.0 };
        self.prediction.turn_degrees = (self.prediction.turn_degrees + turn % 360.0) % 360.0;
        self.prediction.earlier = self.prediction.stance();
        if !self.is_ready() || self.prediction.debt >= MOST_CREDIT {
            return None;
        }
        let turn_degrees = std::mem::take(&mut self.prediction.turn_degrees);
        let (course, controls) =
            (self.prediction.course.take()?, Controls { turn_degrees, ..controls });
        let seen = self.nearest(&course);
        let course = self.predict(&course, controls, &seen);
        let named = seen.iter().map(|it| (it.carrier.uuid, it.tick)).collect();
        let claim = Claim { controls, seen: named, end: Footing::of(&course.actor) };

        let prediction = &mut self.prediction;
        prediction.pending.push_back((controls, seen));
        prediction.pending.drain(..prediction.pending.len().saturating_sub(MOST_PENDING));
        (prediction.course, prediction.debt) = (Some(course), prediction.debt + 1);
        prediction.strides += 1;
        Some(Call::Stride {
            number: prediction.strides,
            corrections: prediction.corrections,
            claim,
        })
    }

    /// Takes the server's course, repeats the later strides, and tells how far that moved the
    /// player, unless it is the first.
    pub(super) fn reconcile(&mut self, mut course: Course, seat: Option<CartSeat>) -> Option<f64> {
        let (old, last) = (self.prediction.stance(), self.course().map(|it| it.actor.walker.feet));
        (course.actor.id, self.prediction.seat) = (self.uuid, seat);
        let has_surroundings = self.has_surroundings(&course);
        self.prediction.unrepeated = (!has_surroundings && seat.is_none()).then(|| course.clone());
        for (controls, mut seen) in self.prediction.pending.clone() {
            if !has_surroundings {
                _ = course.turn(controls.turn_degrees);
                continue;
            }
            // The server still counts the carriers that the stride did not name.
            let is_named = |id| seen.iter().any(|named| named.carrier == id);
            let unnamed = course.sightings.iter().filter(|it| !is_named(it.carrier));
            seen.extend(Vec::from_iter(unnamed));
            seen.retain(|it| self.world.replica(it.carrier).is_some());
            course = self.predict(&course, controls, &seen);
        }
        let feet = self.prediction.course.insert(course).actor.walker.feet;
        let (old, new) = (old?, self.prediction.stance()?);
        if old.deck != new.deck {
            self.prediction.earlier = Some(new);
            return Some((last? - feet).norm());
        }
        // The earlier stance moves along, so that a renderer sees no false speed.
        let earlier = self.prediction.earlier.filter(|it| it.deck == new.deck);
        self.prediction.earlier =
            earlier.map(|it| Stance { feet: it.feet + new.feet - old.feet, ..it });
        Some((new.feet - old.feet).norm())
    }

    fn predict(&mut self, course: &Course, controls: Controls, seen: &[Sighting]) -> Course {
        let Self { world, inside, mods, deferred, prediction, .. } = self;
        let providers = &mut mods.shapes(&world.catalog);
        let mut feel = |path: &Path| inside.slowing(path, &world.catalog, providers, deferred);
        if prediction.seat.is_none()
            && let Ok(after) =
                course.stride(controls, seen, world, &mut prediction.collider, &mut feel)
        {
            return after;
        }
        let mut course = course.shifted(seen);
        _ = course.turn(controls.turn_degrees);
        course
    }

    /// The deck, and the nearest other carriers.
    fn nearest(&self, course: &Course) -> Vec<Sighting> {
        let deck = course.actor.berth.map(|berth| berth.carrier);
        let near = self.world.shapes.iter().filter_map(|(&uuid, shapes)| {
            let seen = sighting(self.world.carriers.carrier(uuid)?);
            let local: Vec3 = seen.pose.local_from_world(course.actor.walker.feet);
            let distance = (local - local.sup(&shapes.extent[0]).inf(&shapes.extent[1])).norm();
            let distance = if deck == Some(seen.carrier) { -1.0 } else { distance };
            (distance <= WATCHED_BLOCKS && self.world.replica(seen.carrier).is_some())
                .then_some((distance, seen))
        });
        let mut near = Vec::from_iter(near);
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        near.into_iter().take(Claim::MAX_SEEN).map(|(_, seen)| seen).collect()
    }
}
