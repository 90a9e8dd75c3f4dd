//! Several changes as one.

use crate::yard::*;

#[test]
fn a_rollback_undoes_every_kind_of_change_and_the_host_hears_of_none() {
    let mut yard = Yard::new().around([0; 3]);
    yard.join(PLAYER, &overworld(), vec(0.0, 90.0, 0.0)).unwrap();
    yard.set([0, 64, 0], "stone");
    yard.set([0, 65, 0], "lever[face=floor]");
    yard.stock([5, 64, 0], "chest", [stack("coal", 20)]);
    yard.set([6, 64, 0], "stone");
    let ids = [
        yard.lift([5, 64, 0], [6, 64, 0]),
        yard.raft([9, 64, 0], [9, 64, 0]),
        yard.raft([12, 64, 0], [12, 64, 0]),
    ];
    let state = |yard: &mut Yard| {
        let carriers =
            Vec::from_iter(yard.server.carriers().into_iter().map(|id| yard.carrier(id).clone()));
        (carriers, yard.blocks([-1, 63, -1], [14, 66, 1]), yard.census().unwrap())
    };
    let (before, chest, bow) =
        (state(&mut yard), yard.cell_id(ids[0], [0; 3]), yard.cell_id(ids[0], [1, 0, 0]));

    let savepoint = yard.server.begin().unwrap();
    yard.lift([0, 64, 0], [0, 64, 0]);
    yard.land(ids[1]).unwrap();
    yard.ask(|server, host| {
        let pocket = Endpoint::Inventory(Holder::Player(PLAYER));
        assert_eq!(
            server.move_items(host, GAME, &Endpoint::Cell(chest, Reach::All), &pocket, 7),
            Ok(7)
        );
        server.mine(host, GAME, bow, Spoils::Drop).unwrap();
        server
            .transfer(host, GAME, ids[0], &overworld(), Pose::at(vec(5.0, 80.0, 0.0)).unwrap())
            .unwrap();
        server.drive(host, GAME, ids[0], slide(1.0, 0.0, 0.0)).unwrap();
        server.destroy(host, GAME, ids[2]).unwrap();
        assert_eq!(server.save(host), Err(SaveError::SavepointOpen));
        assert_eq!(server.tick(host).err(), Some(Refusal::SavepointOpen));
        server.roll_back(host, savepoint);
    });
    assert_eq!(yard.tick().unwrap().motions, []);
    assert_eq!(state(&mut yard), before);
    // Its shapes and its place in the index are back too.
    assert_eq!(yard.drive(ids[1], slide(-1.0, 0.0, 0.0)).fraction, 1.0);
    assert_eq!(yard.drive(ids[1], slide(-1.0, 0.0, 0.0)).fraction, 1.0);
    assert_eq!(yard.drive(ids[1], slide(-1.0, 0.0, 0.0)).fraction, 0.0);
}

#[test]
fn drops_and_updates_wait_for_the_root_commit() {
    let mut yard = Yard::new().around([0; 3]);
    yard.set([0, 64, 0], "stone");
    yard.set([0, 65, 0], "lever[face=floor]");
    let (kept, undone) = (yard.raft([5, 64, 0], [5, 64, 0]), yard.raft([9, 64, 0], [9, 64, 0]));

    let outer = yard.server.begin().unwrap();
    yard.lift([0, 64, 0], [0, 64, 0]);
    yard.ask(|server, host| {
        server.destroy(host, GAME, kept).unwrap();
        let inner = server.begin().unwrap();
        server.destroy(host, GAME, undone).unwrap();
        server.roll_back(host, inner);
    });
    assert_eq!(yard.world().drops(), []);
    yard.ask(|server, host| server.keep(host, outer));
    assert_eq!((yard.world().drops().len(), yard.server.carrier(undone).is_ok()), (2, true));
    yard.restart();
    assert_eq!((yard.items(), yard.server.carriers().len()), (2, 2));
}

#[test]
fn a_dropped_savepoint_is_rolled_back_by_the_next_tick_save_or_request() {
    let nexts: [fn(&mut Yard); 3] = [
        |yard| yard.run(1),
        |yard| yard.ask(|server, host| server.save(host)).unwrap(),
        |yard| assert_eq!(yard.try_lift([0, 70, 0], [0, 70, 0]), Err(Refusal::EmptySelection)),
    ];
    for next in nexts {
        let mut yard = Yard::new().around([0; 3]);
        yard.set([0, 64, 0], "stone");
        let before = yard.at([0, 64, 0]);
        let savepoint = yard.server.begin().unwrap();
        yard.lift([0, 64, 0], [0, 64, 0]);
        drop(savepoint);
        next(&mut yard);
        assert_eq!((yard.at([0, 64, 0]), yard.server.carriers()), (before, vec![]));
    }
}

#[test]
fn a_dropped_savepoint_takes_no_other_s_changes_with_it() {
    for keeps_later in [false, true] {
        let mut yard = Yard::new().around([0; 3]);
        let (first, second) =
            (yard.raft([0, 64, 0], [0, 64, 0]), yard.raft([5, 64, 0], [5, 64, 0]));
        let dropped = yard.server.begin().unwrap();
        yard.land(first).unwrap();
        drop(dropped);
        let later = yard.server.begin().unwrap();
        yard.land(second).unwrap();
        yard.ask(|server, host| match keeps_later {
            true => server.keep(host, later),
            false => server.roll_back(host, later),
        });
        yard.run(1);
        let afloat = [first, second].map(|id| yard.server.carrier(id).is_ok());
        assert_eq!(afloat, [true, !keeps_later]);
    }
}

#[test]
fn keeping_a_savepoint_does_not_keep_one_that_was_dropped_inside_it() {
    let mut yard = Yard::new().around([0; 3]);
    let ids = [0, 5].map(|x| yard.raft([x, 64, 0], [x, 64, 0]));
    let outer = yard.server.begin().unwrap();
    yard.land(ids[0]).unwrap();
    let inner = yard.server.begin().unwrap();
    yard.land(ids[1]).unwrap();
    drop(inner);
    yard.ask(|server, host| server.keep(host, outer));
    assert_eq!(yard.server.carriers(), [ids[1]]);
}
