//! Budgets, unavailable terrain, allocation and the largest carriers.

use fastrand::Rng;
use keel_contact::{Aabb, Collider, GeometryError, Halt, MovingBox, Ray, Scene, Sweep, Work};
use keel_model::Vec3;
use keel_voxel::{SectionPos, Unavailable};

use crate::{random::*, support::*};

#[test]
fn a_budget_one_short_of_the_need_halts_the_step_by_name() {
    let hull = Cells::cubes(cuboid([0; 3], [9, 0, 0])).hull();
    let wall = Cells::cubes(cuboid([0, 0, -2], [12, 0, -2])).terrain();
    let mover = body(1, &hull, at(0.0, 0.0, -0.5), step(Vec3::zeros(), yaw(5.0)));
    let (mut collider, scene) = (Collider::new(), Scene::of_terrain(&wall));
    let hit = blocked(collider.sweep(&mover, &scene));
    let need = collider.spent();
    for (budget, expected) in [
        (need, Sweep::Blocked(hit)),
        (Work { boxes: need.boxes - 1, ..need }, Sweep::Halted(Halt::BoxBudget)),
        (Work { iterations: need.iterations - 1, ..need }, Sweep::Halted(Halt::IterationBudget)),
    ] {
        collider.budget = budget;
        assert_eq!(collider.sweep(&mover, &scene), expected);
    }
    assert_eq!(collider.sweep(&mover, &scene).fraction(), 0.0);
}

#[test]
fn unavailable_terrain_stops_a_step_until_it_is_back() {
    let hull = Cells::cubes([pos(0, 0, 0)]).hull();
    let mover = body(1, &hull, at(14.5, 4.0, 4.0), slide(1.0, 0.0, 0.0));
    let (mut collider, mut terrain) = (Collider::new(), Cells::default().terrain());
    let ahead = SectionPos::new(1, 0, 0);
    for (available, expected) in [
        (true, Sweep::Clear),
        (false, Sweep::Halted(Unavailable(ahead).into())),
        (true, Sweep::Clear),
    ] {
        terrain.set_available(ahead, available);
        terrain.set_available(SectionPos::new(2, 0, 0), false);
        assert_eq!(collider.sweep(&mover, &Scene::of_terrain(&terrain)), expected);
    }
}

#[test]
fn a_carrier_as_wide_as_the_hard_caps_turns_45_degrees_into_one_block() {
    let corners = Cells::cubes(
        cuboid([0; 3], [1; 3]).map(|corner| corner.to_array().map(|bit| bit * 4095 - 2048).into()),
    );
    let carrier = corners.and(Cells::cubes([pos(2000, 0, 0)]));
    let (pose, turn) = (at(0.0, 0.0, 0.0), step(Vec3::zeros(), yaw(45.0)));
    let block = Cells::cubes([pos(1732, 0, -1001)]);
    let hit = blocked(sweep(&carrier, pose, turn, &block));
    assert_eq!((hit.cell, hit.obstacle_cell), (pos(2000, 0, 0), pos(1732, 0, -1001)));
    let (carrier, block) = (carrier.blocks(), block.blocks());
    assert_eq!(
        keel_oracle::judge(
            oracle_body(&carrier, &pose, &turn),
            &[oracle_terrain(&block)],
            hit.fraction
        ),
        Ok(())
    );
}

#[test]
fn a_large_chequered_raft_slides_and_yaws_flush_beside_a_wall_within_the_default_budget() {
    let raft = Cells::cubes(
        cuboid([-64, 0, -64], [63, 1, 63]).filter(|cell| (cell.x + cell.y + cell.z) % 2 == 0),
    );
    let posts = cuboid([-6, 0, -6], [6, 0, 6]).map(|cell| pos(cell.x * 16, 15, cell.z * 16));
    let world = Cells::cubes(cuboid([-90, 3, -90], [90, 3, 90]).chain(posts));
    assert_eq!(
        sweep(&raft, at(0.0, 4.0, 0.0), step(vec(0.6, 0.0, 0.8), yaw(5.0)), &world),
        Sweep::Clear
    );
}

#[test]
fn steady_queries_allocate_nothing() {
    for seed in 0..100 {
        let encounter = Encounter::new(&mut Rng::with_seed(seed));
        let actor = moving_box(vec(0.0, 9.0, 0.0), vec(0.6, 1.8, 0.6), vec(0.5, -9.0, 0.0));
        let ray = Ray::new(vec(0.5, 30.0, 0.5), -Vec3::y(), 60.0).unwrap();
        encounter.ask(|body, scene| {
            let mut collider = Collider::new();
            let mut ask = || {
                let _ = std::hint::black_box((
                    collider.sweep(body, scene),
                    collider.sweep_box(&actor, scene),
                    collider.cast_ray(&ray, scene),
                ));
            };
            ask();
            assert_eq!(allocation_counter::measure(ask).count_total, 0);
        });
    }
}

#[test]
fn bad_boxes_are_refused() {
    let unit = Aabb::new(Vec3::zeros(), Vec3::repeat(1.0)).unwrap();
    assert_eq!(Aabb::new(unit.max(), unit.min()), Err(GeometryError::BadLength));
    assert_eq!(Aabb::new(Vec3::repeat(f64::NAN), unit.max()), Err(GeometryError::OutsideWorld));
    assert_eq!(MovingBox::new(unit, Vec3::repeat(f64::NAN)), Err(GeometryError::BadLength));
}
