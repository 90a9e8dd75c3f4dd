//! Names the cell that a player, projectile or blast has met, in a way that can be checked later.

use keel_contact::{Aabb, NearCell, Obstacle, Ray, RayHit, Scene};
use keel_model::{Carrier, Vec3};
use keel_voxel::{BlockPos, Direction, Key, ShapeKind};

use crate::{
    Action, Caller, CellId, Host, Refusal, Server,
    bounds::{Bounds, corner},
};

/// How far a hit's point may be from its cell's shape, or behind another one.
pub(crate) const SLACK: f64 = 1e-3;

/// A place on a carried cell, as someone saw it. It may come from a client or a mod, so act on it
/// only through [`Server::validate`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellHit {
    /// Which cell.
    pub cell: CellId,
    /// The carrier's revision at the time.
    pub revision: u64,
    /// Where, in the carrier's coordinates, so that it moves with the cell.
    pub point_local: Vec3,
    /// Which way the surface faces, in the carrier's axes.
    pub face: Direction,
}

impl CellHit {
    /// Where a block that is placed against this face goes.
    pub fn beside(&self) -> BlockPos {
        self.cell.pos.neighbour(self.face)
    }

    pub(crate) fn new(carrier: &Carrier, pos: BlockPos, point: Vec3, normal: Vec3) -> Option<Self> {
        let normal = carrier.pose().rotation().matrix().transpose() * normal;
        let along = |face: &Direction| corner(face.offset().into()).dot(&normal);
        Some(Self {
            cell: CellId::of(carrier, pos)?,
            revision: carrier.revision(),
            point_local: carrier.pose().local_from_world(point),
            face: Direction::ALL.into_iter().max_by(|a, b| along(a).total_cmp(&along(b)))?,
        })
    }
}

/// What a ray met first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    /// The distance, and the point and normal in the world.
    pub hit: RayHit,
    /// The handle of the cell, or `None` if the ray met the terrain.
    pub cell: Option<CellHit>,
}

impl Server {
    /// The first block or cell along a line. Use and mining take [`ShapeKind::Selection`];
    /// projectiles, and the line of a melee attack, take [`ShapeKind::Collision`].
    pub fn cast_ray(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        from: Vec3,
        to: Vec3,
        shapes: ShapeKind,
    ) -> Result<Option<Aim>, Refusal> {
        if from == to {
            return Ok(None);
        }
        let ray = Ray::new(from, to - from, (to - from).norm())?;
        let within = Aabb::new(from.inf(&to), from.sup(&to))?;
        let hit =
            self.query(host, dimension, within, shapes, |it, scene| it.cast_ray(&ray, scene))??;
        Ok(hit.map(|hit| {
            let carrier = self.carrier_of(hit.obstacle);
            let cell = carrier.and_then(|it| CellHit::new(it, hit.cell, hit.point, hit.normal));
            Aim { hit, cell }
        }))
    }

    /// For a blast: each carried cell with a collision box within `radius` of `centre`, nearest
    /// first, and with its point that is nearest.
    pub fn cells_within(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        centre: Vec3,
        radius: f64,
    ) -> Result<Vec<CellHit>, Refusal> {
        let within = Aabb::new(centre.add_scalar(-radius), centre.add_scalar(radius))?;
        let mut near =
            self.query(host, dimension, within, ShapeKind::Collision, |collider, scene| {
                collider
                    .cells_within(centre, radius, &Scene::of_bodies(scene.bodies))
                    .map(<[_]>::to_vec)
            })??;
        near.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let content = host.content();
        let hits = near.into_iter().filter_map(|NearCell { obstacle, cell, .. }| {
            let carrier = self.carrier_of(obstacle)?;
            let from_corner = carrier.pose().local_from_world(centre) - corner(cell);
            let shape = content.shape(carrier.cell(cell)?, ShapeKind::Collision);
            let points = shape
                .boxes()
                .iter()
                .map(|it| from_corner.sup(&it.min().into()).inf(&it.max().into()));
            let gap = |point: &Vec3| (point - from_corner).norm_squared();
            let nearest = points.min_by(|a, b| gap(a).total_cmp(&gap(b)))?;
            let point = carrier.pose().world_from_local(corner(cell) + nearest);
            CellHit::new(carrier, cell, point, centre - point)
        });
        Ok(hits.collect())
    }

    fn carrier_of(&self, obstacle: Obstacle) -> Option<&Carrier> {
        let Obstacle::Body(uuid) = obstacle else { return None };
        Some(&self.fleet.loaded(uuid)?.carrier)
    }

    /// The cell of a hit, if a caller whose eye is at `eye` in `dimension` may now do `action` to
    /// it. The carrier may have moved since; but the cell must be the same one in the same state,
    /// and the point must be on it, within `reach` and in sight.
    #[expect(clippy::too_many_arguments, reason = "each is one thing that is checked")]
    pub fn validate(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        action: Action,
        hit: &CellHit,
        dimension: &Key,
        eye: Vec3,
        reach: f64,
    ) -> Result<CellId, Refusal> {
        let shapes = self.check_hit(host, caller, action, hit)?;
        let vessel = self.fleet.find(hit.cell.carrier)?;
        let point = vessel.carrier.pose().world_from_local(hit.point_local);
        let distance = (point - eye).norm();
        if !(vessel.dimension() == dimension && distance <= reach) {
            return Err(Refusal::OutOfReach);
        }
        match self.cast_ray(host, dimension, eye, point, shapes)? {
            Some(first)
                if first.hit.distance < distance - SLACK
                    && first.cell.is_none_or(|other| other.cell != hit.cell) =>
            {
                Err(Refusal::Obstructed(first.hit.obstacle, first.hit.cell))
            }
            _ => Ok(hit.cell),
        }
    }

    /// Checks all of a hit but the line to it, and tells on which of the cell's shapes it is.
    pub(crate) fn check_hit(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        action: Action,
        hit: &CellHit,
    ) -> Result<ShapeKind, Refusal> {
        let (content, pos) = (host.content(), hit.cell.pos);
        let vessel = self.active(host, caller, action, hit.cell.carrier)?;
        let cell = hit.cell.find(&vessel.carrier)?;
        if !(vessel.reshaped_at(pos)..=vessel.carrier.revision()).contains(&hit.revision) {
            return Err(Refusal::StaleHit);
        }
        let in_cell = Bounds::of_point(hit.point_local - corner(pos)).grown(SLACK);
        let is_on = |kind| {
            let shape = content.shape(cell, kind);
            let mut boxes = shape.boxes().iter();
            boxes.any(|it| Bounds { min: it.min().into(), max: it.max().into() }.meets(&in_cell))
        };
        let mut kinds = [ShapeKind::Selection, ShapeKind::Collision].into_iter();
        kinds.find(|&kind| is_on(kind)).ok_or(Refusal::OutOfReach)
    }
}
