//! Thousands of ticks, in which errors would add up.

use fastrand::Rng;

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
fn a_restless_walker_stays_aboard_a_tossing_ship_and_in_nothing() {
    for (seed, x) in [(1, 0.0), (2, f64::from(-FAR))] {
        let rng = &mut Rng::with_seed(seed);
        let mut cargo = clumps(rng, 40, 4).moved_by([0, -2, 0]);
        cargo.0.retain(|cell, _| cell.y >= 0 && cell.x.abs().max(cell.z.abs()) > 2);
        let mut world = World::of_ship(&cargo.and(cage(5, 6)), at(x, 64.0, 0.0), Step::STILL);
        let (mut walker, mut input) = (world.board(Vec3::zeros()), WalkInput::default());
        let (mut grounded, mut walked) = (0, 0.0);
        for _ in 0..5000 {
            let mast = world.ships[0].pose.rotation().matrix() * Vec3::y();
            let turn = direction(rng) * 0.03 + yaw(2.0) + mast.cross(&Vec3::y()) * 0.02;
            world.ships[0].step = step(direction(rng), turn);
            world.ride(&mut walker, Some(DECK));
            assert!(world.separation(&walker.bounds().unwrap()) > -1e-6);

            if rng.u32(..15) == 0 {
                input = WalkInput {
                    jump: rng.u32(..5) == 0,
                    sprint: rng.bool(),
                    ..towards(direction(rng))
                };
            }
            walked += world.walk(&mut walker, &input).displacement.xz().norm();
            grounded += usize::from(walker.on_ground);
            assert!(world.separation(&walker.bounds().unwrap()) > -1e-6);
            let local = world.on_deck(walker.feet);
            assert!(local.xz().amax() < 5.0 && (-1e-6..6.0).contains(&local.y), "{local:?}");
        }
        assert!(grounded > 2500 && walked > 400.0, "{grounded} {walked}");
    }
}
