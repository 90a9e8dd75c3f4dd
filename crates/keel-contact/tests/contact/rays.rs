use fastrand::Rng;
use keel_contact::{Collider, GeometryError, Halt, Obstacle, Ray, RayHit, Scene};
use keel_model::{Step, Vec3};
use keel_voxel::{BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, Terrain, Unavailable};
use proptest::prelude::*;

use crate::{random::*, support::*};

fn cast(origin: Vec3, direction: Vec3, reach: f64, scene: &Scene) -> Result<Option<RayHit>, Halt> {
    Collider::new().cast_ray(&Ray::new(origin, direction, reach).unwrap(), scene)
}

#[test]
fn a_ray_through_a_gap_misses() {
    let hull = Cells::cubes([pos(0, 0, 0), pos(2, 0, 0)]).hull();
    let carrier = [body(1, &hull, at(10.0, 64.0, 10.0), Step::STILL)];
    let down_at =
        |x| cast(vec(x, 66.0, 10.5), -Vec3::y(), 8.0, &Scene::of_bodies(&carrier)).unwrap();
    assert_eq!(down_at(11.5), None);
    let hit = down_at(12.5).unwrap();
    assert_eq!((hit.distance, hit.cell, hit.normal), (1.0, pos(2, 0, 0), Vec3::y()));
}

#[test]
fn an_arrow_hits_the_right_cell_of_a_turned_carrier() {
    let hull = Cells::cubes(cuboid([0; 3], [4, 0, 0])).hull();
    let carrier =
        [body(1, &hull, turned(vec(10.0, 64.0, 10.0), Vec3::repeat(0.5), yaw(90.0)), Step::STILL)];
    let scene = Scene::of_bodies(&carrier);
    assert_eq!(cast(vec(5.0, 64.5, 7.5), Vec3::x(), 3.0, &scene), Ok(None));
    let hit = cast(vec(8.0, 64.5, 7.5), Vec3::x(), 3.0, &scene).unwrap().unwrap();
    assert_eq!(hit.cell, pos(3, 0, 0));
    assert!((hit.point.x - 10.0).abs() < 1e-12 && (hit.normal + Vec3::x()).norm() < 1e-12);
}

#[test]
fn a_ray_neither_slips_through_a_seam_nor_catches_on_a_floor() {
    let world =
        Cells::cubes(cuboid([-20, 15, -2], [20, 15, 2]).chain(cuboid([18, 16, -2], [18, 18, 2])))
            .terrain();
    let hit =
        cast(vec(0.5, 16.0, 0.0), Vec3::x(), 30.0, &Scene::of_terrain(&world)).unwrap().unwrap();
    assert_eq!((hit.distance, hit.cell), (17.5, pos(18, 16, 0)));
    assert_eq!(cast(vec(0.5, 16.0, 0.5), Vec3::y(), 30.0, &Scene::of_terrain(&world)), Ok(None));
    let inside =
        cast(vec(3.5, 15.5, 0.5), Vec3::x(), 0.0, &Scene::of_terrain(&world)).unwrap().unwrap();
    assert_eq!((inside.distance, inside.cell), (0.0, pos(3, 15, 0)));
}

#[test]
fn unavailable_terrain_stops_only_a_ray_that_gets_there() {
    let mut world = Cells::cubes([pos(14, 0, 0)]).terrain();
    let missing = SectionPos::new(1, 0, 0);
    world.set_available(missing, false);
    let along = |y, reach| cast(vec(8.0, y, 0.5), Vec3::x(), reach, &Scene::of_terrain(&world));
    assert_eq!(along(0.5, 100.0).unwrap().unwrap().distance, 6.0);
    assert_eq!(along(1.5, 7.0), Ok(None));
    assert_eq!(along(1.5, 100.0), Err(Halt::Unavailable(Unavailable(missing))));
}

#[test]
fn a_ray_can_ask_for_selection_shapes() {
    struct Torch(ChangeLog);
    impl Terrain for Torch {
        fn read_section(
            &self,
            section: SectionPos,
            kind: ShapeKind,
            visit: &mut dyn FnMut(BlockPos, &Shape),
        ) -> Result<(), Unavailable> {
            if section == SectionPos::default() && kind == ShapeKind::Selection {
                visit(pos(4, 0, 0), Shape::CUBE);
            }
            Ok(())
        }
        fn changes(&self) -> &ChangeLog {
            &self.0
        }
    }
    let (torch, mut collider) = (Torch(ChangeLog::new()), Collider::new());
    let ray = Ray::new(Vec3::repeat(0.5), Vec3::x(), 5.0).unwrap();
    let hits = [ShapeKind::Collision, ShapeKind::Selection].map(|shapes| {
        collider.cast_ray(&ray, &Scene { shapes, ..Scene::of_terrain(&torch) }).unwrap().is_some()
    });
    assert_eq!(hits, [false, true]);
}

#[test]
fn bad_rays_are_refused() {
    assert_eq!(Ray::new(Vec3::zeros(), Vec3::zeros(), 1.0), Err(GeometryError::NoDirection));
    assert_eq!(
        Ray::new(Vec3::zeros(), Vec3::repeat(f64::NAN), 1.0),
        Err(GeometryError::NoDirection)
    );
    assert_eq!(Ray::new(Vec3::repeat(1e9), Vec3::x(), 1.0), Err(GeometryError::OutsideWorld));
    assert_eq!(Ray::new(Vec3::zeros(), Vec3::x(), f64::INFINITY), Err(GeometryError::BadLength));
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_ray_hits_what_the_oracle_hits(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let encounter = Encounter::new(rng).moved_by([FAR * rng.i32(-1..=1), 0, 0]);
        let (terrain, other) = (encounter.terrain.blocks(), encounter.other.blocks());
        let obstacles = [oracle_terrain(&terrain), oracle_body(&other, &encounter.other_pose, &Step::STILL)];
        let mut collider = Collider::new();
        encounter.ask(|carrier, scene| {
            for _ in 0..20 {
                let heading = if rng.u32(..4) == 0 { Vec3::ith(rng.usize(..3), -1.0) } else { direction(rng) };
                let origin = carrier.pose.translation() + direction(rng) * 4.0 - heading * between(rng, 0.0, 60.0);
                let reach = between(rng, 0.0, 90.0);
                let hit = collider.cast_ray(&Ray::new(origin, heading, reach).unwrap(), scene).unwrap();
                let expected = obstacles.iter().filter_map(|&body| keel_oracle::cast_ray(body, origin.into(), heading.into(), reach));
                let expected = expected.map(|(distance, _)| distance).reduce(f64::min);
                prop_assert_eq!(hit.is_some(), expected.is_some());
                if let (Some(hit), Some(expected)) = (hit, expected) {
                    prop_assert!((hit.distance - expected).abs() < 1e-7 && hit.normal.dot(&heading) < 0.0);
                    let body = obstacles[usize::from(hit.obstacle != Obstacle::Terrain)];
                    prop_assert!(keel_oracle::distance_to_cell(body, hit.cell.to_array(), 0.0, hit.point.into()) < 1e-7);
                }
            }
            Ok(())
        })?;
    }
}
