//! Vanilla's dry walking. The mix of `f32` and `f64` is vanilla's, and decides the last bits.

use keel_model::Vec3;

use super::{Carried, EPSILON, Moved, Stepping};
use crate::{Aabb, Collider, GeometryError, Halt, MovingBox, Scene};

/// Vanilla's table has 65,536 sines to a full turn.
const SINES_PER_RADIAN: f64 = 10_430.378_350_470_453;

/// A walker's size and pace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gait {
    /// The box's side along X and Z.
    pub width: f32,
    /// The box's height.
    pub height: f32,
    /// The highest ledge that it walks onto.
    pub step_height: f32,
    /// The movement-speed attribute.
    pub speed: f32,
}

impl Gait {
    /// A standing player.
    pub const PLAYER: Self = Self { width: 0.6, height: 1.8, step_height: 0.6, speed: 0.1 };
}

/// The controls for one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WalkInput {
    /// Forwards if positive, and backwards if negative. Only the sign counts.
    pub forward: i8,
    /// To the left if positive, and to the right if negative. Only the sign counts.
    pub strafe: i8,
    /// Whether the jump key is held.
    pub jump: bool,
    /// Whether the walker is sprinting. The host decides when it may.
    pub sprint: bool,
    /// 0 faces +Z, and 90 faces −X.
    pub yaw_degrees: f32,
}

/// Why a walker did not move. It is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WalkError {
    /// The position, velocity or gait is out of range.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    /// The move has no answer.
    #[error(transparent)]
    Halted(#[from] Halt),
    /// The yaw is not finite.
    #[error("the yaw is not a finite number")]
    BadYaw,
    /// The friction is outside its range.
    #[error("the friction is not from 0 to 1")]
    BadFriction,
}

/// An actor that walks as a vanilla player does on dry land.
///
/// On a deck, call [`Walker::ride`] as the carriers move and [`Walker::tick`] while they stand
/// still. Friction and drag then act only on the walker's motion relative to the deck.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Walker {
    /// The world position of the middle of the box's underside.
    pub feet: Vec3,
    /// Blocks a tick, in world axes and relative to the deck that it rides, if any.
    pub velocity: Vec3,
    /// Whether its last move ended a fall.
    pub on_ground: bool,
    /// Ticks until a held jump key jumps again.
    pub jump_delay: u8,
    /// Its size and pace.
    pub gait: Gait,
}

impl Walker {
    /// The friction of nearly every block. Ice has 0.98.
    pub const USUAL_FRICTION: f32 = 0.6;

    /// A player at rest, which has yet to find the ground.
    pub fn new(feet: Vec3) -> Self {
        Self { feet, velocity: Vec3::zeros(), on_ground: false, jump_delay: 0, gait: Gait::PLAYER }
    }

    /// Its box.
    #[inline]
    pub fn bounds(&self) -> Result<Aabb, GeometryError> {
        Aabb::standing(self.feet, self.gait.width.into(), self.gait.height.into())
    }

    /// Goes where [`Collider::carry_box`] says, and turns its velocity with the deck.
    #[inline]
    pub fn ride(&mut self, carried: &Carried) {
        self.feet += carried.displacement;
        let [x, y, z] = self.velocity.into();
        if carried.turn_radians != 0.0 && (x != 0.0 || z != 0.0) {
            let (sin, cos) = libm::sincos(carried.turn_radians);
            self.velocity = Vec3::new(x * cos + z * sin, y, z * cos - x * sin);
        }
    }

