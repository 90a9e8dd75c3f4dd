//! Players, mobs, items and projectiles.
//!
//! Any but a player is saved with all the others that were spawned in the same chunk, its *home*.
//! So moving never takes one from one holder to another, however far a ship carries it.

mod behaviour;
mod crowd;
mod effects;
mod flight;

use std::collections::BTreeSet;

pub(crate) use behaviour::ABYSS;
pub(crate) use crowd::Crowd;
pub use effects::Inside;
use keel_adapters::Stack;
use keel_model::{Uuid, Vec3};
use keel_server::{
    Actor, Caller, Cart, CellId, Host,
    contact::{Gait, WalkInput, Walker},
};
use keel_store::Holder;
use keel_voxel::Key;

use crate::{Error, Game, Sandbox, players::block_at};

/// Something that moves through the world.
#[derive(Clone, Debug, PartialEq)]
pub struct Entity {
    /// Where it is, and on which deck.
    pub actor: Actor,
    /// What it is.
    pub kind: Kind,
    /// The keys that a player or mob holds. The yaw is the actor's.
    pub controls: WalkInput,
    /// How far it has fallen since it last stood, in the frame of its deck if it has one.
    pub fall_distance: f64,
    /// The damage that it has taken. Nothing in the sandbox dies.
    pub damage: f32,
    /// Ticks for which it will go on burning.
    pub fire_ticks: u32,
    /// Ticks that it has spent freezing.
    pub frozen_ticks: u32,
    /// What its next move is multiplied by, along each axis.
    pub slowed: Option<Vec3>,
    /// The cart that it sits in.
    pub riding: Option<Uuid>,
    /// Where it was before the carriers moved it in this tick.
    pub(crate) ridden_from: Option<Vec3>,
    /// Its client moves it. Whatever else puts it somewhere clears this.
    pub(crate) is_led: bool,
    pub(crate) home: Holder,
    /// It has changed since its holder was last marked as unsaved.
    pub(crate) is_stirred: bool,
}

/// What an entity is.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// It walks as it is [steered](Game::steer).
    Player,
    /// The same, or about as it likes, keeping away from edges and from oncoming carriers.
    Mob {
        /// Whether it steers itself.
        wanders: bool,
    },
    /// Items that fall and lie.
    Item(Stack),
    /// It sticks in what it hits.
    Arrow {
        /// Whether it has.
        stuck: bool,
    },
    /// It is gone when it hits anything.
    Snowball,
    /// It shows a cart to the players near it, and is not saved.
    Cart {
        /// Which cart.
        cart: Uuid,
        /// It is removed once the cart has another [number](Cart::sequence).
        sequence: u64,
    },
}

impl Kind {
    /// What a shape provider sees as the [`kind`](keel_server::inside::Actor::kind): 0 to 5, in the
    /// order of the variants.
    pub fn number(&self) -> u32 {
        match self {
            Self::Player => 0,
            Self::Mob { .. } => 1,
            Self::Item(_) => 2,
            Self::Arrow { .. } => 3,
            Self::Snowball => 4,
            Self::Cart { .. } => 5,
        }
    }
    pub(crate) fn gait(&self) -> Gait {
        let small = |side| Gait { width: side, height: side, step_height: 0.0, speed: 0.0 };
        match self {
            Self::Player => Gait::PLAYER,
            Self::Mob { .. } => Gait { speed: 0.05, ..Gait::PLAYER },
            Self::Item(_) | Self::Snowball => small(0.25),
            Self::Arrow { .. } => small(0.125),
            Self::Cart { .. } => Gait { height: Cart::HEIGHT, ..small(Cart::WIDTH) },
        }
    }
}

impl Entity {
    pub(crate) fn new(id: Uuid, kind: Kind, feet: Vec3, home: Holder) -> Self {
        let actor = Actor::new(id, Walker { gait: kind.gait(), ..Walker::new(feet) });
        let gives_way = !matches!(kind, Kind::Player | Kind::Mob { .. });
        Self {
            actor: Actor { gives_way, ..actor },
            kind,
            controls: WalkInput::default(),
            fall_distance: 0.0,
            damage: 0.0,
            fire_ticks: 0,
            frozen_ticks: 0,
            slowed: None,
            riding: None,
            ridden_from: None,
            is_led: false,
            home,
            is_stirred: true,
        }
    }

    /// The middle of its underside.
    pub fn feet(&self) -> Vec3 {
        self.actor.walker.feet
    }

    /// Where it looks from.
    pub fn eye(&self) -> Vec3 {
        self.feet() + Vec3::y() * Self::eye_height(&self.actor)
    }

    /// How far above its feet an actor looks from.
    pub fn eye_height(actor: &Actor) -> f64 {
        0.9 * f64::from(actor.walker.gait.height)
    }
}

/// The entities of one holder.
#[derive(Default)]
pub(crate) struct Home {
    pub members: BTreeSet<Uuid>,
    pub unsaved: bool,
}

impl Game {
    /// An entity and its dimension. A player's entity has the player's UUID.
    pub fn entity(&self, id: Uuid) -> Option<(&Key, &Entity)> {
        self.dimensions.iter().find_map(|(key, dimension)| Some((key, dimension.crowd.get(id)?)))
    }

    /// Adds a mob, an item or a projectile.
    pub fn spawn(
        &mut self,
        dimension: &Key,
        kind: Kind,
        feet: Vec3,
        velocity: Vec3,
    ) -> Result<Uuid, Error> {
        self.check_spot(dimension, feet)?;
        if matches!(kind, Kind::Player | Kind::Cart { .. })
            || !velocity.iter().all(|it| it.abs() <= Self::TOP_SPEED)
        {
            return Err(Error::BadEntity);
        }
        let (id, pos) = (self.new_uuid(), block_at(feet).chunk());
        let mut entity = Entity::new(id, kind, feet, self.home_for(dimension, pos));
        entity.actor.walker.velocity = velocity;
        self.add(dimension, entity)?;
        Ok(id)
    }

