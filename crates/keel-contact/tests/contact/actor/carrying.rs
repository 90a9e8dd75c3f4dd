//! Riding a moving deck.

use keel_contact::Obstacle;

use super::*;

#[test]
fn a_rider_gets_the_committed_part_of_a_step() {
    let raft = Cells::cubes(cuboid([0, 0, 0], [1, 0, 0]));
    let mut world = World::of_ship(&raft, at(10.0, 64.0, 10.0), slide(1.0, 0.0, 0.0));
    let rider = player(vec(10.5, 65.0, 10.5));
    for (fractions, x) in
        [(&[][..], 1.0), (&[0.25], 0.25), (&[0.0], 0.0), (&[f64::NAN], 0.0), (&[7.0], 1.0)]
    {
        let carried = Carried { displacement: Vec3::x() * x, turn_radians: 0.0 };
        assert_eq!(world.carry(&rider, Some(DECK), fractions), Carry::Free(carried));
    }
    for stranger in [None, Some(Uuid::max())] {
        assert_eq!(world.carry(&rider, stranger, &[]), Carry::Free(Carried::default()));
    }
}

#[test]
fn slow_motion_carries_a_rider_as_far_anywhere_in_the_world() {
    for x in [0.0, 16_384.0, 5_000_000.0, -29_999_000.0] {
        let mut world = World::of_ship(&floor(2), at(x, 64.0, 0.0), slide(0.001, 0.0, 0.0));
        let mut walker = world.board(vec(0.5, 0.0, 0.5));
        for _ in 0..1000 {
            world.ride(&mut walker, Some(DECK));
            assert!(world.walk(&mut walker, &WalkInput::default()).on_ground);
        }
        assert_near(walker.feet, vec(x + 1.5, 64.0, 0.5), 1e-5);
    }
}

#[test]
fn a_lift_that_becomes_terrain_leaves_no_tick_without_a_floor() {
    let mut world = World::of_ship(&floor(2), at(0.0, 70.0, 0.0), slide(0.0, 1.0, 0.0));
    let mut walker = world.board(vec(0.5, 0.0, 0.5));
    for _ in 0..10 {
        world.ride(&mut walker, Some(DECK));
        assert!(world.walk(&mut walker, &WalkInput::default()).on_ground);
    }
    let moved = World::of(&floor(2).moved_by([0, 80, 0])).walk(&mut walker, &WalkInput::default());
    assert_eq!((walker.feet.y, moved.support.unwrap().obstacle), (80.0, Obstacle::Terrain));
}

#[test]
fn a_straight_jump_lands_where_it_began() {
    let steps = [
        slide(0.5, 0.0, 0.0),
        step(Vec3::zeros(), yaw(2.0)),
        step(vec(3.0, -7.0, 1.0), yaw(-45.0)),
    ];
    for step in steps {
        let mut world = World::of_ship(&floor(2).moved_by([20, 0, 0]), at(0.0, 64.0, 0.0), step);
        let start = vec(20.5, 0.0, 0.5);
        let mut walker = world.board(start);
        for tick in 0..12 {
            world.ride(&mut walker, Some(DECK));
            world.walk(&mut walker, &WalkInput { jump: tick == 0, ..WalkInput::default() });
            assert_eq!(walker.on_ground, tick == 11);
        }
        assert_near(world.on_deck(walker.feet), start, 1e-9);
    }
}

#[test]
fn a_walker_that_turns_with_its_deck_walks_straight_across_it() {
    let mut world = World::of_ship(&floor(12), at(0.0, 64.0, 0.0), step(Vec3::x(), yaw(5.0)));
    let (mut walker, mut input) = (world.board(vec(3.0, 0.0, -5.0)), towards(Vec3::z()));
    for _ in 0..50 {
        let (carried, _) = world.sail(&walker.bounds().unwrap(), Some(DECK));
        walker.ride(&carried);
        input.yaw_degrees += carried.yaw_degrees() as f32;
        world.walk(&mut walker, &input);
    }
    assert_near(world.on_deck(walker.feet), vec(3.0, 0.0, 5.53), 0.01);
}

#[test]
fn a_rider_keeps_its_place_and_footing_on_a_rolling_deck_and_on_a_heeled_one_that_circles() {
    let rolling = |tick: i32| vec(0.6, 0.0, 0.8) * if (tick + 5) % 20 < 10 { 0.05 } else { -0.05 };
    let voyages: [(f64, &dyn Fn(i32) -> Vec3); 2] = [(0.0, &rolling), (0.3, &|_| yaw(4.5))];
    for (heel, turn) in voyages {
        let pose = turned(vec(FAR.into(), 64.0, 0.0), Vec3::zeros(), Vec3::x() * heel);
        let mut world = World::of_ship(&patchwork(8), pose, Step::STILL);
        let mut walker = world.board(vec(5.0, 0.0, -4.0));
        let start = world.on_deck(walker.feet);
        for tick in 0..400 {
            world.ships[0].step = step(vec(0.0, 0.0, 0.5), turn(tick));
            assert_eq!(world.ride(&mut walker, Some(DECK)), [1.0]);
            assert!(world.support(&walker.bounds().unwrap(), 0.0).is_some());
        }
        assert_near(world.on_deck(walker.feet), start, 0.01);
    }
}

#[test]
fn a_deck_slides_on_under_a_rider_that_meets_a_bridge() {
    let bridge = Cells::cubes(cuboid([3, 65, -9], [3, 65, 9]));
    let mut world =
        World::of(&bridge).with(&patchwork(9), at(0.0, 64.0, 0.0), slide(7.0, 0.0, 2.0));
    let mut walker = world.board(vec(0.5, 0.0, 0.5));
    assert_eq!(world.ride(&mut walker, Some(DECK)), [1.0]);
    assert_near(walker.feet, vec(2.7, 64.0, 2.5), 1e-6);
}

#[test]
fn a_riders_arc_meets_what_its_chord_would_miss() {
    let post = Cells::cubes(cuboid([39, 64, -2], [41, 66, -2]));
    let pose = turned(vec(0.0, 64.0, 0.0), Vec3::zeros(), yaw(-22.5));
    let mut world =
        World::of(&post).with(&floor(2).moved_by([40, 0, 0]), pose, step(Vec3::zeros(), yaw(45.0)));
    let mut walker = world.board(vec(40.5, 0.0, 0.0));
    world.ride(&mut walker, Some(DECK));
    assert!(walker.feet.z > -3.0, "{:?}", walker.feet);
}

#[test]
fn the_decks_own_wall_makes_way_for_the_corner_of_a_box_that_does_not_turn() {
    let cells = floor(5).and(Cells::cubes(cuboid([1, 0, -5], [1, 2, 5])));
    let mut world = World::of_ship(&cells, at(0.0, 64.0, 0.0), step(Vec3::zeros(), yaw(45.0)));
    let mut walker = world.board(vec(0.7, 0.0, 0.0));
    assert_eq!(world.ride(&mut walker, Some(DECK)), [1.0]);
    assert_near(world.on_deck(walker.feet), vec(1.0 - 0.3 * 2f64.sqrt(), 0.0, 0.0), 1e-6);
}
