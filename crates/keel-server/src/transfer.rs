use keel_model::Pose;
use keel_residency::Place;
use keel_voxel::{Key, ShapeKind};

use crate::{Action, Caller, CarrierId, Host, Refusal, Server, host::world, transaction::Undo};

impl Server {
    /// Puts a carrier at `pose` in `dimension`, which may be its own. The destination must be
    /// ticking and clear. If it is not yet loaded, this asks for it and is refused with
    /// [`Refusal::Paused`]: call again on later ticks. A step that was asked for is forgotten.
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
            let extent = server.active(host, caller, Action::Steer, id)?.extent;
            let area = extent.placed(&pose).grown(reach).area();
            server.residency.reserve(
                id.uuid,
                &Place { dimension: dimension.clone(), area },
                host,
            )?;

            let hull = server.fleet.find(id)?.body(ShapeKind::Collision, content).hull.clone();
            server.check_clear(host, dimension, &keel_contact::Body::new(id.uuid, &hull, pose))?;
            let step = server.change(id.uuid, content, |vessel, _| {
                vessel.carrier.relocate(dimension.clone(), pose)?;
                Ok(vessel.step.take())
            })?;
            server.log.undo.push(Undo::Driven(id.uuid, step));
            // The tickets follow at once, and those of the source are released.
            server.active(host, caller, Action::Steer, id).map(drop)
        })
    }
}
