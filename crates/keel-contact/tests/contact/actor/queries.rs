//! Support, and the cells near a point.

use keel_contact::Obstacle;

use super::*;

#[test]
fn support_is_the_cell_under_the_feet_within_reach() {
    let carpet = Cells::of([pos(1, 0, 1)], &shape(&[[0.0, 0.0, 0.0, 1.0, 0.0625, 1.0]]));
    let mut world = World::of_ship(
        &floor(3).and(carpet),
        turned(vec(10.0, 64.0, 10.0), Vec3::zeros(), yaw(90.0)),
        Step::STILL,
    );
    let above = player(vec(11.5, 64.5625, 8.25));
    assert_eq!(world.support(&above, 0.49), None);
    let support = world.support(&above, 0.5).unwrap();
    assert_eq!((support.obstacle, support.normal), (Obstacle::Body(DECK), Vec3::y()));
    assert_eq!((support.cell, support.friction_cell), (pos(1, 0, 1), pos(1, -1, 1)));
    assert_near(support.point, vec(11.5, 64.0625, 8.25), 1e-12);
    assert_eq!(support.gap, 0.5);
}

#[test]
fn of_two_floors_the_one_under_the_middle_supports() {
    let mut world = World::of(&Cells::cubes([pos(-1, -1, 0)])).with(
        &Cells::cubes([pos(0, -1, 0)]),
        Pose::IDENTITY,
        Step::STILL,
    );
    let floors =
        [-0.1, 0.0, 0.1].map(|x| world.support(&player(vec(x, 0.0, 0.5)), 0.0).unwrap().obstacle);
    assert_eq!(floors, [Obstacle::Terrain, Obstacle::Terrain, Obstacle::Body(DECK)]);
}

#[test]
fn a_blast_finds_the_cells_within_its_radius_and_no_other() {
    let pose = turned(vec(10.0, 64.0, 10.0), Vec3::repeat(0.5), yaw(90.0));
    let mut world = World::of_ship(&Cells::cubes(cuboid([0, 0, 0], [4, 0, 0])), pose, Step::STILL);
    let mut blast = |centre: Vec3, radius: f64| {
        world.ask(|collider, scene| collider.cells_within(centre, radius, scene).unwrap().to_vec())
    };
    let found = blast(vec(9.5, 64.5, 7.5), 1.2);
    assert_eq!(Vec::from_iter(found.iter().map(|near| near.cell.x)), [2, 3, 4]);
    assert!((found[1].distance - 0.5).abs() < 1e-12);
    assert_eq!(blast(vec(10.5, 64.5, 7.5), f64::NAN).len(), 1);
    assert_eq!(blast(Vec3::repeat(f64::NAN), 1.0), []);
}
