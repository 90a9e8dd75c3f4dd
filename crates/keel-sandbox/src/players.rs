use std::collections::BTreeSet;

use keel_adapters::Stack;
use keel_model::{Uuid, Vec3};
use keel_residency::{ChunkStatus, Place};
use keel_server::CarrierId;
use keel_store::Holder;
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key, WORLD_BORDER};

use crate::{Entity, Error, Game, Kind, Sandbox, menus::OpenMenu};

/// What a player has besides its [`Entity`].
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// Its inventory, which the server reaches as that of [`Holder::Player`].
    pub slots: Vec<Option<Stack>>,
    /// The carriers that it may steer and change even as a guest.
    pub owns: BTreeSet<CarrierId>,
}

impl Player {
    /// The size of an inventory.
    pub const SLOTS: usize = 36;
}

/// A player in memory. One who has left stays until its file is durable.
pub(crate) struct Session {
    pub player: Player,
    pub menu: Option<OpenMenu>,
    /// It may only use the carriers that it does not own.
    pub is_guest: bool,
    /// Its entity, while that is not in the world.
    pub absent: Option<(Key, Entity)>,
    /// The chunk around which it holds tickets.
    pub view: Option<(Key, ChunkPos)>,
    pub unsaved: bool,
}

pub(crate) fn block_at(point: Vec3) -> BlockPos {
    <[f64; 3]>::from(point).map(|coordinate| coordinate.floor() as i32).into()
}

impl Game {
    /// A player who is in the game.
    pub fn player(&self, uuid: Uuid) -> Option<&Player> {
        self.sessions
            .get(&uuid)
            .filter(|session| session.absent.is_none())
            .map(|session| &session.player)
    }

    /// The players who are in the game, in UUID order.
    pub fn players(&self) -> impl Iterator<Item = (Uuid, &Player)> {
        self.sessions.keys().filter_map(|&uuid| Some((uuid, self.player(uuid)?)))
    }

    pub(crate) fn session(&mut self, uuid: Uuid) -> Result<&mut Session, Error> {
        self.sessions
            .get_mut(&uuid)
            .filter(|session| session.absent.is_none())
            .ok_or(Error::NoPlayer(uuid))
    }

    pub(crate) fn check_spot(&self, dimension: &Key, position: Vec3) -> Result<(), Error> {
        self.dimension(dimension)?;
        let is_inside = position.iter().all(|it| it.abs() <= f64::from(WORLD_BORDER));
        if is_inside { Ok(()) } else { Err(Error::OutsideWorld(block_at(position))) }
    }
}

impl Sandbox {
    /// Lets a player in where it last was, or at the same place on the deck that it was on. A new
    /// one starts at `spawn` with nothing. The chunks and carriers around it arrive in the next ticks.
    pub fn join(&mut self, uuid: Uuid, dimension: &Key, spawn: Vec3) -> Result<(), Error> {
        self.game.check_spot(dimension, spawn)?;
        if self.game.player(uuid).is_some() {
            return Ok(());
        }
        if self.game.entity(uuid).is_some() {
            return Err(Error::BadEntity);
        }
        if !self.game.sessions.contains_key(&uuid) {
            let (player, absent) = self.read_player(uuid)?.unwrap_or_else(|| {
                let entity = Entity::new(uuid, Kind::Player, spawn, Holder::Player(uuid));
                (
                    Player { slots: vec![None; Player::SLOTS], owns: BTreeSet::new() },
                    (dimension.clone(), entity),
                )
            });
            let session = Session {
                player,
                menu: None,
                is_guest: false,
                absent: Some(absent),
                view: None,
                unsaved: false,
            };
            self.game.sessions.insert(uuid, session);
        }
        if let Some((saved_in, entity)) = self.game.sessions[&uuid].absent.clone() {
            self.bring_back(&saved_in, entity)?;
            self.game.sessions.entry(uuid).and_modify(|session| session.absent = None);
        }
        self.follow_players();
        Ok(())
    }

    /// Takes a player out of the game. Its file is written in the next ticks.
    pub fn leave(&mut self, uuid: Uuid) -> Result<(), Error> {
        self.game.session(uuid)?.menu = None;
        self.free_seats();
        self.release_controls(uuid);
        let absent = self.game.take(uuid).map(|(key, entity)| {
            (key, Entity { controls: Default::default(), riding: None, ..entity })
        });
        self.game.session(uuid)?.absent = absent;
        self.set_view(uuid, None);
        Ok(())
    }

    /// Makes a player who is in the game an owner of a carrier, or no longer one. That is saved in
    /// the same commit as the other changes of this tick, such as the carrier's assembly.
    pub fn set_owner(&mut self, player: Uuid, id: CarrierId, owns: bool) -> Result<(), Error> {
        let session = self.game.session(player)?;
        session.player.owns.retain(|&it| it != id && self.server.status(it.uuid).is_some());
        session.player.owns.extend(owns.then_some(id));
        session.unsaved = true;
        self.server.store_mut().link(Holder::Player(player));
        Ok(())
    }

    /// Has each player's tickets and its watch on carriers catch up with its entity.
    pub(crate) fn follow_players(&mut self) {
        let strayed = self.game.sessions.iter().filter_map(|(&uuid, session)| {
            let (dimension, entity) = self.game.entity(uuid)?;
            let view = Some((dimension.clone(), block_at(entity.feet()).chunk()));
            (view != session.view).then_some((uuid, view))
        });
        Vec::from_iter(strayed).into_iter().for_each(|(uuid, view)| self.set_view(uuid, view));
    }

    /// Claims the chunks around one, and watches their carriers, in place of the player's last.
    pub(crate) fn set_view(&mut self, uuid: Uuid, view: Option<(Key, ChunkPos)>) {
        let Some(session) = self.game.sessions.get_mut(&uuid) else { return };
        let old = std::mem::replace(&mut session.view, view.clone());
        let (radius, mut watched) = (i32::from(self.view_chunks), None);
        for ((key, ChunkPos { x, z }), sees) in
            view.map(|it| (it, true)).into_iter().chain(old.map(|it| (it, false)))
        {
            let within = |radius: i32| ChunkArea {
                min: ChunkPos::new(x - radius, z - radius),
                max: ChunkPos::new(x + radius, z + radius),
            };
            let Some(dimension) = self.game.dimensions.get_mut(&key) else { continue };
            for (radius, level) in
                [(radius, ChunkStatus::Ticking), (radius + 1, ChunkStatus::Loaded)]
            {
                match sees {
                    true => dimension.claims.add(within(radius), level),
                    false => dimension.claims.subtract(within(radius), level),
                }
            }
            if sees && !dimension.parked {
                watched = Some(Place { dimension: key, area: within(radius) });
            }
        }
        self.server.watch(uuid, watched);
    }
}
