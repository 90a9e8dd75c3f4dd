//! The game as the server sees it, and its tick.

use std::sync::Arc;

use anyhow::Result;
use keel_server::adapters::Stack;
use keel_server::contact::{WalkInput, Walker};
use keel_server::model::{Uuid, Vec3};
use keel_server::residency::{ChunkStatus, Place, Tickets};
use keel_server::store::{Disk, Holder, Image, Options, Store};
use keel_server::voxel::{BlockPos, ChunkArea, ChunkPos, Key};
use keel_server::{
    Actor, ActorMove, Assembly, Caller, CarrierId, Config, Content, Host, Intent, Selection,
    Server, TickReport, World,
};

use crate::content::Tiles;
use crate::pond::{Pond, Tile};
use crate::saves;

/// All of the game but the server, which borrows this for each call.
pub struct Game {
    /// The name of its one dimension.
    pub dimension: Key,
    /// That dimension.
    pub pond: Pond,
    /// What its tiles are.
    pub tiles: Arc<Tiles>,
    /// Where it is saved.
    pub disk: Arc<dyn Disk>,
    last_uuid: u128,
}

impl Game {
    /// Opens a saved game, or starts one.
    pub fn open(disk: Arc<dyn Disk>) -> Result<(Self, Server)> {
        let mut store = Store::open(disk.clone(), Options::default())?;
        let mut game = Self {
            dimension: Key::new("punt:pond")?,
            pond: Pond::generate(),
            tiles: Arc::default(),
            disk,
            // No two openings share a number, so no UUID comes twice.
            last_uuid: u128::from(store.opening()) << 64,
        };
        saves::load(&mut game, &mut store)?;
        let mut server = Server::new(store, Config::default(), &*game.tiles)?;

        // Carriers run where someone watches. A larger game calls this as each player moves.
        let area = ChunkArea { min: ChunkPos::new(0, 0), max: ChunkPos::new(1, 1) };
        server.watch(Uuid::nil(), Some(Place { dimension: game.dimension.clone(), area }));
        Ok((game, server))
    }

    /// Lays nine planks, puts a sailor on them, and makes them a carrier.
    pub fn launch_raft(&mut self, server: &mut Server) -> Result<CarrierId> {
        for it in 0..9 {
            self.pond.set([7 + it / 3, 1, 7 + it % 3], Tile::Plank);
        }
        let sailor = Actor::new(self.new_uuid(), Walker::new(Vec3::new(8.5, 2.0, 8.5)));
        self.pond.sailors.push(sailor);

        let planks = Selection::Box(BlockPos::new(7, 1, 7), BlockPos::new(9, 1, 9));
        let assembly = Assembly::new(self.dimension.clone(), planks);
        Ok(server.assemble(self, Caller::Game, &assembly)?)
    }

    /// Moves the carriers with their riders, and then lets each sailor make its own move.
    pub fn tick(&mut self, server: &mut Server) -> Result<TickReport> {
        let report = server.tick(self)?;
        // Nothing is lost if the disk fails, and the next tick tries again.
        report.save_error.iter().for_each(|error| eprintln!("cannot save: {error}"));

        let stand = |&sailor| ActorMove::new(sailor, Intent::Walk(WalkInput::default()));
        let mut moves = Vec::from_iter(self.pond.sailors.iter().map(stand));
        let dimension = self.dimension.clone();
        server.move_actors(self, &dimension, &mut moves)?;
        self.pond.sailors = moves.iter().map(|it| it.actor).collect();
        Ok(report)
    }
}

// The whole pond is always loaded, so there is no ticket to keep.
impl Tickets for Game {
    fn status(&self, dimension: &Key, chunk: ChunkPos) -> ChunkStatus {
        if *dimension == self.dimension && self.pond.chunks.contains_key(&[chunk.x, chunk.z]) {
            ChunkStatus::Ticking
        } else {
            ChunkStatus::Absent
        }
    }
}

impl Host for Game {
    fn content(&self) -> Arc<dyn Content> {
        self.tiles.clone()
    }

    fn world(&self, dimension: &Key) -> Option<&dyn World> {
        (*dimension == self.dimension).then_some(&self.pond)
    }

    fn world_mut(&mut self, dimension: &Key) -> Option<&mut dyn World> {
        (*dimension == self.dimension).then_some(&mut self.pond)
    }

    fn new_uuid(&mut self) -> Uuid {
        self.last_uuid += 1;
        Uuid::from_u128(self.last_uuid)
    }

    fn image(&mut self, holder: &Holder) -> Option<Image> {
        let Holder::Chunk { pos, .. } = holder else { return None };
        Some(saves::encode(self.pond.chunks.get(&[pos.x, pos.z])?).into())
    }

    fn drop_items(&mut self, _: &Key, _: Vec3, _: Vec<Stack>) -> Holder {
        unreachable!("with no `Content::drops`, the server refuses to break a cell")
    }
}
