//! The program behind `cargo xtask endure`.

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Parser;
use keel_endure::{Plan, Sabotage};

/// In a shorter run, no life outlasts the server's warming up.
const MINUTES_TO_JUDGE_MEMORY: f64 = 10.0;

/// Plays on `keel serve` while killing it, and watches its items and its memory
#[derive(Parser)]
#[command(bin_name = "cargo xtask endure")]
struct Args {
    #[arg(hide = true)]
    keel: PathBuf,
    /// How long to run. From 10 up, one life takes two fifths of it, and its memory is judged
    #[arg(long, default_value_t = 30.0)]
    minutes: f64,
    /// Seeds the choices, though not their timing
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Cause this fault, so that the run fails
    #[arg(long)]
    sabotage: Option<Sabotage>,
}

fn main() -> Result<()> {
    let Args { keel, minutes, seed, sabotage } = Args::parse();
    let duration = Duration::try_from_secs_f64(minutes * 60.0)?;
    let judges_memory = minutes >= MINUTES_TO_JUDGE_MEMORY || sabotage == Some(Sabotage::Leak);
    let long_life = judges_memory.then(|| duration.mul_f64(0.4));
    let tally = Plan { keel, duration, long_life, seed, sabotage }.run()?;
    let memory = if judges_memory { "memory stayed flat" } else { "memory was not judged" };
    println!("{tally}endure: passed; no item was lost or made, and {memory}");
    Ok(())
}
