//! A train's motion up to its next event.

use super::Train;
use crate::{
    Pace,
    track::{End, Track},
    units::{HALF, Length, NEVER, Nanos, blocks, length, nanos},
};

/// How often a leaning train tries again.
const RETRY: Nanos = 100_000_000;

/// A train that meets a rise this slowly stops, which ends the ever smaller swings in a dip.
const LEAST_SWING: f64 = 0.001;

/// What ends a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The forces change, or a car reaches or leaves a rail that reports it.
    Change,
    /// The nose reaches the next segment.
    Segment,
    /// The train reaches something that stops it and turns it round.
    Buffer,
    /// The lead's centre reaches an open end.
    Edge,
}

/// Motion at one acceleration.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub rolling: bool,
    pub acceleration: f64,
    pub duration: Nanos,
    pub distance: Length,
    pub final_speed: f64,
    pub goal: Goal,
}

impl Plan {
    pub const REST: Self = Self {
        rolling: false,
        acceleration: 0.0,
        duration: NEVER,
        distance: 0,
        final_speed: 0.0,
        goal: Goal::Change,
    };
}

impl Train {
    /// Works out the plan, stopping or reversing the train if the forces say so. Doing it twice
    /// changes nothing, so a saved train gets the plan that it had.
    pub fn make_plan(&mut self, track: &Track) {
        self.plan = Plan::REST;
        if self.is_held() {
            return;
        }
        if self.leaning {
            self.plan.duration = RETRY - self.since % RETRY;
        } else if let Some(plan) = self.roll(track) {
            self.plan = plan;
        }
        let fuel = self.cars.iter().map(|car| car.fuel).filter(|&fuel| fuel > 0).min();
        if let Some(duration) = fuel.filter(|&fuel| fuel < self.plan.duration) {
            let (distance, final_speed) =
                (self.distance_after(duration), self.speed_after(duration));
            self.plan = Plan { duration, distance, final_speed, goal: Goal::Change, ..self.plan };
        }
    }

    fn roll(&mut self, track: &Track) -> Option<Plan> {
        let rules = &track.rules;
        self.speed = self.speed.min(self.top_speed(rules));
        let mut clear = self.survey(track);
        let (mut acceleration, mut target) = self.regime(rules);
        let rest = if self.is_level() { rules.rest_speed } else { LEAST_SWING };
        if self.speed == 0.0 || (acceleration < 0.0 && self.speed <= rest) {
            self.speed = 0.0;
            clear = self.start(track)?;
            (acceleration, target) = self.regime(rules);
        }
        let (room, goal) = self.room();
        let (distance, goal) = if room <= clear { (room, goal) } else { (clear, Goal::Change) };
        let plan = Plan { rolling: true, acceleration, ..Plan::REST };
        if acceleration != 0.0 {
            let time = (target - self.speed) / acceleration;
            let needed = length((target + self.speed) / 2.0 * time);
            if needed < distance {
                return Some(Plan {
                    duration: nanos(time),
                    distance: needed,
                    final_speed: target,
                    ..plan
                });
            }
        }
        let (duration, final_speed) = self.crossing(acceleration, distance);
        let final_speed = final_speed.clamp(self.speed.min(target), self.speed.max(target));
        Some(Plan { duration, distance, final_speed, goal, ..plan })
    }

    /// How long the train takes to go `distance`, and its speed by then.
    pub fn crossing(&self, acceleration: f64, distance: Length) -> (Nanos, f64) {
        if distance == 0 {
            return (0, self.speed);
        }
        let distance = blocks(distance);
        let speed = (self.speed * self.speed + 2.0 * acceleration * distance).max(0.0).sqrt();
        (nanos(2.0 * distance / (self.speed + speed)), speed)
    }

    /// Points a still train the way that it sets off, if it does, and surveys that way.
    fn start(&mut self, track: &Track) -> Option<Length> {
        for driven in [true, false] {
            let clear = self.survey(track);
            if self.room() != (0, Goal::Buffer) && self.sets_off(track, driven) {
                return Some(clear);
            }
            self.reverse();
        }
        None
    }

    /// How far it is to the end of the known path, and what happens there.
    #[inline]
    fn room(&self) -> (Length, Goal) {
        let (from, goal) = match self.head().beyond() {
            End::Rail => (self.nose(), Goal::Segment),
            End::Wall => (self.nose(), Goal::Buffer),
            End::Open if self.pace == Pace::Free => (self.lead().at, Goal::Edge),
            End::Open => (self.lead().at + HALF, Goal::Buffer),
        };
        ((self.head().end() - from).max(0), goal)
    }
}
