use keel_contact::{Body, Carried, Obstacle};
use keel_model::{Pose, Vec3};
use keel_residency::Place;
use keel_voxel::{Key, ShapeKind};

use crate::{
    Action, Actor, Caller, CarrierId, Change, Host, Refusal, Server, actor::SURROUNDINGS,
    host::world, transaction::Undo,
};

impl Server {
    /// Puts a carrier at `pose` in `dimension`, which may be its own, with all its riders. The
    /// destination must be ticking and clear. If it is not yet loaded, this asks for it and is
    /// refused with [`Refusal::Paused`]: call again on later ticks. A step that was asked for is
    /// forgotten.
    pub fn transfer(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: CarrierId,
        dimension: &Key,
        pose: Pose,
    ) -> Result<(), Refusal> {
        self.transaction(host, |server, host| {
            let content = &*host.content();
            let reach = world(host, dimension)?.reach();
            let vessel = server.active(host, caller, Action::Steer, id)?;
            let (source, from) = (vessel.dimension().clone(), *vessel.carrier.pose());
            let rides = |actor: &Actor| actor.deck() == Some(id) && actor.walker.bounds().is_ok();
            let mut riders = Vec::new();
            world(host, &source)?.actors(vessel.bounds().grown(2.0 * SURROUNDINGS), &mut |actor| {
                riders.extend(rides(actor).then(|| (*actor, moved(*actor, &from, &pose))));
            });
            riders.sort_unstable_by_key(|(actor, _)| actor.id);
            let room = riders
                .iter()
                .fold(vessel.extent.placed(&pose), |room, (_, it)| room.union(it.bounds()));
            let destination =
                Place { dimension: dimension.clone(), area: room.grown(reach).area() };
            server.residency.reserve(id.uuid, &destination, host)?;

            let hull = server.fleet.find(id)?.body(ShapeKind::Collision, content).hull.clone();
            server.check_clear(host, dimension, &Body::new(id.uuid, &hull, pose), rides)?;
            for (before, after) in riders {
                server.check_room(host, dimension, id, &after)?;
                host.transfer_actor(&after, &source, dimension);
                server.log.undo.push(Undo::Transferred(
                    before.into(),
                    source.clone(),
                    dimension.clone(),
                ));
            }
            let step = server.change(id.uuid, content, |vessel, _| {
                vessel.carrier.relocate(dimension.clone(), pose)?;
                vessel.taken = None;
                Ok(vessel.step.take())
            })?;
            server.log.undo.push(Undo::Driven(id.uuid, step));
            server.announce(id.uuid, Change::Teleported);
            // The tickets follow at once, and those of the source are released.
            server.active(host, caller, Action::Steer, id).map(drop)
        })
    }

    /// Refuses if a rider would be inside anything but its own carrier.
    fn check_room(
        &mut self,
        host: &dyn Host,
        dimension: &Key,
        own: CarrierId,
        actor: &Actor,
    ) -> Result<(), Refusal> {
        let bounds = actor.walker.bounds()?;
        self.query(host, dimension, bounds, ShapeKind::Collision, |collider, scene| {
            let mut overlaps = collider.box_overlaps(&bounds, scene)?.iter();
            let foreign = overlaps.find(|it| it.obstacle != Obstacle::Body(own.uuid));
            foreign.map_or(Ok(()), |it| Err(Refusal::Obstructed(it.obstacle, it.obstacle_cell)))
        })?
    }
}

/// A rider at the same place on its carrier, when that goes from one pose to another.
pub(crate) fn moved(mut actor: Actor, from: &Pose, to: &Pose) -> Actor {
    let east = to.rotation().matrix() * from.rotation().matrix().transpose() * Vec3::x();
    actor
        .ride(&Carried { displacement: Vec3::zeros(), turn_radians: libm::atan2(-east.z, east.x) });
    actor.walker.feet = to.world_from_local(from.local_from_world(actor.walker.feet));
    actor
}
