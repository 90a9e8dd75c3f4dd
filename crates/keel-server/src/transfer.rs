use keel_contact::{Body, Carried, Collider, Obstacle, Scene};
use keel_model::{Pose, Step, Vec3};
use keel_residency::Place;
use keel_voxel::{Key, ShapeKind};

use crate::{
    Action, Actor, Caller, CarrierId, Change, Host, Refusal, Server,
    actor::{RIDERS_REACH, SURROUNDINGS},
    bounds::corner,
    host::world,
    transaction::Undo,
};

/// A rider is shifted out of its turned carrier by a whole number of these, up to half a block.
const NUDGE: f64 = 1.0 / 32.0;
const MOST_NUDGES: u32 = 16;

impl Server {
    /// Puts a carrier at `pose` in `dimension`, which may be its own, with all its riders. The
    /// destination must be ticking and clear, and each rider that does not give way must have room
    /// there. If it is not yet loaded, this asks for it and is refused with [`Refusal::Paused`]:
    /// call again on later ticks. A step that was asked for is forgotten.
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
            server.check_unmounted(id.uuid)?;
            let vessel = server.active(host, caller, Action::Steer, id)?;
            let (source, from) = (vessel.dimension().clone(), *vessel.carrier.pose());
            let (mut near, mut room) = (Vec::new(), vessel.extent.placed(&pose));
            let surroundings = vessel.bounds().grown(RIDERS_REACH);
            world(host, &source)?.actors(surroundings, &mut |actor| near.push(*actor));
            near.sort_unstable_by_key(|actor| actor.id);
            let hull = vessel.body(ShapeKind::Collision, content).hull.clone();
            let bodies = [from, pose].map(|pose| Body::new(id.uuid, &hull, pose));
            let mut riders = Vec::new();
            for before in near {
                if let Some(after) = server.take_along(host, &source, id, before, &bodies)? {
                    room = room.union(after.bounds());
                    riders.push((before, after));
                }
            }
            let destination =
                Place { dimension: dimension.clone(), area: room.grown(reach).area() };
            server.residency.reserve(id.uuid, &destination, host)?;

            let rides =
                |actor: &Actor| riders.binary_search_by_key(&actor.id, |it| it.0.id).is_ok();
            server.check_clear(host, dimension, &bodies[1], rides)?;
            for (before, after) in riders {
                if !after.gives_way {
                    server.check_room(host, dimension, id, &after)?;
                }
                host.transfer_actor(&after, &source, dimension);
                server.log.undo.push(Undo::Transferred(
                    before.into(),
                    source.clone(),
                    dimension.clone(),
                ));
            }
            let step = server.change(id.uuid, content, |vessel, _| {
                vessel.carrier.relocate(dimension.clone(), pose)?;
                (vessel.taken, vessel.lacked) = (None, None);
                Ok(vessel.step.take())
            })?;
            server.log.undo.push(Undo::Driven(id.uuid, step));
            server.announce(id.uuid, Change::Teleported);
            server.announce_life(id, crate::Life::Transferred);
            // The tickets follow at once, and those of the source are released.
            server.active(host, caller, Action::Steer, id).map(drop)
        })
    }

    /// What an actor near a carrier is after that has gone from one body to the other, if it rides.
    fn take_along(
        &mut self,
        host: &dyn Host,
        source: &Key,
        id: CarrierId,
        mut actor: Actor,
        [from, to]: &[Body; 2],
    ) -> Result<Option<Actor>, Refusal> {
        let Ok(bounds) = actor.walker.bounds() else { return Ok(None) };
        let is_free = actor.deck().is_none_or(|deck| self.id(deck.uuid) != Some(deck));
        let was_moving = self.fleet.find(id)?.last_step(self.now) != Step::STILL;
        let below = actor.bounds().stretched(Vec3::y() * -SURROUNDINGS);
        let is_over = is_free && below.meets(&self.fleet.find(id)?.bounds());
        let within = keel_contact::Aabb::new(below.min, below.max)?;
        self.query(host, source, within, ShapeKind::Collision, |collider, scene| {
            if is_over
                && let Ok(Some(support)) = collider.support(&bounds, SURROUNDINGS, scene)
                && support.obstacle == Obstacle::Body(id.uuid)
            {
                actor.adopt(id, &from.pose, support.gap, was_moving);
            }
            let Some(berth) = actor.berth.filter(|it| it.carrier == id) else { return Ok(None) };
            let mut after = moved(actor, &from.pose, &to.pose);
            if !actor.is_seated()
                && is_inside(&after, to, collider)?
                && !is_inside(&actor, from, collider)?
            {
                make_room(&mut after, to, collider)?;
                after.board(id, &to.pose, berth.hold);
            }
            Ok(Some(after))
        })?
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

fn is_inside(actor: &Actor, body: &Body, collider: &mut Collider) -> Result<bool, Refusal> {
    Ok(!collider.box_overlaps(&actor.walker.bounds()?, &Scene::of_bodies(&[*body]))?.is_empty())
}

/// An actor's box does not turn with its deck, and would pass through a cell that it ended in.
fn make_room(actor: &mut Actor, body: &Body, collider: &mut Collider) -> Result<(), Refusal> {
    let (feet, axes) = (actor.walker.feet, body.pose.rotation().matrix());
    // Along one of the carrier's axes for a floor or a wall, and along more where they meet.
    let ways = (0..27).map(|index| [index / 9 - 1, index / 3 % 3 - 1, index % 3 - 1]);
    let mut ways = Vec::from_iter(ways.map(|way| corner(way.into())));
    ways.sort_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
    for nudges in 1..=MOST_NUDGES {
        for way in &ways {
            actor.walker.feet = feet + axes * way * (NUDGE * f64::from(nudges));
            if !is_inside(actor, body, collider)? {
                return Ok(());
            }
        }
    }
    actor.walker.feet = feet;
    if actor.gives_way { Ok(()) } else { Err(Refusal::ActorInTheWay(actor.id)) }
}

/// A rider at the same place on its carrier, when that goes from one pose to another.
pub(crate) fn moved(mut actor: Actor, from: &Pose, to: &Pose) -> Actor {
    let east = to.rotation().matrix() * from.rotation().matrix().transpose() * Vec3::x();
    actor
        .ride(&Carried { displacement: Vec3::zeros(), turn_radians: libm::atan2(-east.z, east.x) });
    actor.walker.feet = to.world_from_local(from.local_from_world(actor.walker.feet));
    actor
}
