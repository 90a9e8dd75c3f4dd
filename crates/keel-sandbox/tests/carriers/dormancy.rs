//! Carriers that pause, sleep, wake and change dimension.

use std::assert_matches;

use keel_model::Attachment;
use keel_sandbox::Reads;

use crate::yard::*;

#[test]
fn a_lift_waits_for_a_late_floor_and_then_stands_on_it() {
    let mut yard = Yard::new().around([0; 3]);
    yard.fill([14, 63, 7], [17, 63, 8], "stone");
    yard.fill([14, 64, 7], [17, 64, 8], "oak_planks");
    yard.counter([14, 64, 7], 40);
    let id = yard.lift([14, 64, 7], [17, 64, 8]);
    let saved = yard.carrier(id).clone();
    yard.restart();
    yard.world().delay_arrival(ChunkPos::new(1, 0), 40);
    yard.server.wake(id);
    yard.run(1);
    for _ in 0..40 {
        assert_matches!(
            yard.drive(id, slide(0.0, -0.5, 0.0)).end,
            End::Paused(Pause::NotTicking(_))
        );
        assert_eq!(yard.carrier(id), &saved);
    }
    assert_matches!(
        yard.drive(id, slide(0.0, -0.5, 0.0)),
        Motion { fraction: 0.0, end: End::Blocked(_), .. }
    );
    assert_eq!((yard.position(id).y, yard.holdings(id, [0; 3]).count), (64.0, 41));
}

#[test]
fn a_refused_ticket_stops_a_carrier_whole_and_it_goes_on_when_the_ticket_is_granted() {
    let mut yard = Yard::new();
    yard.attend(chunks([0, 0], [0, 0]));
    yard.counter([8, 64, 8], 0);
    let id = yard.lift([8, 64, 8], [8, 64, 8]);
    yard.world().refuse_tickets([chunks([1, -9], [1, 9])]);
    yard.sail(id, slide(1.0, 0.0, 0.0), 5);
    for _ in 0..3 {
        let refused = End::Paused(Pause::TicketRefused(ChunkPos::new(1, 0)));
        assert_eq!(yard.drive(id, slide(1.0, 0.0, 0.0)).end, refused);
        assert_eq!((yard.position(id).x, yard.holdings(id, [0; 3]).count), (13.0, 5));
    }
    yard.world().refuse_tickets([]);
    yard.drive(id, slide(1.0, 0.0, 0.0));
    // It takes its tickets along, and lets go of those behind it.
    yard.sail(id, slide(1.0, 0.0, 0.0), 300);
    assert!(yard.world().loaded_chunks().len() < 10);
}

#[test]
fn an_unwanted_carrier_is_saved_before_its_chunks_go_and_does_not_tick_while_dormant() {
    let mut yard = Yard::new();
    let home = chunks([0, 0], [0, 0]);
    yard.force(&overworld(), home, ChunkStatus::Ticking).unwrap();
    yard.counter([8, 64, 8], 0);
    let id = yard.lift([8, 64, 8], [8, 64, 8]);
    yard.force(&overworld(), home, ChunkStatus::Absent).unwrap();
    let mut last = yard.carrier(id).clone();
    while yard.world().status(home.min) == ChunkStatus::Ticking {
        last = yard.server.carrier(id).cloned().unwrap_or(last);
        yard.run(1);
        assert!(yard.ticks() < 200);
    }
    let stored = yard.server.store().load_carrier(id.uuid, yard.game.catalog(), &|_| true);
    assert_eq!((yard.residency(id), stored), (State::Dormant, Ok(last.clone())));
    yard.run(500);

    assert_eq!(yard.land(id), Err(Pause::NotResident.into()));
    yard.run(1);
    assert_eq!((yard.residency(id), yard.carrier(id)), (State::Resident, &last));
}

#[test]
fn a_dormant_carrier_is_still_solid() {
    let mut yard = Yard::new().around([0; 3]);
    let (sleeper, rammer) = (yard.raft([9, 64, 4], [9, 64, 4]), yard.raft([4, 64, 4], [4, 64, 4]));
    yard.restart();
    yard.server.wake(rammer);
    yard.run(2);
    (0..10).for_each(|_| _ = yard.drive(rammer, slide(0.75, 0.0, 0.0)));
    assert_eq!((yard.position(rammer).x, yard.residency(sleeper)), (8.0, State::Dormant));
    yard.run(300);
    assert!(yard.server.carrier(sleeper).is_err());
}

