use std::{assert_matches, sync::Arc};

use keel_server::adapters::Stack;
use keel_server::model::{Step, Uuid, Vec3};
use keel_server::residency::{ChunkStatus, Tickets};
use keel_server::store::{Holder, Image, SimulatedDisk};
use keel_server::voxel::{BlockPos, ChunkPos, Key};
use keel_server::{
    Action, Assembly, Caller, Content, Endpoint, Host, Refusal, Selection, Server, World,
};
use punt::{game::Game, pond::Tile};

fn open() -> (Game, Server) {
    Game::open(Arc::new(SimulatedDisk::new(1))).unwrap()
}

#[test]
fn a_player_may_do_nothing() {
    let ((mut game, mut server), player) = (open(), Caller::Actor(Uuid::max()));
    let raft = game.launch_raft(&mut server).unwrap();
    let steered = server.drive(&game, player, raft, Step::STILL);
    assert_eq!(steered, Err(Refusal::Forbidden(Action::Steer)));

    let plank = BlockPos::new(1, 1, 1);
    game.pond.set(plank.to_array(), Tile::Plank);
    let assembly = Assembly::new(game.dimension.clone(), Selection::List(vec![plank]));
    assert_eq!(server.assemble(&mut game, player, &assembly), Err(Refusal::Protected(plank)));
}

#[test]
fn a_carrier_whose_drops_are_unknown_is_not_broken() {
    let (mut game, mut server) = open();
    let raft = game.launch_raft(&mut server).unwrap();
    assert_matches!(server.destroy(&mut game, Caller::Game, raft), Err(Refusal::Payload(..)));
    assert_eq!(server.carrier(raft).unwrap().cells().count(), 9);
}

/// A host that shows everyone to have an apple, and has forgotten `set_inventory`.
struct Forgetful(Game);

fn apple() -> Stack {
    Stack::new(Key::new("punt:apple").unwrap(), 1)
}

impl Tickets for Forgetful {
    fn status(&self, _: &Key, _: ChunkPos) -> ChunkStatus {
        ChunkStatus::Absent
    }
}

impl Host for Forgetful {
    fn inventory(&self, _: &Holder) -> Option<Vec<Option<Stack>>> {
        Some(vec![Some(apple()), None])
    }
    fn content(&self) -> Arc<dyn Content> {
        self.0.content()
    }
    fn world(&self, _: &Key) -> Option<&dyn World> {
        None
    }
    fn world_mut(&mut self, _: &Key) -> Option<&mut dyn World> {
        None
    }
    fn new_uuid(&mut self) -> Uuid {
        self.0.new_uuid()
    }
    fn image(&mut self, _: &Holder) -> Option<Image> {
        None
    }
    fn drop_items(&mut self, dimension: &Key, at: Vec3, stacks: Vec<Stack>) -> Holder {
        self.0.drop_items(dimension, at, stacks)
    }
}

#[test]
fn no_item_enters_or_leaves_an_inventory_that_is_not_written() {
    let ((game, mut server), player) = (open(), Holder::Player(Uuid::max()));
    let (host, pocket) = (&mut Forgetful(game), &Endpoint::Inventory(player.clone()));
    let refused = Err(Refusal::NoInventory(player));
    assert_eq!(server.extract_items(host, Caller::Game, pocket, &apple()), refused);
    assert_eq!(server.insert_items(host, Caller::Game, pocket, &apple()), refused);
}
