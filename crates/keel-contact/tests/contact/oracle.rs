//! Random scenes, judged by the slow reference.

use fastrand::Rng;
use keel_contact::{Collider, Hit, Obstacle, SimdLevel, Sweep};
use keel_model::{Pose, Vec3};
use keel_oracle::{Block, distance_to_cell, judge};
use proptest::prelude::*;

use crate::{random::*, support::*};

/// Checks a sweep of `mover` through the encounter's surroundings, and all that a hit says.
fn check(
    encounter: &Encounter,
    mover: keel_oracle::Body,
    sweep: Sweep,
) -> Result<(), TestCaseError> {
    let (terrain, other) = (encounter.terrain.blocks(), encounter.other.blocks());
    let obstacles = [
        oracle_terrain(&terrain),
        oracle_body(&other, &encounter.other_pose, &encounter.other_step),
    ];
    prop_assert_eq!(judge(mover, &obstacles, sweep.fraction()), Ok(()), "{:?}", sweep);
    let Sweep::Blocked(hit) = sweep else { return Ok(()) };

    let obstacle = obstacles[usize::from(hit.obstacle != Obstacle::Terrain)];
    for (body, cell) in [(mover, hit.cell), (obstacle, hit.obstacle_cell)] {
        let distance = distance_to_cell(body, cell.to_array(), hit.fraction, hit.point.into());
        prop_assert!(distance < 1e-4, "the point is {distance} from {cell}: {hit:?}");
    }
    let velocity_at_point = |body: keel_oracle::Body| {
        let keel_oracle::Placement { translation, pivot, step, turn, .. } = body.placement;
        let pivot = Vec3::from(translation) + Vec3::from(pivot) + Vec3::from(step) * hit.fraction;
        Vec3::from(step) + Vec3::from(turn).cross(&(hit.point - pivot))
    };
    prop_assert!((hit.normal.norm() - 1.0).abs() < 1e-9);
    if mover.placement.turn == [0.0; 3] && obstacle.placement.turn == [0.0; 3] {
        let closing = (velocity_at_point(obstacle) - velocity_at_point(mover)).dot(&hit.normal);
        prop_assert!(closing > 0.0, "the normal does not oppose the motion: {hit:?}");
    }
    Ok(())
}

fn check_carrier(encounter: &Encounter) -> Result<Sweep, TestCaseError> {
    let sweep = encounter.ask(|body, scene| Collider::new().sweep(body, scene));
    let blocks = encounter.carrier.blocks();
    check(encounter, oracle_body(&blocks, &encounter.pose, &encounter.step), sweep)?;
    Ok(sweep)
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn a_step_is_safe_and_tight_at_the_origin_and_at_the_border(seed: u64) {
        let encounter = Encounter::new(&mut Rng::with_seed(seed));
        let near = check_carrier(&encounter)?;
        let far = check_carrier(&encounter.moved_by([FAR, 100, -FAR]))?;
        prop_assert!((near.fraction() - far.fraction()).abs() < 1e-4, "{near:?} but {far:?}");
    }

    #[test]
    fn a_swept_box_is_safe_and_tight(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let encounter = Encounter::new(rng).moved_by([FAR * rng.i32(-1..=1), 0, 0]);
        // A box within one of the carrier's boxes starts clear.
        let blocks = encounter.carrier.blocks();
        let Block { cell, min, max } = blocks[rng.usize(..blocks.len())];
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        let centre = encounter.pose.world_from_local(Vec3::from(cell.map(f64::from)) + (min + max) / 2.0);
        let size = direction(rng).abs() * (max - min).min();
        let (corner, displacement) = (centre - size / 2.0, direction(rng) * 6.0);

        let actor = moving_box(corner, size, displacement);
        let sweep = match encounter.ask(|_, scene| Collider::new().sweep_box(&actor, scene)) {
            Sweep::Blocked(Hit { fraction, obstacle, obstacle_cell, point, normal, .. }) => {
                Sweep::Blocked(Hit { fraction, cell: pos(0, 0, 0), obstacle, obstacle_cell, point, normal })
            }
            Sweep::Clear => Sweep::Clear,
            Sweep::Halted(halt) => Sweep::Halted(halt),
        };
        let block = [Block { cell: [0; 3], min: [0.0; 3], max: size.into() }];
        let motion = step(displacement, Vec3::zeros());
        check(&encounter, oracle_body(&block, &Pose::at(corner).unwrap(), &motion), sweep)?;
    }

    #[test]
    fn every_instruction_set_gives_the_same_bits_for_the_same_work(seed: u64) {
        Encounter::new(&mut Rng::with_seed(seed)).ask(|body, scene| {
            let answers = Vec::from_iter(levels().map(|level| {
                let mut collider = Collider::with_simd(level);
                format!("{:?} {:?}", collider.sweep(body, scene), collider.spent())
            }));
            prop_assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:#?}");
            Ok(())
        })?;
    }
}

/// Every instruction set that this CPU has.
pub fn levels() -> impl Iterator<Item = SimdLevel> {
    let best = SimdLevel::new();
    let middle = cfg_select! {
        target_arch = "x86_64" => best.as_avx2().map(SimdLevel::Avx2),
        _ => None,
    };
    [best, SimdLevel::baseline()].into_iter().chain(middle)
}

#[test]
fn random_scenes_are_often_clear_often_blocked_and_often_start_in_contact() {
    let mut counts = [0; 3];
    for seed in 0..600 {
        let encounter = Encounter::new(&mut Rng::with_seed(seed));
        let fraction = encounter.ask(|body, scene| Collider::new().sweep(body, scene)).fraction();
        counts[usize::from(fraction > 0.0) + usize::from(fraction == 1.0)] += 1;
    }
    assert!(counts.iter().all(|&count| count >= 10), "{counts:?}");
}
