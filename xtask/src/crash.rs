//! Runs the crash test, which is a program of its own so that it can start and kill itself.

use std::ffi::OsString;

use anyhow::Result;

use crate::ci::cargo;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    options: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut command =
        cargo::command(&["run", "--quiet", "--release", "--package=keel-crash", "--"]);
    cargo::run(command.args(&args.options)).map(drop)
}
