//! `keel probe walk`, run as a harness runs it.

use std::{
    io::{Seek, Write},
    process::Command,
};

use serde_json::{Value, json};

fn probe(input: &str) -> Vec<Value> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    let output = command.args(["probe", "walk"]).stdin(file).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    values(str::from_utf8(&output.stdout).unwrap())
}

fn values(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The answer for 20 ticks along +Z over a small floor, with `changes` laid over its fields.
fn answer(changes: Value) -> Value {
    let mut question = json!({
        "friction": 0.6,
        "terrain": [[-9, -1, -9, 9, 0, 9]],
        "start": {"pos": [0.5, 0, 0.5], "vel": [0, -0.0784, 0], "on_ground": true},
        "inputs": vec![json!({"forward": 1}); 20],
    });
    question.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    probe(&question.to_string()).remove(0)
}

#[test]
fn every_recorded_walk_is_followed_within_its_tolerance() {
    let cases = std::fs::read_to_string("../../fixtures/walking.jsonl").unwrap();
    let (answers, cases) = (probe(&cases), values(&cases));
    assert!(!cases.is_empty() && answers.len() == cases.len());
    for (case, answer) in cases.iter().zip(&answers) {
        let [expected, found] =
            [&case["expected"], &answer["positions"]].map(|ticks| ticks.as_array().unwrap());
        assert_eq!((&answer["id"], found.len()), (&case["id"], expected.len()));
        for (expected, found) in expected.iter().zip(found) {
            let along = |it: &Value, axis: usize| it["pos"][axis].as_f64().unwrap();
            let errors = (0..3).map(|axis| (along(found, axis) - along(expected, axis)).abs());
            assert!(
                errors.fold(0.0, f64::max) <= case["tolerance"].as_f64().unwrap()
                    && found["on_ground"] == expected["on_ground"],
                "{}: {found} is not {expected}",
                case["id"]
            );
        }
    }
}

#[test]
fn a_floor_may_be_endless_flat_or_in_overlapping_parts() {
    let plain = answer(json!({}));
    assert_eq!(plain["positions"][19]["on_ground"], true);
    for terrain in [
        json!([[-1e300, -1e300, -1e300, 1e300, 0, 1e300]]),
        json!([[-9, 0, -9, 9, 0, 9]]),
        json!([[-9, -0.3, -9, 9, 0, 2.7], [-9, -2.1, 1.2, 9, 0, 9]]),
    ] {
        assert_eq!(answer(json!({"terrain": terrain})), plain);
    }
}

#[test]
fn a_wall_off_the_grid_stops_the_walker_at_its_face() {
    let answer = answer(json!({"terrain": [[-9, -1, -9, 9, 0, 9], [-2.2, 0, 2.1, 3.3, 2.5, 2.1]]}));
    let front = answer["positions"][19]["pos"][2].as_f64().unwrap() + f64::from(0.6_f32) / 2.0;
    assert!((front - 2.1).abs() < 1e-14, "{front}");
}

#[test]
fn a_refusal_names_its_cause() {
    let start =
        |pos: f64, vel: f64| json!({"pos": [pos, 0, 0], "vel": [0, vel, 0], "on_ground": true});
    let everything = [-1e9, -1e9, -1e9, 1e9, 1e9, 1e9];
    for (changes, cause) in [
        (json!({"terrain": [[0, 0, 0, 1, -1, 1]]}), "terrain[0] ends before it starts"),
        (json!({"terrain": vec![[0, -1, 0, 1, 0, 1]; 257]}), "more than 256 boxes"),
        (json!({"terrain": vec![everything; 5000]}), "more than 16777216 blocks"),
        (json!({"friction": 2}), "friction"),
        (json!({"inputs": [{}, {"strafe": 0.5}]}), "inputs[1]: strafe is 0.5"),
        (json!({"inputs": [{"yaw": 1e300}]}), "yaw"),
        (json!({"start": start(1e9, 0.0)}), "position in the world"),
        (json!({"start": start(0.0, 1e9)}), "length"),
    ] {
        let answer = answer(changes);
        assert!(answer["refused"].as_str().is_some_and(|it| it.contains(cause)), "{answer}");
    }
}
