//! Random runs among obstacles, judged by the slow reference for geometry.

use keel_oracle::{Block, Body, Placement, first_overlap};

use super::*;

/// The kernel's promise, and a little for rounding.
const DEPTH: f64 = 1.1e-6;

pub fn cube(cell: [i32; 3]) -> Block {
    Block { cell, min: [0.0; 3], max: [1.0; 3] }
}

pub fn placement(pose: &Pose, step: &Step) -> Placement {
    let keel_model::Quat { w, x, y, z } = pose.rotation().quat();
    Placement {
        translation: pose.translation().into(),
        pivot: pose.pivot().into(),
        rotation_wxyz: [w, x, y, z],
        step: step.translation().into(),
        turn: step.turn().into(),
    }
}

/// Tells how many steps were blocked, and how far the carriages went.
fn wander(seed: u64) -> (usize, f64) {
    let (mut yard, mut random) = (hilly(), fastrand::Rng::with_seed(seed));
    let mut plan = || [SHORT, LONG, TROLLEY, (1, 0, &[0]), (5, 2, &[1, 3])][random.usize(..5)];
    let mut coaches = yard.train(&[plan(), plan()], 0);
    coaches.push(yard.coach(20, plan()));
    let hulls = Vec::from_iter(coaches.iter().map(|coach| {
        Vec::from_iter(yard.carrier(coach.id).cells().map(|cell| cube(cell.pos.to_array())))
    }));
    let stone = yard.state("stone").unwrap();
    let ground = yard.blocks([-6, Y - 1, 0], [42, Y + 5, 26]);
    let mut terrain =
        Vec::from_iter(ground.iter().filter(|it| it.1.state == stone).map(|it| cube(it.0)));
    let (ground, mut blocked, mut gone) = (terrain.len(), 0, 0.0);

    for tick in 0..1500 {
        let coach = random.choice(&coaches).unwrap();
        match random.u32(..100) {
            0..3 => yard.send_off(coach, random.f64() * 16.0 - 6.0),
            3..6 => yard.control(coach.alone(), Control::Forward),
            6 => yard.control(coach.alone(), Control::Coast),
            7..10 if terrain.len() > ground => {
                let old = terrain.remove(ground);
                yard.set_block(&overworld(), old.cell.into(), None).unwrap();
            }
            10..15 => {
                let near = yard.motion(coach.bogies[0]).rail.unwrap();
                let pos = near.moved([random.i32(-6..=6), random.i32(1..=2), random.i32(-6..=6)]);
                let new = [cube(pos.to_array())];
                let is_clear = coaches.iter().zip(&hulls).all(|(coach, blocks)| {
                    let body =
                        Body { blocks, placement: placement(&yard.pose(coach), &Step::STILL) };
                    let block = Body { blocks: &new, placement: Placement::WORLD };
                    first_overlap(body, block, 0.0).is_none()
                });
                if is_clear && yard.at(pos.to_array()).is_none() {
                    yard.set(pos.to_array(), "stone");
                    terrain.extend(new);
                }
            }
            _ => {}
        }

        let before = Vec::from_iter(coaches.iter().map(|coach| yard.pose(coach)));
        let motions = yard.roll(&coaches, 1);
        blocked += motions.iter().filter(|it| matches!(it.end, End::Blocked(_))).count();
        let steps = Vec::from_iter(coaches.iter().map(|it| yard.server.last_step(it.id).unwrap()));
        let body =
            |it: usize| Body { blocks: &hulls[it], placement: placement(&before[it], &steps[it]) };
        for (index, coach) in coaches.iter().enumerate() {
            let end = before[index].advanced(&steps[index], 1.0).unwrap();
            assert_near(end.translation(), yard.position(coach.id), 1e-9);
            gone += steps[index].translation().norm();
            let ground = Body { blocks: &terrain, placement: Placement::WORLD };
            for other in (0..index).map(body).chain([ground]) {
                let overlap = first_overlap(body(index), other, DEPTH);
                assert_eq!(overlap, None, "seed {seed}, tick {tick}, carriage {index}");
            }
        }
    }
    (blocked, gone)
}

#[test]
fn no_carriage_ever_enters_anything_or_leaves_its_bogies() {
    let seeds = std::env::var("PROPTEST_CASES").map_or(4, |cases| cases.parse().unwrap());
    let (blocked, gone) = (0..seeds).map(wander).fold((0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    assert!(blocked > 100 && gone > 500.0, "too little has happened: {blocked}, {gone}");
}
