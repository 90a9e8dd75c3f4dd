//! An actor that is fixed to its deck, as each obstacle sees it during a part of a tick.

use keel_model::Vec3;

use super::{
    EPSILON, FORGIVEN,
    glide::level,
    solids::{Sighting, Stance},
};
use crate::{
    Aabb, Body,
    query::{Place, Source},
};

/// The bodies, and how much of its step each takes.
#[derive(Clone, Copy)]
pub(super) struct Fleet<'a> {
    pub bodies: &'a [Body<'a>],
    pub fractions: &'a [f64],
    pub deck: Option<Source>,
}

impl Fleet<'_> {
    /// The time at which a body stops.
    #[inline]
    pub fn fraction(&self, index: usize) -> f64 {
        self.fractions
            .get(index)
            .map_or(1.0, |&given| if given > 0.0 { given.min(1.0) } else { 0.0 })
    }

    /// The first time after `now` at which a body stops, or the end of the tick.
    #[inline]
    pub fn next_stop(&self, now: f64) -> f64 {
        let given = self.fractions.iter().take(self.bodies.len());
        given.fold(1.0, |next, &time| if now < time && time < next { time } else { next })
    }

    #[inline]
    pub fn place(&self, source: Source, time: f64) -> Place {
        match source {
            Source::Terrain => Place::WORLD,
            Source::Body(index) => {
                Place::of_body(&self.bodies[index], time.min(self.fraction(index)))
            }
        }
    }

    /// How far an obstacle's pivot moves, and how it turns, between two times.
    #[inline]
    pub fn motion(&self, source: Source, [start, end]: [f64; 2]) -> Motion {
        let Source::Body(index) = source else { return Motion::default() };
        let (step, stop) = (&self.bodies[index].step, self.fraction(index));
        let share = end.min(stop) - start.min(stop);
        Motion { shift: step.translation() * share, turn: step.turn() * share }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Motion {
    shift: Vec3,
    pub turn: Vec3,
}

impl Motion {
    #[inline]
    pub fn is_still(&self) -> bool {
        *self == Self::default()
    }

    #[inline]
    pub fn tilts(&self) -> bool {
        self.turn.x != 0.0 || self.turn.z != 0.0
    }

    /// How far the turn takes a point that lies within `half` of a point of its axis.
    #[inline]
    pub fn swing(&self, half: Vec3) -> f64 {
        self.turn.norm() * if self.tilts() { half.norm() } else { level(half).norm() }
    }
}

/// A time in which no body stops.
pub(super) struct Passage<'a> {
    fleet: &'a Fleet<'a>,
    times: [f64; 2],
    start: &'a Stance,
    /// Where the deck alone would take the actor.
    pub end: Stance,
    deck_places: [Place; 2],
    deck_motion: Motion,
    /// The length of the arc that the actor's feet make about the deck's pivot, at most.
    arc: f64,
}

/// The actor's way past one obstacle.
pub(super) struct Track {
    /// Local bounds of all that the actor passes through by more than a touch.
    pub region: Aabb,
    /// No point of the actor moves further than this.
    pub travel: f64,
    pub sighting: Sighting,
}

impl<'a> Passage<'a> {
    #[inline]
    pub fn new(fleet: &'a Fleet<'a>, start: &'a Stance, times: [f64; 2]) -> Self {
        let deck = fleet.deck.unwrap_or(Source::Terrain);
        let deck_motion = fleet.motion(deck, times);
        let deck_places @ [before, after] =
            [fleet.place(deck, times[0]), fleet.place(deck, times[1])];
        let (mut shift, mut arc) = (after.translation - before.translation, 0.0);
        if deck_motion.turn != Vec3::zeros() {
            let feet = start.moved(Vec3::y() * -start.bounds.half_size().y);
            let arm = feet.centre_in(&before) - before.pivot;
            shift += (after.world_from_local - before.world_from_local) * arm;
            arc = deck_motion.turn.norm() * arm.norm();
        }
        Self { fleet, times, start, end: start.moved(shift), deck_places, deck_motion, arc }
    }

    /// Whether the actor moves at all, as `source` sees it.
    #[inline]
    pub fn moves_past(&self, source: Source) -> bool {
        if self.fleet.deck == Some(source) {
            self.deck_motion.turn != Vec3::zeros()
        } else {
            !self.deck_motion.is_still() || !self.fleet.motion(source, self.times).is_still()
        }
    }

    pub fn track(&self, source: Source) -> Track {
        let is_deck = self.fleet.deck == Some(source);
        let motion = self.fleet.motion(source, self.times);
        let [before, after] = if is_deck {
            self.deck_places
        } else {
            [self.fleet.place(source, self.times[0]), self.fleet.place(source, self.times[1])]
        };
        let half = self.start.bounds.half_size();
        let (first, last) = (self.start.centre_in(&before), self.end.centre_in(&after));

        // A path strays from its chord by at most an eighth of its greatest acceleration.
        let angle = motion.turn.norm();
        let acceleration = if is_deck {
            angle * motion.swing(half + Vec3::y() * half.y)
        } else {
            let speed = (self.deck_motion.shift - motion.shift).norm() + self.arc;
            let arm = (first - before.pivot).norm() + half.norm() + speed;
            self.deck_motion.turn.norm() * self.arc + angle * (2.0 * speed + angle * arm)
        };
        let stray = acceleration / 8.0;
        // Yaws bend no path upwards, so a level floor stays outside the region.
        let tilts = motion.tilts() || self.deck_motion.tilts();
        let half_with_stray = half + Vec3::new(stray, if tilts { stray } else { 0.0 }, stray);
        let from = before.bounds_around(first, half_with_stray);
        let to = after.bounds_around(last, half_with_stray);
        let swing = motion.swing(half);
        Track {
            region: Aabb { min: from.min.inf(&to.min), max: from.max.sup(&to.max) }.grown(-EPSILON),
            travel: (last - first).norm() + stray + swing,
            sighting: Sighting {
                place: after,
                came_from: after.world_from_local * (first - last),
                doubt: FORGIVEN + swing,
            },
        }
    }
}
