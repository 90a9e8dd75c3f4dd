//! `sweeps/cases.jsonl`, through `keel probe sweep`.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Keel, Tally, read_text, require_some};

/// How far outside its bounds an answer may lie.
const SLACK: f64 = 1e-9;

#[derive(Deserialize)]
struct Case {
    min_fraction: f64,
    max_fraction: f64,
    /// Every other field, which is all that the probe gets to see.
    #[serde(flatten)]
    question: Map<String, Value>,
}

pub(super) fn run(keel: &Keel, folder: &Path, tally: &mut Tally) -> Result<()> {
    let cases = parse(&read_text(&folder.join("cases.jsonl"))?)?;
    let path = keel.scratch.join("sweeps.jsonl");
    fs::write(&path, questions(&cases)?)?;
    let input = File::open(&path)?;
    let answers = keel.output(|command| command.args(["probe", "sweep"]).stdin(input))?;
    compare(&cases, &answers, tally)
}

fn parse(text: &str) -> Result<Vec<Case>> {
    let cases = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>();
    require_some(cases.context("cases.jsonl is malformed")?)
}

fn questions(cases: &[Case]) -> Result<String> {
    cases.iter().map(|case| Ok(serde_json::to_string(&case.question)? + "\n")).collect()
}

fn compare(cases: &[Case], answers: &str, tally: &mut Tally) -> Result<()> {
    let mut answers = answers.lines();
    for case in cases {
        let id = case.question.get("id").and_then(Value::as_str).context("a case has no id")?;
        let answer = answers.next().context("no answer");
        tally.record(&format!("sweep {id}"), answer.and_then(|line| check(case, id, line)));
    }
    ensure!(answers.next().is_none(), "there are more answers than cases");
    Ok(())
}

fn check(case: &Case, id: &str, line: &str) -> Result<()> {
    let answer: Value = serde_json::from_str(line).context("the answer is not JSON")?;
    ensure!(answer["id"] == id, "the answer is to another case: {answer}");
    let Some(fraction) = answer["fraction"].as_f64() else { bail!("no fraction in {answer}") };
    let (min, max) = (case.min_fraction, case.max_fraction);
    ensure!((min - SLACK..=max + SLACK).contains(&fraction), "{fraction} is not in {min} to {max}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASE: &str =
        r#"{"id":"a","min_fraction":0.25,"max_fraction":0.5,"x":0.30000000000000004}"#;

    fn passes(answers: &str) -> bool {
        let mut tally = Tally::default();
        let whole = compare(&parse(CASE).unwrap(), answers, &mut tally);
        assert_eq!(tally.passed + tally.failed, 1);
        whole.is_ok() && tally.failed == 0
    }

    #[test]
    fn the_probe_gets_exact_numbers_and_no_bounds() {
        let sent = questions(&parse(CASE).unwrap()).unwrap();
        assert_eq!(sent, "{\"id\":\"a\",\"x\":0.30000000000000004}\n");
    }

    #[test]
    fn a_fraction_passes_only_within_its_bounds() {
        let fractions = [0.25 - 2e-9, 0.25 - 5e-10, 0.4, 0.5 + 5e-10, 0.5 + 2e-9];
        let verdicts = fractions.map(|it| passes(&format!(r#"{{"id":"a","fraction":{it}}}"#)));
        assert_eq!(verdicts, [false, true, true, true, false]);
    }

    #[test]
    fn missing_refused_misplaced_and_surplus_answers_fail() {
        for answers in [
            "",
            "0.4 or so",
            r#"{"id":"a","refused":"too fast"}"#,
            r#"{"id":"b","fraction":0.4}"#,
            &"{\"id\":\"a\",\"fraction\":0.4}\n".repeat(2),
        ] {
            assert!(!passes(answers), "{answers}");
        }
    }

    #[test]
    fn an_empty_set_or_a_case_without_bounds_is_an_error() {
        assert!(parse("\n").is_err());
        assert!(parse(r#"{"id":"a"}"#).is_err());
    }
}
