use std::assert_matches;

use keel_model::{
    Carrier, CarrierError, Cell, Limit, Limits, MotionError, OverLimit, Pose, Quat, Rotation, Step,
    Vec3,
    nalgebra::{Quaternion, UnitQuaternion},
};
use keel_voxel::{BlockPos, WORLD_BORDER};
use proptest::prelude::*;

use crate::support::*;

const BORDER: f64 = WORLD_BORDER as f64;
const ZERO: Vec3 = Vec3::new(0.0, 0.0, 0.0);

fn pair_at(x: f64) -> Carrier {
    let mut carrier = build(stone([[0, 0, 0], [1, 0, 0]]), LIMITS).unwrap();
    carrier.set_pose(Pose::at(Vec3::new(x, 64.0, 10.0)).unwrap()).unwrap();
    carrier
}

fn repeat(carrier: &mut Carrier, times: usize, translation: Vec3, yaw_degrees: f64) {
    let step = Step::new(translation, Vec3::y() * yaw_degrees.to_radians(), LIMITS).unwrap();
    (0..times).for_each(|_| carrier.advance(&step, 1.0).unwrap());
}

fn vector(reach: f64) -> impl Strategy<Value = Vec3> {
    prop::array::uniform3(-reach..reach).prop_map(Vec3::from)
}

#[test]
fn eighteen_five_degree_steps_take_east_to_north() {
    let mut carrier = pair_at(10.0);
    assert_eq!(carrier.pose().world_from_local(ZERO), Vec3::new(10.0, 64.0, 10.0));
    assert_eq!(carrier.pose().world_from_local(Vec3::x()), Vec3::new(11.0, 64.0, 10.0));
    repeat(&mut carrier, 18, ZERO, 5.0);
    for (local, world) in [
        ([0.0, 0.0, 0.0], [10.0, 64.0, 10.0]),
        ([1.0, 0.0, 0.0], [10.0, 64.0, 9.0]),
        // The cells' centres land on block centres, so this is a grid pose.
        ([0.5, 0.5, 0.5], [10.5, 64.5, 9.5]),
        ([1.5, 0.5, 0.5], [10.5, 64.5, 8.5]),
    ] {
        let error = carrier.pose().world_from_local(local.into()) - Vec3::from(world);
        assert!(error.amax() < 1e-13, "{local:?} is off by {error}");
    }
}

#[test]
fn slow_motion_adds_up_far_from_the_origin() {
    for start in [0.0, 16_384.0, 5_000_000.0, -29_999_000.0] {
        let mut carrier = pair_at(start);
        let on_deck = carrier.pose().local_from_world(Vec3::new(start + 0.5, 65.0, 10.5));
        repeat(&mut carrier, 1000, Vec3::x() * 0.001, 0.0);
        assert!((carrier.pose().translation().x - start - 1.0).abs() < 1e-5, "from {start}");
        assert!((carrier.pose().world_from_local(on_deck).x - start - 1.5).abs() < 1e-5);
    }
}

#[test]
fn a_long_yaw_keeps_the_deck_level_and_the_quaternion_saveable() {
    let mut carrier = pair_at(0.0);
    repeat(&mut carrier, 72_000, ZERO, 5.0);
    let corner = carrier.pose().world_from_local(Vec3::new(100.0, 1.0, 100.0));
    assert_eq!(corner.y, 65.0);
    assert!((corner - Vec3::new(100.0, 65.0, 110.0)).amax() < 1e-8);
    assert_eq!(reloaded(&carrier, LIMITS), carrier);
}

#[test]
fn invalid_numbers_are_refused() {
    let quat = |w| Rotation::new(Quat { w, x: 0.0, y: 0.0, z: -0.0 });
    assert_eq!(quat(0.0), Err(MotionError::ZeroQuaternion));
    for bad in [f64::NAN, f64::INFINITY] {
        let vector = Vec3::new(0.0, bad, 0.0);
        assert_eq!(quat(bad), Err(MotionError::NotFinite));
        assert_eq!(Rotation::from_turn(vector), Err(MotionError::NotFinite));
        assert_eq!(Pose::at(vector), Err(MotionError::NotFinite));
        assert_eq!(Step::new(ZERO, vector, LIMITS), Err(MotionError::NotFinite));
    }
    assert_matches!(
        Step::new(Vec3::repeat(f64::MAX), ZERO, LIMITS),
        Err(MotionError::OverLimit(_))
    );
    assert_eq!(Pose::at(Vec3::z() * (BORDER + 1.0)), Err(MotionError::BeyondBorder));
    for fraction in [-0.1, 1.1, f64::NAN] {
        let advanced = Pose::IDENTITY.advanced(&Step::STILL, fraction);
        assert_matches!(advanced, Err(MotionError::BadFraction(_)));
    }
}

#[test]
fn a_limit_beyond_its_cap_is_reported_and_counts_as_the_cap() {
    assert_eq!((LIMITS.check(), Limits::HARD_CAPS.check()), (Ok(()), Ok(())));
    let beyond = Limits { step_blocks: 9.0, ..*LIMITS };
    let over = OverLimit { limit: Limit::StepBlocks, found: 9.0, allowed: 8.0 };
    assert_eq!(beyond.check(), Err(over));
    assert_eq!(Step::new(Vec3::x() * 9.0, ZERO, &beyond), Err(over.into()));
    let not_a_number = Limits { step_degrees: f64::NAN, ..*LIMITS };
    assert_matches!(not_a_number.check(), Err(OverLimit { limit: Limit::StepDegrees, .. }));
}

