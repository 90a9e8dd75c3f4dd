//! rapier's character controller, set up to walk a carrier's merged boxes as fast as it can.

use keel_contact::Gait;
use parry3d_f64::{
    math::{Pose, Vector},
    partitioning::{Bvh, BvhBuildStrategy},
    query::DefaultQueryDispatcher,
    shape::Cuboid,
};
use rapier3d_f64::{
    control::{CharacterAutostep, CharacterLength, KinematicCharacterController},
    dynamics::RigidBodySet,
    geometry::{ColliderBuilder, ColliderSet},
    pipeline::{QueryFilter, QueryPipeline},
};

use super::parry::Boxes;

pub(super) const NAME: &str = "rapier's character controller";
/// The gap that the controller keeps. Its box is this much smaller all round, so it stops where
/// Keel's does.
pub(super) const SKIN: f64 = 0.01;

/// One collider for each merged box, in the carrier's own frame. There the tree is tight at any
/// rotation, and needs no update when the carrier moves.
pub(super) struct Deck {
    colliders: ColliderSet,
    tree: Bvh,
    no_bodies: RigidBodySet,
}

impl Deck {
    pub fn new(boxes: &Boxes) -> Self {
        let mut colliders = ColliderSet::new();
        for bounds in boxes.boxes() {
            let Vector { x, y, z } = bounds.half_extents();
            colliders.insert(ColliderBuilder::cuboid(x, y, z).translation(bounds.center()));
        }
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, boxes.boxes());
        Self { colliders, tree, no_bodies: RigidBodySet::new() }
    }
}

/// An actor's world-aligned box, and the controller that moves it.
pub(super) struct Character {
    controller: KinematicCharacterController,
    shape: Cuboid,
    centre_over_feet: Vector,
}

impl Character {
    pub fn new(gait: &Gait) -> Self {
        let half = Vector::new(gait.width.into(), gait.height.into(), gait.width.into()) / 2.0;
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(gait.step_height.into()),
                min_width: CharacterLength::Absolute(0.05),
                include_dynamic_bodies: true,
            }),
            // Vanilla falls off a ledge, and snapping would cost one more cast.
            snap_to_ground: None,
            ..KinematicCharacterController::default()
        };
        Self { controller, shape: Cuboid::new(half - SKIN), centre_over_feet: Vector::Y * half.y }
    }

    /// Where `feet` end after a move by `wish` on a deck at `pose`. All are in the world's frame.
    pub fn walk(&self, deck: &Deck, pose: &Pose, feet: Vector, wish: Vector) -> Vector {
        let local = pose.inv_mul(&Pose::from_translation(feet + self.centre_over_feet));
        let queries = QueryPipeline {
            dispatcher: &DefaultQueryDispatcher,
            bvh: &deck.tree,
            bodies: &deck.no_bodies,
            colliders: &deck.colliders,
            filter: QueryFilter::default(),
        };
        let controller =
            KinematicCharacterController { up: local.rotation * Vector::Y, ..self.controller };
        let moved =
            controller.move_shape(1.0, &queries, &self.shape, &local, local.rotation * wish, drop);
        feet + pose.rotation * moved.translation
    }
}
