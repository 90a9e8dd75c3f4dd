//! Builds `keel`, and the program that puts the case sets to it.

use std::path::PathBuf;

use anyhow::Result;

use crate::programs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that holds the case sets, such as sweeps/ and builds/
    dir: PathBuf,
    /// Test a release build, and not the one that `cargo test --workspace` makes
    #[arg(long)]
    release: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    programs::run_on_keel("keel-conformance", args.release, &[args.dir.clone().into()])
}
