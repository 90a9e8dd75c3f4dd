use keel_contact::{Aabb, MovingBox, Scene, Sweep};
use keel_model::{Step, Vec3};
use keel_voxel::{Key, ShapeKind};

use crate::{
    CarrierId, Host, Refusal, Server, bounds::Bounds, host::world, lanes::Workshop, solver,
};

impl Server {
    /// The furthest that [`carrier_in_the_way`](Self::carrier_in_the_way) looks ahead.
    pub const MAX_FORECAST_TICKS: u32 = 40;

    /// For a pathfinder: a carrier that fills part of `space` now, or will within `ticks` if it
    /// keeps repeating its last step. It goes by real boxes, so the gaps in a parked carrier are
    /// free. Where a query has no answer, the carrier counts as in the way.
    pub fn carrier_in_the_way(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        space: Aabb,
        ticks: u32,
    ) -> Result<Option<CarrierId>, Refusal> {
        let (world, content) = (world(host, dimension)?, &*host.content());
        let (ticks, bounds) = (ticks.min(Self::MAX_FORECAST_TICKS), Bounds::from(space));
        let mut near = Vec::new();
        self.load_near(content, dimension, &bounds, &mut near);
        let furthest = self.top_speed * f64::from(ticks);
        self.residency.near(dimension, bounds.grown(furthest).area(), &mut near);

        let colliders = self.colliders.entry(dimension.clone()).or_default();
        let mut workshop = Workshop::new(world, colliders, &self.config);
        let (collider, still) = (workshop.collider(), MovingBox::new(space, Vec3::zeros())?);
        let mut vessels = near.iter().filter_map(|&uuid| self.fleet.loaded(uuid));
        let found = vessels.find(|vessel| {
            let step = vessel.last_step(self.now);
            let mut body = vessel.body(ShapeKind::Collision, content).stepping(step);
            let fills = collider.box_overlaps(&space, &Scene::of_bodies(&[body])) != Ok(&[]);
            fills
                || (0..if step == Step::STILL { 0 } else { ticks }).any(|_| {
                    let sweep = collider.sweep_box(&still, &Scene::of_bodies(&[body]));
                    body = solver::from(&body, 1.0).stepping(step);
                    sweep != Sweep::Clear
                })
        });
        Ok(found.map(|vessel| vessel.id()))
    }
}
