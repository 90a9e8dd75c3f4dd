//! A set's file of cases, through one of the `keel probe` commands.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{Keel, Tally, read_text, require_some};

/// The fields of a case that say which answers are right.
pub(super) trait Expected: DeserializeOwned {
    /// The subcommand of `keel probe`.
    const PROBE: &str;
    const FILE: &str = "cases.jsonl";

    fn check(&self, answer: &Value) -> Result<()>;
}

#[derive(Deserialize)]
pub(super) struct Case<E> {
    #[serde(flatten)]
    expected: E,
    /// Every other field, which is all that the probe gets to see.
    #[serde(flatten)]
    question: Map<String, Value>,
}

pub(super) fn run<E: Expected>(keel: &Keel, folder: &Path, tally: &mut Tally) -> Result<()> {
    let cases = parse::<E>(&read_text(&folder.join(E::FILE))?)?;
    let path = keel.scratch.join(E::PROBE).with_extension("jsonl");
    fs::write(&path, questions(&cases)?)?;
    let input = File::open(&path)?;
    let answers = keel.output(|command| command.args(["probe", E::PROBE]).stdin(input))?;
    compare(&cases, &answers, tally)
}

pub(super) fn parse<E: Expected>(text: &str) -> Result<Vec<Case<E>>> {
    let cases = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>();
    require_some(cases.with_context(|| format!("{} is malformed", E::FILE))?)
}

pub(super) fn questions<E>(cases: &[Case<E>]) -> Result<String> {
    cases.iter().map(|case| Ok(serde_json::to_string(&case.question)? + "\n")).collect()
}

fn compare<E: Expected>(cases: &[Case<E>], answers: &str, tally: &mut Tally) -> Result<()> {
    let mut answers = answers.lines();
    for Case { expected, question } in cases {
        let id = question.get("id").and_then(Value::as_str).context("a case has no id")?;
        let outcome = answers.next().context("no answer").and_then(|line| {
            let answer: Value = serde_json::from_str(line).context("the answer is not JSON")?;
            ensure!(answer["id"] == id, "the answer is to another case: {answer}");
            expected.check(&answer)
        });
        tally.record(&format!("{} {id}", E::PROBE), outcome);
    }
    ensure!(answers.next().is_none(), "there are more answers than cases");
    Ok(())
}

#[cfg(test)]
pub(super) fn passes<E: Expected>(case: &str, answers: &str) -> bool {
    let mut tally = Tally::default();
    let whole = compare(&parse::<E>(case).unwrap(), answers, &mut tally);
    assert_eq!(tally.passed + tally.failed, 1);
    whole.is_ok() && tally.failed == 0
}
