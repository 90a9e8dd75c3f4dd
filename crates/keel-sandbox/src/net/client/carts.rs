//! The carts in range, and the one that the player rides.

use std::collections::BTreeMap;

use keel_model::{Pose, Uuid, Vec3};
use keel_server::Cart;

use super::Client;
use crate::{
    Sandbox,
    net::{SeenCart, Spot},
    rails::SEAT_HEIGHT,
};

impl Client {
    /// The carts in range.
    pub fn carts(&self) -> &BTreeMap<Uuid, SeenCart> {
        &self.carts
    }

    /// The cart that the player sits in. It is the deck of the player's
    /// [figure](Self::own_figure), and may not be among the [carts](Self::carts) yet.
    pub fn riding(&self) -> Option<Uuid> {
        self.prediction.seat.map(|seat| seat.cart)
    }

    /// The first cart within reach of a camera, other than the player's own, unless a block or a
    /// cell is nearer. `poses` is as for [`aim_from`](Self::aim_from), and gives carts too.
    pub fn aim_at_cart(
        &mut self,
        eye: Vec3,
        direction: Vec3,
        poses: impl Fn(Uuid) -> Option<Pose>,
    ) -> Option<Uuid> {
        let direction = direction.try_normalize(0.0)?;
        let others = self.carts.iter().filter(|(uuid, _)| self.riding() != Some(**uuid));
        let hits = others.filter_map(|(&uuid, cart)| {
            Some((entry(&poses(uuid).unwrap_or(cart.pose), eye, direction)?, uuid))
        });
        let (distance, cart) = hits.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let block = self.aim_from(eye, direction, &poses).and_then(|spot| match spot {
            Spot::Block(_, point, _) => Some(point),
            Spot::Cell(hit) => {
                let uuid = hit.cell.carrier.uuid;
                let pose = poses(uuid).or(self.course()?.sighting(uuid).map(|it| it.pose))?;
                Some(pose.world_from_local(hit.point_local))
            }
        });
        block.is_none_or(|point| distance <= (point - eye).norm()).then_some(cart)
    }

    /// Puts a rider's course where its cart was last seen.
    pub(super) fn follow_cart(&mut self) {
        if let Some(seat) = &mut self.prediction.seat
            && let Some(cart) = self.carts.get(&seat.cart)
            && let Some(course) = &mut self.prediction.course
        {
            course.actor.walker.feet = cart.pose.translation() + Vec3::y() * SEAT_HEIGHT;
            seat.turn(cart.yaw_degrees, &mut course.actor.yaw_degrees);
        }
    }
}

/// How far along a ray, within reach, the box of a cart at `pose` begins: 0 from inside it.
fn entry(pose: &Pose, eye: Vec3, direction: Vec3) -> Option<f64> {
    let size = Vec3::new(Cart::WIDTH.into(), Cart::HEIGHT.into(), Cart::WIDTH.into());
    let from = pose.local_from_world(eye) - Vec3::y() * size.y / 2.0;
    let way = pose.rotation().matrix().tr_mul(&direction);
    // The slab test. Along an axis on which the ray does not move, both ends are infinite.
    let [low, high] = [-0.5, 0.5].map(|side| (size * side - from).component_div(&way));
    let (near, far) = (low.inf(&high).max().max(0.0), low.sup(&high).min());
    (near <= far.min(Sandbox::REACH)).then_some(near)
}
