//! Geometry questions about one dimension: its terrain and its carriers.

use keel_contact::{Aabb, Body, Collider, Scene};
use keel_model::Uuid;
use keel_voxel::{Key, ShapeKind};

use crate::{Actor, Content, Host, Refusal, Server, bounds::Bounds, host::world, lanes::Workshop};

impl Server {
    /// Lends a collider and a scene of the terrain and of every carrier that reaches into
    /// `within`, dormant ones included. Answers about anything outside it are incomplete.
    pub fn query<T>(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        within: Aabb,
        shapes: ShapeKind,
        ask: impl FnOnce(&mut Collider, &Scene) -> T,
    ) -> Result<T, Refusal> {
        let (world, content) = (world(host, dimension)?, &*host.content());
        let (within, mut near) = (Bounds::from(within), Vec::new());
        self.load_near(content, dimension, &within, &mut near);
        let vessels = near.iter().filter_map(|&uuid| self.fleet.loaded(uuid));
        let vessels = vessels.filter(|vessel| vessel.bounds().meets(&within));
        let bodies = Vec::from_iter(vessels.map(|vessel| vessel.body(shapes, content)));
        let colliders = self.colliders.entry(dimension.clone()).or_default();
        let mut workshop = Workshop::new(world, colliders, &self.config);
        Ok(ask(workshop.collider(), &Scene { terrain: Some(world), shapes, bodies: &bodies }))
    }

    /// Refuses if `body` overlaps the terrain, a carrier other than its own, or an actor that is
    /// not `exempt` and does not give way.
    pub(crate) fn check_clear(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        body: &Body,
        exempt: impl Fn(&Actor) -> bool,
    ) -> Result<(), Refusal> {
        let Some(within) = body.swept_bounds() else { return Ok(()) };
        let mut actors = Vec::new();
        world(host, dimension)?.actors(within.into(), &mut |actor| {
            if !actor.gives_way && !exempt(actor) {
                actors.extend(actor.walker.bounds().map(|bounds| (actor.id, bounds)));
            }
        });
        actors.sort_unstable_by_key(|&(id, _)| id);
        self.query(host, dimension, within, ShapeKind::Collision, |collider, scene| {
            for (id, bounds) in actors {
                if !collider.box_overlaps(&bounds, &Scene::of_bodies(&[*body]))?.is_empty() {
                    return Err(Refusal::ActorInTheWay(id));
                }
            }
            let others = Vec::from_iter(scene.bodies.iter().filter(|it| it.id != body.id).copied());
            match collider.overlaps(body, &Scene { bodies: &others, ..*scene })? {
                [] => Ok(()),
                [first, ..] => Err(Refusal::Obstructed(first.obstacle, first.obstacle_cell)),
            }
        })?
    }

    /// Fills `near` with the carriers over the chunks of `bounds`, and loads those that are not
    /// in memory: a dormant carrier is as solid as any other.
    #[inline]
    pub(crate) fn load_near(
        &mut self,
        content: &dyn Content,
        dimension: &Key,
        bounds: &Bounds,
        near: &mut Vec<Uuid>,
    ) {
        self.residency.near(dimension, bounds.area(), near);
        near.iter().for_each(|&uuid| self.invite(content, uuid));
    }
}
