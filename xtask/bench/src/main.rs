//! Times Keel beside its peers, on one thread and in one run.

mod chart;
mod codec;
mod contact;
mod draw;
mod heap;
mod inside;
mod mods;
mod parry;
mod rails;
mod rapier;
mod report;
mod server;
mod ship;
mod store;
mod terrain;
mod timing;
mod tracking;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use keel_builds::{BlockTable, Build};
use keel_contact::SimdLevel;

use report::Report;

#[derive(Parser)]
#[command(bin_name = "cargo xtask bench", about = "Time Keel beside its peers")]
struct Args {
    /// Which suite to run [default: all]
    suite: Option<Suite>,
    /// A structure file to measure on; may be repeated [default: Keel's own ship]
    #[arg(long = "build", value_name = "FILE")]
    builds: Vec<PathBuf>,
    /// Run only this case; may be repeated
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Seeds the scenes
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Timed rounds for each side of a case
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Sweep with AVX2 even if the CPU has AVX-512
    #[arg(long)]
    avx2: bool,
    /// Draw the ratios of the last build as an SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Print one JSON object for each case
    #[arg(long)]
    json: bool,
}

impl Args {
    fn simd(&self) -> Result<SimdLevel> {
        let best = SimdLevel::new();
        let avx2 = cfg_select! {
            target_arch = "x86_64" => best.as_avx2().map(SimdLevel::Avx2),
            _ => None,
        };
        if self.avx2 { avx2.context("this CPU has no AVX2") } else { Ok(best) }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Suite {
    Contact,
    Codec,
    Server,
    Store,
    Inside,
    Terrain,
    Tracking,
    Rails,
    Draw,
    Mods,
}

/// The build that a run measures.
struct Subject {
    build: Build,
    table: BlockTable,
}

impl Subject {
    fn read(path: &Path) -> Result<Self> {
        let mut table = BlockTable::vanilla();
        let (build, _) = Build::read(&std::fs::read(path)?, &mut table)?;
        Ok(Self { build, table })
    }
}

fn main() -> Result<()> {
    let args = &Args::parse();
    ensure!(!cfg!(debug_assertions), "benchmarks need a release build: run `cargo xtask bench`");
    let own_ship = [workspace_root().join("fixtures/ship.nbt")];
    for path in if args.builds.is_empty() { &own_ship } else { &args.builds[..] } {
        let subject = Subject::read(path).with_context(|| format!("cannot read {path:?}"))?;
        let mut report = Report::new(args, path);
        if args.suite.is_none_or(|suite| suite == Suite::Contact) {
            contact::run(&subject, args.seed, args.simd()?, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Codec) {
            codec::run(&subject, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Inside) {
            inside::run(args.seed, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Store) {
            store::run(&subject, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Terrain) {
            terrain::run(args.seed, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Server) {
            server::run(&subject, args.seed, args.simd()?, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Tracking) {
            tracking::run(&subject, args.seed, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Rails) {
            rails::run(args.seed, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Draw) {
            draw::run(&subject, args.seed, &mut report)?;
        }
        if args.suite.is_none_or(|suite| suite == Suite::Mods) {
            mods::run(&mut report)?;
        }
        report.finish()?;
    }
    Ok(())
}

fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate lies in xtask/")
}