    /// The most blocks a tick, along any axis, at which an entity may be spawned.
    pub const TOP_SPEED: f64 = 16.0;

    /// Has a player or mob hold these keys from now on, and face the input's yaw. That then turns
    /// with its deck.
    pub fn steer(&mut self, id: Uuid, input: WalkInput) -> Result<(), Error> {
        if !input.yaw_degrees.is_finite() {
            return Err(Error::BadEntity);
        }
        self.edit_entity(id, |entity| {
            (entity.controls, entity.actor.yaw_degrees) = (input, input.yaw_degrees)
        })
    }

    /// Puts an entity somewhere else, at rest, on no deck and in no cart.
    pub fn teleport(&mut self, id: Uuid, dimension: &Key, feet: Vec3) -> Result<(), Error> {
        self.check_spot(dimension, feet)?;
        if self.entity(id).is_some_and(|(_, it)| matches!(it.kind, Kind::Cart { .. })) {
            return Err(Error::BadEntity);
        }
        let (_, mut entity) = self.take(id).ok_or(Error::NoEntity(id))?;
        let walker = Walker { gait: entity.kind.gait(), ..Walker::new(feet) };
        (entity.actor.walker, entity.actor.berth, entity.fall_distance) = (walker, None, 0.0);
        entity.riding = None;
        self.add(dimension, entity)
    }

    /// Has a passenger get up.
    pub fn leave_seat(&mut self, id: Uuid) -> Result<(), Error> {
        self.edit_entity(id, |entity| {
            entity.actor.leave_seat();
            entity.is_led = false;
        })
    }

    /// Why each file of entities that could not be read was not. Its entities are absent.
    pub fn lost_entities(&self) -> impl Iterator<Item = &Error> {
        self.lost_homes.values()
    }

    /// That of the chunk or, if its file is damaged, of the next one to the south.
    pub(crate) fn home_for(&self, dimension: &Key, mut pos: keel_voxel::ChunkPos) -> Holder {
        let home = |pos| Holder::Entities { dimension: dimension.clone(), pos };
        while self.lost_homes.contains_key(&home(pos)) {
            pos.z = pos.z.wrapping_add(1);
        }
        home(pos)
    }

    pub(crate) fn set_led(&mut self, id: Uuid, is_led: bool) {
        _ = self.edit_entity(id, |entity| {
            (entity.is_led, entity.controls) = (is_led, Default::default())
        });
    }

    pub(crate) fn edit_entity<T>(
        &mut self,
        id: Uuid,
        edit: impl FnOnce(&mut Entity) -> T,
    ) -> Result<T, Error> {
        let mut crowds = self.dimensions.values_mut().map(|dimension| &mut dimension.crowd);
        let found = crowds.find_map(|crowd| Some((crowd.index_of(id)?, crowd)));
        found.map(|(index, crowd)| crowd.edit(index, edit)).ok_or(Error::NoEntity(id))
    }

    pub(crate) fn add(&mut self, dimension: &Key, entity: Entity) -> Result<(), Error> {
        self.dimension(dimension)?;
        if let Holder::Entities { .. } = entity.home {
            self.homes.entry(entity.home.clone()).or_default().members.insert(entity.actor.id);
        }
        self.mark_unsaved(&entity.home);
        self.dimension_mut(dimension)?.crowd.insert(Entity {
            ridden_from: None,
            is_led: false,
            ..entity
        });
        Ok(())
    }

    pub(crate) fn take(&mut self, id: Uuid) -> Option<(Key, Entity)> {
        let mut dimensions = self.dimensions.iter_mut();
        let (key, entity) =
            dimensions.find_map(|(key, it)| Some((key.clone(), it.crowd.remove(id)?)))?;
        self.homes.get_mut(&entity.home).map(|home| home.members.remove(&id));
        self.mark_unsaved(&entity.home);
        Some((key, entity))
    }

    /// Marks the holders of all entities that have changed as unsaved.
    pub(crate) fn note_stirred(&mut self) {
        let crowds = self.dimensions.values_mut().map(|dimension| &mut dimension.crowd);
        let holders = Vec::from_iter(crowds.flat_map(Crowd::calm));
        holders.iter().for_each(|holder| self.mark_unsaved(holder));
    }
}

impl Sandbox {
    /// Seats a player or mob on top of a cell.
    pub fn seat(&mut self, id: Uuid, cell: CellId) -> Result<(), Error> {
        let (dimension, entity) = self.game.entity(id).ok_or(Error::NoEntity(id))?;
        if self.server.carrier(cell.carrier)?.identity().dimension != *dimension {
            return Err(keel_server::Refusal::OutOfReach.into());
        }
        let (mut actor, on_top) = (entity.actor, Vec3::new(0.5, 1.0, 0.5));
        self.server.seat(&mut self.game, Caller::Actor(id), &mut actor, cell, on_top)?;
        self.game.edit_entity(id, |entity| (entity.actor, entity.is_led) = (actor, false))
    }

    /// Brings in an entity that was saved or absent, at its berth or in its cart if that still exists.
    pub(crate) fn bring_back(&mut self, saved_in: &Key, mut entity: Entity) -> Result<(), Error> {
        let cart = self.server.cart_of(entity.actor.id).inspect(|cart| entity.sit_in(cart));
        let aboard_in = self.server.rejoin(&mut entity.actor).or(cart.map(|it| it.dimension));
        let dimension = aboard_in.as_ref().unwrap_or(saved_in);
        self.game.check_spot(dimension, entity.feet())?;
        self.game.add(dimension, entity)
    }
}
