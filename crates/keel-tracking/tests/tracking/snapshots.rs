use std::assert_matches;

use keel_builds::{BlockTable, Build, OutputFormat};
use keel_tracking::{
    CarrierFault, ClientConfig, ClientId, Config, Event, Exit,
    model::{Carrier, CarrierError, Identity, Limit, Limits, OverLimit, Uuid},
    rig::{Conditions, Fleet, Rig, difference},
    voxel::{BlockPos, Registry, SectionPos, StateId},
};

use crate::scene::*;

const ORIGIN: BlockPos = BlockPos::new(0, 0, 0);

fn laden(
    cells: usize,
    full: usize,
    bytes: usize,
) -> impl Iterator<Item = (BlockPos, keel_tracking::model::Cell)> {
    SectionPos::default().blocks().take(cells).enumerate().map(move |(n, pos)| {
        (pos, if n < full { block(2).with_payload(noise(bytes, n as u64)) } else { block(1) })
    })
}

#[test]
fn twelve_megabytes_arrive_in_messages_that_fit_and_nobody_is_disconnected() {
    let config = Config { bytes_per_tick: 1 << 20, ..Config::default() };
    let mut scene = Scene::new(config).showing_payloads();
    scene.add(carrier(SHIP, at(0.0), laden(4096, 200, 60 << 10)));
    scene.join(ANN, Conditions::default());
    scene.join(BOB, STORMY);
    scene.settle();
    for id in [ANN, BOB] {
        scene.assert_equal(id, SHIP);
        let down = &scene.seat(id).down;
        assert!(down.bytes_sent > 200 * (60 << 10) && down.largest_message <= 64 << 10);
    }
    assert!(scene.seat(ANN).down.bytes_sent < 200 * (61 << 10), "nothing was sent twice");

    // The largest cell is larger than a message.
    scene.edit(SHIP, ORIGIN).set_payload(ORIGIN, Some(noise(64 << 10, 7)), CAPS).unwrap();
    scene.settle();
    scene.assert_equal(BOB, SHIP);
    assert!(scene.seat(BOB).down.largest_message <= 64 << 10);
}

#[test]
fn a_cell_or_carrier_one_byte_too_large_never_reaches_tracking() {
    let identity = Identity { uuid: SHIP, generation: 1, dimension: sea() };
    let build = |cells| Carrier::new(identity.clone(), at(0.0), cells, &Limits::DEFAULT, &Blocks);
    let limit = |result| match result {
        Err(CarrierError::OverLimit(OverLimit { limit, found, allowed })) => {
            (limit, found - allowed)
        }
        other => panic!("{other:?}"),
    };
    assert_eq!(limit(build(Vec::from_iter(laden(1, 1, 65_537)))), (Limit::CellBytes, 1.0));
    let mut cells = Vec::from_iter(laden(256, 256, 65_536 - 88));
    cells[0].1.payload = Some(noise(65_536 - 87, 0));
    assert_eq!(limit(build(cells)), (Limit::CarrierBytes, 1.0));
}

#[test]
fn a_late_joiner_sees_nothing_until_its_snapshot_validates_then_equals_one_who_never_left() {
    let mut scene = Scene::new(Config::default()).showing_payloads();
    scene.add(carrier(SHIP, at(-100.0), laden(100, 10, 32 << 10)));
    scene.join(ANN, Conditions::default());
    for _ in 0..500 {
        scene.sail(SHIP, 0.2, 1.0);
        scene.tick();
    }
    assert_eq!(scene.replica(ANN, SHIP).revision(), 500);
    scene.join(BOB, Conditions::default());
    let door = BlockPos::new(0, 5, 0);
    for tick in 0..=10 {
        assert!(scene.client(BOB).carrier(SHIP).is_none());
        assert!(scene.events(BOB).iter().all(|event| matches!(event, Event::Joined(_))));
        assert_eq!(scene.client(BOB).is_arriving(SHIP), tick > 0);
        scene.sail(SHIP, 0.2, 1.0);
        if tick == 5 {
            scene.edit(SHIP, door).set_state(door, StateId(9), &Blocks).unwrap();
        }
        scene.tick();
    }
    assert_eq!(scene.events(BOB), [Event::Shown(SHIP), Event::Edited(SHIP, vec![door])]);
    for _ in 0..5 {
        let [ann, bob] = [ANN, BOB].map(|id| scene.replica(id, SHIP));
        assert_eq!((ann.pose(), ann.revision()), (bob.pose(), bob.revision()));
        assert!(ann.cells().eq(bob.cells()) && bob.cell(door).unwrap().state == StateId(9));
        scene.sail(SHIP, 0.2, 1.0);
        scene.tick();
    }
}

