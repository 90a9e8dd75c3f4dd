//! Thousands of ticks, in which errors would add up.

use fastrand::Rng;
use proptest::proptest;

use super::*;
use crate::random::*;

#[test]
fn pressing_along_a_slanted_wall_at_the_border_never_sinks_into_it() {
    for turn in [yaw(31.0), vec(0.1, 0.9, 0.2)] {
        let pose = turned(vec(FAR.into(), 64.0, FAR.into()), Vec3::zeros(), turn);
        let mut world = World::of_ship(&cage(5, 4), pose, Step::STILL);
        let mut actor = world.board(vec(3.0, 0.0, -3.0)).bounds().unwrap();
        let heading = pose.rotation().matrix() * vec(0.3, 0.0, 0.0007);
        let wish = vec(heading.x, -0.08, heading.z);
        for tick in 0..5000 {
            let moved = world.move_box(&actor, wish, WALKING);
            assert!(moved.displacement.norm() > 1e-4, "stuck at tick {tick}");
            actor = moved_by(&actor, moved.displacement);
        }
        assert!(separation(&actor, &world.ships[0].blocks, &pose) > -2e-7);
    }
}

#[test]
fn rounding_never_sinks_an_idle_rider_into_a_tilted_deck() {
    // The rider's X rounds twice as coarsely as the pivot's, and the same way at every step.
    let (edge, least) = (f64::from(1 << 24), 2f64.powi(-29));
    for (heel, drift) in [(0.5, 1.0), (0.5, 3.0), (-0.5, 1.0), (-0.5, 3.0)] {
        let pose = turned(vec(edge - 4.0, 64.0, 0.0), Vec3::zeros(), Vec3::z() * heel);
        let mut world = World::of_ship(&floor(9), pose, slide(least * drift, 0.0, 0.0));
        let mut walker = world.board(vec(7.0, 0.0, 0.0));
        for _ in 0..3000 {
            world.ride(&mut walker, Some(DECK));
            assert!(world.walk(&mut walker, &WalkInput::default()).on_ground);
        }
        assert!(world.separation(&walker.bounds().unwrap()) > -2e-7);
    }
}

/// Wanders in a cage full of cargo while `steer` moves that, given its mast. Returns the share of
/// ticks on the ground, and the distance walked.
fn wander_aboard(seed: u64, ticks: u32, steer: impl Fn(&mut Rng, Vec3) -> Step) -> (f64, f64) {
    let rng = &mut Rng::with_seed(seed);
    let x = if seed.is_multiple_of(2) { 10_000.0 - f64::from(FAR) } else { 0.0 };
    let mut cargo = clumps(rng, 40, 4).moved_by([0, -2, 0]);
    cargo.0.retain(|cell, _| cell.y >= 0 && cell.x.abs().max(cell.z.abs()) > 2);
    let mut world = World::of_ship(&cargo.and(cage(5, 6)), at(x, 64.0, 0.0), Step::STILL);
    let (mut walker, mut input) = (world.board(Vec3::zeros()), WalkInput::default());
    let (mut grounded, mut walked) = (0, 0.0);
    for _ in 0..ticks {
        world.ships[0].step = steer(rng, world.ships[0].pose.rotation().matrix() * Vec3::y());
        world.ride(&mut walker, Some(DECK));
        assert!(world.separation(&walker.bounds().unwrap()) > -1e-6);

        if rng.u32(..15) == 0 {
            let (jump, sprint) = (rng.u32(..5) == 0, rng.bool());
            input = WalkInput { jump, sprint, ..towards(direction(rng)) };
        }
        walked += world.walk(&mut walker, &input).displacement.xz().norm();
        grounded += u32::from(walker.on_ground);
        assert!(world.separation(&walker.bounds().unwrap()) > -1e-6);
        let local = world.on_deck(walker.feet + Vec3::y() * 0.9);
        assert!(local.xz().amax() < 5.0 && (0.0..6.0).contains(&local.y), "{local:?}");
    }
    (f64::from(grounded) / f64::from(ticks), walked)
}

#[test]
fn a_restless_walker_stays_aboard_a_tossing_ship_and_in_nothing() {
    for seed in [1, 2] {
        let (grounded, walked) = wander_aboard(seed, 5000, |rng, mast| {
            let turn = direction(rng) * 0.03 + yaw(2.0) + mast.cross(&Vec3::y()) * 0.02;
            step(direction(rng), turn)
        });
        assert!(grounded > 0.5 && walked > 400.0, "{grounded} {walked}");
    }
}

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn a_walker_stays_inside_a_ship_that_tumbles_at_any_speed(seed: u64) {
        wander_aboard(seed, 300, |rng, _| any_step(rng));
    }
}
