//! Runs in which each step starts where the last one stopped.

use fastrand::Rng;
use keel_contact::{Collider, Scene, Sweep};
use keel_model::{Pose, Step, Vec3};
use keel_oracle::{Tolerance, judge_within, separation};
use proptest::prelude::*;

use crate::{random::*, support::*};

/// A closed room with rough walls, around the origin.
fn room(rng: &mut Rng) -> Cells {
    let outside =
        |cell: &keel_voxel::BlockPos, size| cell.to_array().iter().any(|value| value.abs() > size);
    let mut rough = clumps(rng, 80, 6);
    rough.0.retain(|cell, shape| outside(cell, 4) && shape.reach() < 1.0);
    rough.and(Cells::cubes(cuboid([-7; 3], [7; 3]).filter(|cell| outside(cell, 6))))
}

fn keep_pushing(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let centre = [FAR * rng.i32(-1..=1), 0, FAR * rng.i32(-1..=1)];
    let room = room(rng).moved_by(centre);
    let carrier = Cells(cuboid([0; 3], [1, 0, 1]).map(|cell| (cell, any_shape(rng))).collect());
    let (hull, terrain, blocks, walls) =
        (carrier.hull(), room.terrain(), carrier.blocks(), room.blocks());
    let (mut collider, scene) = (Collider::new(), Scene::of_terrain(&terrain));
    let mut pose = Pose::at(centre.map(f64::from).into()).unwrap();
    let (mut wanted, mut contacts) = (Step::STILL, 0);
    let upright = rng.bool();
    for _ in 0..400 {
        // Mostly insist, or try a variation that keeps the contact.
        wanted = match rng.u32(..8) {
            0 | 1 => any_step(rng),
            2 => step(wanted.translation(), direction(rng) * 0.01),
            3 => step(wanted.translation() * 1e-3, wanted.turn() * 1e-3),
            _ => wanted,
        };
        if upright {
            wanted = step(wanted.translation(), Vec3::y() * wanted.turn().y);
        }
        let sweep = collider.sweep(&body(1, &hull, pose, wanted), &scene);
        let tolerance = Tolerance { depth: 1e-6, gap: if wanted.turns() { 1e-4 } else { 1e-6 } };
        let mover = oracle_body(&blocks, &pose, &wanted);
        assert_eq!(
            judge_within(mover, &[oracle_terrain(&walls)], sweep.fraction(), tolerance),
            Ok(()),
            "{:?}",
            sweep
        );
        let before = std::mem::replace(&mut pose, Pose::IDENTITY);
        pose = before.advanced(&wanted, sweep.fraction()).unwrap();
        if let Sweep::Blocked(hit) = sweep {
            contacts += 1;
            // The way back is free. It is cut a little short, as it may end in contact.
            let back = step(
                wanted.translation() * -hit.fraction * 0.9,
                wanted.turn() * -hit.fraction * 0.9,
            );
            let retreat = collider.sweep(&body(1, &hull, pose, back), &scene);
            // A carrier that had crept to the depth that is allowed may not return there.
            let began = oracle_body(&blocks, &before, &Step::STILL);
            assert!(
                retreat == Sweep::Clear || separation(began, oracle_terrain(&walls), 0.0) < -3.9e-7,
                "{retreat:?}"
            );
        }
    }
    assert!(contacts > 5, "only {contacts} contacts");
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn a_carrier_that_keeps_pushing_never_sinks_in_and_never_sticks(seed: u64) {
        keep_pushing(seed);
    }
}

#[test]
fn a_carrier_that_has_crept_into_a_ceiling_at_the_border_goes_no_deeper() {
    keep_pushing(14_798_167_537_372_685_314);
}

#[test]
fn steps_too_small_to_block_cannot_add_up_to_a_creep_or_to_sticking() {
    for (x, size) in [(0, 1e-11), (0, 3e-8), (0, 3e-7), (FAR, 3e-8), (FAR, 3e-7)] {
        let floor = Cells::cubes(cuboid([x - 4, -1, -4], [x + 40, -1, 4]));
        let raft = Cells::cubes(cuboid([0; 3], [1, 0, 1]));
        let (hull, terrain) = (raft.hull(), floor.terrain());
        let (mut collider, scene) = (Collider::new(), Scene::of_terrain(&terrain));
        let mut pose = at(x.into(), 0.0, 0.0);
        let mut take = |wanted: Step| {
            let sweep = collider.sweep(&body(1, &hull, pose, wanted), &scene);
            pose = pose.advanced(&wanted, sweep.fraction()).unwrap();
            sweep
        };
        for _ in 0..100_000 {
            let _ = take(slide(0.0, -size, 0.0));
        }
        for _ in 0..120 {
            assert_eq!(
                take(step(vec(0.25, 0.0, 0.0), yaw(3.0))),
                Sweep::Clear,
                "pressed by {size}"
            );
        }
        let (raft, floor) = (raft.blocks(), floor.blocks());
        let gap = separation(oracle_body(&raft, &pose, &Step::STILL), oracle_terrain(&floor), 0.0);
        assert!((-1e-6..-1e-7).contains(&gap), "{gap} after steps of {size}");
    }
}

#[test]
fn a_drawbridge_swings_all_the_way_down_on_its_edge() {
    let bridge = Cells::cubes(cuboid([0; 3], [11, 0, 3])).hull();
    let ground = Cells::cubes(cuboid([-20, -1, -20], [20, -1, 20])).terrain();
    let (mut collider, scene) = (Collider::new(), Scene::of_terrain(&ground));
    let mut pose = turned(Vec3::zeros(), Vec3::zeros(), Vec3::z() * 62f64.to_radians());
    let lower = step(Vec3::zeros(), Vec3::z() * -5f64.to_radians());
    for _ in 0..12 {
        assert_eq!(collider.sweep(&body(1, &bridge, pose, lower), &scene), Sweep::Clear);
        pose = pose.advanced(&lower, 1.0).unwrap();
    }
    let hit = blocked(collider.sweep(&body(1, &bridge, pose, lower), &scene));
    assert!((hit.fraction - 0.4).abs() < 1e-6 && hit.normal == Vec3::y(), "{hit:?}");
    assert!(
        collider.spent().iterations < collider.budget.iterations / 20,
        "{:?}",
        collider.spent()
    );
}
