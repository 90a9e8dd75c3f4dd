//! Scenes with exact answers: the acceptance geometry, and faults that other systems have had.

use keel_contact::{Collider, Obstacle, Scene, Sweep};
use keel_model::{Limits, Step, Uuid, Vec3};
use keel_oracle::separation;

use crate::support::*;

#[test]
fn the_first_step_reaches_the_wall_and_the_next_is_blocked_without_penetration() {
    let carrier = Cells::cubes([pos(0, 0, 0), pos(1, 0, 0)]);
    let wall = Cells::cubes(cuboid([13, 60, 6], [13, 68, 14]));
    let (start, east) = (at(10.0, 64.0, 10.0), slide(1.0, 0.0, 0.0));
    assert_eq!(sweep(&carrier, start, east, &wall), Sweep::Clear);

    let hit = blocked(sweep(&carrier, start.advanced(&east, 1.0).unwrap(), east, &wall));
    assert_eq!((hit.fraction, hit.cell, hit.obstacle_cell), (0.0, pos(1, 0, 0), pos(13, 64, 10)));
    assert_eq!((hit.obstacle, hit.normal), (Obstacle::Terrain, -Vec3::x()));
    let from_middle = hit.point - vec(13.0, 64.5, 10.5);
    assert!(from_middle.x == 0.0 && from_middle.amax() < 0.25, "{}", hit.point);
}

#[test]
fn a_pillar_passes_through_the_gap_between_two_cells() {
    let carrier = Cells::cubes([pos(0, 0, 0), pos(2, 0, 0)]);
    let pillar = Cells::cubes(cuboid([1, -3, 1], [1, 3, 1]));
    assert_eq!(sweep(&carrier, at(0.0, 0.0, 0.0), slide(0.0, 0.0, 3.0), &pillar), Sweep::Clear);
    assert_eq!(sweep(&carrier, at(0.01, 0.0, -0.5), slide(0.0, 0.0, 1.0), &pillar).fraction(), 0.5);
}

#[test]
fn an_obstacle_met_only_in_mid_turn_stops_the_turn() {
    let tip = Cells::cubes([pos(40, 0, 0)]);
    let post = Cells::of([pos(40, 0, -2)], &shape(&[[0.4, 0.0, 0.4, 0.6, 1.0, 0.6]]));
    let (pose, turn) = (at(0.0, 0.0, 0.0), step(Vec3::zeros(), yaw(5.0)));
    let (tip_blocks, post_blocks) = (tip.blocks(), post.blocks());
    let gap = |fraction| {
        separation(oracle_body(&tip_blocks, &pose, &turn), oracle_terrain(&post_blocks), fraction)
    };
    assert!(gap(0.0) > 0.5 && gap(1.0) > 0.5);

    let hit = blocked(sweep(&tip, pose, turn, &post));
    // The leading face lies in a plane through the axis, and meets the post's corner.
    let expected = (1.4f64 / 40.6).atan() / 5f64.to_radians();
    assert!((hit.fraction - expected).abs() < 1e-9, "{} is not {expected}", hit.fraction);
    assert_eq!((hit.cell, hit.obstacle_cell), (pos(40, 0, 0), pos(40, 0, -2)));
}

#[test]
fn a_trapdoor_does_not_pass_through_a_pane() {
    let trapdoor = Cells::of([pos(0, 0, 0)], &shape(&[[0.8125, 0.0, 0.0, 1.0, 1.0, 1.0]]));
    let pane = Cells::of([pos(13, 64, 10)], &shape(&[[0.4375, 0.0, 0.0, 0.5625, 1.0, 1.0]]));
    assert_eq!(
        sweep(&trapdoor, at(12.0, 64.0, 10.0), slide(1.0, 0.0, 0.0), &pane).fraction(),
        0.4375
    );
    assert!(Step::new(vec(1.01, 0.0, 0.0), Vec3::zeros(), &Limits::DEFAULT).is_err());
}

#[test]
fn a_platform_slides_along_floor_and_wall_leaves_the_wall_and_is_blocked_only_downwards() {
    let platform = Cells::cubes(cuboid([0; 3], [3, 0, 3]));
    let world =
        Cells::cubes(cuboid([-8, 63, -8], [40, 63, 8]).chain(cuboid([-8, 64, -1], [40, 70, -1])));
    let (hull, terrain) = (platform.hull(), world.terrain());
    let (mut collider, mut pose) = (Collider::new(), at(0.0, 64.0, 0.0));
    for step in std::iter::repeat_n(slide(0.25, 0.0, 0.0), 100).chain([slide(0.0, 0.0, 0.25)]) {
        assert_eq!(
            collider.sweep(&body(1, &hull, pose, step), &Scene::of_terrain(&terrain)),
            Sweep::Clear
        );
        pose = pose.advanced(&step, 1.0).unwrap();
    }
    assert_eq!(pose.translation(), vec(25.0, 64.0, 0.25));
    let hit = blocked(sweep(&platform, pose, slide(0.0, -0.25, 0.0), &world));
    assert_eq!((hit.fraction, hit.normal), (0.0, Vec3::y()));
}

