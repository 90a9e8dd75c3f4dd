//! Walking on still decks that are turned and tilted.

use keel_contact::Obstacle;
use keel_model::Rotation;

use super::*;

/// Turned about the ship's own Y, and then tilted about the world's X.
fn heeled(x: f64, yaw_degrees: f64, tilt_degrees: f64) -> Pose {
    let upright = Rotation::from_turn(yaw(yaw_degrees)).unwrap();
    let pose = Pose::new(vec(x, 64.0, 0.0), Vec3::zeros(), upright).unwrap();
    let half = step(Vec3::zeros(), Vec3::x() * tilt_degrees.to_radians() / 2.0);
    pose.advanced(&half, 1.0).unwrap().advanced(&half, 1.0).unwrap()
}

fn poses() -> impl Iterator<Item = Pose> {
    let attitudes = [(0.0, 0.0), (30.0, 0.0), (45.0, 0.0), (1e-7, 1e-7), (0.0, 20.0), (0.0, -20.0)];
    let attitudes = attitudes.into_iter().chain([(70.0, 0.01), (33.0, 12.0), (200.0, 35.0)]);
    attitudes.flat_map(|(yaw, tilt)| [0.0, FAR.into()].map(|x| heeled(x, yaw, tilt)))
}

fn along(pose: &Pose, local: Vec3) -> WalkInput {
    towards(pose.rotation().matrix() * local)
}

#[test]
fn no_seam_of_any_deck_costs_speed_or_footing() {
    for pose in poses().chain([heeled(0.0, 0.0, 45.0), heeled(0.0, 10.0, 45.0)]) {
        let mut world = World::of_ship(&patchwork(14), pose, Step::STILL);
        let mut plain = World::of(&floor(14));
        for heading in (0..8).map(|eighth| eighth as f32 * 45.0) {
            let input = WalkInput { forward: 1, yaw_degrees: heading, ..WalkInput::default() };
            let mut walker = world.board(vec(0.5, 0.0, 0.5));
            let (start, mut twin) = (walker.feet, Walker { feet: Vec3::zeros(), ..walker });
            for _ in 0..40 {
                let moved = world.walk(&mut walker, &input);
                plain.walk(&mut twin, &input);
                assert!(moved.on_ground && moved.support.is_some(), "{pose:?} {moved:?}");
                assert!(((walker.feet - start).xz() - twin.feet.xz()).amax() < 1e-6, "{pose:?}");
            }
        }
    }
}

#[test]
fn a_walker_slides_along_a_wall_with_seams_and_then_leaves_it() {
    let thin = shape(&[[0.0, 0.0, 0.0, 0.5, 1.0, 1.0]]);
    let wall =
        |parity| cuboid([1, 0, -14], [1, 3, 14]).filter(move |it| (it.z + it.y) & 1 == parity);
    let cells = patchwork(14).and(Cells::cubes(wall(0))).and(Cells::of(wall(1), &thin));
    for pose in poses() {
        let mut world = World::of_ship(&cells, pose, Step::STILL);
        let mut walker = world.board(vec(-1.5, 0.0, -12.0));
        for tick in 0..90 {
            let before = world.on_deck(walker.feet);
            let moved = world.walk(&mut walker, &along(&pose, vec(1.0, 0.0, 1.0)));
            let gain = world.on_deck(walker.feet) - before;
            assert!(moved.on_ground);
            assert!(tick < 30 || gain.z > 0.09 && gain.x.abs() < 1e-6, "{pose:?} {tick} {gain:?}");
        }
        assert!(world.separation(&walker.bounds().unwrap()) > -1e-6);
        let away = pose.rotation().matrix() * -Vec3::x();
        let moved = world.move_box(&walker.bounds().unwrap(), vec(away.x, -0.1, away.z), WALKING);
        assert_eq!(moved.stopped, [false, true, false]);
    }
}

#[test]
fn stairs_are_climbed_and_a_whole_block_is_not() {
    let stair = shape(&[[0.0, 0.0, 0.0, 1.0, 0.5, 1.0], [0.0, 0.5, 0.5, 1.0, 1.0, 1.0]]);
    let flight = (0..3).flat_map(|up| cuboid([-6, up, 2 + up], [6, up, 2 + up]));
    let landing = cuboid([-6, 2, 5], [6, 2, 12]).chain(cuboid([-6, 3, 9], [6, 3, 12]));
    let cells = floor(6).and(Cells::of(flight, &stair)).and(Cells::cubes(landing));
    // Heeled by 35°, the flight would be a cliff of 80°.
    for pose in poses().filter(|pose| pose.rotation().matrix()[(1, 1)] > 0.9) {
        let mut world = World::of_ship(&cells, pose, Step::STILL);
        let mut walker = world.board(vec(0.5, 0.0, -1.0));
        let mut moved = None;
        for _ in 0..80 {
            moved = Some(world.walk(&mut walker, &along(&pose, Vec3::z())));
        }
        let support = moved.unwrap().support.unwrap();
        assert_eq!(support.cell.y, 2, "{pose:?} {support:?}");
        assert!(support.cell.z >= 7, "{pose:?} {support:?}");
    }
}

