//! Runs the real `keel serve` on loopback, with clients that come and go and a mod that traps,
//! and ends and restarts it at random.
//!
//! A run fails if the saved world ever holds other items or blocks than at first, if the server
//! ends, hangs or drops a client by itself, if its resident memory climbs, or if some kind of
//! [`Deed`] never succeeds.

mod arena;
mod ledger;
mod life;
mod memory;
mod player;
mod server;
mod tally;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;

use arena::Arena;
use ledger::Ledger;
use life::{Ending, Life};
pub use tally::{Deed, Tally};

/// A run goes on for so long past its time, if some deed has yet to succeed.
const OVERTIME: Duration = Duration::from_secs(240);

/// What to run.
pub struct Plan {
    /// The `keel` program.
    pub keel: PathBuf,
    /// How long the whole run is.
    pub duration: Duration,
    /// The length of the one life whose memory must be flat, if there is to be one.
    pub long_life: Option<Duration>,
    /// Seeds the choices. Their timing is real, so no two runs are alike.
    pub seed: u64,
    /// A fault to cause.
    pub sabotage: Option<Sabotage>,
}

/// A fault that the run causes itself, to show that it notices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Sabotage {
    /// The mod uses up items
    Theft,
    /// The mod keeps taking memory
    Leak,
    /// The server is killed, and the run is not told
    Death,
}

impl Plan {
    /// Runs it in a temporary folder, and prints a line for each life of the server. The folder
    /// is kept after a fault, unless that was a sabotage.
    pub fn run(&self) -> Result<Tally> {
        let mut home = tempfile::Builder::new().prefix("keel-endure-").tempdir()?;
        let outcome = Arena::build(home.path()).and_then(|arena| self.run_in(&arena));
        if outcome.is_ok() || self.sabotage.is_some() {
            return outcome;
        }
        home.disable_cleanup(true);
        outcome.with_context(|| format!("the world and the last log are in {:?}", home.path()))
    }

    fn run_in(&self, arena: &Arena) -> Result<Tally> {
        let (mut rng, tally, first) =
            (Rng::with_seed(self.seed), Tally::default(), Ledger::of(arena)?);
        let (began, mut long_life) = (Instant::now(), self.long_life);
        let longest_seconds = (self.duration.as_secs_f64() / 40.0).clamp(8.0, 45.0);
        for number in 1.. {
            let elapsed = began.elapsed();
            if elapsed >= self.duration && long_life.is_none() {
                let Some(deed) = tally.missing() else { break };
                ensure!(elapsed < self.duration + OVERTIME, "there were no {deed}");
            }
            // It comes in the middle, to a world that has been through crashes.
            let long = long_life.take_if(|long| elapsed * 2 + *long >= self.duration);
            let usual = Duration::from_secs_f64(rng.f64() * longest_seconds);
            let ending = Ending::choose(&mut rng, &tally, long.is_some());
            let life =
                Life { plan: self, arena, tally: &tally, ending, span: long.unwrap_or(usual) };
            let context = || format!("in life {number}, which was to end by {ending}");
            let memory = life.live(&mut rng).with_context(context)?;
            let ledger = Ledger::of(arena).with_context(context)?;
            println!(
                "{:7.1} s: life {number} ended by {ending} after {:.1} s, with {ledger} and {memory}",
                began.elapsed().as_secs_f64(),
                (began.elapsed() - elapsed).as_secs_f64(),
            );
            ledger.check_against(&first).with_context(context)?;
            if long.is_some() {
                memory.check_flat().with_context(context)?;
            }
        }
        Ok(tally)
    }
}
