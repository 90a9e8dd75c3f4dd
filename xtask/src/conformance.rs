//! Builds `keel`, and the program that puts the case sets to it.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cargo;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that holds the case sets, such as sweeps/ and builds/
    dir: PathBuf,
    /// Test a release build, and not the one that `cargo test --workspace` makes
    #[arg(long)]
    release: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    // Asking for the examples turns on the features of dev-dependencies, as the tests do, so
    // nothing that the tests have built is built again.
    let flavour = if args.release { "--release" } else { "--examples" };
    let programs =
        cargo::build_programs(&["--workspace", "--bin=keel", "--bin=keel-conformance", flavour])?;
    let named = |name: &str| {
        let found = programs.iter().find(|path| path.file_stem().is_some_and(|stem| stem == name));
        found.with_context(|| format!("Cargo built no {name} program"))
    };
    let mut runner = Command::new(named("keel-conformance")?);
    crate::programs::hand_over(runner.arg(named("keel")?).arg(&args.dir))
}