#[test]
fn slow_motion_and_the_stop_at_a_wall_are_the_same_far_from_the_origin() {
    for start in [0, 16_384, 5_000_000, -FAR] {
        let (hull, wall) =
            (Cells::cubes([pos(0, 0, 0)]).hull(), Cells::cubes([pos(start + 3, 0, 0)]).terrain());
        let (mut collider, mut pose) = (Collider::new(), at(start.into(), 0.0, 0.0));
        let mut drive = |step: Step, ticks: usize| {
            for _ in 0..ticks {
                let sweep = collider.sweep(&body(1, &hull, pose, step), &Scene::of_terrain(&wall));
                pose = pose.advanced(&step, sweep.fraction()).unwrap();
            }
            pose.translation().x - f64::from(start)
        };
        assert!((drive(slide(0.001, 0.0, 0.0), 1000) - 1.0).abs() < 1e-5);
        assert!((drive(slide(0.7, 0.0, 0.0), 5) - 2.0).abs() < 1e-8);
    }
}

#[test]
fn a_fence_blocks_above_its_own_block_and_section() {
    let fence = Cells::of([pos(1, 15, 0)], &shape(&[[0.375, 0.0, 0.375, 0.625, 1.5, 0.625]]));
    let cube = Cells::cubes([pos(0, 0, 0)]);
    let hit = blocked(sweep(&cube, at(0.0, 16.25, 0.0), slide(1.0, 0.0, 0.0), &fence));
    assert_eq!((hit.fraction, hit.obstacle_cell), (0.375, pos(1, 15, 0)));
    assert_eq!(sweep(&cube, at(0.0, 16.5, 0.0), slide(1.0, 0.0, 0.0), &fence), Sweep::Clear);
}

#[test]
fn two_carriers_that_approach_each_other_meet_half_way() {
    let hull = Cells::cubes([pos(0, 0, 0)]).hull();
    let fleet = [
        body(1, &hull, at(0.0, 0.0, 0.0), slide(1.0, 0.0, 0.0)),
        body(2, &hull, at(2.0, 0.0, 0.0), slide(-1.0, 0.0, 0.0)),
    ];
    let hit = blocked(Collider::new().sweep(&fleet[0], &Scene::of_bodies(&fleet)));
    assert_eq!((hit.fraction, hit.obstacle), (0.5, Obstacle::Body(Uuid::from_u128(2))));
    assert!((hit.point - vec(1.5, 0.5, 0.5)).norm() < 1e-9);
}

#[test]
fn touching_carriers_that_make_the_same_rigid_motion_are_both_clear() {
    let halves = [0, 3].map(|x| Cells::cubes(cuboid([x, 0, 0], [x + 2, 2, 2])).hull());
    let pose = turned(vec(FAR.into(), 70.0, 3.0), vec(1.0, 2.0, 3.0), vec(0.3, 1.0, -0.2));
    let motion = step(vec(0.5, -0.3, 0.7), vec(0.05, -0.04, 0.05));
    let fleet = [body(1, &halves[0], pose, motion), body(2, &halves[1], pose, motion)];
    let mut collider = Collider::new();
    for carrier in &fleet {
        assert_eq!(collider.sweep(carrier, &Scene::of_bodies(&fleet)), Sweep::Clear);
        assert_eq!(collider.spent().iterations, 1);
    }
}

#[test]
fn an_actor_lands_on_a_turned_deck_and_walks_across_its_seams() {
    let slab = shape(&[[0.0, 0.5, 0.0, 1.0, 1.0, 1.0]]);
    let deck = Cells::cubes(cuboid([-4, 0, -4], [4, 0, 4]))
        .and(Cells::of(cuboid([1, 0, -4], [1, 0, 4]), &slab));
    let hull = deck.hull();
    let ship = [body(1, &hull, turned(vec(0.0, 64.0, 0.0), Vec3::zeros(), yaw(30.0)), Step::STILL)];
    let (mut collider, scene, size) =
        (Collider::new(), Scene::of_bodies(&ship), vec(0.6, 1.8, 0.6));
    let hit = blocked(
        collider.sweep_box(&moving_box(vec(0.0, 66.0, 0.0), size, vec(0.0, -4.0, 0.0)), &scene),
    );
    assert_eq!((hit.fraction, hit.normal), (0.25, Vec3::y()));
    assert_eq!(
        collider.sweep_box(&moving_box(vec(0.0, 65.0, 0.0), size, vec(3.0, 0.0, 0.0)), &scene),
        Sweep::Clear
    );
}
