//! What blocks and fluids do to the entities inside them, in the world and aboard.

use std::{collections::BTreeSet, ops::ControlFlow};

use keel_model::{Uuid, Vec3};
use keel_server::inside::{
    Actor, Body, Collector, Contact, Effect, HostSide, Movement, Providers, Queued, Shapes, Sweep,
    Touch,
};
use keel_server::{Course, Path};
use keel_voxel::{Key, StateId};

use super::{Entity, Kind};
use crate::{
    Catalog, Error, Sandbox,
    content::{Hazard, LAVA},
};

/// The blocks whose inside is not their whole cube.
const SHAPED: [&str; 6] = [
    "end_portal",
    "lava_cauldron",
    "powder_snow",
    "powder_snow_cauldron",
    "tripwire",
    "water_cauldron",
];
const FIRE_TICKS: u32 = 160;
const LAVA_TICKS: u32 = 300;
const FROZEN_TICKS: u32 = 140;

/// The one inside-block sweep that serves every kind of entity.
pub struct Inside {
    /// The shape of each state, and the budget of the mods that provide any.
    pub shapes: Shapes,
    sweep: Sweep,
    /// An action is an amount of damage.
    collector: Collector<f32>,
    contacts: Vec<(Uuid, Contact)>,
}

impl Inside {
    pub(crate) fn new(catalog: &Catalog, side: HostSide) -> Self {
        let states =
            SHAPED.into_iter().flat_map(|name| catalog.states_of(&format!("minecraft:{name}")));
        let shapes = Shapes::new(side, Default::default()).with_vanilla(catalog, states);
        Self {
            shapes: shapes.expect("vanilla's ids are small"),

            sweep: Sweep::new(),
            collector: Collector::new(),
            contacts: Vec::new(),
        }
    }

    /// Each entity's contacts in the last tick, in order.
    pub fn contacts(&self) -> &[(Uuid, Contact)] {
        &self.contacts
    }

    /// What the blocks along a stride multiply the player's next move by. It changes nothing, and
    /// passes over the states that are `deferred` to the server.
    pub(crate) fn slowing(
        &mut self,
        path: &Path,
        catalog: &Catalog,
        providers: &mut dyn Providers,
        deferred: &BTreeSet<StateId>,
    ) -> Option<Vec3> {
        let Course { actor, fall_distance, .. } = path.after;
        let points = [path.ridden_from, path.start, actor.walker.feet];
        let (actor, movements) = way(actor, &Kind::Player, *fall_distance, points)?;
        let tick = self.sweep.begin(&actor, &movements);
        let contacts = path.sweep_inside(tick, &mut self.shapes, providers).ok()?;
        let blocks = contacts.iter().filter_map(|it| it.block).filter(|it| !deferred.contains(it));
        blocks.rev().find_map(|state| catalog.hazard(state)?.slowing())
    }

    pub(crate) fn next_tick(&mut self) {
        self.shapes.next_tick();
        self.contacts.clear();
    }
}

/// What a tick's contacts change.
#[derive(Clone, Copy, PartialEq)]
struct Condition {
    damage: f32,
    fire_ticks: u32,
    frozen_ticks: u32,
    fall_distance: f64,
    slowed: Option<Vec3>,
}