#[test]
fn a_removed_mod_quarantines_its_carrier_and_loses_nothing() {
    let needed = Attachment { key: key("ballast:trim"), data: "level".into(), required: true };
    for (state, attachments) in [("ballast:pump", vec![]), ("stone", vec![needed])] {
        let mut yard =
            Yard::with(|options| options.attachments = vec![key("ballast:trim")]).around([0; 3]);
        let ids = [0, 5, 10].map(|x| {
            yard.counter([x, 64, 0], 0);
            let cell = Cell { attachments: attachments.clone(), ..yard.cell(state, None) };
            (x == 10).then(|| yard.put([x, 65, 0], cell));
            yard.lift([x, 64, 0], [x, 65, 0])
        });
        let saved = yard.carrier(ids[2]).clone();

        yard.options.removed_mods = vec!["ballast".into()];
        yard.restart();
        let mut yard = yard.around([0; 3]);
        assert_eq!(yard.tick().unwrap().quarantined, [ids[2].uuid]);
        yard.run(99);
        assert_eq!([0, 1].map(|index| yard.holdings(ids[index], [0; 3]).count), [100; 2]);
        assert!(yard.land(ids[2]).unwrap_err().to_string().contains("ballast:"));

        yard.options.removed_mods.clear();
        yard.restart();
        yard.server.wake(ids[2]);
        yard.run(1);
        assert_eq!(yard.carrier(ids[2]), &saved);
    }
}

#[test]
fn a_lowered_limit_leaves_a_carrier_free_to_move_and_land() {
    let mut yard = Yard::new().around([0; 3]);
    let id = yard.raft([0, 64, 0], [40, 64, 3]);
    (yard.options.server.limits.cells, yard.options.server.limits.extent) = (4, 2);
    yard.options.server.quotas.chunks_per_carrier = 1;
    yard.restart();
    let mut yard = yard.around([0; 3]);
    yard.run(1);
    yard.sail(id, slide(0.0, 1.0, 0.0), 2);
    assert_eq!(yard.land(id), Ok(()));
}

#[test]
fn a_transfer_waits_for_its_destination_and_is_whole_or_refused() {
    let mut yard = Yard::new().around([0; 3]);
    yard.stock([0, 64, 0], "chest", [stack("coal", 3)]);
    let id = yard.lift([0, 64, 0], [0, 64, 0]);
    let (before, there) = (yard.carrier(id).clone(), Pose::at(vec(500.0, 40.0, 500.0)).unwrap());
    let first = yard.ask(|server, host| server.transfer(host, GAME, id, &nether(), there));
    assert_matches!(first, Err(Refusal::Paused(Pause::NotTicking(_))));
    let stone = yard.cell("stone", None);
    yard.set_block(&nether(), BlockPos::new(500, 40, 500), Some(stone)).unwrap();
    assert_matches!(yard.send(id, &nether(), there), Err(Refusal::Obstructed(..)));
    assert_eq!(yard.send(id, &key("mod:moon"), there), Err(Refusal::NoDimension(key("mod:moon"))));
    assert_eq!(yard.carrier(id), &before);

    yard.send(id, &nether(), Pose::at(vec(500.0, 41.0, 500.0)).unwrap()).unwrap();
    yard.restart();
    yard.server.wake(id);
    yard.run(2);
    yard.land(id).unwrap();
    assert!(yard.block(&nether(), BlockPos::new(500, 41, 500)).unwrap().is_some());
    assert_eq!((yard.at([0, 64, 0]), yard.items()), (None, 3));
}

#[test]
fn a_parked_dimension_saves_its_carriers_and_they_resume() {
    let mut yard = Yard::new().around([0; 3]);
    yard.counter([8, 64, 8], 40);
    let id = yard.lift([8, 64, 8], [8, 64, 8]);
    yard.sail(id, slide(0.5, 0.0, 0.0), 1);
    let parked = yard.carrier(id).clone();
    yard.park(&overworld()).unwrap();
    let stored = yard.server.store().load_carrier(id.uuid, yard.game.catalog(), &|_| true);
    assert_eq!((stored, yard.world().loaded_chunks()), (Ok(parked), vec![]));
    yard.run(20);
    yard.unpark(&overworld()).unwrap();
    yard.run(2);
    assert_eq!(yard.holdings(id, [0; 3]).count, 42);
}

#[test]
fn loaded_chunks_and_dormant_carriers_cost_nothing() {
    let mut yard = Yard::new();
    yard.force(&overworld(), chunks([0, 0], [99, 99]), ChunkStatus::Ticking).unwrap();
    let idle = |yard: &mut Yard| {
        let before: Reads = yard.world().reads();
        assert!((0..1000).all(|_| yard.tick().unwrap().counters == Counters::default()));
        assert_eq!(yard.world().reads(), before);
    };
    idle(&mut yard);
    for [x, _, z] in cuboid([0; 3], [39, 0, 24]) {
        yard.counter([x * 20, 64, z * 20], 0);
        yard.lift([x * 20, 64, z * 20], [x * 20, 64, z * 20]);
    }
    yard.run(300);
    assert!(yard.server.carriers().iter().all(|&id| yard.residency(id) == State::Dormant));
    assert_eq!(yard.server.carriers().len(), 1000);
    idle(&mut yard);
}

