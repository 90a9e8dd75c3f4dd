use keel_tracking::{
    Config, Event, POSE_TOLERANCE, SETTLE_TICKS,
    model::{Limits, Pose, Rotation, Step, Uuid, Vec3},
    rig::Conditions,
    voxel::BlockPos,
};
use proptest::prelude::*;

use crate::scene::*;

fn direction(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_corner_strays_past_the_tolerance_and_the_pose_is_exact_at_rest(
        seed: u64,
        reach in prop_oneof![0..8i32, 0..2048i32],
        pivot in prop_oneof![Just(0.5), -4096.0..4096f64],
        x in prop_oneof![Just(0.0), Just(29_900_000.0), -1e7..1e7],
        vigour in prop_oneof![Just(1.0), Just(1e-5), 0.0..1.0],
    ) {
        let (mut scene, mut random) = (Scene::new(Config::default()), fastrand::Rng::with_seed(seed));
        let pose = Pose::new(Vec3::x() * x, Vec3::repeat(pivot), Rotation::IDENTITY).unwrap();
        scene.add(carrier(SHIP, pose, row(1)));
        scene.join(ANN, Conditions::default());
        for tick in 0..60 {
            if tick == 20 {
                let far = BlockPos::new(-reach - 1, reach, reach);
                scene.edit(SHIP, far).place(far, block(2), CAPS, &Blocks).unwrap();
            }
            let stride = direction(&mut random) * 8.0 * vigour;
            let turn = direction(&mut random) * 45f64.to_radians() * vigour;
            let ship = scene.change(SHIP);
            ship.advance(&Step::new(stride, turn, CAPS).unwrap(), 1.0).unwrap();
            let position = ship.pose().world_from_local(Vec3::zeros());
            scene.look(ANN, keel_tracking::Viewpoint::new(sea(), position));
            scene.tick();
            prop_assert!(scene.error(ANN, SHIP) <= POSE_TOLERANCE, "{}", scene.error(ANN, SHIP));
        }
        (0..SETTLE_TICKS).for_each(|_| scene.tick());
        scene.assert_equal(ANN, SHIP);
    }
}

#[test]
fn a_moving_carrier_costs_at_most_24_bytes_a_tick_however_it_jerks() {
    let (mut scene, mut random) = (Scene::new(Config::default()), fastrand::Rng::with_seed(1));
    scene.add(carrier(SHIP, at(0.0), row(127)));
    scene.join(ANN, Conditions::default());
    scene.settle();
    for _ in 0..500 {
        let turn = direction(&mut random) * 5f64.to_radians();
        let step = Step::new(direction(&mut random), turn, &Limits::DEFAULT).unwrap();
        scene.change(SHIP).advance(&step, 1.0).unwrap();
        assert!((1..=24).contains(&scene.bytes_of_tick(ANN)));
    }
}

#[test]
fn a_level_deck_stays_level_and_at_its_exact_height() {
    let mut scene = Scene::with_ship(Config::default());
    for _ in 0..100 {
        scene.sail(SHIP, 0.37, 2.0);
        scene.tick();
        let pose = scene.replica(ANN, SHIP).pose();
        assert_eq!(pose.world_from_local(Vec3::new(4.5, 1.0, 0.5)).y, 65.0);
    }
}

#[test]
fn parked_carriers_cost_no_bytes_reads_or_allocations() {
    let mut scene = Scene::with_ship(Config::default());
    (2..1000).for_each(|n| scene.add(carrier(Uuid::from_u128(n), at(n as f64 / 4.0), row(1))));
    scene.sail(SHIP, 0.3, 1.0);
    scene.settle();
    assert_eq!(scene.client(ANN).carriers().count(), 999);
    scene.game.reads.set(0);
    let usage = allocation_counter::measure(|| {
        for _ in 0..100 {
            assert!(scene.rig.tracker.tick(&scene.game).is_empty());
            assert!(scene.seat(ANN).client.tick().is_empty());
        }
    });
    assert_eq!((usage.count_total, scene.game.reads.get()), (0, 0));
}

#[test]
fn teleports_are_marked_even_for_a_client_that_was_behind_and_steps_are_not() {
    let mut scene = Scene::with_ship(Config { window_bytes: 1024, ..Config::default() });
    let marks = |scene: &mut Scene| {
        scene.settle();
        let events = scene.events(ANN);
        events.iter().filter(|it| matches!(it, Event::Moved { teleported: true, .. })).count()
    };
    scene.sail(SHIP, 8.0, 45.0);
    assert_eq!(marks(&mut scene), 0);
    scene.change(SHIP).set_pose(at(50.0)).unwrap();
    assert_eq!(marks(&mut scene), 1, "too far for a step");

    scene.seat(ANN).up.conditions.loss = 1.0;
    for tick in 0..60 {
        scene.sail(SHIP, 0.1, 0.0);
        if tick == 40 {
            assert_eq!(scene.rig.tracker.backlog(ANN).unwrap().subjects, 1);
            scene.rig.tracker.carrier_teleported(SHIP);
        }
        scene.tick();
    }
    scene.seat(ANN).up.conditions.loss = 0.0;
    assert_eq!(marks(&mut scene), 1);
}

#[test]
fn a_delayed_move_is_checked_against_the_very_pose_that_the_client_saw() {
    let mut scene = Scene::with_ship(Config::default());
    scene.seat(ANN).down.conditions.delay_ticks = 4;
    let feet_local = Vec3::new(2.5, 1.0, 0.5);
    let mut moves = std::collections::VecDeque::new();
    for tick in 0..200 {
        scene.sail(SHIP, 0.5, 0.7);
        scene.tick();
        let replica = scene.replica(ANN, SHIP);
        moves.push_back((replica.pose_tick(), *replica.pose()));
        assert!(tick < 4 || scene.error(ANN, SHIP) > 1.9, "the client's pose is old");
        if moves.len() > 4 {
            let (pose_tick, seen) = moves.pop_front().unwrap();
            let recalled = scene.rig.tracker.pose_seen(SHIP, pose_tick).unwrap();
            assert_eq!(recalled, seen);
            let feet = recalled.local_from_world(seen.world_from_local(feet_local));
            assert!((feet - feet_local).norm() < 1e-9);
        }
    }
}

#[test]
fn the_history_holds_a_pose_for_a_second_after_it_is_replaced_and_not_across_a_teleport() {
    let mut scene = Scene::with_ship(Config::default());
    let parked = scene.replica(ANN, SHIP).pose_tick();
    (0..100).for_each(|_| scene.tick());
    for tick in 0..30 {
        scene.sail(SHIP, 0.5, 0.0);
        scene.tick();
        assert_eq!(scene.rig.tracker.pose_seen(SHIP, parked), (tick <= 20).then(|| at(0.0)));
    }
    let now = scene.rig.tracker.now();
    assert_eq!([parked + 1, now + 1].map(|it| scene.rig.tracker.pose_seen(SHIP, it)), [None; 2]);
    scene.rig.tracker.carrier_teleported(SHIP);
    scene.tick();
    assert_eq!(
        [now, now + 1].map(|it| scene.rig.tracker.pose_seen(SHIP, it)),
        [None, Some(at(15.0))]
    );
}
