//! Poses as changes of velocity.
//!
//! Both ends hold the same [`Motion`], bit for bit. The server aims each change at the true pose
//! from the one that clients hold, so rounding never adds up, and an axis along which nothing
//! moves stays exact: a level deck stays level.

use keel_model::{Pose, Quat, Rotation, Vec3, nalgebra::Quaternion};

use crate::{
    Malformed,
    wire::{Wire, fields, spelled_as, take, valid},
};

/// Rounding three components moves the pivot by at most √3 / 2 of a unit: 0.00043 blocks.
const UNITS_PER_BLOCK: f64 = 2048.0;
/// Rounding turns the carrier by at most √3 units of a radian. With this many units for each
/// block of its radius, that moves a cell by at most 0.00055 blocks.
const TURN_UNITS_PER_BLOCK: f64 = 3150.0;
const MAX_TURN_BITS: u32 = 26;
/// Twice the longest step. A carrier that goes further in a tick has been teleported.
pub(crate) const MAX_STRIDE: f64 = 16.0;

/// Three components of translation, then three of turn.
pub(crate) type Rates = [i32; 6];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    pub pose: Pose,
    /// The tracker's tick in which the carrier got this pose.
    pub tick: u64,
    pub teleports: u64,
    /// A turn is the axis times the tangent of half the angle, in units of 2^-turn_bits.
    turn_bits: u32,
    velocity: Rates,
}

impl Motion {
    /// `radius` is the distance from the pivot to the furthest corner of a cell.
    pub fn exact(pose: Pose, tick: u64, teleports: u64, radius: f64) -> Self {
        Self { pose, tick, teleports, turn_bits: turn_bits(radius), velocity: [0; 6] }
    }

    pub fn is_fine_enough(&self, radius: f64) -> bool {
        turn_bits(radius) <= self.turn_bits
    }

    /// The change that comes nearest to `target`, unless only an exact pose can say it.
    pub fn change_towards(&self, target: &Pose) -> Option<Rates> {
        let stride = (target.translation() - self.pose.translation()) * UNITS_PER_BLOCK;
        let turn = quaternion(target.rotation()) * quaternion(self.pose.rotation()).conjugate();
        if target.pivot() != self.pose.pivot() || turn.w.abs() < 0.75 {
            return None;
        }
        let turn = turn.imag() * (self.turn_units() / turn.w);
        let velocity = [stride.x, stride.y, stride.z, turn.x, turn.y, turn.z];
        Some(std::array::from_fn(|at| {
            (velocity[at].round() as i32).wrapping_sub(self.velocity[at])
        }))
    }

    pub fn changed(&self, change: Rates, tick: u64) -> Result<Self, Malformed> {
        let velocity: Rates = std::array::from_fn(|at| self.velocity[at].wrapping_add(change[at]));
        let [dx, dy, dz, x, y, z] = velocity.map(f64::from);
        let mut rotation = self.pose.rotation();
        if [x, y, z] != [0.0; 3] {
            let turned = Quaternion::new(self.turn_units(), x, y, z) * quaternion(rotation);
            rotation = Rotation::new(Quat { w: turned.w, x: turned.i, y: turned.j, z: turned.k })?;
        }
        let translation = self.pose.translation() + Vec3::new(dx, dy, dz) / UNITS_PER_BLOCK;
        let pose = Pose::new(translation, self.pose.pivot(), rotation)?;
        Ok(Self { pose, tick, velocity, ..*self })
    }

    pub fn check(&self) -> Result<(), Malformed> {
        valid(self.turn_bits <= MAX_TURN_BITS, "precision")
    }

    fn turn_units(&self) -> f64 {
        f64::from(1u32 << self.turn_bits)
    }
}

fn turn_bits(radius: f64) -> u32 {
    ((radius * TURN_UNITS_PER_BLOCK) as u32 | 1).ilog2() + 1
}

fn quaternion(rotation: Rotation) -> Quaternion<f64> {
    let Quat { w, x, y, z } = rotation.quat();
    Quaternion::new(w, x, y, z)
}

fields!(Motion: pose, tick, teleports, turn_bits, velocity);
fields!(Quat: w, x, y, z);
spelled_as!(Rotation, Quat, Rotation::quat, |quat| Ok(Rotation::new(quat)?));

impl Wire<'_> for Pose {
    fn put(&self, out: &mut Vec<u8>) {
        [self.translation(), self.pivot()].put(out);
        self.rotation().put(out);
    }

    fn take(input: &mut &[u8]) -> Result<Self, Malformed> {
        Ok(Self::new(take(input)?, take(input)?, take(input)?)?)
    }
}
