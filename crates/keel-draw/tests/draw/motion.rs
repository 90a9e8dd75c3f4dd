use keel_draw::PoseTrack;
use keel_model::{Limits, Step};

use crate::*;

#[track_caller]
fn assert_near(actual: Pose, expected: Pose) {
    for point in [Vec3::zeros(), Vec3::x() * 100.0, Vec3::y() * 100.0] {
        let gap = actual.world_from_local(point) - expected.world_from_local(point);
        assert!(gap.norm() < 1e-9, "{actual:?} is not {expected:?}");
    }
}

#[test]
fn a_turn_through_a_half_circle_takes_the_shortest_arc() {
    let mut track = PoseTrack::new(0, yawed(Vec3::zeros(), 178.0));
    track.push(1, yawed(Vec3::x(), -178.0));
    assert_near(track.at(0.25), yawed(Vec3::x() * 0.25, 179.0));
}

#[test]
fn poses_between_samples_are_those_that_the_step_passed_through() {
    let start = Pose::new(
        Vec3::y() * 64.0,
        Vec3::new(9.0, 2.0, -7.0),
        yawed(Vec3::zeros(), 50.0).rotation(),
    )
    .unwrap();
    let step = Step::new(Vec3::new(0.5, 0.1, -0.6), Vec3::new(0.03, 0.06, -0.04), &Limits::DEFAULT)
        .unwrap();
    let mut track = PoseTrack::new(10, start);
    track.push(11, start.advanced(&step, 1.0).unwrap());
    for fraction in [0.0, 0.1, 0.5, 0.9, 1.0] {
        assert_near(track.at(10.0 + fraction), start.advanced(&step, fraction).unwrap());
    }
}

#[test]
fn a_new_pivot_alone_moves_nothing() {
    let before = yawed(Vec3::zeros(), 90.0);
    let pivot = Vec3::x() * 20.0;
    let after =
        Pose::new(before.world_from_local(pivot) - pivot, pivot, before.rotation()).unwrap();
    let mut track = PoseTrack::new(0, before);
    track.push(1, after);
    assert_near(track.at(0.5), before);
}

#[test]
fn a_body_rests_until_the_tick_of_its_next_sample_and_after_its_last() {
    let at = |x| yawed(Vec3::x() * x, 0.0);
    let mut track = PoseTrack::new(5, at(0.0));
    track.push(100, at(1.0));
    track.push(99, at(50.0));
    for (time, x) in [(0.0, 0.0), (98.9, 0.0), (99.5, 0.5), (1e9, 1.0), (f64::NAN, 0.0)] {
        assert_near(track.at(time), at(x));
    }
}
