//! Finds what a player looks at.

use keel_model::{Pose, Uuid, Vec3, centre};
use keel_server::{
    CellHit, CellId, Stage,
    contact::{Aabb, Obstacle, Ray, RayHit, Scene},
};
use keel_voxel::{Direction, ShapeKind};

use super::Client;
use crate::{Entity, Sandbox, net::Spot};

impl Client {
    /// Where the player looks from, among the carriers as its [course](Self::course) has them.
    pub fn eye(&self) -> Option<Vec3> {
        let actor = &self.course()?.actor;
        Some(actor.walker.feet + Vec3::y() * Entity::eye_height(actor))
    }

    /// Whether the player would fit with its feet at a point, in chunks that have arrived.
    pub fn has_room(&mut self, feet: Vec3) -> bool {
        let Some(course) = &self.prediction.course else { return false };
        let (bounds, shift) = (course.actor.bounds(), feet - course.actor.walker.feet);
        let bodies = course.bodies(&self.world, ShapeKind::Collision);
        let scene = Scene { bodies: &bodies, ..Scene::of_terrain(self.world.terrain()) };
        // What only touches it is not in the way.
        let [min, max] = [bounds.min.add_scalar(1e-4), bounds.max.add_scalar(-1e-4)];
        Aabb::new(min + shift, max + shift).is_ok_and(|it| {
            self.prediction.collider.box_overlaps(&it, &scene).is_ok_and(<[_]>::is_empty)
        })
    }

    /// The first block or cell within reach of the [eye](Self::eye) in a direction.
    pub fn aim(&mut self, direction: Vec3) -> Option<Spot> {
        self.aim_from(self.eye()?, direction, |_| None)
    }

    /// The same from a camera, with each carrier where `poses` says that it is drawn, or else
    /// where the course has it.
    pub fn aim_from(
        &mut self,
        eye: Vec3,
        direction: Vec3,
        poses: impl Fn(Uuid) -> Option<Pose>,
    ) -> Option<Spot> {
        let (course, shapes) = (self.prediction.course.as_ref()?, ShapeKind::Selection);
        let mut bodies = course.bodies(&self.world, shapes);
        bodies.iter_mut().for_each(|body| body.pose = poses(body.id).unwrap_or(body.pose));
        let scene = Scene { terrain: Some(self.world.terrain()), shapes, bodies: &bodies };
        let ray = Ray::new(eye, direction, Sandbox::REACH).ok()?;
        let RayHit { obstacle, cell: pos, point, normal, .. } =
            self.prediction.collider.cast_ray(&ray, &scene).ok()??;
        let Obstacle::Body(uuid) = obstacle else {
            // A shape may reach outside its block.
            let [min, max] = [-0.5, 0.5].map(|half| centre(pos).add_scalar(half));
            return Some(Spot::Block(pos, point.sup(&min).inf(&max), face(normal)?));
        };
        let (pose, carrier) =
            (bodies.iter().find(|it| it.id == uuid)?.pose, course.sighting(uuid)?.carrier);
        let replica = self.world.replica(carrier)?;
        Some(Spot::Cell(CellHit {
            cell: CellId { carrier, pos, epoch: replica.cell(pos)?.epoch },
            revision: replica.revision(),
            point_local: pose.local_from_world(point),
            face: face(pose.rotation().matrix().tr_mul(&normal))?,
        }))
    }
}

fn face(normal: Vec3) -> Option<Direction> {
    Direction::from_offset(normal.map(|component| component.round() as i32).into())
}
