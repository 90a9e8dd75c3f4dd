//! Entities as clients see them.

use keel_model::{Pose, Uuid, Vec3};
use keel_server::{Actor, Footing};
use keel_voxel::Key;
use serde::{Deserialize, Serialize};

use super::wire::spelled;

/// An entity, with what a renderer needs to move it smoothly.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What it is.
    pub look: Look,
    /// Where it is.
    pub stance: Stance,
    /// Where it was until then.
    pub earlier: Stance,
    /// The server's tick in which it got there. For the client's own player, the number of its
    /// stride.
    pub tick: u64,
}

/// What an entity is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Look {
    /// A player with this name.
    Player(String),
    /// A mob.
    Mob,
    /// So many of an item.
    Item(#[serde(with = "spelled")] Key, u32),
    /// An arrow.
    Arrow,
    /// A snowball.
    Snowball,
}

/// A place and a heading, relative to the deck if there is one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stance {
    /// The carrier or the cart that it rides.
    pub deck: Option<Uuid>,
    /// The middle of its underside.
    pub feet: Vec3,
    /// 0 faces +Z, and 90 faces −X.
    pub yaw_degrees: f32,
}

impl Stance {
    /// That of an actor whose deck, if it has one, is at `pose`.
    pub(crate) fn of(actor: &Actor, pose: Option<&Pose>) -> Self {
        let Footing { deck, feet, .. } = Footing::of(actor);
        Self { deck, feet, yaw_degrees: actor.yaw_degrees - pose.map_or(0.0, yaw_degrees) }
    }

    /// The feet and the yaw in the world. `poses` tells where a carrier or a cart is drawn.
    pub fn in_world(&self, poses: impl Fn(Uuid) -> Option<Pose>) -> Option<(Vec3, f32)> {
        let pose = self.deck.map_or(Some(Pose::IDENTITY), poses)?;
        Some((pose.world_from_local(self.feet), self.yaw_degrees + yaw_degrees(&pose)))
    }
}

impl Figure {
    /// The feet and the yaw in the world, `share` of the way from the earlier stance to the latest.
    /// Give the `poses` at which the carriers are drawn, and a rider never slips on its deck. There
    /// is none while its deck has not arrived.
    pub fn at(&self, share: f64, poses: impl Fn(Uuid) -> Option<Pose>) -> Option<(Vec3, f32)> {
        let (to, to_yaw) = self.stance.in_world(&poses)?;
        let (from, from_yaw) = self.earlier.in_world(&poses).unwrap_or((to, to_yaw));
        let (turn, share) =
            ((to_yaw - from_yaw + 180.0).rem_euclid(360.0) - 180.0, share.clamp(0.0, 1.0));
        Some((from.lerp(&to, share), (from_yaw + turn * share as f32).rem_euclid(360.0)))
    }
}

/// The yaw of a carrier's +Z.
fn yaw_degrees(pose: &Pose) -> f32 {
    let ahead = pose.rotation().matrix() * Vec3::z();
    libm::atan2(-ahead.x, ahead.z).to_degrees() as f32
}
