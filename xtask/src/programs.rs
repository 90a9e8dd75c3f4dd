//! Runs the tasks that are programs of their own, so that `xtask` itself builds in moments.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cargo;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub options: Vec<OsString>,
}

/// Runs a release build in the caller's folder, where the paths among its options start.
pub(crate) fn run(package: &str, subcommand: Option<&str>, args: &Args) -> Result<()> {
    let mut programs = cargo::build_programs(&["--release", "--package", package])?;
    let program = programs.pop().with_context(|| format!("{package} has no program"))?;
    hand_over(Command::new(program).args(subcommand).args(&args.options))
}

/// Builds `keel` too, and gives the program its path before the options.
pub(crate) fn run_on_keel(program: &str, release: bool, options: &[OsString]) -> Result<()> {
    // Asking for the examples turns on the features of dev-dependencies, as the tests do, so
    // nothing that the tests have built is built again.
    let flavour = if release { "--release" } else { "--examples" };
    let programs = cargo::build_programs(&[
        "--workspace",
        "--bin=keel",
        &format!("--bin={program}"),
        flavour,
    ])?;
    let named = |name: &str| {
        let found = programs.iter().find(|path| path.file_stem().is_some_and(|stem| stem == name));
        found.with_context(|| format!("Cargo built no {name} program"))
    };
    let mut runner = Command::new(named(program)?);
    hand_over(runner.arg(named("keel")?).args(options))
}

/// Leaves the last word and the exit status to the program, as callers read both.
pub(crate) fn hand_over(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    std::process::exit(status.code().with_context(|| format!("{command:?} ended with {status}"))?)
}
