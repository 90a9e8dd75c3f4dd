//! The whole crash test. Run it with `cargo xtask crash`.

use std::{env, path::PathBuf};

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use keel_crash::{
    Action::{Kill, PowerCut},
    History, Rules, Simulator, Weakness, kill_children, play_until_killed, scripts,
};

const RANDOM_STEPS: usize = 150;
/// How far back into a commit or a recovery the scripts crash.
const OPERATIONS: usize = 24;
const FAULTS_SHOWN: usize = 10;

/// Cuts the power to the sandbox and kills it, and checks that each item keeps exactly one owner
#[derive(Parser)]
#[command(bin_name = "cargo xtask crash")]
struct Args {
    /// The fewest power cuts to make in random histories, after those of the scripts
    #[arg(long, default_value_t = 30_000)]
    cuts: u64,
    /// How many real processes to kill, in the system's temporary folder
    #[arg(long, default_value_t = 200)]
    kills: u64,
    /// Seeds the histories, and what each power cut leaves
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Leave a rule out of the protocol, to see the test fail
    #[arg(long, value_name = "RULE")]
    weaken: Option<Weakness>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[arg(long, hide = true)]
    child: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let Some(world) = &args.child {
        play_until_killed(world, args.seed, args.weaken)?;
    }
    let rules = Rules::new(args.weaken);
    let mut simulator = Simulator::new(rules, args.seed)?;
    scripted().try_for_each(|history| simulator.play(&history))?;
    let goal = simulator.report.cuts.saturating_add(args.cuts);
    let mut seeds = fastrand::Rng::with_seed(args.seed);
    while simulator.report.cuts < goal {
        simulator.play(&History::random(seeds.u64(..), RANDOM_STEPS))?;
    }
    let mut report = simulator.report;
    kill_children(&env::current_exe()?, args.kills, args.seed, args.weaken, &mut report)?;

    for (crash, fault) in report.faults.iter().take(FAULTS_SHOWN) {
        eprintln!("{crash}: {fault}");
    }
    println!("{}", if args.json { serde_json::to_string(&report)? } else { report.to_string() });
    ensure!(report.faults.is_empty(), "{} crashes ended in a fault", report.faults.len());
    Ok(())
}

fn scripted() -> impl Iterator<Item = History> {
    let crashes = (0..OPERATIONS)
        .flat_map(|back| [(Kill(back), None), (PowerCut(back), None), (Kill(1), Some(Kill(back)))]);
    [scripts::assembly_and_disassembly(), scripts::one_of_nine_moves()]
        .into_iter()
        .chain(scripts::hoppers())
        .chain(scripts::carts())
        .chain(scripts::transfers())
        .chain(Weakness::value_variants().iter().map(|&it| scripts::counter_example(it)))
        .chain(crashes.map(|(crash, again)| scripts::crashed_commit(crash, again)))
}
