//! Which carriers of one dimension are carriages. The carts' records are what is saved of that.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use keel_model::{Pose, Uuid};
use keel_rails::{Pace, Rails};

use super::{fitting::CART_OVERHANG, seat::frame};
use crate::{course::Span, railway::Railway};

/// A carriage that is further than this from where it belongs, in blocks or radians, is off its
/// bogies.
const PLAY: f64 = 1e-4;

#[derive(Clone, Default)]
pub(crate) struct Roster {
    pub(super) carriages: BTreeMap<Uuid, Entry>,
    /// The carts of the trains that have carriages.
    stepped: BTreeSet<Uuid>,
    /// Carriers that must be saved with the rails, as they have moved since those last were.
    pub moved: BTreeSet<Uuid>,
}

#[derive(Clone, Default)]
pub(super) struct Entry {
    /// In UUID order.
    pub bogies: Vec<Uuid>,
    /// Their frame, where the carrier last was on it.
    pub frame: Option<Pose>,
    /// Only the least carrier of a train keeps this.
    pub memory: Memory,
}

/// What a train knows from the tick before.
#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    /// The distance to an obstacle on a curve, and whether it was reversing towards that.
    pub room: Option<(f64, bool)>,
    /// Ticks in a row in which it gave way to another train, or to the contact quota.
    pub ticks_waited: u32,
}

impl Roster {
    pub fn of(rails: &Rails) -> Self {
        let mut roster = Self::default();
        for cart in rails.carts() {
            if let Some(carrier) = rails.record(cart).and_then(|record| record.carrier()) {
                roster.carriages.entry(carrier).or_default().bogies.push(cart);
            }
            if rails.cart(cart).is_some_and(|state| state.pace != Pace::Free) {
                roster.stepped.insert(cart);
            }
        }
        roster.carriages.values_mut().for_each(|it| it.frame = frame_now(rails, &it.bogies));
        roster
    }
}

/// There is none unless the bogies are on the track, and coupled to each other.
pub(super) fn frame_now(rails: &Rails, bogies: &[Uuid]) -> Option<Pose> {
    if let &[first, second] = bogies {
        rails.spacing(first, second).ok()?;
    }
    let place = |&cart| rails.cart(cart).filter(|it| it.rail.is_some()).map(|it| it.place);
    frame(&bogies.iter().map(place).collect::<Option<Vec<_>>>()?)
}

pub(super) fn agree(one: &Pose, other: &Pose) -> bool {
    Span::between(one, other).is_some_and(|it| it.translation.norm().max(it.turn.norm()) <= PLAY)
}

impl Railway {
    /// Follows anything that may have parted trains or moved carts. It frees each carriage that has
    /// lost a bogie, and gives back to the clock each train that has no carriage.
    pub(crate) fn review_carriages(&mut self) {
        let is_lost = |(_, entry): &(&Uuid, &Entry)| {
            let frames = entry.frame.zip(frame_now(&self.rails, &entry.bogies));
            !frames.is_some_and(|(then, now)| agree(&then, &now))
        };
        let lost = self.roster.carriages.iter().filter(is_lost).map(|(&carrier, _)| carrier);
        Vec::from_iter(lost).into_iter().for_each(|carrier| self.release(carrier));

        let mut stepped = BTreeSet::new();
        for &bogie in self.roster.carriages.values().map(|entry| &entry.bogies[0]) {
            if !stepped.contains(&bogie) {
                stepped.extend(self.rails.train(bogie));
            }
        }
        let before = mem::replace(&mut self.roster.stepped, stepped);
        // One that is derailed or gone has no pace.
        for &cart in before.difference(&self.roster.stepped) {
            _ = self.rails.set_pace(cart, Pace::Free);
        }
    }

    /// Makes a carriage a free carrier, and its bogies plain carts.
    pub(crate) fn free_carriage(&mut self, carrier: Uuid) {
        self.release(carrier);
        self.review_carriages();
    }

    fn release(&mut self, carrier: Uuid) {
        for cart in self.roster.carriages.remove(&carrier).map_or_default(|entry| entry.bogies) {
            // A bogie may be derailed or gone.
            _ = self.rails.set_control(cart, keel_rails::Control::Coast);
            _ = self.rails.set_carrier(cart, None);
            _ = self.rails.set_overhang(cart, CART_OVERHANG);
            self.is_linked = true;
        }
    }
}
