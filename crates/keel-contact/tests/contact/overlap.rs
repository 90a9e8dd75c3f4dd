//! Overlap queries, and steps that start in overlap.

use fastrand::Rng;
use keel_contact::{Aabb, Collider, Scene, Sweep};
use keel_model::{Step, Vec3};
use keel_oracle::separation;
use proptest::prelude::*;

use crate::{random::*, support::*};

/// A deck with a block sunk 0.25 into its top.
fn deck_and_block() -> (Cells, keel_model::Pose, Cells) {
    (
        Cells::cubes(cuboid([-3, 0, -3], [3, 0, 3])),
        at(0.0, -0.75, 0.0),
        Cells::cubes([pos(0, 0, 0)]),
    )
}

#[test]
fn a_step_may_lessen_or_keep_an_overlap_but_not_deepen_it() {
    let (deck, pose, block) = deck_and_block();
    for free in [slide(0.0, -0.1, 0.0), slide(1.0, 0.0, 0.0), step(vec(0.5, 0.0, 0.5), yaw(5.0))] {
        assert_eq!(sweep(&deck, pose, free, &block), Sweep::Clear, "{free:?}");
    }
    for deeper in [slide(0.0, 0.1, 0.0), step(vec(0.0, 0.1, 0.0), yaw(5.0))] {
        let hit = blocked(sweep(&deck, pose, deeper, &block));
        assert_eq!((hit.fraction, hit.obstacle_cell, hit.normal), (0.0, pos(0, 0, 0), -Vec3::y()));
    }
}

#[test]
fn every_other_block_still_blocks_even_if_it_merges_with_the_overlapping_one() {
    let cube = Cells::cubes([pos(0, 0, 0)]);
    let row = Cells::cubes(cuboid([0; 3], [0, 0, 3]));
    let hit = blocked(sweep(&cube, at(0.0, -0.75, -0.5), slide(0.0, 0.0, 1.0), &row));
    assert_eq!((hit.fraction, hit.obstacle_cell), (0.5, pos(0, 0, 1)));
}

#[test]
fn a_distant_cell_is_stopped_by_the_block_that_another_overlaps() {
    let jaws = Cells::cubes([pos(-1, 0, 0), pos(2, 0, 0)]);
    let hit = blocked(sweep(
        &jaws,
        at(0.25, 0.0, 0.0),
        slide(-2.0, 0.0, 0.0),
        &Cells::cubes([pos(0, 0, 0)]),
    ));
    assert_eq!((hit.fraction, hit.cell), (0.625, pos(2, 0, 0)));
}

#[test]
fn a_box_finds_the_cells_of_a_turned_carrier() {
    let hull = Cells::cubes(cuboid([0; 3], [4, 0, 0])).hull();
    let ship =
        [body(1, &hull, turned(vec(10.0, 64.0, 10.0), Vec3::repeat(0.5), yaw(90.0)), Step::STILL)];
    let blast = Aabb::new(vec(8.3, 63.3, 6.3), vec(10.7, 65.7, 8.7)).unwrap();
    let mut collider = Collider::new();
    let found = collider.box_overlaps(&blast, &Scene::of_bodies(&ship)).unwrap();
    assert!(found.iter().map(|overlap| overlap.obstacle_cell).eq(cuboid([2, 0, 0], [4, 0, 0])));
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn overlaps_are_those_of_the_cells_taken_one_by_one(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (carrier, world, pose) = (clumps(rng, 5, 2), clumps(rng, 20, 4), any_pose(rng, Vec3::zeros()));
        let one_by_one = |cells: &Cells| {
            Vec::from_iter(cells.0.iter().map(|(&cell, shape)| (cell, Cells::of([cell], shape).blocks())))
        };
        let mut expected = Vec::new();
        for (cell, blocks) in one_by_one(&carrier) {
            for (other, solid) in one_by_one(&world) {
                let depth = -separation(oracle_body(&blocks, &pose, &Step::STILL), oracle_terrain(&solid), 0.0);
                if depth > 1e-6 {
                    expected.push((cell, other, depth));
                }
            }
        }
        let mut collider = Collider::new();
        let found = collider.overlaps(&body(1, &carrier.hull(), pose, any_step(rng)), &Scene::of_terrain(&world.terrain())).unwrap();
        prop_assert_eq!(found.len(), expected.len());
        for (found, (cell, other, depth)) in found.iter().zip(expected) {
            prop_assert_eq!((found.cell, found.obstacle_cell), (cell, other));
            prop_assert!((found.depth - depth).abs() < 1e-9);
        }
    }

    #[test]
    fn no_block_ends_deeper_than_it_started(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (carrier, world) = (clumps(rng, 5, 2), clumps(rng, 12, 4));
        let (pose, wanted) = (any_pose(rng, Vec3::zeros()), any_step(rng));
        let outcome = sweep(&carrier, pose, wanted, &world);
        prop_assert!(!matches!(outcome, Sweep::Halted(_)), "{outcome:?}");
        let blocks = carrier.blocks();
        for block in world.blocks() {
            let gap = |fraction| separation(oracle_body(&blocks, &pose, &wanted), oracle_terrain(&[block]), fraction);
            for share in [0.3, 0.7, 1.0] {
                prop_assert!(gap(outcome.fraction() * share) >= gap(0.0).min(0.0) - 1e-6);
            }
        }
    }
}
