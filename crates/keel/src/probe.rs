//! `keel probe`: geometry questions and their answers, as JSON Lines.

mod lines;
mod sweep;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Probe {
    /// How much of its step a carrier can take
    Sweep(sweep::Args),
}

pub(crate) fn run(probe: &Probe) -> Result<()> {
    match probe {
        Probe::Sweep(args) => sweep::run(args),
    }
}
