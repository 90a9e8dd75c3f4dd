//! Seats, and finding the deck again after an absence.

use keel_model::Vec3;
use keel_voxel::Key;

use crate::{
    Action, Actor, Berth, Bounds, Caller, CellId, Hold, Host, Refusal, Server, bounds::corner,
    host::world,
};

impl Server {
    /// Makes an actor a passenger of `cell`, with its feet at `offset` from the cell's lowest
    /// corner, each component from −1 to 2. A cell seats one. The actor stays until
    /// [`Actor::leave_seat`], or until the cell or the carrier is gone.
    pub fn seat(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        actor: &mut Actor,
        cell: CellId,
        offset: Vec3,
    ) -> Result<(), Refusal> {
        let vessel = self.active(host, caller, Action::Use, cell.carrier)?;
        cell.find(&vessel.carrier)?;
        if !offset.iter().all(|component| (-1.0..=2.0).contains(component)) {
            return Err(Refusal::OutOfReach);
        }
        let (local, hold) = (corner(cell.pos) + offset, Hold::Seated(cell.pos, cell.epoch));
        let (feet, mut sitter) = (vessel.carrier.pose().world_from_local(local), None);
        world(host, vessel.dimension())?.actors(Bounds::of_point(feet).grown(6.0), &mut |other| {
            let sits = other.berth.is_some_and(|it| (it.carrier, it.hold) == (cell.carrier, hold));
            sitter =
                sitter.or(Some(other.id).filter(|&id| sits && id != actor.id && !other.gives_way));
        });
        sitter.map_or(Ok(()), |id| Err(Refusal::ActorInTheWay(id)))?;
        (actor.walker.feet, actor.walker.velocity) = (feet, Vec3::zeros());
        actor.berth = Some(Berth { carrier: cell.carrier, local, hold });
        Ok(())
    }

    /// Puts an actor that has just been loaded back at its berth, wherever the carrier now is, and
    /// tells in which dimension. The carrier need not be resident; until it is, the actor is held.
    /// With no such carrier, the actor loses its berth and stays where it was saved.
    pub fn rejoin(&self, actor: &mut Actor) -> Option<Key> {
        let berth = actor.berth.take().filter(|it| self.id(it.carrier.uuid) == Some(it.carrier))?;
        let (dimension, pose) = match self.fleet.loaded(berth.carrier.uuid) {
            Some(vessel) => (vessel.dimension(), vessel.carrier.pose()),
            None => {
                let stored = self.store.carrier(berth.carrier.uuid)?.summary()?;
                (&stored.dimension, &stored.pose)
            }
        };
        let feet = pose.world_from_local(berth.local);
        keel_contact::Aabb::new(feet, feet).ok()?;
        // Rounding must not move one whose deck has not.
        if (feet - actor.walker.feet).amax() > 1e-8 {
            actor.walker.feet = feet;
        }
        actor.berth = Some(berth);
        Some(dimension.clone())
    }
}
