//! The oracle agrees with bounds that a different reference computed.

use std::assert_matches;

use keel_oracle::{Block, Body, Fault, Placement, first_overlap, judge};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    id: String,
    shapes: Vec<Vec<[f64; 6]>>,
    #[serde(flatten)]
    mover: Carrier,
    terrain: Vec<[i32; 4]>,
    #[serde(default)]
    others: Vec<Carrier>,
    min_fraction: f64,
    max_fraction: f64,
}

#[derive(Deserialize)]
struct Carrier {
    cells: Vec<[i32; 4]>,
    pivot: [f64; 3],
    translation: [f64; 3],
    rotation: Rotation,
    #[serde(default)]
    step: Step,
}

#[derive(Deserialize)]
struct Rotation {
    w: f64,
    x: f64,
    y: f64,
    z: f64,
}

#[derive(Default, Deserialize)]
struct Step {
    translation: [f64; 3],
    turn: [f64; 3],
}

impl Case {
    fn blocks(&self, cells: &[[i32; 4]]) -> Vec<Block> {
        let boxes_of = |&[x, y, z, shape]: &[i32; 4]| {
            self.shapes[shape as usize].iter().map(move |&[a, b, c, d, e, f]| Block {
                cell: [x, y, z],
                min: [a, b, c],
                max: [d, e, f],
            })
        };
        cells.iter().flat_map(boxes_of).collect()
    }

    fn placed(&self, carrier: &Carrier) -> (Vec<Block>, Placement) {
        let Rotation { w, x, y, z } = carrier.rotation;
        let placement = Placement {
            translation: carrier.translation,
            pivot: carrier.pivot,
            rotation_wxyz: [w, x, y, z],
            step: carrier.step.translation,
            turn: carrier.step.turn,
        };
        (self.blocks(&carrier.cells), placement)
    }
}

fn for_each_case(check: impl Fn(&Case, Body, &[Body])) {
    let lines = include_str!("../../../fixtures/sweeps.jsonl").lines();
    let cases: Vec<Case> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(!cases.is_empty());
    for case in &cases {
        let mut parts =
            vec![case.placed(&case.mover), (case.blocks(&case.terrain), Placement::WORLD)];
        parts.extend(case.others.iter().map(|other| case.placed(other)));
        let bodies: Vec<_> = parts
            .iter()
            .map(|(blocks, placement)| Body { blocks, placement: *placement })
            .collect();
        check(case, bodies[0], &bodies[1..]);
    }
}

#[test]
fn answers_within_the_bounds_are_accepted() {
    for_each_case(|case, mover, obstacles| {
        // The lower bounds allow a gap up to a tenth wider than the tolerance.
        for part in [0.1, 0.5, 1.0] {
            let answer = case.min_fraction + part * (case.max_fraction - case.min_fraction);
            assert_eq!(judge(mover, obstacles, answer), Ok(()), "{} at {part}", case.id);
        }
    });
}

#[test]
fn early_answers_are_false_blocks() {
    for_each_case(|case, mover, obstacles| {
        let margin = (case.max_fraction - case.min_fraction).max(1e-6);
        for answer in [case.min_fraction / 2.0, case.min_fraction - margin] {
            if answer > 0.0 {
                let verdict = judge(mover, obstacles, answer);
                assert_matches!(verdict, Err(Fault::FalseBlock { .. }), "{}", case.id);
            }
        }
    });
}

#[test]
fn late_answers_are_too_deep() {
    for_each_case(|case, mover, obstacles| {
        if case.max_fraction < 1.0 {
            for answer in [case.max_fraction + 1e-6, 1.0] {
                let verdict = judge(mover, obstacles, answer);
                assert_matches!(verdict, Err(Fault::TooDeep { .. }), "{}", case.id);
            }
        }
    });
}

#[test]
fn the_upper_bound_is_where_the_overlap_passes_a_millionth() {
    for_each_case(|case, mover, obstacles| {
        let overlaps = obstacles.iter().filter_map(|&body| first_overlap(mover, body, 1e-6));
        let found = overlaps.fold(1.0, f64::min);
        assert!((found - case.max_fraction).abs() < 1e-8, "{}: {found}", case.id);
    });
}
