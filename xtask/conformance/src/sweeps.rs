//! What `keel probe sweep` must answer.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::probe::Expected;

/// How far outside its bounds an answer may lie.
const SLACK: f64 = 1e-9;

#[derive(Deserialize)]
pub(super) struct Bounds {
    min_fraction: f64,
    max_fraction: f64,
}

impl Expected for Bounds {
    const PROBE: &str = "sweep";

    fn check(&self, answer: &Value) -> Result<()> {
        let Some(fraction) = answer["fraction"].as_f64() else { bail!("no fraction in {answer}") };
        let (min, max) = (self.min_fraction, self.max_fraction);
        ensure!(
            (min - SLACK..=max + SLACK).contains(&fraction),
            "{fraction} is not in {min} to {max}"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::probe, *};

    const CASE: &str =
        r#"{"id":"a","min_fraction":0.25,"max_fraction":0.5,"x":0.30000000000000004}"#;

    fn passes(answers: &str) -> bool {
        probe::passes::<Bounds>(CASE, answers)
    }

    #[test]
    fn the_probe_gets_exact_numbers_and_no_bounds() {
        let sent = probe::questions(&probe::parse::<Bounds>(CASE).unwrap()).unwrap();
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
        assert!(probe::parse::<Bounds>("\n").is_err());
        assert!(probe::parse::<Bounds>(r#"{"id":"a"}"#).is_err());
    }
}
