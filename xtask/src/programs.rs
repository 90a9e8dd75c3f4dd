//! Runs the checks that are programs of their own: they build without the benchmarks' peers, and
//! the crash test can start and kill itself.

use std::ffi::OsString;

use anyhow::Result;

use crate::ci::cargo;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<OsString>,
}

pub(crate) fn run(package: &str, subcommand: Option<&str>, args: &Args) -> Result<()> {
    let mut command = cargo::command(&["run", "--quiet", "--release", "--package", package, "--"]);
    cargo::run(command.args(subcommand).args(&args.options)).map(drop)
}