impl Sandbox {
    /// Acts on an entity whose own move in this tick began at `start`.
    pub(super) fn feel_blocks(&mut self, key: &Key, id: Uuid, start: Vec3) -> Result<(), Error> {
        let Some(entity) = self.game.dimension(key)?.crowd.get(id) else { return Ok(()) };
        let points = [entity.ridden_from.unwrap_or(start), start, entity.feet()];
        let path = way(&entity.actor, &entity.kind, entity.fall_distance, points);
        let Some((actor, movements)) = path else { return Ok(()) };
        let Inside { shapes, sweep, collector, contacts: trace } = &mut self.inside;
        let tick = sweep.begin(&actor, &movements);

        // Beside a chunk that is not loaded, it feels nothing until that arrives.
        let contacts = self
            .server
            .sweep_inside(
                &self.game,
                key,
                tick,
                shapes,
                &mut self.game.mods.shapes(self.game.catalog()),
            )
            .unwrap_or_default();
        trace.extend(contacts.iter().map(|&contact| (id, contact)));

        let Entity { damage, fire_ticks, frozen_ticks, fall_distance, slowed, .. } = *entity;
        let before = Condition { damage, fire_ticks, frozen_ticks, fall_distance, slowed };
        let mut now = Condition { slowed: None, ..before };
        now.damage += f32::from(fire_ticks % 20 == 1);
        now.fire_ticks = fire_ticks.saturating_sub(1);
        collector.gather(contacts, |_, touch, collector| {
            now.touch(touch, |state| self.game.catalog.hazard(state), collector);
            ControlFlow::Continue(())
        });
        let mut freezes = false;
        for queued in collector.finish() {
            match queued {
                Queued::Action(damage) => now.damage += damage,
                Queued::Effect(Effect::Freeze) => freezes = true,
                Queued::Effect(Effect::ClearFreeze) => (freezes, now.frozen_ticks) = (false, 0),
                Queued::Effect(Effect::FireIgnite) => {
                    now.fire_ticks = now.fire_ticks.max(FIRE_TICKS)
                }
                Queued::Effect(Effect::LavaIgnite) => {
                    now.fire_ticks = now.fire_ticks.max(LAVA_TICKS)
                }
                Queued::Effect(Effect::Extinguish) => now.fire_ticks = 0,
            }
        }
        let thawed = now.frozen_ticks.saturating_sub(2);
        now.frozen_ticks =
            if freezes { now.frozen_ticks.min(FROZEN_TICKS - 1) + 1 } else { thawed };
        if now == before && entity.ridden_from.is_none() {
            return Ok(());
        }
        self.game.edit_entity(id, |it| {
            (it.damage, it.fire_ticks, it.frozen_ticks) =
                (now.damage, now.fire_ticks, now.frozen_ticks);
            (it.fall_distance, it.slowed, it.ridden_from) = (now.fall_distance, now.slowed, None);
        })
    }
}

impl Condition {
    fn touch(
        &mut self,
        touch: Touch,
        hazard: impl Fn(StateId) -> Option<Hazard>,
        collector: &mut Collector<f32>,
    ) {
        let mut burn = |effect, damage| {
            collector.queue(Effect::ClearFreeze);
            collector.queue(effect);
            collector.after(effect, damage);
        };
        match touch {
            Touch::Fluid(fluid) if fluid.kind == LAVA => burn(Effect::LavaIgnite, 4.0),
            Touch::Fluid(_) => {
                self.fall_distance = 0.0;
                collector.queue(Effect::Extinguish);
            }
            Touch::Block(state) => match hazard(state) {
                Some(Hazard::Fire) => burn(Effect::FireIgnite, 1.0),
                Some(Hazard::LavaCauldron) => burn(Effect::LavaIgnite, 4.0),
                Some(Hazard::Cactus) => self.damage += 1.0,
                Some(hazard @ Hazard::Cobweb) => self.slow(hazard),
                Some(hazard @ Hazard::PowderSnow) => {
                    self.slow(hazard);
                    collector.queue(Effect::Freeze);
                    collector.queue(Effect::Extinguish);
                }
                None => {}
            },
        }
    }

    fn slow(&mut self, hazard: Hazard) {
        (self.slowed, self.fall_distance) = (hazard.slowing(), 0.0);
    }
}

impl Hazard {
    fn slowing(self) -> Option<Vec3> {
        match self {
            Self::Cobweb => Some(Vec3::new(0.25, 0.05, 0.25)),
            Self::PowderSnow => Some(Vec3::new(0.9, 1.5, 0.9)),
            _ => None,
        }
    }
}

/// What a deck did to an entity, and then what it did.
fn way(
    actor: &keel_server::Actor,
    kind: &Kind,
    fall_distance: f64,
    [ridden_from, start, end]: [Vec3; 3],
) -> Option<(Actor, [Movement; 2])> {
    let own = match kind {
        Kind::Arrow { .. } | Kind::Snowball => Movement::straight(start.into(), end.into()),
        _ => Movement::by_axis(start.into(), end.into(), (end - start).into()),
    };
    let (ride, gait) = (Movement::ride(ridden_from.into(), start.into()), actor.walker.gait);
    let actor = Actor::new(actor.id.as_u128(), Body::new(gait.width, gait.height).ok()?);
    Some((Actor { kind: kind.number(), fall_distance, ..actor }, [ride.ok()?, own.ok()?]))
}
