//! A train as it was at its last event. A lone cart is a train of one.
//!
//! A train has an axis of its own along the track, and always travels up it: to go back, it is
//! [reversed](Train::reverse).

mod forces;
mod path;
mod plan;

use keel_model::Uuid;
use keel_voxel::BlockPos;
pub use path::Piece;
pub use plan::{Goal, Plan};
use smallvec::SmallVec;

use crate::{
    Control, Drive, Pace, Rules,
    units::{HALF, Length, Nanos, length, seconds},
};

pub type TrainId = usize;

/// A link that is not at its spacing changes by one part in this many of the distance travelled.
const DRAW: Length = 8;

#[derive(Clone, Debug)]
pub struct Car {
    pub cart: Uuid,
    /// Its centre, on the train's axis.
    pub at: Length,
    /// How far ahead the next car belongs.
    pub spacing: Length,
    /// How far its body reaches either way from its centre.
    pub overhang: Length,
    pub mass: f64,
    pub fuel: Nanos,
    pub control: Control,
    /// Whether its front points down the axis.
    pub backwards: bool,
    /// The rail that it was last reported to have entered and not left.
    pub inside: Option<BlockPos>,
    /// Of the rail under it, as last surveyed.
    pub drive: Drive,
    pub rise: i8,
    pub watched: bool,
}

impl Car {
    pub fn new(cart: Uuid, at: Length, mass: f64) -> Self {
        Self {
            cart,
            at,
            spacing: 0,
            overhang: HALF,
            mass,
            fuel: 0,
            control: Control::Coast,
            backwards: false,
            inside: None,
            drive: Drive::NONE,
            rise: 0,
            watched: false,
        }
    }
}

#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Train {
    /// Names its record, and breaks ties between events.
    pub serial: u64,
    /// The segments under it, from tail to nose.
    pub pieces: SmallVec<Piece, 2>,
    /// From tail to nose.
    pub cars: SmallVec<Car, 1>,
    /// When the cars were where they say, and the speed was `speed`.
    pub since: Nanos,
    pub speed: f64,
    pub speed_limit: f64,
    pub pace: Pace,
    /// Whether a car's type is unknown.
    pub dormant: bool,
    /// Whether it is pressing on something that does not give way.
    pub leaning: bool,
    /// The tick of its last collision, and how many it has had in that tick.
    pub jolts: (u64, u8),
    pub plan: Plan,
    /// Whatever was put on the agenda for it before this stamp is void.
    pub planned: u64,
    /// Whether it differs from its record, and whether it has one.
    pub changed: bool,
    pub saved: bool,
}

impl Train {
    pub fn new(since: Nanos) -> Self {
        Self {
            serial: 0,
            pieces: SmallVec::new(),
            cars: SmallVec::new(),
            since,
            speed: 0.0,
            speed_limit: Rules::MOST,
            pace: Pace::Free,
            dormant: false,
            leaning: false,
            jolts: (0, 0),
            plan: Plan::REST,
            planned: 0,
            changed: false,
            saved: false,
        }
    }

    pub fn lead(&self) -> &Car {
        &self.cars[self.cars.len() - 1]
    }

    pub fn nose(&self) -> Length {
        self.lead().at + self.lead().overhang
    }

    pub fn tail(&self) -> Length {
        self.cars[0].at - self.cars[0].overhang
    }

    pub fn mass(&self) -> f64 {
        self.cars.iter().map(|car| car.mass).sum()
    }

    pub fn index_of(&self, cart: Uuid) -> usize {
        self.cars.iter().position(|car| car.cart == cart).expect("a cart knows its train")
    }

    /// Whether the clock moves it.
    pub fn is_free(&self) -> bool {
        self.pace == Pace::Free && !self.dormant
    }

    /// Whether nothing moves it.
    pub fn is_held(&self) -> bool {
        self.pace == Pace::Paused || self.dormant
    }

    pub fn top_speed(&self, rules: &Rules) -> f64 {
        self.speed_limit.min(rules.max_speed)
    }

    /// When its plan runs out.
    pub fn due(&self) -> Nanos {
        if self.is_free() { self.since.saturating_add(self.plan.duration) } else { Nanos::MAX }
    }

    /// How long the clock has been moving it.
    pub fn elapsed(&self, now: Nanos) -> Nanos {
        if self.is_free() { now.saturating_sub(self.since) } else { 0 }
    }

    pub fn distance_after(&self, elapsed: Nanos) -> Length {
        let time = seconds(elapsed);
        length((self.speed + self.plan.acceleration * time / 2.0) * time)
            .clamp(0, self.plan.distance)
    }

    pub fn speed_after(&self, elapsed: Nanos) -> f64 {
        (self.speed + self.plan.acceleration * seconds(elapsed)).max(0.0)
    }

    /// The rearmost link that is not at its spacing, and how much too short it is.
    #[inline]
    pub fn slack(&self) -> Option<(usize, Length)> {
        let short =
            self.cars.array_windows().map(|[rear, front]| rear.spacing - (front.at - rear.at));
        short.enumerate().find(|&(_, short)| short != 0)
    }

    /// How far a car goes while the lead goes `distance`, within one plan.
    pub fn share(&self, car: usize, distance: Length) -> Length {
        match self.slack() {
            Some((link, short)) if car <= link => distance - short.signum() * (distance / DRAW),
            _ => distance,
        }
    }

    /// The tail's speed as a part of the lead's.
    pub fn tail_rate(&self) -> f64 {
        self.share(0, DRAW) as f64 / DRAW as f64
    }

    /// Where its tail and nose are.
    pub fn body(&self, now: Nanos) -> (Length, Length) {
        let distance = self.distance_after(self.elapsed(now));
        (self.tail() + self.share(0, distance), self.nose() + distance)
    }

    /// Moves the lead so far, and the others as their links allow.
    #[inline]
    pub fn shift(&mut self, mut distance: Length) {
        while distance > 0 {
            let (lagging, short) = self.slack().map_or((0, 0), |(link, short)| (link + 1, short));
            let part = if short == 0 { distance } else { distance.min(short.abs() * DRAW) };
            for (index, car) in self.cars.iter_mut().enumerate() {
                car.at += part - if index < lagging { short.signum() * (part / DRAW) } else { 0 };
            }
            distance -= part;
        }
    }

    pub fn burn(&mut self, elapsed: Nanos) {
        for car in &mut self.cars {
            car.fuel = car.fuel.saturating_sub(elapsed);
        }
    }

    /// Swaps nose and tail.
    pub fn reverse(&mut self) {
        self.pieces.reverse();
        self.pieces.iter_mut().for_each(Piece::reverse);
        self.cars.reverse();
        for index in 0..self.cars.len() {
            let spacing = self.cars.get(index + 1).map_or(0, |ahead| ahead.spacing);
            let car = &mut self.cars[index];
            (car.at, car.backwards, car.spacing) = (-car.at, !car.backwards, spacing);
        }
    }

    /// Moves the origin of its axis.
    pub fn renumber(&mut self, by: Length) {
        self.pieces.iter_mut().for_each(|piece| piece.start += by);
        self.cars.iter_mut().for_each(|car| car.at += by);
    }

    /// Gives it a speed up its axis, or down it if negative.
    pub fn set_velocity(&mut self, velocity: f64, rules: &Rules) {
        if velocity < 0.0 {
            self.reverse();
        }
        (self.speed, self.leaning) = (velocity.abs().min(self.top_speed(rules)), false);
    }
}
