//! The actors that this tick's steps carry or push.

use keel_contact::{Body, Carried, Carry, Collider, Obstacle, Scene};
use keel_model::{Pose, Vec3};
use keel_voxel::Terrain;

use crate::{
    Actor, End,
    actor::SURROUNDINGS,
    lanes::Workshop,
    solver::{Member, Stop},
    survey::{Entrant, Outlook},
};

/// After so many rounds of shortening steps, a carrier that still crushes is held still.
const PATIENCE: usize = 6;

pub(crate) struct Rider {
    pub before: Actor,
    pub after: Actor,
    /// The later movers that could carry or push it too.
    pub others: Vec<usize>,
    trouble: Option<Box<Trouble>>,
    pub boxes: usize,
}

/// The movers that must stop for a rider's sake, and where.
struct Trouble {
    movers: Vec<usize>,
    stop: Stop,
}

impl Rider {
    #[inline]
    pub fn new(actor: Actor) -> Self {
        Self { before: actor, after: actor, others: Vec::new(), trouble: None, boxes: 0 }
    }
}

/// How far a rider may go with or before a mover whose parts go `travel` along each axis.
#[inline]
pub(crate) fn leeway(travel: f64) -> f64 {
    2.0 * travel + SURROUNDINGS
}

/// The steps as they stand in one round.
pub(crate) struct Round<'a> {
    pub entrants: &'a [Entrant],
    /// For each mover, the other entrants that its riders could meet.
    pub around: &'a [Vec<usize>],
    pub members: &'a [Member<'a>],
    pub stops: &'a [Stop],
    /// Where each mover ends.
    pub ends: &'a [Pose],
    /// Whether each mover's fraction differs from that of the round before.
    pub changed: &'a [bool],
    pub number: usize,
}

/// One rider's scene.
#[derive(Default)]
struct Lists<'a> {
    indices: Vec<usize>,
    bodies: Vec<Body<'a>>,
    fractions: Vec<f64>,
}

impl<'a> Round<'a> {
    /// Works out where each rider ends, and lists the stops that are needed if any has no room.
    pub fn carry(&self, outlooks: &mut [Outlook], shop: &mut Workshop) -> Vec<(usize, Stop)> {
        shop.run(outlooks, |collider, world, first, outlooks| {
            let mut lists = Lists::default();
            for (mover, Outlook { riders, is_troubled, .. }) in (first..).zip(outlooks) {
                riders
                    .iter_mut()
                    .for_each(|it| self.carry_one(it, mover, collider, world, &mut lists));
                *is_troubled = riders.iter().any(|rider| rider.trouble.is_some());
            }
        });
        let mut caps = Vec::new();
        let riders = outlooks.iter().filter(|it| it.is_troubled).flat_map(|it| &it.riders);
        for Trouble { movers, stop } in riders.filter_map(|rider| rider.trouble.as_deref()) {
            for &mover in movers.iter().filter(|&&mover| self.fraction(mover) > 0.0) {
                let shortens = stop.fraction < self.fraction(mover) && self.number < PATIENCE;
                let fraction = if shortens { stop.fraction } else { 0.0 };
                caps.push((mover, Stop { fraction, ..stop.clone() }));
            }
        }
        caps
    }

    #[inline]
    fn fraction(&self, member: usize) -> f64 {
        self.stops.get(member).map_or(0.0, |stop| stop.fraction)
    }

    fn carry_one(
        &self,
        rider: &mut Rider,
        mover: usize,
        collider: &mut Collider,
        terrain: &dyn Terrain,
        lists: &mut Lists<'a>,
    ) {
        let (Lists { indices, bodies, fractions }, entrants) = (lists, self.entrants);
        let movers = || std::iter::once(mover).chain(rider.others.iter().copied());
        let leeway = leeway(movers().map(|mover| entrants[mover].travel).fold(0.0, f64::max));
        let room = rider.before.bounds().grown(leeway);
        indices.clear();
        for mover in movers() {
            indices.push(mover);
            indices
                .extend(self.around[mover].iter().filter(|&&it| entrants[it].reach.meets(&room)));
        }
        indices.sort_unstable();
        indices.dedup();
        if self.number > 0 && !indices.iter().any(|&index| self.changed.get(index) == Some(&true)) {
            return;
        }
        bodies.clear();
        bodies.extend(indices.iter().map(|&index| self.members[index].body));
        fractions.clear();
        fractions.extend(indices.iter().map(|&index| self.fraction(index)));
        let scene = Scene { bodies, ..Scene::of_terrain(terrain) };
        let index_of =
            |uuid| indices.iter().copied().find(|&index| entrants[index].id.uuid == uuid);

        (rider.after, rider.trouble) = (rider.before, None);
        let actor = &mut rider.after;
        let Ok(bounds) = actor.walker.bounds() else { return };
        let deck_of = |actor: &Actor| {
            actor.deck().and_then(|id| index_of(id.uuid).filter(|&it| entrants[it].id == id))
        };
        if deck_of(actor).is_none()
            && let Ok(Some(support)) = collider.support(&bounds, SURROUNDINGS, &scene)
            && let Obstacle::Body(uuid) = support.obstacle
            && let Some(deck) = index_of(uuid)
        {
            let Entrant { id, was_moving, .. } = entrants[deck];
            actor.adopt(id, &self.members[deck].body.pose, support.gap, was_moving);
        }
        let deck = deck_of(actor);
        let end = deck.map(|deck| self.ends.get(deck).unwrap_or(&self.members[deck].body.pose));
        if let Some(((deck, end), berth)) =
            deck.zip(end).zip(actor.berth).filter(|_| actor.is_seated())
        {
            let turn_radians = self.members[deck].body.step.turn().y * self.fraction(deck);
            actor.ride(&Carried { displacement: Vec3::zeros(), turn_radians });
            actor.walker.feet = end.world_from_local(berth.local);
            return;
        }

        let mut carry_until = |time: f64| {
            fractions.iter_mut().for_each(|fraction| *fraction = fraction.min(time));
            let deck = deck.map(|it| entrants[it].id.uuid);
            let carry = collider.carry_box(&bounds, deck, &scene, fractions);
            rider.boxes += collider.spent().boxes;
            carry
        };
        let mut carry = carry_until(1.0);
        if actor.gives_way {
            if let Ok(Carry::Crushed(crush)) = &carry {
                carry = carry_until(crush.fraction);
            }
            carry = carry.map(|carry| match carry {
                Carry::Free(carried) if carried.displacement.amax() <= leeway => carry,
                _ => Carry::Free(Carried::default()),
            });
        }
        let crushing = |fraction| Stop { fraction, end: End::Crushing(rider.before.id) };
        let (movers, stop) = match carry {
            Ok(Carry::Free(carried)) if carried.displacement.amax() <= leeway => {
                actor.ride(&carried);
                if let Some((berth, end)) = actor.berth.as_mut().zip(end) {
                    berth.local = end.local_from_world(actor.walker.feet);
                }
                return;
            }
            // It would be flung further than its scene reaches.
            Ok(Carry::Free(_)) => (indices.clone(), crushing(0.0)),
            Ok(Carry::Crushed(crush)) => {
                (crush.by.into_iter().filter_map(index_of).collect(), crushing(crush.fraction))
            }
            Err(halt) => (indices.clone(), Stop { fraction: 0.0, end: End::Halted(halt) }),
        };
        rider.trouble = Some(Box::new(Trouble { movers, stop }));
    }
}