#[test]
fn a_corridor_one_block_wide_is_passable_at_any_yaw() {
    let walls = cuboid([-1, 0, -1], [1, 2, 12]).filter(|cell| cell.x != 0 || cell.y == 2);
    let cells = floor(14).and(Cells::cubes(walls));
    for degrees in (0..90).step_by(5) {
        let pose = heeled(0.0, degrees.into(), 0.0);
        let mut world = World::of_ship(&cells, pose, Step::STILL);
        let mut walker = world.board(vec(0.5, 0.0, -3.0));
        for _ in 0..60 {
            let moved = world.walk(&mut walker, &along(&pose, Vec3::z()));
            assert_eq!(moved.stopped, [false, true, false], "{degrees}");
        }
    }
}

#[test]
fn a_face_of_45_degrees_holds_and_a_steeper_one_neither_holds_nor_is_climbed() {
    let mut world = World::of_ship(&floor(20), heeled(0.0, 0.0, 45.0), Step::STILL);
    let mut walker = world.board(Vec3::zeros());
    let start = walker.feet;
    let support = world.walk(&mut walker, &WalkInput::default()).support.unwrap();
    assert_eq!(walker.feet, start);
    assert_near(support.normal, vec(0.0, 1.0, 1.0).normalize(), 1e-12);

    world.ships[0].pose = heeled(0.0, 0.0, 45.1);
    walker.feet.y += 0.01;
    for _ in 0..15 {
        let before = walker.feet.y;
        let moved = world.walk(&mut walker, &towards(-Vec3::z()));
        assert!(!moved.on_ground && moved.support.is_none() && walker.feet.y < before);
    }
    assert!(walker.feet.y < start.y - 2.0, "the slide gathers speed: {:?}", walker.feet);
}

#[test]
fn a_steep_face_that_rises_from_the_ground_is_no_stair() {
    let mut world = World::of(&floor(8).moved_by([0, 64, 0]));
    world = world.with(&floor(8), heeled(0.0, 0.0, 60.0), Step::STILL);
    let mut walker = Walker::new(vec(0.5, 64.0, 3.0));
    for _ in 0..40 {
        world.walk(&mut walker, &towards(-Vec3::z()));
        assert_eq!(walker.feet.y, 64.0);
    }
    assert!((walker.feet.z - 0.3).abs() < 1e-6);
}

#[test]
fn a_walker_crosses_from_a_dock_to_a_flush_deck() {
    let dock = Cells::cubes(cuboid([-2, 63, -9], [2, 63, -5]));
    let mut world = World::of(&dock).with(&floor(3), heeled(0.0, 40.0, 0.0), Step::STILL);
    let mut walker = Walker::new(vec(0.0, 64.0, -7.0));
    world.walk(&mut walker, &WalkInput::default());
    let mut floors = Vec::from_iter(
        (0..35).map(|_| world.walk(&mut walker, &towards(Vec3::z())).support.unwrap().obstacle),
    );
    floors.dedup();
    assert_eq!(floors, [Obstacle::Terrain, Obstacle::Body(DECK)]);
    assert_eq!(walker.feet.y, 64.0);
}

#[test]
fn a_slight_overlap_is_undone_and_catches_on_no_seam() {
    for pose in poses() {
        let mut world = World::of_ship(&patchwork(5), pose, Step::STILL);
        let sunk = player(world.board(vec(0.5, 0.0, 0.5)).feet - Vec3::y() * 9e-6);
        let moved = world.move_box(&sunk, vec(2.0, -0.5, 0.0), Stepping::NEVER);
        assert!(moved.on_ground && (moved.displacement.x - 2.0).abs() < 1e-6);
        assert!(world.separation(&moved_by(&sunk, moved.displacement)).abs() < 1e-6);
    }
}

#[test]
fn an_overlap_with_no_way_out_is_not_deepened() {
    let mut world = World::of_ship(&cage(4, 2), heeled(0.0, 30.0, 0.0), Step::STILL);
    let mut wedged = Aabb::standing(vec(0.0, 64.0 - 4e-6, 0.0), 0.6, 2.0 + 8e-6).unwrap();
    for _ in 0..100 {
        let moved = world.move_box(&wedged, vec(0.01, -0.1, 0.0), WALKING);
        assert_eq!(moved.displacement, vec(0.01, 0.0, 0.0));
        wedged = moved_by(&wedged, moved.displacement);
    }
}