#[test]
fn contents_are_hidden_by_default_and_the_host_chooses_what_shows() {
    let mut scene = Scene::new(Config::default());
    let chest = [(ORIGIN, block(1).with_payload(noise(5000, 1)))];
    scene.add(carrier(SHIP, at(0.0), chest.into_iter()));
    scene.join(ANN, Conditions::default());
    scene.settle();
    assert_eq!(scene.replica(ANN, SHIP).cell(ORIGIN).unwrap().payload, None);
    assert!(scene.seat(ANN).down.bytes_sent < 250);

    scene.game.fleet.shown = |cell| Some(cell.payload?.slice(..4));
    let mut fill = |contents: &'static str| {
        scene.edit(SHIP, ORIGIN).set_payload(ORIGIN, Some(contents.into()), CAPS).unwrap();
        scene.tick();
        scene.assert_equal(ANN, SHIP);
        let payload = scene.replica(ANN, SHIP).cell(ORIGIN).unwrap().payload.cloned().unwrap();
        (payload, scene.events(ANN).contains(&Event::Edited(SHIP, vec![ORIGIN])))
    };
    assert_eq!(fill("name: gold"), ("name".into(), true));
    assert_eq!(fill("name: iron"), ("name".into(), false));
}

#[test]
fn clients_that_join_together_share_one_snapshot_and_a_tick_encodes_only_its_quota() {
    let mut scene = Scene::new(Config { snapshot_bytes_per_tick: 1, ..Config::default() });
    (1..=3).for_each(|n| scene.add(carrier(Uuid::from_u128(n), at(n as f64), row(5))));
    scene.tick();
    (0..50).for_each(|id| scene.join(ClientId(id), Conditions::default()));
    for shown in 1..=3 {
        scene.game.reads.set(0);
        scene.tick();
        assert_eq!(scene.game.reads.get(), 1);
        assert!(scene.rig.seats.values().all(|seat| seat.client.carriers().count() == shown));
    }
}

#[test]
fn states_travel_by_name_and_an_unknown_one_hides_only_its_carrier() {
    let mut scene = Scene::with_ship(Config::default());
    let other = Uuid::from_u128(2);
    scene.add(carrier(other, at(9.0), row(1)));
    scene.edit(SHIP, ORIGIN).set_state(ORIGIN, StateId(7), &Blocks).unwrap();
    let (_, message) = scene.rig.tracker.tick(&scene.game).remove(0);
    let client = &mut scene.seat(ANN).client;
    let states = |name: &str| Blocks.state(name).filter(|it| it.0 == 1).map(|_| StateId(40));
    let events = client.receive(&message, states).unwrap();
    let fault = CarrierFault::UnknownState("test:block_7".into());
    let expected =
        [Event::Faulty(SHIP, fault), Event::Left(SHIP, Exit::OutOfView), Event::Shown(other)];
    assert_eq!(events, expected);
    assert_eq!(client.carrier(other).unwrap().cell(ORIGIN).unwrap().state, StateId(40));
}

#[test]
fn a_carrier_from_before_the_limits_were_lowered_disconnects_nobody() {
    let limits = Limits { cells: 4, ..Limits::DEFAULT };
    let mut scene = Scene::with_ship(Config { limits, ..Config::default() });
    let strict = ClientConfig { limits, ..ClientConfig::default() };
    scene.rig.connect(BOB, strict, from(0.0), Conditions::default()).unwrap();
    scene.tick();
    scene.sail(SHIP, 1.0, 0.0);
    scene.settle();
    scene.assert_equal(ANN, SHIP);
    assert_matches!(scene.events(BOB)[1..], [Event::Faulty(SHIP, CarrierFault::OverLimit(_))]);
}

#[test]
fn empty_and_far_flung_carriers_are_small_on_the_wire() {
    let corners = [[0, -2048, 0], [2047; 3], [-2048; 3], [2047, -2048, 0]];
    for count in 0..=4 {
        let mut scene = Scene::new(Config::default());
        let cells = corners[..count].iter().map(|&pos| (pos.into(), block(1)));
        scene.add(carrier(SHIP, at(0.0), cells));
        scene.join(ANN, Conditions::default());
        scene.settle();
        scene.assert_equal(ANN, SHIP);
        assert!(scene.seat(ANN).down.bytes_sent < 250);
    }
}

#[test]
fn joining_beside_the_ship_takes_fewer_bytes_than_its_gzipped_schem() {
    let mut table = BlockTable::vanilla();
    let (ship, _) =
        Build::read(include_bytes!("../../../../fixtures/ship.nbt"), &mut table).unwrap();
    let schem = ship.write(OutputFormat::Sponge, &table).unwrap();
    let identity = Identity { uuid: SHIP, generation: 1, dimension: sea() };
    let (ship, _) = ship.to_carrier(identity, at(0.0), &table).unwrap();
    let (mut fleet, mut rig) = (Fleet::new(table), Rig::new(Config::default(), 1).unwrap());
    fleet.insert(ship);
    rig.tracker.carrier_changed(SHIP);
    rig.connect(ANN, ClientConfig::default(), from(0.0), Conditions::default()).unwrap();
    rig.tick(&fleet).unwrap();
    let seat = &rig.seats[&ANN];
    assert_eq!(difference(seat.client.carrier(SHIP).unwrap(), &fleet), None);
    assert!(seat.down.bytes_sent <= schem.len());
}
