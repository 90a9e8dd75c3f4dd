//! Seeded steps for each case. Every step has a pose of its own, at any yaw.

use std::f64::consts::{FRAC_PI_4, PI};

use anyhow::{Result, bail};
use fastrand::Rng;
use keel_contact::{Body, Collider, Scene, Sweep};
use keel_model::{Limits, Pose, Rotation, Step, Vec3};

use super::{
    INPUTS, Ship,
    land::{CLEARANCE, GROUND, ROAMING, ROUGHNESS, half_width},
};

/// Above all ground.
const ALOFT: f64 = (GROUND + ROUGHNESS) as f64;

/// Draws poses and steps.
pub(crate) struct Dice<'a> {
    pub ship: &'a Ship<'a>,
    pub rng: Rng,
    collider: Collider,
}

impl<'a> Dice<'a> {
    pub fn new(ship: &'a Ship, seed: u64) -> Self {
        Self { ship, rng: Rng::with_seed(seed), collider: Collider::new() }
    }

    /// Draws until `draw` has given enough inputs.
    pub fn inputs<T>(
        &mut self,
        mut draw: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<Vec<T>> {
        let mut inputs = Vec::new();
        for _ in 0..INPUTS * 1000 {
            inputs.extend(draw(self)?);
            if inputs.len() == INPUTS {
                return Ok(inputs);
            }
        }
        bail!("this build too seldom makes the scene that the case needs")
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    fn sign(&mut self) -> f64 {
        if self.rng.bool() { 1.0 } else { -1.0 }
    }

    pub fn level_direction(&mut self) -> Vec3 {
        let (sin, cos) = self.between(-PI, PI).sin_cos();
        Vec3::new(sin, 0.0, cos)
    }

    pub fn any_yaw(&mut self) -> Result<Rotation> {
        Ok(Rotation::from_turn(Vec3::y() * self.between(-PI, PI))?)
    }

    /// A local point within the ship's bounds.
    pub fn within(&mut self) -> Vec3 {
        let ship = self.ship;
        Vec3::from_fn(|axis, _| self.between(ship.min[axis], ship.max[axis]))
    }

    /// Somewhere in the middle of the land.
    pub fn roaming(&mut self, height: f64) -> Result<Body<'a>> {
        let place =
            Vec3::new(self.between(-ROAMING, ROAMING), height, self.between(-ROAMING, ROAMING));
        Ok(self.ship.body(1, self.ship.pose(place, self.any_yaw()?)?))
    }

    /// One block along `heading`, with a yaw of 2° to 5° if it is `turning`.
    fn step(&mut self, heading: Vec3, turning: bool) -> Result<Step> {
        let degrees = if turning { self.between(2.0, 5.0) * self.sign() } else { 0.0 };
        Ok(Step::new(heading, Vec3::y() * degrees.to_radians(), &Limits::DEFAULT)?)
    }

    fn any_step(&mut self, body: Body<'a>, turning: bool) -> Result<Option<Body<'a>>> {
        let heading = self.level_direction();
        Ok(Some(body.stepping(self.step(heading, turning)?)))
    }

    /// Moves along `direction` until something is touched, and then back by `gap`.
    fn approach(
        &mut self,
        mut body: Body<'a>,
        direction: Vec3,
        gap: f64,
        scene: &Scene,
    ) -> Result<Option<Body<'a>>> {
        let stride = Step::new(direction * 8.0, Vec3::zeros(), &Limits::HARD_CAPS)?;
        for _ in 0..=(self.ship.radius() + ROAMING) as usize / 2 {
            let sweep = self.collider.sweep(&body.stepping(stride), scene);
            body.pose = body.pose.advanced(&stride, sweep.fraction())?;
            if let Sweep::Blocked(_) = sweep {
                let place = body.pose.translation() - direction * gap;
                body.pose = Pose::new(place, body.pose.pivot(), body.pose.rotation())?;
                return Ok(self.collider.overlaps(&body, scene)?.is_empty().then_some(body));
            }
        }
        Ok(None)
    }

    /// Starts less than a step from something, and keeps the step if it hits.
    fn collision(
        &mut self,
        body: Body<'a>,
        heading: Vec3,
        turning: bool,
        scene: &Scene,
    ) -> Result<Option<Body<'a>>> {
        let gap = self.between(0.05, 0.95);
        let Some(body) = self.approach(body, heading, gap, scene)? else { return Ok(None) };
        let body = body.stepping(self.step(heading, turning)?);
        Ok(matches!(self.collider.sweep(&body, scene), Sweep::Blocked(_)).then_some(body))
    }

