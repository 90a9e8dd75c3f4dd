//! Scenes whose answers follow from a line of trigonometry, and random ones checked by sampling.

use std::assert_matches;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_8, SQRT_2};

use keel_oracle::{
    Block, Body, Fault, Placement, Tolerance, cast_ray, distance_to_cell, first_overlap, judge,
    judge_within, separation,
};

const BORDER: i32 = 29_999_000;
const CUBE: &[Block] = &[cube([0, 0, 0])];
const CENTRED: Placement = Placement { pivot: [0.5; 3], ..Placement::WORLD };

const fn cube(cell: [i32; 3]) -> Block {
    Block { cell, min: [0.0; 3], max: [1.0; 3] }
}

fn terrain(blocks: &[Block]) -> Body<'_> {
    Body { blocks, placement: Placement::WORLD }
}

fn moving_cube(placement: Placement) -> Body<'static> {
    Body { blocks: CUBE, placement }
}

fn layer(y: i32, radius: i32) -> Vec<Block> {
    (-radius..radius).flat_map(|x| (-radius..radius).map(move |z| cube([x, y, z]))).collect()
}

fn eighth_turn_about(axis: usize) -> [f64; 4] {
    let mut wxyz = [FRAC_PI_8.cos(), 0.0, 0.0, 0.0];
    wxyz[axis + 1] = FRAC_PI_8.sin();
    wxyz
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected}");
}

#[test]
fn separation_is_the_true_distance_or_the_depth() {
    let at = |translation| {
        separation(moving_cube(Placement { translation, ..CENTRED }), terrain(CUBE), 0.0)
    };
    assert_near(at([1.3, 1.4, 0.0]), 0.5, 1e-12);
    assert_near(at([1.1, 1.2, -1.2]), 0.3, 1e-12);
    assert_near(at([0.9, 0.2, 0.0]), -0.1, 1e-12);
    assert_eq!(at([1.0, 0.0, 0.0]), 0.0);
    assert_eq!(at([5.0, 0.0, 0.0]), 1.0);
}

#[test]
fn crossed_edges_meet_between_their_corners() {
    let ridge = moving_cube(Placement { rotation_wxyz: eighth_turn_about(0), ..CENTRED });
    let falling = moving_cube(Placement {
        translation: [0.0, SQRT_2 + 0.25, 0.0],
        rotation_wxyz: eighth_turn_about(2),
        step: [0.0, -1.0, 0.0],
        ..CENTRED
    });
    assert_near(separation(falling, ridge, 0.0), 0.25, 1e-12);
    assert_near(separation(falling, ridge, 0.3), -0.05, 1e-12);
    assert_near(first_overlap(falling, ridge, 0.0).unwrap(), 0.25, 1e-9);
}

#[test]
fn a_thin_pane_stops_a_fast_one_equally_at_the_origin_and_the_border() {
    let pane = |x| [Block { cell: [x, 0, 0], min: [0.3, 0.0, 0.0], max: [0.3001, 1.0, 1.0] }];
    for x in [0, BORDER, -BORDER] {
        let translation = [f64::from(x) - 4.875, 0.0, 0.0];
        let placement = Placement { translation, step: [8.0, 0.0, 0.0], ..CENTRED };
        let found = first_overlap(Body { blocks: &pane(0), placement }, terrain(&pane(x)), 1e-6);
        assert_near(found.unwrap(), (4.875 - 0.0001 + 1e-6) / 8.0, 2e-11);
    }
}

#[test]
fn the_briefest_graze_in_mid_turn_is_found() {
    // At 45° an edge reaches √½ from the centre.
    let turning = moving_cube(Placement { turn: [0.0, 1.0, 0.0], ..CENTRED });
    let wall = |depth: f64| {
        [Block { cell: [0; 3], min: [0.5 + SQRT_2 / 2.0 - depth, -2.0, -2.0], max: [3.0; 3] }]
    };
    let early_radians = (1.0 - 1e-8 * SQRT_2).acos();
    let found = first_overlap(turning, terrain(&wall(1.01e-6)), 1e-6);
    assert_near(found.unwrap(), FRAC_PI_4 - early_radians, 2e-6);
    assert_eq!(first_overlap(turning, terrain(&wall(0.99e-6)), 1e-6), None);
}

#[test]
fn both_bodies_may_move() {
    let left = moving_cube(Placement { step: [1.0, 0.0, 0.0], ..CENTRED });
    let right = |speed| {
        moving_cube(Placement { translation: [1.5, 0.0, 0.0], step: [speed, 0.0, 0.0], ..CENTRED })
    };
    assert_near(first_overlap(left, right(-1.0), 0.0).unwrap(), 0.25, 1e-9);
    assert_eq!(first_overlap(left, right(1.0), 0.0), None);
}

#[test]
fn thousands_of_boxes_sliding_and_turning_on_a_floor_are_clear() {
    let (raft, floor) = (layer(0, 20), layer(-1, 30));
    let placement = Placement { step: [0.7, 0.0, 0.3], turn: [0.0, 0.08, 0.0], ..CENTRED };
    let raft = Body { blocks: &raft, placement };
    assert_eq!(judge(raft, &[terrain(&floor)], 1.0), Ok(()));
    let false_block = Fault::FalseBlock { fraction: 0.5, blocked_at: None };
    assert_eq!(judge(raft, &[terrain(&floor)], 0.5), Err(false_block));
}

