//! Changes to hulls and to terrain.

use fastrand::Rng;
use keel_contact::{Aabb, Collider, Hull, HullError, Scene, Sweep};
use keel_model::{Pose, Step, Vec3};
use keel_voxel::{ChangeLog, Shape};
use proptest::prelude::*;

use crate::{random::*, support::*};

/// Every cell of a hull, with the depth of its deepest box in a box around them all.
fn contents(hull: &Hull) -> Vec<keel_contact::Overlap> {
    let everything = Aabb::new(Vec3::repeat(-30.0), vec(31.0, 32.0, 33.0)).unwrap();
    let bodies = [body(1, hull, Pose::IDENTITY, Step::STILL)];
    Collider::new().box_overlaps(&everything, &Scene::of_bodies(&bodies)).unwrap().to_vec()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn an_edited_hull_answers_as_a_fresh_one_does_bit_for_bit(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (radius, count) = (rng.i32(1..7), rng.usize(..300));
        let mut cells = clumps(rng, count, radius);
        let mut edited = cells.hull();
        for round in 0..6 {
            let emptiness = rng.f64();
            for _ in 0..rng.usize(..2 << (2 * round).min(10)) {
                let cell = [(); 3].map(|()| rng.i32(-radius..=radius + 2)).into();
                let shape = if rng.f64() < emptiness { Shape::EMPTY.clone() } else { any_shape(rng) };
                edited.set_cell(cell, &shape).unwrap();
                cells.0.insert(cell, shape);
            }
            let fresh = cells.hull();
            prop_assert_eq!((edited.box_count(), edited.bounds()), (fresh.box_count(), fresh.bounds()));
            let found = contents(&edited);
            let solid = cells.0.iter().filter(|(_, shape)| !shape.is_empty()).map(|(&cell, _)| cell);
            prop_assert!(found.iter().map(|overlap| overlap.obstacle_cell).eq(solid));
            prop_assert_eq!(found, contents(&fresh));

            let floor = Cells::cubes(cuboid([-6, -1, -6], [6, -1, 6])).terrain();
            let pose = any_pose(rng, Vec3::y() * f64::from(radius + 6));
            let fall = step(vec(0.0, -8.0, 0.0), any_step(rng).turn());
            let land = |hull| Collider::new().sweep(&body(1, hull, pose, fall), &Scene::of_terrain(&floor));
            prop_assert_eq!(land(&edited), land(&fresh));
        }
    }
}

#[test]
fn filling_a_hole_merges_a_solid_back_into_one_box_and_emptying_it_leaves_nothing() {
    let mut hull = Cells::cubes(cuboid([0; 3], [20; 3])).hull();
    hull.set_cell(pos(5, 6, 7), Shape::EMPTY).unwrap();
    assert_eq!(hull.box_count(), 6);
    hull.set_cell(pos(5, 6, 7), Shape::CUBE).unwrap();
    assert_eq!(hull.box_count(), 1);
    cuboid([0; 3], [20; 3]).for_each(|cell| hull.set_cell(cell, Shape::EMPTY).unwrap());
    assert_eq!((hull.box_count(), hull.bounds()), (0, None));
}

#[test]
fn bad_cells_are_refused() {
    let far = pos(0, 2048, 0);
    assert_eq!(Hull::new([(far, Shape::CUBE)]).unwrap_err(), HullError::OutOfRange(far));
    assert_eq!(Hull::default().set_cell(far, Shape::CUBE), Err(HullError::OutOfRange(far)));
    let twice = [pos(-2048, 1, 2047), pos(0, 0, 0), pos(-2048, 1, 2047)];
    assert_eq!(
        Hull::new(twice.map(|cell| (cell, Shape::CUBE))).unwrap_err(),
        HullError::Duplicate(twice[0])
    );
}

#[test]
fn a_collider_sees_each_change_to_its_terrain_and_tells_terrains_apart() {
    let hull = Cells::cubes([pos(0, 0, 0)]).hull();
    let mover = body(1, &hull, at(14.5, 0.0, 0.0), slide(1.0, 0.0, 0.0));
    let (mut collider, mut terrain) = (Collider::new(), Cells::default().terrain());
    assert_eq!(collider.sweep(&mover, &Scene::of_terrain(&terrain)), Sweep::Clear);
    terrain.set(pos(16, 0, 0), Shape::CUBE);
    assert_eq!(collider.sweep(&mover, &Scene::of_terrain(&terrain)).fraction(), 0.5);

    let elsewhere = Cells::cubes([pos(99, 0, 0)]).terrain();
    assert_eq!(collider.sweep(&mover, &Scene::of_terrain(&elsewhere)), Sweep::Clear);
    assert_eq!(collider.sweep(&mover, &Scene::of_terrain(&terrain)).fraction(), 0.5);

    terrain.set(pos(16, 0, 0), Shape::EMPTY);
    (0..ChangeLog::CAPACITY).for_each(|_| terrain.set(pos(99, 0, 0), Shape::CUBE));
    assert_eq!(collider.sweep(&mover, &Scene::of_terrain(&terrain)), Sweep::Clear);
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn a_small_stale_cache_answers_as_no_cache_does(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        // Around a corner of the cache's regions.
        let corner = [256, -128, -256];
        let mut terrain = clumps(rng, 1500, 24).moved_by(corner).terrain();
        let hull = clumps(rng, 4, 2).hull();
        let mut collider = Collider::new();
        collider.cache_bytes = 1 << rng.u32(14..20);
        for _ in 0..100 {
            for (&cell, shape) in &clumps(rng, 2, 24).moved_by(corner).0 {
                terrain.set(cell, if rng.bool() { shape } else { Shape::EMPTY });
            }
            let near = Vec3::from(corner.map(f64::from)) + direction(rng) * 20.0;
            let (mover, scene) = (body(1, &hull, any_pose(rng, near), any_step(rng)), Scene::of_terrain(&terrain));
            let mut fresh = Collider::new();
            prop_assert_eq!(collider.sweep(&mover, &scene), fresh.sweep(&mover, &scene));
            prop_assert_eq!(collider.spent(), fresh.spent());
            prop_assert!(collider.cached_bytes() <= collider.cache_bytes + fresh.cached_bytes());
        }
    }
}
