use keel_tracking::{
    Config, Error, Event, POSE_TOLERANCE,
    model::Uuid,
    rig::Conditions,
    voxel::{BlockPos, StateId},
};

use crate::scene::*;

const ORIGIN: BlockPos = BlockPos::new(0, 0, 0);

/// The higher a ship's number, the nearer it is.
fn flotilla(config: Config) -> (Scene, Vec<Uuid>) {
    let mut scene = Scene::new(config);
    let ships = Vec::from_iter((1..=100).rev().map(Uuid::from_u128));
    for (n, &ship) in ships.iter().enumerate() {
        scene.add(carrier(ship, at(10.0 + 2.0 * n as f64), row(1)));
    }
    scene.join(ANN, Conditions::default());
    (scene, ships)
}

#[test]
fn under_a_tight_budget_the_nearest_come_first_and_the_farthest_are_not_forgotten() {
    let (mut scene, ships) = flotilla(Config { bytes_per_tick: 600, ..Config::default() });
    scene.settle();
    assert_eq!(scene.events(ANN)[1..], Vec::from_iter(ships.iter().copied().map(Event::Shown)));
    for _ in 0..150 {
        ships.iter().for_each(|&ship| scene.sail(ship, 0.01, 1.0));
        assert!(scene.bytes_of_tick(ANN) <= 600);
    }
    let age = |ship| scene.rig.tracker.now() - scene.replica(ANN, ship).pose_tick();
    assert!(ships[..10].iter().all(|&ship| age(ship) <= 1));
    assert!(ships[90..].iter().any(|&ship| age(ship) > 10));
    assert!(ships.iter().all(|&ship| age(ship) <= 100));
    scene.settle();
    ships.iter().for_each(|&ship| scene.assert_equal(ANN, ship));
}

#[test]
fn a_long_download_or_a_flood_of_posts_does_not_freeze_other_carriers() {
    let mut scene = Scene::with_ship(Config::default()).showing_payloads();
    let hold = row(40).map(|(pos, cell)| (pos, cell.with_payload(noise(60_000, pos.x as u64))));
    scene.add(carrier(Uuid::from_u128(2), at(0.0), hold));
    scene.change(SHIP).set_pose(at(100.0)).unwrap();
    for _ in 0..50 {
        scene.sail(SHIP, 0.5, 1.0);
        scene.tick();
        assert!(scene.error(ANN, SHIP) <= POSE_TOLERANCE);
    }
    assert!(scene.client(ANN).is_arriving(Uuid::from_u128(2)));
    for _ in 0..50 {
        _ = scene.rig.tracker.post(ANN, &[0; 50_000]);
        scene.sail(SHIP, 0.5, 0.0);
        scene.tick();
        assert!(scene.error(ANN, SHIP) < 2.6);
    }
}

#[test]
fn a_stalled_client_costs_bounded_memory_stalls_nobody_and_recovers() {
    let (mut scene, ships) = flotilla(Config {
        window_bytes: 16 << 10,
        queue_bytes: 4 << 10,
        log_bytes: 4 << 10,
        ..Config::default()
    });
    scene.join(BOB, Conditions::default());
    scene.settle();
    scene.seat(BOB).up.conditions.loss = 1.0;
    scene.seat(BOB).down.bytes_sent = 0;
    let mut run = |ticks| {
        for tick in 0..ticks {
            ships.iter().for_each(|&ship| scene.sail(ship, 0.001, 1.0));
            scene.edit(ships[0], ORIGIN).set_state(ORIGIN, StateId(1 + tick % 9), &Blocks).unwrap();
            scene.change(ships[99]).set_pose(at(f64::from(tick % 2) * 999.0)).unwrap();
            assert!(matches!(
                scene.rig.tracker.post(BOB, b"news"),
                Ok(()) | Err(Error::Backlogged)
            ));
            scene.tick();
            assert!(scene.error(ANN, ships[50]) <= POSE_TOLERANCE);
            [ANN, BOB].into_iter().for_each(|id| drop(scene.events(id)));
        }
    };
    run(600);
    let growth = allocation_counter::measure(|| run(1200)).bytes_current;
    assert!(growth < 4 << 10, "{growth}");
    assert!(scene.seat(BOB).down.bytes_sent < 20 << 10, "the host's own queue is bounded too");
    assert!(scene.rig.tracker.backlog(BOB).unwrap().stalled_ticks > 1700);

    scene.change(ships[99]).set_pose(at(0.0)).unwrap();
    scene.seat(BOB).up.conditions.loss = 0.0;
    scene.settle();
    ships.iter().for_each(|&ship| scene.assert_equal(BOB, ship));
}

#[test]
fn a_client_behind_the_log_sees_a_gap_keeps_the_old_cells_and_gets_a_fresh_snapshot() {
    for (log_bytes, expects_gap) in [(1 << 20, false), (500, true)] {
        let mut scene =
            Scene::with_ship(Config { window_bytes: 1024, log_bytes, ..Config::default() });
        scene.seat(ANN).up.conditions.loss = 1.0;
        for x in 5..100 {
            let pos = BlockPos::new(x, 0, 0);
            scene.edit(SHIP, pos).place(pos, block(x as u32), CAPS, &Blocks).unwrap();
            scene.tick();
        }
        scene.seat(ANN).up.conditions.loss = 0.0;
        for _ in 0..100 {
            scene.tick();
            let replica = scene.replica(ANN, SHIP);
            assert!(replica.revision() as usize + 5 <= replica.cell_count());
        }
        scene.assert_equal(ANN, SHIP);
        let mut events = scene.events(ANN);
        events.retain(|event| !matches!(event, Event::Edited(..)));
        assert_eq!(
            events,
            if expects_gap { vec![Event::Gap(SHIP), Event::Shown(SHIP)] } else { vec![] }
        );
    }
}
