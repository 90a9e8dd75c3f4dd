//! Chooses each tick's step. The pilot knows the course and takes soundings, but is blind to walls.

use std::f64::consts::FRAC_PI_2;

use anyhow::Result;
use keel_contact::{Collider, Ray, Scene};
use keel_model::{Pose, Step, Vec3};

use super::{
    course::Course,
    ship::{Ship, direction, position, yaw_between},
};

/// Speeds, in blocks a tick.
const CRUISE: f64 = 0.8;
const ASTERN: f64 = 0.6;
const ACCELERATION: f64 = 0.04;
const CLIMB: f64 = 0.12;
const ESCAPE_CLIMB: f64 = 0.5;

/// The pilot holds the least sounding between these. The floor between soundings may be higher.
const SHALLOW: f64 = 1.1;
const DEEP: f64 = 1.7;
const SOUNDING_REACH: f64 = 8.0;
/// Over the floor, whose lowest point is at the start.
const LAUNCH_HEIGHT: f64 = 1.75;

/// How far from the course's heading the ship strays, and how far it turns to get back.
const STRAY_RADIANS: f64 = 0.55;
const RETURN_RADIANS: f64 = 0.6;
/// How much that angle changes in a tick.
const HELM_RADIANS: f64 = 0.03;
/// The share of that angle by which the bow turns. The rest is leeway.
const BOW_SHARE: f64 = 0.5;
const TICKS_BETWEEN_STRAYS: u32 = 110;
/// After this many contacts in one place, the ship goes over the obstacle.
const PATIENCE: u32 = 3;

pub(super) struct Pilot<'a> {
    ship: &'a Ship,
    course: Course,
    mode: Mode,
    speed: f64,
    /// How far to port of the course the ship is going.
    off_radians: f64,
    /// The side of the next stray: 1 for port, and -1 for starboard.
    stray_side: f64,
    /// Contacts since the ship was last well past one, and the X at which it will be.
    setbacks: u32,
    clear_at_x: f64,
}

#[derive(Clone, Copy)]
enum Mode {
    /// Holds the middle of the canyon.
    Cruise {
        ticks_left: u32,
    },
    /// Makes for one side until something is hit.
    Stray,
    /// Goes astern, away from what was hit and towards the middle.
    BackOff {
        ticks_left: u32,
        away: Vec3,
    },
    Climb {
        ticks_left: u32,
    },
}

impl<'a> Pilot<'a> {
    pub fn new(ship: &'a Ship, course: Course) -> Self {
        let mode = Mode::Cruise { ticks_left: TICKS_BETWEEN_STRAYS };
        Self {
            ship,
            course,
            mode,
            speed: 0.0,
            off_radians: 0.0,
            stray_side: 1.0,
            setbacks: 0,
            clear_at_x: f64::MIN,
        }
    }

    /// Where the voyage starts.
    pub fn first_pose(&self) -> Result<Pose> {
        let start = self.course.station(0.0);
        let position = Vec3::new(0.0, self.course.floor(0.0) + LAUNCH_HEIGHT, start.z);
        self.ship.pose(position, start.heading_radians())
    }

    pub fn steer(&mut self, pose: &Pose, collider: &mut Collider, scene: &Scene) -> Result<Step> {
        let (at, forward) = (position(pose), self.ship.forward(pose));
        if at.x > self.clear_at_x {
            self.setbacks = 0;
        }
        let station = self.course.station(at.x);
        let offset = station.offset(at.z);
        let (mut translation, yaw_radians) = match self.mode {
            Mode::Cruise { .. } => {
                let to_port = offset / (0.3 * self.course.scale);
                self.ahead(
                    forward,
                    station.heading_radians(),
                    RETURN_RADIANS * to_port.clamp(-1.0, 1.0),
                )
            }
            Mode::Stray => {
                self.ahead(forward, station.heading_radians(), STRAY_RADIANS * self.stray_side)
            }
            Mode::BackOff { away, .. } => {
                let inwards = direction(station.heading_radians() + FRAC_PI_2.copysign(offset));
                ((away + inwards - forward) * (ASTERN / 3.0), 0.0)
            }
            Mode::Climb { .. } => (Vec3::y() * ESCAPE_CLIMB, 0.0),
        };
        let depth = sound(self.ship, pose, collider, scene)?;
        if depth < SHALLOW {
            translation.y += CLIMB;
        } else if depth > DEEP && self.setbacks < PATIENCE {
            translation.y -= CLIMB;
        }
        self.count_down();
        Ok(Step::new(translation, Vec3::y() * yaw_radians, &self.ship.limits)?)
    }

    /// Reacts to the wall or rider that cut the last step short. `away` points away from it.
    pub fn struck(&mut self, pose: &Pose, away: Vec3) {
        let radius = self.ship.plan.radius();
        if matches!(self.mode, Mode::Stray) {
            self.stray_side = -self.stray_side;
        }
        (self.speed, self.off_radians) = (0.0, 0.0);
        self.setbacks += 1;
        self.clear_at_x = self.clear_at_x.max(position(pose).x + 4.0);
        // Backing off can be blocked too, but nothing is ever overhead.
        self.mode = if self.setbacks >= PATIENCE {
            Mode::Climb { ticks_left: 2 * self.setbacks }
        } else {
            Mode::BackOff { ticks_left: 16 + (radius as u32 / 2).min(30), away }
        };
    }

    /// The translation and turn that bear towards `wanted_radians` to port of `course_radians`.
    fn ahead(&mut self, forward: Vec3, course_radians: f64, wanted_radians: f64) -> (Vec3, f64) {
        self.speed = (self.speed + ACCELERATION).min(CRUISE);
        self.off_radians += (wanted_radians - self.off_radians).clamp(-HELM_RADIANS, HELM_RADIANS);
        let wanted = direction(course_radians + BOW_SHARE * self.off_radians);
        let error_radians = yaw_between(forward, wanted);
        // The ends of the ship swing no faster than it sails.
        let most_radians = (self.speed / self.ship.plan.radius()).min(3_f64.to_radians());
        let yaw_radians = (0.25 * error_radians).clamp(-most_radians, most_radians);
        (direction(course_radians + self.off_radians) * self.speed, yaw_radians)
    }

    fn count_down(&mut self) {
        match &mut self.mode {
            Mode::Stray => {}
            Mode::Cruise { ticks_left }
            | Mode::BackOff { ticks_left, .. }
            | Mode::Climb { ticks_left }
                if *ticks_left > 1 =>
            {
                *ticks_left -= 1;
            }
            // Nothing would end the stray of a ship that cannot hit anything.
            Mode::Cruise { .. } if self.ship.is_solid => self.mode = Mode::Stray,
            _ => self.mode = Mode::Cruise { ticks_left: TICKS_BETWEEN_STRAYS },
        }
    }
}

/// The least depth under any of the ship's feet.
fn sound(ship: &Ship, pose: &Pose, collider: &mut Collider, scene: &Scene) -> Result<f64> {
    let mut least = SOUNDING_REACH;
    for &foot in &ship.plan.feet {
        let line = Ray::new(pose.world_from_local(foot), -Vec3::y(), least)?;
        least = collider.cast_ray(&line, scene)?.map_or(least, |hit| hit.distance);
    }
    Ok(least)
}