    pub fn open(&mut self) -> Result<Option<Body<'a>>> {
        let (body, turning) = (self.roaming(ALOFT + CLEARANCE)?, self.rng.bool());
        self.any_step(body, turning)
    }

    pub fn skim(&mut self, turning: bool, scene: &Scene) -> Result<Option<Body<'a>>> {
        let (body, gap) = (self.roaming(ALOFT)?, self.between(0.5, 2.0));
        let Some(body) = self.approach(body, -Vec3::y(), gap, scene)? else { return Ok(None) };
        self.any_step(body, turning)
    }

    /// Heads for either wall, up to 45° from square. A `tilted` ship heels and pitches up to 10°.
    pub fn wall(&mut self, turning: bool, tilted: bool, scene: &Scene) -> Result<Option<Body<'a>>> {
        let (side, mut rotation) = (self.sign(), self.any_yaw()?);
        let (mut height, mut reach) = (ALOFT + self.between(1.0, 12.0), self.ship.radius());
        if tilted {
            let tilt = self.level_direction() * self.between(2.0, 10.0).to_radians();
            let upright = self.ship.pose(Vec3::zeros(), rotation)?;
            rotation =
                upright.rotation_after(&Step::new(Vec3::zeros(), tilt, &Limits::HARD_CAPS)?, 1.0);
            height += self.ship.radius() * tilt.norm();
            reach += self.ship.height() * tilt.norm();
        }
        let place = Vec3::new(
            self.between(-ROAMING, ROAMING) / 2.0,
            height,
            side * (f64::from(half_width(self.ship)) - reach - 1.0),
        );
        let body = self.ship.body(1, self.ship.pose(place, rotation)?);
        let Some(body) = self.approach(body, Vec3::z() * side, 1.0, scene)? else {
            return Ok(None);
        };
        let (sin, cos) = self.between(-FRAC_PI_4, FRAC_PI_4).sin_cos();
        self.collision(body, Vec3::new(sin, 0.0, cos * side), turning, scene)
    }

    /// Turns into a still copy of itself, from any side.
    pub fn pair(&mut self) -> Result<Option<[Body<'a>; 2]>> {
        let still = self.roaming(ALOFT)?;
        let heading = self.level_direction();
        let start = still.pose.translation() + self.ship.pivot()
            - heading * (2.0 * self.ship.radius() + 1.0);
        let place = start + Vec3::y() * self.between(-0.5, 0.5);
        let body = self.ship.body(2, self.ship.pose(place, self.any_yaw()?)?);
        Ok(self
            .collision(body, heading, true, &Scene::of_bodies(&[still]))?
            .map(|body| [body, still]))
    }

    pub fn flush(&mut self, turning: bool) -> Result<Option<Body<'a>>> {
        let body = self.roaming(GROUND.into())?;
        self.any_step(body, turning)
    }

    /// Carries on from `body`'s last step, and turns back from whatever it hits.
    pub fn voyage(&mut self, body: &mut Body<'a>, scene: &Scene) -> Result<Option<Body<'a>>> {
        let taken = *body;
        let sweep = self.collider.sweep(body, scene);
        body.pose = body.pose.advanced(&body.step, sweep.fraction())?;
        let place = body.pose.translation() + self.ship.pivot();
        if sweep != Sweep::Clear || body.step == Step::STILL || place.x.abs() > ROAMING {
            let mut heading = self.level_direction();
            heading.x = -heading.x.abs() * place.x.signum();
            let turning = self.rng.bool();
            body.step = self.step(heading, turning)?;
        }
        Ok(Some(taken))
    }
}