#[test]
fn touching_bodies_that_tumble_together_are_clear() {
    let (upper, lower) = (layer(0, 5), layer(-1, 5));
    let placement = Placement { step: [0.7, 0.2, 0.3], turn: [0.3, 0.1, -0.2], ..CENTRED };
    let [upper, lower] = [&upper, &lower].map(|blocks| Body { blocks, placement });
    assert_eq!(first_overlap(upper, lower, 1e-7), None);
}

#[test]
fn a_verdict_follows_the_tolerance_and_names_the_cells() {
    let mover = moving_cube(Placement { step: [2.0, 0.0, 0.0], ..CENTRED });
    let (floor, wall) = (layer(-1, 4), [cube([2, 0, 0])]);
    let obstacles = [terrain(&floor), terrain(&wall)];
    assert_eq!(judge(mover, &obstacles, 0.5), Ok(()));
    assert_matches!(judge(mover, &obstacles, 0.5 - 1e-6), Err(Fault::FalseBlock { .. }));
    assert_matches!(
        judge(mover, &obstacles, 0.5 + 1e-6),
        Err(Fault::TooDeep { cell: [0, 0, 0], obstacle: 1, obstacle_cell: [2, 0, 0], .. })
    );
    assert_matches!(judge(mover, &obstacles, f64::NAN), Err(Fault::NotAFraction(_)));
    let slop = Tolerance { depth: 1e-3, gap: 1e-3 };
    for answer in [0.4996, 0.5004] {
        assert_eq!(judge_within(mover, &obstacles, answer, slop), Ok(()));
    }
}

#[test]
fn a_ray_passes_a_gap_and_hits_the_nearest_box() {
    let blocks = [cube([BORDER, 0, 0]), cube([BORDER, 2, 0]), cube([BORDER - 2, 0, 0])];
    let east = |back: f64, y, reach| {
        cast_ray(terrain(&blocks), [f64::from(BORDER) - back, y, 0.5], [1.0, 0.0, 0.0], reach)
    };
    assert_eq!(east(5.0, 0.5, 9.0), Some((3.0, [BORDER - 2, 0, 0])));
    assert_eq!(east(5.0, 0.5, 2.9), None);
    assert_eq!(east(5.0, 1.5, 9.0), None);
    assert_eq!(east(1.5, 0.5, 9.0), Some((0.0, [BORDER - 2, 0, 0])));
    assert_eq!(east(1.0, 0.5, 9.0), Some((1.0, [BORDER, 0, 0])));
}

#[test]
fn rays_and_points_follow_the_pose() {
    let diamond = moving_cube(Placement { rotation_wxyz: eighth_turn_about(1), ..CENTRED });
    let (distance, _) = cast_ray(diamond, [-2.0, 0.5, 0.6], [1.0, 0.0, 0.0], 9.0).unwrap();
    assert_near(distance, 2.6 - SQRT_2 / 2.0, 1e-12);

    // A quarter turn about +Y takes +X to −Z.
    let placement = Placement { turn: [0.0, FRAC_PI_2, 0.0], ..CENTRED };
    let arm = Body { blocks: &[cube([0, 0, 0]), cube([3, 0, 0])], placement };
    assert_near(distance_to_cell(arm, [3, 0, 0], 1.0, [0.5; 3]), 2.5, 1e-12);
    assert_eq!(distance_to_cell(arm, [3, 0, 0], 1.0, [0.5, 0.5, -2.5]), 0.0);
    assert_eq!(distance_to_cell(arm, [1, 0, 0], 1.0, [0.5; 3]), f64::INFINITY);
}

/// A bound on curvature that is too small would skip the deepest point of some near miss.
#[test]
fn no_sampled_overlap_between_tumbling_boxes_is_missed() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut within = |size: f64| (random.f64() * 2.0 - 1.0) * size;
    let mut grazes = 0;
    for scene in 0..3000 {
        let [a, b] = [scene % 3 != 0, scene % 3 != 1].map(|turns| {
            moving_cube(Placement {
                translation: [(); 3].map(|()| within(1.0)),
                pivot: [(); 3].map(|()| within(1.5)),
                rotation_wxyz: [1.0, within(0.3), within(0.3), within(0.3)],
                step: [(); 3].map(|()| within(0.7)),
                turn: [(); 3].map(|()| if turns { within(0.7) } else { 0.0 }),
            })
        });
        let samples = (0..=20).map(|i| f64::from(i) / 20.0).map(|at| (separation(a, b, at), at));
        let (least, deepest_at) = samples.min_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
        if least < -1e-3 && deepest_at > 0.0 && deepest_at < 1.0 {
            grazes += 1;
            let depth = -least - 1e-6;
            let found = first_overlap(a, b, depth).unwrap_or(f64::INFINITY);
            assert!(found <= deepest_at, "scene {scene}: {found} is after {deepest_at}");
            assert_near(separation(a, b, found), -depth, 1e-9);
        }
    }
    assert!(grazes > 300, "only {grazes} scenes were deepest in mid-step");
}
