//! Finds what is near each carrier that moves: other carriers, and actors.

use keel_model::{Step, Uuid, Vec3};
use keel_residency::Residency;
use keel_voxel::Key;

use crate::{
    Actor, Bounds, CarrierId, Content, Server, World,
    actor::{RIDERS_REACH, SURROUNDINGS},
    fleet::Fleet,
    lanes::Workshop,
    riders::{Rider, leeway},
};

/// A carrier in this tick's motion.
#[derive(Clone, Copy)]
pub(crate) struct Entrant {
    pub id: CarrierId,
    pub step: Step,
    /// Whether it moved in the tick before.
    pub was_moving: bool,
    /// All that it may pass through.
    pub reach: Bounds,
    /// The furthest that any part of it goes along an axis.
    pub travel: f64,
}

impl Entrant {
    pub fn still(id: CarrierId, bounds: Bounds) -> Self {
        Self { id, step: Step::STILL, was_moving: false, reach: bounds, travel: 0.0 }
    }

    /// Whether it could carry or push an actor.
    #[inline]
    fn concerns(&self, actor: &Actor) -> bool {
        if actor.deck() == Some(self.id) {
            return actor.bounds().meets(&self.reach.grown(RIDERS_REACH));
        }
        !actor.is_seated() && actor.bounds().stretched(Vec3::y() * -SURROUNDINGS).meets(&self.reach)
    }
}

/// What is near one mover.
#[derive(Default)]
pub(crate) struct Outlook {
    /// The other entrants that it or its riders could meet.
    pub around: Vec<usize>,
    /// The actors that it is the first mover to concern.
    pub riders: Vec<Rider>,
    /// Whether any of them has no room.
    pub is_troubled: bool,
    /// Carriers that do not move, and are yet to be entered.
    strangers: Vec<(Uuid, Bounds)>,
}

impl Server {
    /// `entrants` are the movers, in UUID order. The still carriers near them are added.
    pub(crate) fn survey(
        &mut self,
        world: &dyn World,
        content: &dyn Content,
        dimension: &Key,
        entrants: &mut Vec<Entrant>,
    ) -> Vec<Outlook> {
        let mut outlooks = Vec::from_iter(entrants.iter().map(|_| Outlook::default()));
        let lookout =
            Lookout { movers: entrants, fleet: &self.fleet, residency: &self.residency, dimension };
        let colliders = self.colliders.entry(dimension.clone()).or_default();
        Workshop::new(world, colliders, &self.config).run(
            &mut outlooks,
            |_, world, first, outlooks| {
                let mut near = Vec::new();
                (first..)
                    .zip(outlooks)
                    .for_each(|(mover, it)| lookout.fill(it, mover, world, &mut near));
            },
        );

        for outlook in &mut outlooks {
            for (uuid, room) in outlook.strangers.drain(..) {
                self.invite(content, uuid);
                let vessel =
                    self.fleet.loaded_mut(uuid).filter(|vessel| vessel.bounds().meets(&room));
                let Some(vessel) = vessel else { continue };
                if vessel.entry.0 != self.now {
                    vessel.entry = (self.now, entrants.len());
                    entrants.push(Entrant::still(vessel.id(), vessel.bounds()));
                }
                outlook.around.push(vessel.entry.1);
            }
        }
        outlooks
    }
}

/// What the threads read.
struct Lookout<'a> {
    movers: &'a [Entrant],
    fleet: &'a Fleet,
    residency: &'a Residency,
    dimension: &'a Key,
}

impl Lookout<'_> {
    fn fill(&self, outlook: &mut Outlook, mover: usize, world: &dyn World, near: &mut Vec<Uuid>) {
        let (own, Outlook { around, riders, strangers, .. }) = (&self.movers[mover], outlook);
        let (mut room, margin) = (own.reach, leeway(own.travel).max(RIDERS_REACH));
        world.actors(own.reach.grown(RIDERS_REACH), &mut |actor| {
            // An actor with invalid values fails its own moves too, and is left alone.
            if own.concerns(actor) && actor.walker.bounds().is_ok() {
                room = room.union(actor.bounds().grown(margin));
                riders.push(Rider::new(*actor));
            }
        });
        self.residency.near(self.dimension, room.area(), near);
        for &uuid in near.iter().filter(|&&uuid| uuid != own.id.uuid) {
            let entry = self.fleet.loaded(uuid).map(|vessel| vessel.entry.1);
            match entry.filter(|&it| self.movers.get(it).is_some_and(|it| it.id.uuid == uuid)) {
                Some(other) => {
                    around.extend(self.movers[other].reach.meets(&room).then_some(other))
                }
                None => strangers.push((uuid, room)),
            }
        }
        riders.retain_mut(|rider| {
            rider
                .others
                .extend(around.iter().filter(|&&other| self.movers[other].concerns(&rider.before)));
            rider.others.first().is_none_or(|&other| other > mover)
        });
    }
}
