//! Being pushed, and not being crushed.

use super::*;

/// A wall 1/16 thick, whose face towards +X is at the local origin.
fn blade() -> Cells {
    Cells::of(cuboid([-1, 0, -3], [-1, 2, 3]), &shape(&[[0.9375, 0.0, 0.0, 1.0, 1.0, 1.0]]))
}

fn ids(indices: &[u128]) -> Vec<Uuid> {
    indices.iter().copied().map(Uuid::from_u128).collect()
}

#[test]
fn a_thin_fast_wall_pushes_an_actor_over_seams_and_never_passes_it() {
    for width in [0.6, 0.25, 0.0] {
        let mut world =
            World::of(&patchwork(12)).with(&blade(), at(-1.0, 0.0, 0.0), slide(8.0, 0.0, 0.0));
        let (carried, fractions) =
            world.sail(&Aabb::standing(Vec3::zeros(), width, 1.0).unwrap(), None);
        assert_eq!(fractions, [1.0]);
        assert_near(carried.displacement, Vec3::x() * (7.0 + width / 2.0), 1e-6);
    }
}

#[test]
fn a_long_arm_that_sweeps_past_an_actor_takes_it_along() {
    let arm = Cells::of(cuboid([-1, 0, 0], [-1, 2, 60]), blade().0.values().next().unwrap());
    let pose = turned(Vec3::zeros(), Vec3::zeros(), yaw(-20.0));
    let mut world = World::of_ship(&arm, pose, step(Vec3::zeros(), yaw(45.0)));
    let mut walker = Walker::new(vec(0.0, 0.5, 50.0));
    world.ride(&mut walker, None);
    assert!(world.on_deck(walker.feet).x > 0.3);
    assert!(world.separation(&walker.bounds().unwrap()).abs() < 1e-6);
}

#[test]
fn a_rising_deck_lifts_an_actor_that_did_not_ride_it_straight_up() {
    let pose = turned(vec(0.0, -2.0, 0.0), Vec3::zeros(), vec(0.3, 0.4, 0.1));
    let mut world = World::of_ship(&patchwork(5), pose, slide(0.0, 8.0, 0.0));
    let mut walker = Walker::new(vec(0.7, 0.0, 0.69));
    world.ride(&mut walker, None);
    assert_near(walker.feet, vec(0.7, walker.feet.y, 0.69), 1e-9);
    assert!(world.support(&walker.bounds().unwrap(), 0.0).is_some());
}

#[test]
fn a_wall_stops_where_it_would_crush_an_actor_and_creeps_no_further() {
    for x in [0, FAR] {
        let land = floor(6).and(Cells::cubes(cuboid([3, 0, -3], [3, 2, 3]))).moved_by([x, 0, 0]);
        let mut world =
            World::of(&land).with(&blade(), at(x.into(), 0.0, 0.0), slide(4.0, 0.0, 0.0));
        let mut walker = Walker::new(vec(f64::from(x) + 1.0, 0.0, 0.0));
        let Carry::Crushed(crush) = world.carry(&walker.bounds().unwrap(), None, &[]) else {
            panic!("there is no room");
        };
        assert_eq!(crush.by, [DECK]);
        assert!((crush.fraction - 0.6).abs() < 1e-6);
        for _ in 0..200 {
            world.ride(&mut walker, None);
        }
        assert_near(walker.feet, vec(f64::from(x) + 2.7, 0.0, 0.0), 1e-6);
        assert!(world.separation(&walker.bounds().unwrap()) > -1e-6);
        world.ships[0].step = slide(-1.0, 0.0, 0.0);
        assert_eq!(world.ride(&mut walker, None), [1.0]);
    }
}

#[test]
fn a_lift_stops_under_a_ceiling_with_its_rider_between() {
    let mut world = World::of(&floor(3).moved_by([0, 4, 0])).with(
        &floor(1),
        Pose::IDENTITY,
        slide(0.0, 2.0, 0.0),
    );
    let mut walker = Walker::new(Vec3::zeros());
    assert!((world.ride(&mut walker, Some(DECK))[0] - 0.6).abs() < 1e-6);
    assert_near(walker.feet, vec(0.0, 1.2, 0.0), 2e-6);
}

#[test]
fn a_crush_names_the_carriers_that_press_and_no_other() {
    let mut world = World::of_ship(&blade(), at(-1.0, 0.0, 0.0), slide(1.0, 0.0, 0.0))
        .with(&blade(), at(0.0, 0.0, 8.0), slide(1.0, 0.0, 0.0))
        .with(&blade(), at(1.0625, 0.0, 0.0), slide(-1.0, 0.0, 0.0));
    let actor = player(vec(0.1, 0.0, 0.0));
    let mut pressing = |fractions: &[f64]| match world.carry(&actor, None, fractions) {
        Carry::Crushed(crush) => crush.by,
        Carry::Free(_) => Vec::new(),
    };
    assert_eq!(pressing(&[]), ids(&[0, 2]));
    assert_eq!(pressing(&[0.5]), ids(&[2]));
    assert_eq!(pressing(&[0.25]), ids(&[]));
}

#[test]
fn a_blunt_wedge_squeezes_an_actor_out_and_a_sharp_one_stops() {
    let land = Cells::cubes(cuboid([1, 0, -12], [1, 2, 12]));
    for (degrees, passes) in [(40.0, true), (5.0, false)] {
        let pose = turned(vec(-0.2, 0.0, 0.0), Vec3::zeros(), yaw(degrees));
        let mut world = World::of(&land).with(&blade(), pose, slide(0.9, 0.0, 0.0));
        let mut walker = Walker::new(vec(0.6, 0.0, 0.0));
        assert_eq!(world.ride(&mut walker, None) == [1.0], passes);
        assert_eq!(walker.feet.z < -0.5, passes, "{:?}", walker.feet);
    }
}

#[test]
fn a_cell_that_an_actor_is_already_in_passes_through_it_and_the_next_one_pushes() {
    let beam = Cells::cubes(cuboid([-3, 0, 0], [0, 0, 0]));
    let mut world = World::of_ship(&beam, Pose::IDENTITY, slide(0.5, 0.0, 0.0));
    let (carried, _) = world.sail(&Aabb::standing(vec(0.5, 0.25, 0.5), 0.5, 0.5).unwrap(), None);
    assert_near(carried.displacement, Vec3::x() * 0.25, 1e-6);
}
