use keel_tracking::{
    ClientConfig, Config, Event, Exit, Record,
    model::{Uuid, Vec3},
    rig::Conditions,
};

use crate::scene::*;

const RIDER: Uuid = Uuid::from_u128(77);

fn record(carrier: Option<Uuid>, x: f64, data: &'static str) -> Record {
    Record { kind: 3, carrier, dimension: sea(), position: Vec3::x() * x, data: data.into() }
}

#[test]
fn a_record_is_sent_when_it_changes_and_leaves_when_it_is_far_or_removed() {
    let mut scene = Scene::with_ship(Config::default());
    let mut set = |x, data| {
        scene.rig.tracker.set_record(RIDER, record(None, x, data)).unwrap();
        scene.tick();
        (scene.events(ANN), scene.client(ANN).record(RIDER).map(|it| it.data.clone()))
    };
    assert_eq!(set(0.0, "a"), (vec![Event::Record(RIDER)], Some("a".into())));
    assert_eq!(set(50.0, "a"), (vec![], Some("a".into())));
    assert_eq!(set(50.0, "b"), (vec![Event::Record(RIDER)], Some("b".into())));
    assert_eq!(set(500.0, "c"), (vec![Event::RecordLeft(RIDER)], None));
    assert_eq!(set(0.0, "c"), (vec![Event::Record(RIDER)], Some("c".into())));
    scene.rig.tracker.remove_record(RIDER);
    scene.tick();
    assert_eq!(scene.events(ANN), [Event::RecordLeft(RIDER)]);
}

#[test]
fn a_rejoining_rider_learns_of_its_deck_before_the_deck_arrives() {
    let mut scene = Scene::new(Config::default()).showing_payloads();
    let hold = row(20).map(|(pos, cell)| (pos, cell.with_payload(noise(32_000, pos.x as u64))));
    scene.add(carrier(SHIP, at(0.0), hold));
    scene.rig.tracker.set_record(RIDER, record(Some(SHIP), 2.5, "2.5 1 2.5")).unwrap();
    for _ in 0..600 {
        scene.sail(SHIP, 1.0, 0.15);
        scene.tick();
    }
    scene.rig.connect(ANN, ClientConfig::default(), from(600.0), Conditions::default()).unwrap();
    scene.join(BOB, Conditions::default());
    for _ in 0..19 {
        scene.tick();
        assert_eq!(scene.client(ANN).record(RIDER).unwrap().carrier, Some(SHIP));
        assert!(scene.client(ANN).is_arriving(SHIP));
    }
    scene.settle();
    scene.assert_equal(ANN, SHIP);
    assert_eq!(scene.client(BOB).records().count(), 0, "it went with its deck");
}

#[test]
fn a_deck_leaves_only_once_the_blocks_that_replace_it_have_come() {
    for backlog in [0, 200_000] {
        let mut scene = Scene::with_ship(Config::default());
        scene.rig.tracker.set_record(RIDER, record(Some(SHIP), 0.0, "aboard")).unwrap();
        scene.settle();
        scene.seat(ANN).down.conditions = STORMY;
        scene.rig.tracker.post(ANN, &vec![0; backlog]).unwrap();
        scene.rig.tracker.post(ANN, b"blocks").unwrap();
        scene.rig.tracker.set_record(RIDER, record(None, 0.0, "ashore")).unwrap();
        scene.remove(SHIP);
        for _ in 0..200 {
            scene.tick();
            let has_blocks = scene.seat(ANN).events.contains(&Event::Post("blocks".into()));
            assert!(has_blocks || scene.client(ANN).carrier(SHIP).is_some(), "no floor");
            let is_ashore = scene.client(ANN).record(RIDER).unwrap().carrier.is_none();
            assert!(has_blocks || !is_ashore, "ashore before there is a shore");
        }
        assert!(scene.events(ANN).contains(&Event::Left(SHIP, Exit::Removed)));
        assert_eq!(scene.client(ANN).record(RIDER).unwrap().data, "ashore");
    }
}
