//! The work of a server's tick, beside rapier's character controller.

mod actor;
mod fleet;

use anyhow::Result;
use keel_contact::SimdLevel;

use super::{Subject, contact::Dice, report::Report, ship::Ship};

const SUITE: &str = "server";

pub(super) fn run(
    subject: &Subject,
    seed: u64,
    simd: SimdLevel,
    report: &mut Report,
) -> Result<()> {
    let ship = Ship::new(subject, simd)?;
    for (case, heel_degrees) in [("actor", 0.0), ("actor-tilted", 10.0)] {
        report
            .case(case, |rounds| actor::run(case, Dice::new(&ship, seed), heel_degrees, rounds))?;
    }
    fleet::run(report)
}
