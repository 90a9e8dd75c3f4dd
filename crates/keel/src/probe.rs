//! `keel probe`: geometry questions and their answers, as JSON Lines.

mod inside;
mod lines;
mod sweep;
mod walk;

use std::io::{BufRead, Write};

use anyhow::Result;

use lines::Lines;

#[derive(clap::Subcommand)]
pub(crate) enum Probe {
    /// How much of its step a carrier can take
    Sweep(sweep::Args),
    /// Which blocks and fluids an entity is inside during a tick
    Inside,
    /// Where a player's keys take it, tick by tick
    Walk,
}

pub(crate) fn run(probe: &Probe, input: &mut dyn BufRead, output: &mut dyn Write) -> Result<()> {
    let lines = Lines { input, output };
    match probe {
        Probe::Sweep(args) => sweep::run(args, lines),
        Probe::Inside => inside::run(lines),
        Probe::Walk => walk::run(lines),
    }
}
