//! Those who sail on the deck: a crew of players, wandering mobs, and cargo as item entities.

use anyhow::{Context, Result, bail, ensure};
use keel_contact::{Aabb, Halt, Obstacle, Overlap, WalkInput};
use keel_model::{Uuid, Vec3};
use keel_sandbox::{Entity, Kind, overworld};
use keel_server::{CarrierId, adapters::Stack};
use keel_voxel::{Key, ShapeKind};
use serde::Serialize;

use super::{deck, noise::Noise, sailor, ship::Ship, world::World};

const PLAYERS: u64 = 2;
const MOBS: usize = 3;
const CARGO: [(&str, u32); 3] =
    [("minecraft:wheat", 64), ("minecraft:iron_ingot", 32), ("minecraft:sugar", 16)];
/// A rider that has stopped the ship so many times is put ashore.
pub(super) const MOST_STOPS: usize = 5;
/// How far the second player's round of walking and jumping is ahead of the first's.
const STAGGER_TICKS: i32 = 30;

pub(super) struct Riders {
    all: Vec<Rider>,
    /// West of the start, where the ship never goes.
    shore: Vec3,
    clock: i32,
}

struct Rider {
    id: Uuid,
    kind: Kind,
    /// How many steps were cut short so as not to crush it.
    stops: usize,
    /// It is cargo that the ship has passed through, and may land inside a block.
    is_engulfed: bool,
}

/// A head count. Cargo is counted in entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Muster {
    pub players: usize,
    pub mobs: usize,
    pub cargo: usize,
}

/// What became of the riders.
#[derive(Serialize)]
pub(super) struct Roll {
    pub boarded: Muster,
    /// At the end, on the carrier or on the blocks that it became.
    pub aboard: Muster,
    pub put_ashore: usize,
    /// The items of the cargo, all of which are still in the world.
    pub cargo_items: u64,
}

impl Muster {
    pub fn total(self) -> usize {
        self.players + self.mobs + self.cargo
    }
}

impl Riders {
    /// Puts everyone on the deck, or nobody if there is nowhere to stand.
    pub fn board(world: &mut World, id: CarrierId, ship: &Ship) -> Result<Self> {
        let places = deck::standing_places(world, id, ship)?;
        // Entities do not collide with each other, so on a small deck they share places.
        let mut places = places.into_iter().cycle();
        let (sandbox, mut all) = (&mut world.sandbox, Vec::new());
        for (number, feet) in (0..PLAYERS).zip(places.by_ref()) {
            // The sandbox's own UUIDs start with its seed, which is 0.
            let id = Uuid::from_u64_pair(1, number);
            sandbox.join(id, &overworld(), feet)?;
            all.push(Rider { id, kind: Kind::Player, stops: 0, is_engulfed: false });
        }
        let mut kinds = vec![Kind::Mob { wanders: true }; MOBS];
        for (item, count) in CARGO {
            kinds.push(Kind::Item(Stack::new(Key::new(item)?, count)));
        }
        for (kind, feet) in kinds.into_iter().zip(places) {
            let id = sandbox.game.spawn(&overworld(), kind.clone(), feet, Vec3::zeros())?;
            all.push(Rider { id, kind, stops: 0, is_engulfed: false });
        }
        let shore = Vec3::new(-4.0 * ship.plan.radius() - 64.0, world.sky.into(), 0.0);
        Ok(Self { all, shore, clock: 0 })
    }

    /// Chooses the players' keys for the next tick.
    pub fn steer(&mut self, world: &mut World, id: CarrierId) -> Result<()> {
        self.clock += 1;
        for (number, player) in (0..).zip(self.players()) {
            let actor = entity(world, player)?.actor;
            let (clock, whims) =
                (self.clock + number * STAGGER_TICKS, Noise(player.as_u64_pair().1));
            let keys = world
                .look(id, |collider, _, ship| sailor::keys(&actor, clock, whims, collider, ship))?;
            world.sandbox.game.steer(player, keys)?;
        }
        Ok(())
    }

    /// Has the players let go of their keys.
    pub fn stand_by(&self, world: &mut World) -> Result<()> {
        self.players().try_for_each(|id| {
            let yaw_degrees = entity(world, id)?.actor.yaw_degrees;
            Ok(world.sandbox.game.steer(id, WalkInput { yaw_degrees, ..WalkInput::default() })?)
        })
    }