    /// Walks for one tick. `friction` is that of the last move's
    /// [`Support::friction_cell`](crate::Support::friction_cell), and counts only on the ground.
    pub fn tick(
        &mut self,
        input: &WalkInput,
        friction: f32,
        collider: &mut Collider,
        scene: &Scene,
    ) -> Result<Moved, WalkError> {
        if !input.yaw_degrees.is_finite() {
            return Err(WalkError::BadYaw);
        }
        if !(0.0..=1.0).contains(&friction) {
            return Err(WalkError::BadFriction);
        }
        let friction = if self.on_ground { friction } else { 1.0 };
        let (wish, jump_delay) = self.propelled(input, friction);
        let stepping = Stepping { height: self.gait.step_height, on_ground: self.on_ground };
        let moved = collider.move_box(&MovingBox::new(self.bounds()?, wish)?, stepping, scene)?;

        let travelled = moved.displacement.norm_squared();
        // Vanilla leaves out a tiny move, but without one that undoes an overlap, rounding would
        // sink an idle rider into a far deck.
        let mut axes = moved.displacement.iter().zip(&wish);
        let is_shifted = axes.any(|(&moved, &wished)| moved != 0.0 && moved * wished <= 0.0);
        if travelled > EPSILON || wish.norm_squared() - travelled < EPSILON || is_shifted {
            self.feet += moved.displacement;
        }
        let ([x, y, z], grip) = (moved.velocity.into(), f64::from(friction * 0.91));
        self.velocity = Vec3::new(x * grip, (y - 0.08) * f64::from(0.98_f32), z * grip);
        (self.on_ground, self.jump_delay) = (moved.on_ground, jump_delay);
        Ok(moved)
    }

    /// The velocity and jump delay once the controls have acted.
    fn propelled(&self, input: &WalkInput, friction: f32) -> (Vec3, u8) {
        let [mut x, mut y, mut z] = self.velocity.into();
        if x * x + z * z < 9e-6 {
            (x, z) = (0.0, 0.0);
        }
        if y.abs() < 0.003 {
            y = 0.0;
        }

        let mut jump_delay = if input.jump { self.jump_delay.saturating_sub(1) } else { 0 };
        if input.jump && self.on_ground && jump_delay == 0 {
            (y, jump_delay) = (y.max(0.42_f32.into()), 10);
            if input.sprint {
                let (sin, cos) = heading(input.yaw_degrees);
                (x, z) = (x - sin * 0.2, z + cos * 0.2);
            }
        }

        if let Some(keys) = input.keys() {
            let (left, ahead) = (f64::from(keys[0]), f64::from(keys[1]));
            let length = (left * left + ahead * ahead).sqrt().max(1.0);
            let acceleration = f64::from(self.acceleration(input.sprint, friction));
            let (left, ahead) = (left / length * acceleration, ahead / length * acceleration);
            let (sin, cos) = heading(input.yaw_degrees);
            (x, z) = (x + (left * cos - ahead * sin), z + (ahead * cos + left * sin));
        }
        (Vec3::new(x, y, z), jump_delay)
    }

    fn acceleration(&self, sprint: bool, friction: f32) -> f32 {
        if !self.on_ground {
            return if sprint { 0.025_999_999 } else { 0.02 };
        }
        let boost = if sprint { 1.0 + f64::from(0.3_f32) } else { 1.0 };
        let speed = (f64::from(self.gait.speed) * boost) as f32;
        if friction < Self::USUAL_FRICTION {
            return speed;
        }
        speed * (0.216_000_02 / (friction * friction * friction))
    }
}

impl WalkInput {
    /// The push to the left and ahead, if any key is held. Two keys push a little harder than one.
    fn keys(&self) -> Option<[f32; 2]> {
        let length = |[a, b]: [f32; 2]| (a * a + b * b).sqrt();
        let keys = [self.strafe, self.forward].map(|key| f32::from(key.signum()));
        (keys != [0.0; 2]).then(|| {
            let eased = keys.map(|key| key / length(keys) * 0.98);
            let unit = eased.map(|key| key * (1.0 / length(eased)));
            let [a, b] = unit.map(f32::abs);
            let to_square = length([1.0, a.min(b) / a.max(b)]);
            unit.map(|key| key * (length(eased) * to_square).min(1.0))
        })
    }
}

/// The sine and cosine that vanilla's table holds for a yaw.
fn heading(yaw_degrees: f32) -> (f64, f64) {
    let index = f64::from(yaw_degrees * 0.017_453_292) * SINES_PER_RADIAN;
    let entry =
        |index: f64| f64::from(libm::sin(f64::from(index as i64 as u16) / SINES_PER_RADIAN) as f32);
    (entry(index), entry(index + 16_384.0))
}
