//! What accelerates a train.

use super::{Car, Train};
use crate::{Control, Drive, Rules, track::Track, units::Length};

/// At a speed where a drive cuts out, the acceleration just below differs from that just above.
#[derive(Clone, Copy, PartialEq)]
enum Just {
    Below,
    Above,
}

impl Train {
    /// Notes the rail under each car. Returns how far the lead can go before any of that changes,
    /// as far as the train's path is known.
    pub(super) fn survey(&mut self, track: &Track) -> Length {
        let (mut clear, slack) = (Length::MAX, self.slack());
        for index in 0..self.cars.len() {
            let at = self.cars[index].at;
            let piece = self.piece_index(at);
            let (zone, mut end, rise) = self.pieces[piece].zone(track, at);
            for next in &self.pieces[piece + 1..] {
                if end != next.start {
                    break;
                }
                match next.zone(track, end) {
                    (same, further, along) if along == rise && zone.merges_with(same) => {
                        end = further
                    }
                    _ => break,
                }
            }
            let car = &mut self.cars[index];
            (car.drive, car.rise, car.watched) = (
                zone.drive(track, &track.segments[self.pieces[piece].segment]),
                rise,
                zone.watched,
            );
            clear = clear.min(match slack {
                // Rounded up, so that the car is sure to cross.
                Some((link, short)) if index <= link => {
                    (end - at + 1) * super::DRAW / (super::DRAW - short.signum()) + 1
                }
                _ => end - at,
            });
        }
        slack.map_or(clear, |(_, short)| clear.min(short.abs() * super::DRAW))
    }

    /// The mean by mass of what `row` gives each car, with the slope under it.
    #[inline(always)]
    fn mean(&self, rules: &Rules, row: impl Fn(&Car) -> f64) -> f64 {
        let own = |car: &Car| row(car) - f64::from(car.rise) * rules.slope;
        match &self.cars[..] {
            [car] => own(car),
            cars => cars.iter().map(|car| own(car) * car.mass).sum::<f64>() / self.mass(),
        }
    }

    pub(super) fn is_level(&self) -> bool {
        self.cars.iter().all(|car| car.rise == 0)
    }

    /// The force along the axis on a draft that has just been set moving.
    pub fn resistance(mut self, track: &Track) -> f64 {
        self.survey(track);
        self.acceleration(&track.rules, Just::Above) * self.mass()
    }

    #[inline]
    fn furnace(&self, rules: &Rules) -> Drive {
        if self.cars.iter().any(|car| car.fuel > 0) { rules.furnace } else { Drive::NONE }
    }

    #[inline(always)]
    fn acceleration(&self, rules: &Rules, just: Just) -> f64 {
        let acts = |drive: Drive| {
            self.speed < drive.below_speed
                || (just == Just::Below && self.speed == drive.below_speed)
        };
        let furnace = self.furnace(rules);
        self.mean(rules, |car| match car.control {
            Control::Forward => rules.rider_forward,
            Control::Brake => -rules.rider_brake,
            Control::Coast if acts(furnace) => furnace.acceleration,
            Control::Coast if acts(car.drive) => car.drive.acceleration,
            Control::Coast => -rules.friction,
        })
    }

    /// The acceleration, and the speed up or down to which it holds.
    pub(super) fn regime(&self, rules: &Rules) -> (f64, f64) {
        let drives = self.cars.iter().map(|car| car.drive).chain([self.furnace(rules)]);
        let thresholds = drives.map(|drive| drive.below_speed);
        let (rising, top) = (self.acceleration(rules, Just::Above), self.top_speed(rules));
        if rising > 0.0 && self.speed < top {
            return (rising, thresholds.filter(|&speed| speed > self.speed).fold(top, f64::min));
        }
        let falling = self.acceleration(rules, Just::Below);
        if falling < 0.0 && self.speed > 0.0 {
            let rest = if self.is_level() { rules.rest_speed } else { 0.0 };
            return (falling, thresholds.filter(|&speed| speed < self.speed).fold(rest, f64::max));
        }
        (0.0, self.speed)
    }

    /// Whether a still train sets off up its axis. Riders and furnaces push only if `driven`,
    /// and a rail only away from a solid block at one of its ends.
    pub(super) fn sets_off(&self, track: &Track, driven: bool) -> bool {
        let (rules, furnace) = (&track.rules, self.furnace(&track.rules));
        let launches = |car: &Car| {
            let (passage, _) = self.passage(track, car.at);
            track.cell(passage.pos).is_some_and(|cell| {
                cell.solid[passage.from as usize] && !cell.solid[passage.to as usize]
            })
        };
        let engine = |push: f64| if driven { push } else { -rules.friction };
        let push = self.mean(rules, |car| match car.control {
            Control::Forward => engine(rules.rider_forward),
            Control::Brake => -rules.rider_brake,
            Control::Coast if furnace.below_speed > 0.0 => engine(furnace.acceleration),
            Control::Coast if car.drive.below_speed == 0.0 => -rules.friction,
            Control::Coast if car.drive.acceleration > 0.0 && !launches(car) => -rules.friction,
            Control::Coast => car.drive.acceleration,
        });
        push > 0.0 && self.regime(rules).0 > 0.0
    }
}