    /// Notes that the ship stopped for a rider. One that keeps stopping it is put ashore.
    pub fn stopped_for(&mut self, world: &mut World, id: Uuid) -> Result<()> {
        let rider = self.all.iter_mut().find(|rider| rider.id == id);
        let rider = rider.with_context(|| format!("{id} is in the way, and is no rider"))?;
        rider.stops += 1;
        if rider.stops >= MOST_STOPS {
            world.sandbox.game.teleport(id, &overworld(), self.shore)?;
        }
        Ok(())
    }

    /// Restarts the game and lets the players in again. Every rider must be where it was.
    pub fn restart(&self, world: World) -> Result<World> {
        let place = |world: &World, rider: &Rider| {
            entity(world, rider.id).map(|entity| (entity.feet(), entity.actor.berth))
        };
        let before: Vec<_> = self.all.iter().map(|it| place(&world, it)).collect::<Result<_>>()?;
        let mut world = world.restart()?;
        self.players().try_for_each(|id| world.sandbox.join(id, &overworld(), self.shore))?;
        for (rider, before) in self.all.iter().zip(before) {
            ensure!(place(&world, rider)? == before, "{} came back at another place", rider.name());
        }
        Ok(world)
    }

    /// Fails if a rider is inside the ship or the terrain. Only cargo may be in the ship, which does
    /// not stop for it.
    pub fn check_clear(&mut self, world: &mut World) -> Result<()> {
        for rider in self.all.iter_mut().filter(|rider| !rider.is_engulfed) {
            let actor = entity(world, rider.id)?.actor;
            match first_overlap(world, actor.walker.bounds()?)? {
                Ok(None) => {}
                Ok(Some(Overlap { obstacle: Obstacle::Body(_), .. })) if actor.gives_way => {
                    rider.is_engulfed = true;
                }
                Ok(Some(Overlap { depth, obstacle_cell, .. })) => {
                    bail!("{} is {depth} blocks deep in the block at {obstacle_cell}", rider.name())
                }
                // One that was left behind is in chunks that nobody keeps loaded.
                Err(Halt::Unavailable(_)) if actor.berth.is_none() => {}
                Err(halt) => return Err(halt.into()),
            }
        }
        Ok(())
    }

    /// Counts those for which `counts` holds. Fails if any is gone, or has changed its contents.
    pub fn muster(&self, world: &World, counts: impl Fn(&Entity) -> bool) -> Result<Muster> {
        let mut muster = Muster::default();
        for rider in &self.all {
            let entity = entity(world, rider.id)?;
            ensure!(entity.kind == rider.kind, "{} is now {:?}", rider.name(), entity.kind);
            *match rider.kind {
                Kind::Player => &mut muster.players,
                Kind::Item(_) => &mut muster.cargo,
                _ => &mut muster.mobs,
            } += usize::from(counts(entity));
        }
        Ok(muster)
    }

    /// The items that boarded as entities.
    pub fn cargo(&self) -> impl Iterator<Item = &Stack> {
        self.all.iter().filter_map(|rider| match &rider.kind {
            Kind::Item(stack) => Some(stack),
            _ => None,
        })
    }

    /// How many have been put ashore.
    pub fn put_ashore(&self) -> usize {
        self.all.iter().filter(|rider| rider.stops >= MOST_STOPS).count()
    }

    fn players(&self) -> impl Iterator<Item = Uuid> {
        self.all.iter().filter(|rider| rider.kind == Kind::Player).map(|rider| rider.id)
    }
}

impl Rider {
    fn name(&self) -> String {
        match &self.kind {
            Kind::Player => "a player".into(),
            Kind::Item(stack) => format!("the cargo of {}", stack.item),
            _ => "a mob".into(),
        }
    }
}

fn entity(world: &World, id: Uuid) -> Result<&Entity> {
    Ok(world.sandbox.game.entity(id).with_context(|| format!("rider {id} is gone"))?.1)
}

fn first_overlap(world: &mut World, bounds: Aabb) -> Result<Result<Option<Overlap>, Halt>> {
    let (server, game) = (&mut world.sandbox.server, &world.sandbox.game);
    Ok(server.query(game, &overworld(), bounds, ShapeKind::Collision, |collider, scene| {
        Ok(collider.box_overlaps(&bounds, scene)?.first().copied())
    })?)
}
