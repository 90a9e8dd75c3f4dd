//! The server's feed of changes.

use keel_server::{CellId, Change, Refusal, Spoils};

use crate::harbour::*;

fn changes(world: &mut Sandbox) -> Vec<Change> {
    world.server.take_changes().unwrap().list.into_iter().map(|(_, change)| change).collect()
}

#[test]
fn the_feed_tells_of_a_carrier_s_whole_life() {
    let mut harbour = Harbour::new();
    harbour.fill([0, 70, 0], [0, 70, 0], "keel:counter");
    let id = harbour.lift([0, 70, 0], [0, 70, 0]);
    let world = harbour.world();
    assert_eq!(changes(world), [Change::Made]);
    (0..3).for_each(|_| _ = world.tick().unwrap());
    world.server.drive(&world.game, Caller::Game, id, step(vec(0.1, 0.0, 0.0), 0.0)).unwrap();
    world.tick().unwrap();
    assert_eq!(changes(world), [Change::Moved, Change::Revised, Change::Cell([0; 3].into())]);
    let pose = Pose::at(vec(5.0, 70.0, 5.0)).unwrap();
    world.server.transfer(&mut world.game, Caller::Game, id, &overworld(), pose).unwrap();
    assert_eq!(changes(world), [Change::Teleported, Change::Revised]);

    world.park(&overworld()).unwrap();
    assert_eq!(changes(world), [Change::Unloaded]);
    world.unpark(&overworld()).unwrap();
    world.server.wake(id);
    (0..5).for_each(|_| _ = world.tick().unwrap());
    assert_eq!(changes(world)[0], Change::Loaded);
    world.server.disassemble(&mut world.game, Caller::Game, id).unwrap();
    assert_eq!(changes(world), [Change::Removed]);
}

#[test]
fn nothing_leaves_before_the_root_commit_or_after_a_roll_back() {
    let mut harbour = Harbour::new();
    let id = harbour.barge(1);
    let world = harbour.world();
    changes(world);
    let Sandbox { server, game, .. } = world;
    let [kept, undone] =
        [0, 1].map(|x| CellId::of(server.carrier(id).unwrap(), [x, 0, 0].into()).unwrap());
    let outer = server.begin().unwrap();
    server.mine(game, Caller::Game, kept, Spoils::Drop).unwrap();
    let inner = server.begin().unwrap();
    server.mine(game, Caller::Game, undone, Spoils::Drop).unwrap();
    server.destroy(game, Caller::Game, id).unwrap();
    server.roll_back(game, inner);
    assert_eq!(server.take_changes(), Err(Refusal::SavepointOpen));
    server.keep(game, outer);
    assert_eq!(changes(world), [Change::Revised, Change::Cell(kept.pos)]);

    world.server.keep_changes(false).unwrap();
    world.server.mine(&mut world.game, Caller::Game, undone, Spoils::Drop).unwrap();
    assert_eq!(changes(world), []);
    world.server.keep_changes(true).unwrap();
    assert_eq!(changes(world), [Change::Loaded]);
}
