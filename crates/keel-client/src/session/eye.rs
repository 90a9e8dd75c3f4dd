//! The camera: in the player's head, or flying free.

use std::time::Duration;

use keel_draw::Camera;
use keel_model::Vec3;
use winit::keyboard::KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp};

use super::Session;

const HEIGHT: f64 = 1.62;
const FOV_Y_RADIANS: f64 = 1.22;
const ARROW_DEGREES_PER_SECOND: f32 = 90.0;
const FLIGHT_BLOCKS_PER_SECOND: f64 = 10.0;
const BOOST: f64 = 4.0;
/// Less than the player's width, so that the camera cannot pass through a wall.
const FLIGHT_STEP: f64 = 0.1;

#[derive(Default)]
pub(super) struct Eye {
    pub position: Vec3,
    /// As a player's: 0 faces +Z, and 90 faces −X.
    pub yaw_degrees: f32,
    pub pitch_degrees: f32,
    /// What the player has turned since the last tick.
    pub unsent_degrees: f32,
    pub is_free: bool,
    pub collides: bool,
}

impl Eye {
    pub fn turn(&mut self, right_degrees: f32, up_degrees: f32) {
        if !(right_degrees + up_degrees).is_finite() {
            return;
        }
        self.yaw_degrees += right_degrees;
        self.unsent_degrees += if self.is_free { 0.0 } else { right_degrees };
        self.pitch_degrees = (self.pitch_degrees + up_degrees).clamp(-89.9, 89.9);
    }

    /// The level direction that it faces.
    pub fn heading(&self) -> Vec3 {
        let (sin, cos) = f64::from(self.yaw_degrees).to_radians().sin_cos();
        Vec3::new(-sin, 0.0, cos)
    }

    fn direction(&self) -> Vec3 {
        let (sin, cos) = f64::from(self.pitch_degrees).to_radians().sin_cos();
        self.heading() * cos + Vec3::y() * sin
    }

    fn feet(&self) -> Vec3 {
        self.position - Vec3::y() * HEIGHT
    }
}

impl Session {
    /// Where the next frame is seen from, for a screen with this ratio of width to height.
    pub fn camera(&self, aspect: f64) -> Camera {
        let Eye { position, yaw_degrees, pitch_degrees, .. } = self.eye;
        let [yaw, pitch] =
            [180.0 - yaw_degrees, pitch_degrees].map(|it| f64::from(it).to_radians());
        Camera::new(position, yaw, pitch, FOV_Y_RADIANS, aspect)
    }

    pub(super) fn turn_by_keys(&mut self, elapsed: Duration) {
        if self.client.menu().is_none() {
            let degrees = ARROW_DEGREES_PER_SECOND * elapsed.as_secs_f32();
            let right = f32::from(self.keys.axis(&[ArrowRight], &[ArrowLeft]));
            let up = f32::from(self.keys.axis(&[ArrowUp], &[ArrowDown]));
            self.eye.turn(right * degrees, up * degrees);
        }
    }

    /// The deck is taken where it is drawn, so the camera cannot move against it.
    pub(super) fn place_eye(&mut self, share: f64, elapsed: Duration) {
        if self.eye.is_free {
            self.fly(elapsed);
        }
        let poses = |uuid| self.view.scene.pose(uuid, self.time);
        if !self.eye.is_free
            && let Some(figure) = self.client.own_figure()
            && let Some(((feet, _), (_, yaw))) = figure.at(share, poses).zip(figure.at(1.0, poses))
        {
            self.eye.position = feet + Vec3::y() * HEIGHT;
            self.eye.yaw_degrees = yaw + self.eye.unsent_degrees;
        }
        let (eye, direction) = (self.eye.position, self.eye.direction());
        self.aimed_cart = self.client.aim_at_cart(eye, direction, poses);
        self.aim =
            self.client.aim_from(eye, direction, poses).filter(|_| self.aimed_cart.is_none());
    }

    fn fly(&mut self, elapsed: Duration) {
        if self.is_at_helm() {
            return;
        }
        let ([left, up, forward], ahead) = (self.keys.axes().map(f64::from), self.eye.heading());
        let way = Vec3::y().cross(&ahead) * left + Vec3::y() * up + ahead * forward;
        let speed = FLIGHT_BLOCKS_PER_SECOND * if self.keys.has_control() { BOOST } else { 1.0 };
        let length = speed * elapsed.as_secs_f64();
        let steps = (length / FLIGHT_STEP).ceil();
        let step = way.try_normalize(0.0).unwrap_or(way) * length / steps;
        for axis in (0..3 * steps as usize).map(|n| n % 3).filter(|&axis| step[axis] != 0.0) {
            let shift = Vec3::ith(axis, step[axis]);
            if !self.eye.collides || self.client.has_room(self.eye.feet() + shift) {
                self.eye.position += shift;
            }
        }
    }

    pub(super) fn toggle_collisions(&mut self) {
        if !self.eye.collides && !self.client.has_room(self.eye.feet()) {
            return self.hud.warn("Cannot turn collisions on: the camera is obstructed.");
        }
        self.eye.collides ^= true;
        let state = if self.eye.collides { "on" } else { "off" };
        self.hud.say(format!("The free camera's collisions are {state}."));
    }

    pub(super) fn toggle_walking(&mut self) {
        let (true, feet) = (self.eye.is_free, self.eye.feet()) else {
            self.eye.is_free = true;
            return self.dress(self.client.uuid());
        };
        if let Some(teleport) = &mut self.teleport {
            let landing = match self.client.has_room(feet) {
                true => teleport(self.client.uuid(), feet),
                false => Err("the camera is obstructed, or beyond the loaded world".into()),
            };
            if let Err(cause) = landing {
                return self.hud.warn(format!("Cannot walk here: {cause}."));
            }
        }
        let own = self.client.own_figure();
        let body = own.and_then(|it| it.at(1.0, |uuid| self.view.scene.pose(uuid, self.time)));
        self.eye.unsent_degrees = body.map_or(0.0, |(_, yaw)| self.eye.yaw_degrees - yaw);
        self.eye.is_free = false;
        self.view.scene.remove(self.client.uuid());
    }
}
