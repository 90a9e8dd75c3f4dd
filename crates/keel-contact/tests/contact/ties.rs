//! Which of several simultaneous contacts is reported.

use keel_contact::{Collider, Obstacle, Scene};
use keel_model::{Step, Uuid, Vec3};

use crate::support::*;

#[test]
fn a_flat_contact_names_its_least_cells_wherever_it_happens() {
    let stair = shape(&[[0.0, 0.0, 0.0, 1.0, 0.5, 1.0], [0.5, 0.5, 0.0, 1.0, 1.0, 1.0]]);
    let carrier = Cells::cubes(cuboid([0, -2, -3], [0, 2, 3]))
        .and(Cells::of(cuboid([0, 0, -3], [0, 0, 3]), &stair));
    for x in [0, 14, FAR] {
        let wall = Cells::cubes(cuboid([x + 2, -20, -20], [x + 2, 20, 20]));
        let hit =
            blocked(sweep(&carrier, at(f64::from(x) + 0.3, 0.5, 0.0), slide(0.9, 0.1, 0.0), &wall));
        assert_eq!((hit.cell, hit.obstacle_cell), (pos(0, -2, -3), pos(x + 2, -2, -3)));

        let hit = blocked(sweep(
            &carrier,
            at(f64::from(x) + 0.9, 0.5, 0.0),
            step(Vec3::zeros(), yaw(5.0)),
            &wall,
        ));
        assert_eq!((hit.cell, hit.obstacle_cell), (pos(0, -2, 3), pos(x + 2, -2, 3)));
    }
}

#[test]
fn terrain_comes_first_and_then_the_least_id_in_any_order() {
    let (hull, post) =
        (Cells::cubes(cuboid([0; 3], [0, 0, 2])).hull(), Cells::cubes([pos(0, 0, 0)]).hull());
    let mover = body(9, &hull, at(0.0, 0.0, 0.0), slide(1.0, 0.0, 0.0));
    let mut posts =
        [(7, 0.0), (3, 1.0)].map(|(id, z)| body(id, &post, at(1.5, 0.0, z), Step::STILL));
    let slab = Cells::of([pos(1, 0, 2)], &shape(&[[0.5, 0.0, 0.0, 1.0, 1.0, 1.0]])).terrain();
    for _ in 0..2 {
        posts.reverse();
        let scene = Scene::of_bodies(&posts);
        assert_eq!(
            blocked(Collider::new().sweep(&mover, &scene)).obstacle,
            Obstacle::Body(Uuid::from_u128(3))
        );
        let scene = Scene { terrain: Some(&slab), ..scene };
        assert_eq!(blocked(Collider::new().sweep(&mover, &scene)).obstacle, Obstacle::Terrain);
    }
}

#[test]
fn a_seam_in_the_floor_does_not_supply_the_normal() {
    let floor = Cells::cubes(cuboid([-4, -1, -4], [4, -1, 4]));
    // The cube stands at the edge of a section, and presses down and across it.
    let hit = blocked(sweep(
        &Cells::cubes([pos(0, 0, 0)]),
        at(0.0, 0.0, 0.0),
        slide(-0.1, -0.5, 0.0),
        &floor,
    ));
    assert_eq!((hit.fraction, hit.normal, hit.obstacle_cell), (0.0, Vec3::y(), pos(0, -1, 0)));
}

#[test]
fn bodies_that_share_an_id_still_meet() {
    let hull = Cells::cubes([pos(0, 0, 0)]).hull();
    let fleet = [0.0, 1.5].map(|x| body(0, &hull, at(x, 0.0, 0.0), Step::STILL));
    let mover = fleet[0].stepping(slide(1.0, 0.0, 0.0));
    assert_eq!(Collider::new().sweep(&mover, &Scene::of_bodies(&fleet)).fraction(), 0.5);
}