#[test]
fn two_hundred_carriers_arrive_and_leave_a_few_at_a_time_and_idle_for_free() {
    let mut yard = Yard::new();
    let area = chunks([0, 0], [40, 20]);
    yard.force(&overworld(), area, ChunkStatus::Ticking).unwrap();
    let corners = cuboid([0; 3], [19, 0, 9]).map(|[x, _, z]| [x * 32 + 3, z * 32 + 3]);
    let ids = Vec::from_iter(corners.map(|[x, z]| yard.raft([x, 64, z], [x + 9, 68, z + 9])));
    yard.restart();

    let count = |yard: &Yard, state| ids.iter().filter(|&&id| yard.residency(id) == state).count();
    yard.server.watch(PLAYER, Some(Place { dimension: overworld(), area }));
    assert!((0..13).all(|_| yard.tick().unwrap().counters.arrived <= 16));
    assert_eq!(count(&yard, State::Resident), 200);
    assert!((0..100).all(|_| yard.tick().unwrap().counters == Counters::default()));
    yard.server.watch(PLAYER, None);
    assert!((0..120).all(|_| yard.tick().unwrap().counters.unloaded <= 16));
    assert_eq!((count(&yard, State::Dormant), yard.world().loaded_chunks()), (200, vec![]));
}

#[test]
fn a_carrier_that_is_found_unfit_as_an_obstacle_never_takes_tickets() {
    let mut yard = Yard::new().around([0; 3]);
    let rammer = yard.raft([4, 64, 4], [4, 64, 4]);
    yard.set([8, 64, 4], "ballast:pump");
    let unfit = yard.lift([8, 64, 4], [8, 64, 4]);
    yard.options.removed_mods = vec!["ballast".into()];
    yard.restart();
    yard.server.wake(rammer);
    yard.run(3);
    yard.ask(|server, host| server.drive(host, GAME, rammer, slide(1.0, 0.0, 0.0))).unwrap();
    assert_eq!(yard.tick().unwrap().quarantined, [unfit.uuid]);
    yard.ask(|server, host| server.destroy(host, GAME, rammer)).unwrap();

    yard.server.watch(PLAYER, Some(Place { dimension: overworld(), area: chunks([0; 2], [0; 2]) }));
    yard.run(20);
    assert_eq!(yard.world().loaded_chunks(), []);
}

#[test]
fn a_save_interval_without_end_leaves_moves_to_explicit_saves() {
    let mut yard = Yard::with(|it| it.server.save_interval_ticks = u64::MAX).around([0; 3]);
    yard.counter([4, 64, 4], 0);
    let id = yard.lift([4, 64, 4], [4, 64, 4]);
    for _ in 0..5 {
        yard.ask(|server, host| server.drive(host, GAME, id, slide(1.0, 0.0, 0.0))).unwrap();
        assert_eq!(yard.tick().unwrap().counters.saved, 0);
    }
    yard.restart();
    yard.server.wake(id);
    yard.run(1);
    assert_eq!(yard.position(id).x, 9.0);
}

#[test]
fn a_rider_at_the_bow_does_not_strand_a_carrier_that_may_not_look_ahead() {
    let mut yard = Yard::with(|options| options.server.quotas.chunks_per_carrier = 2);
    yard.attend(chunks([0; 2], [0; 2]));
    let id = yard.raft([4, 64, 2], [8, 64, 12]);
    let mob = yard.mob(vec(9.25, 65.0, 8.0));
    yard.run(3);
    (0..400).for_each(|_| _ = yard.drive(id, slide(0.1, 0.0, 0.0)));
    assert!(yard.position(id).x > 40.0, "{:?}", yard.position(id));
    assert_near(yard.local(mob, id), vec(5.25, 1.0, 6.0), 1e-9);
}

#[test]
fn a_long_ship_that_turns_up_to_the_chunk_limit_can_turn_back() {
    let mut yard = Yard::new();
    yard.attend(chunks([-8, -8], [8, 8]));
    yard.fill([-80, 64, 0], [79, 64, 4], "oak_planks");
    let hull = Selection::Box(BlockPos::new(-80, 64, 0), BlockPos::new(79, 64, 4));
    let id = yard
        .ask(|server, host| server.assemble(host, GAME, &Assembly::new(overworld(), hull)))
        .unwrap();
    let turn = |degrees| step(Vec3::zeros(), degrees);
    let turns = (0..18).take_while(|_| yard.drive(id, turn(5.0)).end == End::Clear).count();
    assert_matches!(yard.drive(id, turn(5.0)).end, End::Paused(Pause::TooManyChunks(_)));
    assert!(turns > 0);
    yard.sail(id, turn(-5.0), turns);
    assert_eq!(yard.land(id), Ok(()));
}
