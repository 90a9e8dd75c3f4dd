//! `keel probe inside`, run as a harness runs it.

use std::{
    io::{Seek, Write},
    process::Command,
};

use serde_json::{Value, json};

/// Whether the run succeeded, and its answer about an arrow that flies from block 0 to block 3,
/// with `changes` laid over the question's fields.
fn ask(changes: Value) -> (bool, Value) {
    let flight = json!([{"from": [0.5, 0.25, 0.5], "to": [3.5, 0.25, 0.5], "by_axis": null}]);
    let mut question = json!({"id": "a", "size": [0.5, 0.5], "moves": flight, "blocks": []});
    question.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let mut file = tempfile::tempfile().unwrap();
    writeln!(file, "{question}").and_then(|()| file.rewind()).unwrap();
    let mut keel = Command::new(env!("CARGO_BIN_EXE_keel"));
    let output = keel.args(["probe", "inside"]).stdin(file).output().unwrap();
    (output.status.success(), serde_json::from_slice(&output.stdout).unwrap())
}

fn contact(x: i32, block: bool, fluid: bool) -> Value {
    json!({"at": [x, 0, 0], "step": x, "block": block, "fluid": fluid, "precise": true})
}

#[test]
fn entries_replace_the_fill() {
    let blocks = json!([
        {"at": [0, 0, 0], "shape": "empty", "fluid": 0.5},
        {"at": [1, 0, 0], "shape": [[0, 0.8, 0, 1, 1, 1]], "fluid": null},
        {"at": [3, 0, 0], "shape": "full", "fluid": 0.125},
    ]);
    let fill = json!({"min": [0, 0, 0], "max": [2, 0, 0]});
    let contacts = [contact(0, false, true), contact(2, true, false), contact(3, true, false)];
    let expected = json!({"id": "a", "contacts": contacts});
    assert_eq!(ask(json!({"fill": fill, "blocks": blocks})), (true, expected));
}

#[test]
fn an_invalid_shape_counts_as_a_full_block_and_is_named() {
    let (_, answer) = ask(json!({"blocks": [{"at": [1, 0, 0], "shape": [[0, 1, 0, 1, 1, 1]]}]}));
    assert_eq!(answer["contacts"], json!([contact(1, true, false)]));
    assert!(
        answer["diagnostic"].as_str().unwrap().starts_with("(1, 0, 0): its shape was rejected")
    );
}

#[test]
fn a_bad_question_is_refused_with_its_cause_and_only_a_malformed_one_fails_the_run() {
    let stay = json!({"from": [0, 0, 0], "to": [0, 0, 0]});
    for (changes, succeeds, cause) in [
        (json!({"size": [0, 1]}), true, "a size must be"),
        (json!({"moves": [{"from": [0, 0, 0], "to": [1e300, 0, 0]}]}), true, "moves[0]"),
        (json!({"size": [64, 64], "moves": vec![stay; 17]}), true, "more than 4194304 cells"),
        (json!({"blocks": [{"at": [9, 9, 9], "shape": "full", "fluid": 2}]}), true, "(9, 9, 9)"),
        (json!({"blocks": [{"at": [0, 0, 0], "shape": "round"}]}), false, "a shape is"),
    ] {
        let (succeeded, answer) = ask(changes);
        assert!(answer["refused"].as_str().unwrap().contains(cause), "{answer}");
        assert_eq!(succeeded, succeeds, "{answer}");
    }
}
