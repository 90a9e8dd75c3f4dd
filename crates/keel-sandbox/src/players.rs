use keel_adapters::Stack;
use keel_model::{Uuid, Vec3};
use keel_residency::{ChunkStatus, Place};
use keel_store::Holder;
use keel_voxel::{BlockPos, ChunkArea, ChunkPos, Key, WORLD_BORDER};

use crate::{Error, Game, Sandbox, menus::OpenMenu};

/// All that is saved of a player.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// Where it is.
    pub dimension: Key,
    /// Where its feet are.
    pub position: Vec3,
    /// Its inventory, which the server reaches as that of [`Holder::Player`].
    pub slots: Vec<Option<Stack>>,
}

impl Player {
    /// The size of an inventory.
    pub const SLOTS: usize = 36;
}

/// A player in memory. One who has left stays until its file is durable.
pub(crate) struct Session {
    pub player: Player,
    pub menu: Option<OpenMenu>,
    pub online: bool,
    pub unsaved: bool,
}

pub(crate) fn block_at(point: Vec3) -> BlockPos {
    <[f64; 3]>::from(point).map(|coordinate| coordinate.floor() as i32).into()
}

impl Game {
    /// A player who is in the game.
    pub fn player(&self, uuid: Uuid) -> Option<&Player> {
        self.sessions.get(&uuid).filter(|session| session.online).map(|session| &session.player)
    }

    /// The players who are in the game, in UUID order.
    pub fn players(&self) -> impl Iterator<Item = (Uuid, &Player)> {
        self.sessions.keys().filter_map(|&uuid| Some((uuid, self.player(uuid)?)))
    }

    pub(crate) fn session(&mut self, uuid: Uuid) -> Result<&mut Session, Error> {
        self.sessions.get_mut(&uuid).filter(|session| session.online).ok_or(Error::NoPlayer(uuid))
    }

    fn check_spot(&self, dimension: &Key, position: Vec3) -> Result<(), Error> {
        self.dimension(dimension)?;
        let is_inside = position.iter().all(|it| it.abs() <= f64::from(WORLD_BORDER));
        if is_inside { Ok(()) } else { Err(Error::OutsideWorld(block_at(position))) }
    }
}

impl Sandbox {
    /// Lets a player in where it last was; a new one starts at `spawn` with nothing. The chunks and
    /// carriers around it arrive in the next ticks.
    pub fn join(&mut self, uuid: Uuid, dimension: &Key, spawn: Vec3) -> Result<(), Error> {
        self.game.check_spot(dimension, spawn)?;
        if self.game.player(uuid).is_some() {
            return Ok(());
        }
        if !self.game.sessions.contains_key(&uuid) {
            let saved = self.read_player(uuid)?;
            let unsaved = saved.is_none() || self.server.store().has_image(&Holder::Player(uuid));
            let player = saved.unwrap_or_else(|| Player {
                dimension: dimension.clone(),
                position: spawn,
                slots: vec![None; Player::SLOTS],
            });
            self.game.check_spot(&player.dimension, player.position)?;
            self.game.sessions.insert(uuid, Session { player, menu: None, online: false, unsaved });
        }
        self.game.sessions.entry(uuid).and_modify(|session| session.online = true);
        self.set_view(uuid, true);
        Ok(())
    }

    /// Takes a player out of the game. Its file is written in the next ticks.
    pub fn leave(&mut self, uuid: Uuid) -> Result<(), Error> {
        let session = self.game.session(uuid)?;
        (session.online, session.menu) = (false, None);
        self.set_view(uuid, false);
        Ok(())
    }

    /// Puts a player somewhere else, with its tickets and its watch on carriers.
    pub fn move_player(
        &mut self,
        uuid: Uuid,
        dimension: &Key,
        position: Vec3,
    ) -> Result<(), Error> {
        self.game.check_spot(dimension, position)?;
        let old = &self.game.session(uuid)?.player;
        let changes_chunk = old.dimension != *dimension
            || block_at(old.position).chunk() != block_at(position).chunk();
        if changes_chunk {
            self.set_view(uuid, false);
        }
        let Session { player, unsaved, .. } = self.game.session(uuid)?;
        (player.dimension, player.position, *unsaved) = (dimension.clone(), position, true);
        if changes_chunk {
            self.set_view(uuid, true);
        }
        Ok(())
    }

    /// Claims the chunks around a player and watches their carriers, or undoes that.
    pub(crate) fn set_view(&mut self, uuid: Uuid, sees: bool) {
        let Player { dimension: key, position, .. } = &self.game.sessions[&uuid].player;
        let ChunkPos { x, z } = block_at(*position).chunk();
        let within = |radius: i32| ChunkArea {
            min: ChunkPos::new(x - radius, z - radius),
            max: ChunkPos::new(x + radius, z + radius),
        };
        let Some(dimension) = self.game.dimensions.get_mut(key) else { return };
        let radius = i32::from(self.view_chunks);
        for (radius, level) in [(radius, ChunkStatus::Ticking), (radius + 1, ChunkStatus::Loaded)] {
            match sees {
                true => dimension.claims.add(within(radius), level),
                false => dimension.claims.subtract(within(radius), level),
            }
        }
        let place = Place { dimension: key.clone(), area: within(radius) };
        self.server.watch(uuid, (sees && !dimension.parked).then_some(place));
    }
}
