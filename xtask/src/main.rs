//! Keel's repository tasks. Run them with `cargo xtask`.

mod cargo;
mod ci;
mod conformance;
mod fuzz;
mod install;
mod layering;
mod manifests;
mod programs;

use std::path::Path;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Keel's gates, conformance run and benchmarks")]
enum Task {
    /// Format, lint, document and test one crate built alone, or all of them
    Ci(ci::Args),
    /// Check that each crate depends only on the layers below it
    Layering,
    /// Package every crate, install `keel` from those and from git, and try it
    Install(install::Args),
    /// Run every case set in a folder through the `keel` command
    Conformance(conformance::Args),
    /// Time Keel beside its peers, in a release build
    #[command(disable_help_flag = true)]
    Bench(programs::Args),
    /// Cut the power to the sandbox and kill it, and check that each item keeps one owner
    #[command(disable_help_flag = true)]
    Crash(programs::Args),
    /// Play on `keel serve` while killing it, and watch its items and its memory
    #[command(disable_help_flag = true)]
    Endure(programs::Args),
    /// Fuzz one of Keel's parsers, or each in turn, under a memory cap
    Fuzz(fuzz::Args),
    /// Play the specification's scenes in every mode
    #[command(disable_help_flag = true)]
    Acceptance(programs::Args),
    /// Throw ships and actors about for a million ticks, under an independent checker
    #[command(disable_help_flag = true)]
    Soak(programs::Args),
    /// Regenerate the embedded block table from the `minecraft-data` package
    #[command(disable_help_flag = true)]
    BlockTable(programs::Args),
    /// Regenerate the ship that `keel sail` uses by default
    #[command(disable_help_flag = true)]
    Ship(programs::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Ci(args) => ci::run(&args),
        Task::Layering => layering::run(),
        Task::Install(args) => install::run(&args),
        Task::Conformance(args) => conformance::run(&args),
        Task::Bench(args) => programs::run("keel-bench", None, &args),
        Task::Crash(args) => programs::run("keel-crash", None, &args),
        Task::Endure(args) => programs::run_on_keel("keel-endure", false, &args.options),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Acceptance(args) => programs::run("keel-acceptance", Some("acceptance"), &args),
        Task::Soak(args) => programs::run("keel-acceptance", Some("soak"), &args),
        Task::BlockTable(args) => programs::run("keel-generate", Some("block-table"), &args),
        Task::Ship(args) => programs::run("keel-generate", Some("ship"), &args),
    }
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}
