//! The contact kernel beside tuned parry.

mod index;
mod land;
mod probes;
mod scenes;
mod sweeps;

use anyhow::Result;
use keel_contact::SimdLevel;
pub(super) use scenes::Dice;

use super::{
    Subject, parry,
    report::Report,
    ship::{Ship, blocks},
};

const SUITE: &str = "contact";
/// Inputs in a case: too many for a branch predictor to learn.
const INPUTS: usize = 2048;
/// Inputs that the oracle judges, starting with those on which the two sides differ.
const JUDGED: usize = 192;

pub(super) fn run(
    subject: &Subject,
    seed: u64,
    simd: SimdLevel,
    report: &mut Report,
) -> Result<()> {
    let ship = Ship::new(subject, simd)?;
    sweeps::run(&ship, seed, report)?;
    probes::run(&ship, seed, report)?;
    index::run(&ship, seed, report)
}
