//! `keel probe sweep`, run as a harness runs it.

use std::{
    io::{BufRead, BufReader, Seek, Write},
    process::{Command, Output, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};

fn command(flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keel"));
    command.args(["probe", "sweep"]).args(flags);
    command
}

fn run(flags: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    command(flags).stdin(file).output().unwrap()
}

/// Whether the run succeeded, and what it printed.
fn probe(flags: &[&str], input: impl AsRef<[u8]>) -> (bool, String) {
    let output = run(flags, input);
    assert_eq!(output.status.success(), output.stderr.is_empty());
    (output.status.success(), String::from_utf8(output.stdout).unwrap())
}

fn values(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A cube a quarter of a block from a wall, with `changes` laid over its fields.
fn question(changes: Value) -> String {
    let mut question = json!({
        "shapes": [[[0, 0, 0, 1, 1, 1]], []],
        "cells": [[0, 0, 0, 0]],
        "terrain": [[13, 64, 10, 0]],
        "pivot": [0, 0, 0],
        "translation": [11.75, 64, 10],
        "rotation": {"w": 1, "x": 0, "y": 0, "z": 0},
        "step": {"translation": [1, 0, 0], "turn": [0, 0, 0]},
    });
    question.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    format!("{question}\n")
}

fn answer(flags: &[&str], changes: Value) -> Value {
    let (succeeded, output) = probe(flags, question(changes));
    assert!(succeeded, "{output}");
    serde_json::from_str(&output).unwrap()
}

fn other_at(x: f64) -> Value {
    let rotation = json!({"w": 1, "x": 0, "y": 0, "z": 0});
    let at = json!([x - 2.0, 64, 10]);
    json!({"cells": [[2, 0, 0, 0]], "pivot": [0, 0, 0], "translation": at, "rotation": rotation})
}

#[test]
fn every_recorded_case_is_answered_within_its_bounds() {
    let cases = std::fs::read_to_string("../../fixtures/sweeps.jsonl").unwrap();
    let (succeeded, answers) = probe(&[], &cases);
    let (cases, answers) = (values(&cases), values(&answers));
    assert!(succeeded && !cases.is_empty() && answers.len() == cases.len());
    for (case, answer) in cases.iter().zip(answers) {
        let [min, max] = ["min_fraction", "max_fraction"].map(|it| case[it].as_f64().unwrap());
        assert_eq!(answer["id"], case["id"]);
        assert!(
            (min - 1e-9..=max + 1e-9).contains(&answer["fraction"].as_f64().unwrap()),
            "{answer}"
        );
    }
}

#[test]
fn a_blocked_answer_says_what_met() {
    let input = [
        question(json!({"id": "wall", "remark": {"unknown": "field"}})),
        question(json!({"id": 2, "others": [other_at(20.0), other_at(12.875)]})),
        question(json!({"terrain": [], "others": null})),
    ];
    insta::assert_snapshot!(probe(&[], input.concat()).1);
}

#[test]
fn an_id_comes_back_as_it_was_written() {
    let id = r#"{"z":123456789012345678901234567890,"a":[1.50,"\n"]}"#;
    let (_, output) = probe(&[], question(json!({"id": "?"})).replace("\"?\"", id));
    assert!(output.starts_with(&format!(r#"{{"id":{id},"fraction""#)), "{output}");
}

#[test]
fn what_the_model_does_not_allow_is_refused_without_failing_the_run() {
    let many_boxes: Vec<_> =
        (1..=256).map(|top| json!([0, 0, 0, 1, f64::from(top) / 256.0, 1])).collect();
    let many_blocks: Vec<_> = (0..65_536).map(|x| [x, 0, 0, 0]).collect();
    let input = [
        json!({"step": {"translation": [0.8, 0.8, 0], "turn": [0, 0, 0]}}),
        json!({"step": {"translation": [0, 0, 0], "turn": [0, 0.1, 0]}}),
        json!({"rotation": {"w": 0, "x": 0, "y": 0, "z": 0}}),
        json!({"cells": [[0, 0, 0, 2]]}),
        json!({"terrain": [[0, 0, 0, -1]]}),
        json!({"shapes": [[[0, 0, 0, 1, -1, 1]]]}),
        json!({"cells": [[0, 0, 0, 0], [0, 0, 0, 1]]}),
        json!({"terrain": [[1, 2, 3, 0], [0, 0, 0, 0], [1, 2, 3, 1]]}),
        json!({"cells": [[2048, 0, 0, 0]]}),
        json!({"translation": [29_999_983.5, 64, 0]}),
        json!({"translation": [29_999_982.5, 64, 0]}),
        json!({"others": [other_at(0.0), other_at(3e7)]}),
        json!({"shapes": [many_boxes], "terrain": many_blocks}),
    ];
    let (succeeded, output) = probe(&[], input.map(question).concat());
    assert!(succeeded);
    insta::assert_snapshot!(output);
}

#[test]
fn flags_raise_the_step_limits_as_far_as_the_hard_caps() {
    let fast = json!({"step": {"translation": [0, 8, 0], "turn": [0, 0.7, 0]}, "terrain": []});
    assert_eq!(answer(&["--step-blocks=8", "--step-degrees=45"], fast)["fraction"], 1.0);
    assert_eq!(probe(&["--step-blocks=9"], question(json!({}))), (false, String::new()));
}

#[test]
fn a_carrier_may_be_larger_than_the_default_limits() {
    let cells: Vec<_> = (-2048..1).flat_map(|x| (0..3).map(move |y| [x, y, 0, 0])).collect();
    assert_eq!(answer(&[], json!({"cells": cells}))["fraction"], 0.25);
}

#[test]
fn a_malformed_line_is_answered_and_fails_the_run_only_at_the_end() {
    let good = question(json!({"id": "good", "terrain": []}));
    let input = [
        b"\r\n{\"id\": 1\n  \n{\"id\": \"\xff\"}\n7\n".as_slice(),
        question(json!({"id": "kept", "pivot": [0, 0]})).as_bytes(),
        format!("{}\n", "[".repeat(100_000)).as_bytes(),
        good.replace('\n', "\r\n").as_bytes(),
        good.trim_end().as_bytes(),
    ]
    .concat();
    let (succeeded, output) = probe(&[], input);
    assert!(!succeeded);
    insta::assert_snapshot!(output);
}

#[test]
fn a_failed_run_names_its_first_fault() {
    let good = question(json!({}));
    let error = |input: String| String::from_utf8(run(&[], input).stderr).unwrap();
    let fault = "error: line 2 is malformed: it is not a JSON object";
    assert_eq!(error(format!("{good}[{}]", good.trim_end())), format!("{fault}\n"));
    assert_eq!(
        error(format!("{good}7\n{{")),
        format!("{fault} (the first of 2 malformed lines)\n")
    );
}

#[test]
fn a_rotation_must_name_its_components() {
    let mut other = other_at(20.0);
    other["rotation"] = json!([0, 0, 0, 1]);
    for changes in [json!({"rotation": [0, 0, 0, 1]}), json!({"others": [other]})] {
        let (succeeded, output) = probe(&[], question(changes));
        assert!(!succeeded && output.contains("with the fields w, x, y and z"), "{output}");
    }
}

#[test]
fn a_byte_order_mark_is_skipped() {
    let plain = question(json!({}));
    assert_eq!(probe(&[], format!("\u{feff}{plain}")), probe(&[], plain));
}

#[test]
fn an_overlong_line_is_skipped() {
    let (succeeded, output) = probe(&[], "x".repeat(129 << 20) + "\n" + &question(json!({})));
    let [first, second] = values(&output).try_into().unwrap();
    assert!(!succeeded);
    assert_eq!(first["refused"], "line 1 is malformed: it is longer than 128 MiB");
    assert_eq!(second["fraction"], 0.25);
}

#[test]
fn each_answer_arrives_while_the_input_is_still_open() {
    let mut child = command(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    let (sender, answers) = mpsc::channel();
    thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
    for id in 0..2 {
        child.stdin.as_ref().unwrap().write_all(question(json!({"id": id})).as_bytes()).unwrap();
        assert_eq!(values(&answers.recv_timeout(Duration::from_secs(20)).unwrap())[0]["id"], id);
    }
    assert!(child.wait().unwrap().success());
}
