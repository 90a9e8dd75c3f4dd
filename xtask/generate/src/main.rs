//! Regenerates the data files that are committed.

mod block_table;
mod ship;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the embedded block table from the `minecraft-data` package
    BlockTable(block_table::Args),
    /// Regenerate the ship that `keel sail` uses by default
    Ship,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::BlockTable(args) => block_table::run(&args),
        Task::Ship => ship::run(),
    }
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate lies in xtask/")
}
