//! `cargo xtask acceptance` and `cargo xtask soak`.

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use clap::Parser;
use keel_acceptance::{Line, play_matrix, soak};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Play every scenario in every mode
    Acceptance {
        /// Only the scenarios whose names contain this
        #[arg(default_value = "")]
        filter: String,
        /// Print one JSON object for each scenario, mode and caller
        #[arg(long)]
        json: bool,
    },
    /// Throw ships and actors about, under an independent checker
    Soak(soak::Settings),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Soak(settings) => {
            Ok(writeln!(stdout(), "{}", serde_json::to_string(&soak::run(&settings)?)?)?)
        }
        Task::Acceptance { filter, json } => {
            let (mut played, mut failed) = (0, 0);
            for line in play_matrix(&filter) {
                let Line { scenario, mode, caller, passed, cause } = &line;
                let verdict =
                    cause.as_ref().map_or("ok".into(), |cause| format!("FAILED: {cause}"));
                match json {
                    true => writeln!(stdout(), "{}", serde_json::to_string(&line)?)?,
                    false => {
                        writeln!(stdout(), "{scenario:<44}{:<12}{caller:<8}{verdict}", mode.name())?
                    }
                }
                (played, failed) = (played + 1, failed + usize::from(!passed));
            }
            ensure!(played > 0, "no scenario has {filter:?} in its name");
            ensure!(failed == 0, "{failed} of {played} failed");
            Ok(())
        }
    }
}
