//! Carts as clients see them.

use std::f64::consts::TAU;

use keel_model::{Pose, Quat, Rotation, Uuid, Vec3};
use keel_server::Cart;
use keel_voxel::Key;

use super::{
    NetError, Stance,
    wire::{CartSketch, Sketch},
};
use crate::rails::SEAT_HEIGHT;

/// How finely a cart's angles are sent.
const UNITS_PER_RADIAN: f64 = 65_536.0 / TAU;

/// A cart in range of a [`Client`](super::Client).
#[derive(Clone, Debug, PartialEq)]
pub struct SeenCart {
    /// The key of its type, and of its item.
    pub kind: Key,
    /// The number of its entity. Draw no motion between two poses that differ in this.
    pub sequence: u64,
    /// Its origin is the middle of the cart's underside, and its +Z the way that the cart faces.
    pub pose: Pose,
    /// The heading of that pose: 0 faces +Z, and 90 faces −X.
    pub yaw_degrees: f32,
    /// Who has its seat, which a player keeps while it is out of the game.
    pub rider: Option<Uuid>,
    /// The carrier that it is a bogie of.
    pub carriage: Option<Uuid>,
    /// Whether it has fuel.
    pub is_burning: bool,
    /// The server's tick in which this was sent.
    pub tick: u64,
}

impl CartSketch {
    pub(super) fn of(cart: &Cart, carriage: Option<Uuid>) -> Self {
        let facing = cart.state.place.facing;
        let units = |radians: f64| (radians * UNITS_PER_RADIAN).round() as i32;
        Self {
            kind: cart.kind.clone(),
            sequence: cart.sequence,
            position: Sketch::units(cart.position()),
            yaw: units(libm::atan2(-facing.x, facing.z)) as u16,
            pitch: units(libm::atan2(facing.y, facing.xz().norm())) as i16,
            rider: cart.rider,
            carriage,
            is_burning: !cart.state.fuel.is_zero(),
        }
    }
}

impl SeenCart {
    pub(super) fn new(sketch: CartSketch, tick: u64) -> Result<Self, NetError> {
        let CartSketch { kind, sequence, position, yaw, pitch, rider, carriage, is_burning } =
            sketch;
        let [yaw, pitch] = [f64::from(yaw), f64::from(pitch)].map(|it| it / UNITS_PER_RADIAN);
        // A turn by −yaw about Y, after one by −pitch about X.
        let [(sy, cy), (sp, cp)] = [yaw, pitch].map(|it| libm::sincos(-it / 2.0));
        let pose = Rotation::new(Quat { w: cy * cp, x: cy * sp, y: sy * cp, z: -sy * sp })
            .and_then(|turn| Pose::new(Sketch::point(position), Vec3::zeros(), turn))
            .map_err(NetError::protocol)?;
        let yaw_degrees = yaw.to_degrees() as f32;
        Ok(Self { kind, sequence, pose, yaw_degrees, rider, carriage, is_burning, tick })
    }
}

/// The cart that a player sits in. The player turns with it, so that each end of a connection has
/// the same angle between the two, however late it sees the cart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CartSeat {
    /// Which cart.
    pub cart: Uuid,
    /// The cart's yaw, as far as the player has turned with it.
    pub yaw_degrees: f32,
}

impl CartSeat {
    pub(super) fn of(cart: &Cart) -> Self {
        Self { cart: cart.id, yaw_degrees: cart.yaw_degrees() }
    }

    /// Takes the cart's new yaw, and turns its rider's as much.
    pub(super) fn turn(&mut self, yaw_degrees: f32, rider_degrees: &mut f32) {
        let turned = yaw_degrees - std::mem::replace(&mut self.yaw_degrees, yaw_degrees);
        *rider_degrees = (*rider_degrees + turned).rem_euclid(360.0);
    }

    /// That of a rider with this yaw in the world.
    pub(super) fn stance(&self, rider_degrees: f32) -> Stance {
        let yaw_degrees = rider_degrees - self.yaw_degrees;
        Stance { deck: Some(self.cart), feet: Vec3::y() * SEAT_HEIGHT, yaw_degrees }
    }
}
