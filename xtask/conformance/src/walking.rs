//! `walking/walking.jsonl`, through `keel probe walk`.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::probe::Expected;

#[derive(Deserialize)]
pub(super) struct Track {
    expected: Vec<Position>,
    /// For each coordinate.
    tolerance: f64,
}

#[derive(Debug, Deserialize)]
struct Position {
    pos: [f64; 3],
    on_ground: bool,
}

impl Expected for Track {
    const PROBE: &str = "walk";
    const FILE: &str = "walking.jsonl";

    fn check(&self, answer: &Value) -> Result<()> {
        let positions = Vec::<Position>::deserialize(&answer["positions"])
            .with_context(|| format!("no positions in {answer}"))?;
        let (ticks, expected_ticks) = (positions.len(), self.expected.len());
        ensure!(ticks == expected_ticks, "{ticks} positions for {expected_ticks} ticks");
        for (tick, (found, expected)) in (1..).zip(positions.iter().zip(&self.expected)) {
            let is_near =
                |axis: usize| (found.pos[axis] - expected.pos[axis]).abs() <= self.tolerance;
            ensure!(
                (0..3).all(is_near) && found.on_ground == expected.on_ground,
                "after tick {tick}, {found:?} is not {expected:?}"
            );
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_walk_passes_only_if_every_tick_is_near_and_agrees_on_the_ground() {
        let at = |z: f64, on_ground: bool| json!({"pos": [0, 0, z], "on_ground": on_ground});
        let case = json!({"tolerance": 0.01, "expected": [at(1.0, true), at(2.0, true)]});
        let track = Track::deserialize(case).unwrap();
        let passes = |positions: Value| track.check(&json!({"positions": positions})).is_ok();
        assert!(passes(json!([at(1.0, true), at(2.009, true)])));
        assert!(!passes(json!([at(0.989, true), at(2.0, true)])));
        assert!(!passes(json!([at(1.0, true), at(2.0, false)])));
        assert!(!passes(json!([at(1.0, true)])));
        assert!(!passes(Value::Null));
    }
}
