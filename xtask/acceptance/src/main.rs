//! `cargo xtask acceptance` and `cargo xtask soak`.

use std::io::{Write, stdout};

use anyhow::{Result, ensure};
use clap::Parser;
use keel_acceptance::{Filter, Line, Mode, Target, play_matrix, soak};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Play every scenario in every mode, with native and wasm mods
    Acceptance {
        #[command(flatten)]
        filter: Filter,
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
            hush_ordered_panics();
            let (lines, out) = (play_matrix(&filter), &mut stdout().lock());
            ensure!(!lines.is_empty(), "no scenario passes those filters");
            if json {
                for line in &lines {
                    writeln!(out, "{}", serde_json::to_string(line)?)?;
                }
            } else {
                print_table(&lines, out)?;
            }
            let failed = lines.iter().filter(|line| !line.passed).count();
            ensure!(failed == 0, "{failed} of {} failed", lines.len());
            Ok(())
        }
    }
}

fn hush_ordered_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str() != Some("as it was told to") {
            report(panic);
        }
    }));
}

fn print_table(lines: &[Line], out: &mut impl Write) -> Result<()> {
    let width = lines.iter().map(|line| line.scenario.len()).max().unwrap_or(0) + 2;
    let mut row = |first: &str, cell: &dyn Fn(Mode, Target) -> &'static str| {
        let mode =
            |mode| format!("{:<11}{:<8}", cell(mode, Target::Native), cell(mode, Target::Wasm));
        writeln!(out, "{first:<width$}{}", Mode::ALL.map(mode).concat().trim_end())
    };
    row("", &|mode, caller| if caller == Target::Native { mode.name() } else { "" })?;
    row("", &|_, caller| caller.name())?;
    for lines in lines.chunk_by(|a, b| a.scenario == b.scenario) {
        row(&lines[0].scenario, &|mode, caller| {
            let line = lines.iter().find(|line| (line.mode, line.caller) == (mode, caller));
            line.map_or("-", |line| if line.passed { "ok" } else { "FAILED" })
        })?;
    }
    for Line { scenario, mode, caller, cause, .. } in lines {
        if let Some(cause) = cause {
            writeln!(out, "\n{scenario}, {}, {}: {cause}", mode.name(), caller.name())?;
        }
    }
    let passed = lines.iter().filter(|line| line.passed).count();
    Ok(writeln!(out, "\n{passed} of {} passed", lines.len())?)
}
