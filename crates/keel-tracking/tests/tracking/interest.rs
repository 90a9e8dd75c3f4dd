use keel_tracking::{
    Config, Event, Exit, POSE_TOLERANCE, Viewpoint,
    model::{Carrier, Identity, Vec3},
    rig::Conditions,
    voxel::Key,
};

use crate::scene::*;

#[test]
fn a_carrier_enters_by_the_range_and_leaves_only_past_the_margin() {
    for ship_moves in [true, false] {
        let mut scene = Scene::with_ship(Config::default());
        let mut is_shown_at = |distance: i32| {
            if ship_moves {
                scene.change(SHIP).set_pose(at(distance.into())).unwrap();
            } else {
                scene.look(ANN, from((-distance).into()));
            }
            scene.tick();
            scene.client(ANN).carrier(SHIP).is_some()
        };
        let left = (0..400).find(|&distance| !is_shown_at(distance)).unwrap();
        let entered = (0..left).rfind(|&distance| is_shown_at(distance)).unwrap();
        assert!((288..=312).contains(&left) && (256..=280).contains(&entered), "{left} {entered}");
        assert!((0..100).all(|tick| is_shown_at(entered + tick % 20)), "it flickers");
    }
}

#[test]
fn interest_follows_the_turned_bounds_and_not_the_pivot() {
    let mut scene = Scene::new(Config::default());
    scene.add(carrier(SHIP, at(1000.0), row(900)));
    scene.join(ANN, Conditions::default());
    for turns in 1..=4 {
        scene.sail(SHIP, 0.0, 45.0);
        scene.tick();
        assert_eq!(scene.client(ANN).carrier(SHIP).is_some(), turns == 4);
    }
}

#[test]
fn a_carrier_leaves_with_its_dimension_or_its_residency_and_comes_back() {
    let mut scene = Scene::with_ship(Config::default());
    let sky = Key::new("test:sky").unwrap();
    scene.change(SHIP).relocate(sky.clone(), at(0.0)).unwrap();
    scene.tick();
    scene.look(ANN, Viewpoint::new(sky, Vec3::zeros()));
    scene.tick();
    let ship = scene.change(SHIP).clone();
    scene.game.fleet.carriers.clear();
    scene.tick();
    scene.add(ship);
    scene.tick();
    let visit = [Event::Left(SHIP, Exit::OutOfView), Event::Shown(SHIP)];
    assert_eq!(scene.events(ANN), [visit.clone(), visit].concat());
    scene.assert_equal(ANN, SHIP);
}

#[test]
fn forgetting_every_carrier_makes_up_for_a_change_that_was_never_reported() {
    let mut scene = Scene::with_ship(Config::default());
    scene.change(SHIP).remove([0; 3].into()).unwrap();
    scene.rig.tracker.forget_carriers();
    scene.tick();
    assert_eq!(scene.events(ANN), [Event::Left(SHIP, Exit::OutOfView), Event::Shown(SHIP)]);
    scene.assert_equal(ANN, SHIP);
}

#[test]
fn a_later_generation_replaces_an_earlier_one_within_a_tick() {
    let mut scene = Scene::with_ship(Config::default());
    scene.remove(SHIP);
    let identity = Identity { uuid: SHIP, generation: 2, dimension: sea() };
    scene.add(Carrier::new(identity, at(3.0), row(2), CAPS, &Blocks).unwrap());
    scene.tick();
    assert_eq!(scene.events(ANN), [Event::Left(SHIP, Exit::Removed), Event::Shown(SHIP)]);
    scene.assert_equal(ANN, SHIP);
}

#[test]
fn an_unwatched_carrier_is_followed_and_late_messages_never_bring_it_back() {
    let mut scene = Scene::new(Config::default());
    scene.add(carrier(SHIP, at(0.0), row(5)));
    scene.join(ANN, Conditions::default());
    let mut sent = Vec::new();
    let mut tick = |scene: &mut Scene| {
        for message in scene.seat(ANN).client.tick() {
            scene.rig.tracker.receive(ANN, &message).unwrap();
        }
        for (_, message) in scene.rig.tracker.tick(&scene.game) {
            scene.seat(ANN).client.receive(&message, |_| Some(block(1).state)).unwrap();
            sent.push(message);
        }
    };
    for _ in 0..160 {
        scene.sail(SHIP, -1.0, 0.3);
        tick(&mut scene);
        assert!(scene.error(ANN, SHIP) <= POSE_TOLERANCE);
    }
    scene.remove(SHIP);
    tick(&mut scene);
    let client = &mut scene.seat(ANN).client;
    for message in sent.iter().chain(sent.iter().rev()) {
        assert_eq!(client.receive(message, |_| Some(block(1).state)), Ok(vec![]));
    }
    assert_eq!((client.carriers().count(), client.memory_bytes()), (0, 0));
}

#[test]
fn coming_and_going_leaks_nothing_on_either_end() {
    let mut scene = Scene::with_ship(Config::default());
    let mut cycles = |count| {
        for _ in 0..count {
            scene.join(BOB, Conditions::default());
            scene.settle();
            scene.rig.disconnect(BOB);
            for x in [0.0, 1000.0] {
                scene.look(ANN, from(x));
                scene.settle();
            }
            assert_eq!(scene.client(ANN).memory_bytes(), 0);
            scene.events(ANN);
        }
    };
    cycles(5);
    assert_eq!(allocation_counter::measure(|| cycles(200)).bytes_current, 0);
}