#[test]
fn cells_may_touch_the_border_but_not_cross_it() {
    let beyond = Some(CarrierError::Motion(MotionError::BeyondBorder));
    let mut carrier = pair_at(BORDER - 3.0);
    repeat(&mut carrier, 1, Vec3::x(), 0.0);
    let before = carrier.clone();
    assert_eq!(carrier.advance(&Step::new(Vec3::x(), ZERO, LIMITS).unwrap(), 0.001).err(), beyond);
    let past_the_bow = BlockPos::new(2, 0, 0);
    assert_eq!(carrier.place(past_the_bow, Cell::new(STONE), LIMITS, &*BLOCKS).err(), beyond);
    assert_eq!(reloaded(&carrier, LIMITS), before);
    let built = Carrier::new(identity(), *carrier.pose(), stone([[2, 0, 0]]), LIMITS, &*BLOCKS);
    assert_eq!(built.err(), beyond);
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn exactly_the_limit_is_accepted_in_any_direction_and_more_is_refused(
        direction in vector(1.0).prop_map(|vector| vector.normalize()),
        limits in prop::sample::select(vec![Limits::DEFAULT, Limits::HARD_CAPS]),
    ) {
        let translation = direction * limits.step_blocks;
        let turn = direction * limits.step_degrees.to_radians();
        let step = Step::new(translation, turn, &limits).unwrap();
        assert_eq!((step.translation(), step.turn()), (translation, turn));
        for (translation, turn, limit) in [
            (translation * 1.01, turn, Limit::StepBlocks),
            (translation, turn * 1.01, Limit::StepDegrees),
        ] {
            let step = Step::new(translation, turn, &limits);
            assert_matches!(step, Err(MotionError::OverLimit(over)) if over.limit == limit);
        }
    }

    #[test]
    fn a_quaternion_of_any_length_and_sign_has_one_canonical_form(
        [w, x, y, z] in prop::array::uniform4(prop_oneof![3 => -1.0..1.0, 1 => Just(0.0)]),
        scale in prop::sample::select(vec![1.0, 3.0, 1e-300, 1e300]),
    ) {
        prop_assume!([w, x, y, z] != [0.0; 4]);
        let scaled = |by: f64| Rotation::new(Quat { w: w * by, x: x * by, y: y * by, z: z * by });
        let rotation = scaled(scale).unwrap();
        let oracle = UnitQuaternion::from_quaternion(Quaternion::new(w, x, y, z));
        assert!((rotation.matrix() - oracle.to_rotation_matrix().matrix()).amax() < 1e-14);
        assert_eq!(scaled(-scale), Ok(rotation));
        assert_eq!(Rotation::new(rotation.quat()), Ok(rotation));
    }

    #[test]
    fn poses_and_steps_agree_with_nalgebra(
        (translation, pivot, point) in (vector(1000.0), vector(100.0), vector(100.0)),
        (start, shift, turn) in (vector(4.0), vector(4.6), vector(0.453)),
        fraction in 0.0..=1.0,
    ) {
        let pose = Pose::new(translation, pivot, Rotation::from_turn(start).unwrap()).unwrap();
        let step = Step::new(shift, turn, &Limits::HARD_CAPS).unwrap();
        assert_eq!(pose.advanced(&step, 0.0), Ok(pose));
        let pose = pose.advanced(&step, fraction).unwrap();
        let oracle = UnitQuaternion::new(turn * fraction) * UnitQuaternion::new(start);
        let world = translation + shift * fraction + pivot + oracle * (point - pivot);
        assert!((pose.world_from_local(point) - world).amax() < 2e-12);
        assert!((pose.local_from_world(world) - point).amax() < 2e-12);
    }

    #[test]
    fn the_border_check_agrees_with_every_corner_of_every_cell(
        positions in prop::collection::btree_set(prop::array::uniform3(-40..40), 1..6),
        (turn, pivot) in (vector(4.0), vector(5.0)),
        (axis, sign, distance) in (0..3usize, prop::sample::select(vec![-1.0, 1.0]), 5.0..50.0),
    ) {
        let translation = Vec3::ith(axis, sign * (BORDER - distance));
        let pose = Pose::new(translation, pivot, Rotation::from_turn(turn).unwrap()).unwrap();
        let corner = |[x, y, z]: [i32; 3], n: i32| [x + n / 4, y + n / 2 % 2, z + n % 2];
        let inside = positions.iter().flat_map(|&pos| (0..8).map(move |n| corner(pos, n))).all(
            |corner| pose.world_from_local(corner.map(f64::from).into()).amax() <= BORDER,
        );
        let mut placed = build([], LIMITS).unwrap();
        for (pos, cell) in stone(positions) {
            placed.place(pos, cell, LIMITS, &*BLOCKS).unwrap();
        }
        assert_eq!(reloaded(&placed, LIMITS).set_pose(pose).is_ok(), inside);
        assert_eq!(placed.set_pose(pose).is_ok(), inside);
        assert_eq!(reloaded(&placed, LIMITS), placed);
    }
}
