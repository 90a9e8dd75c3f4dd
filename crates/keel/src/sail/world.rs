//! The sandbox in which a voyage takes place, and its folder.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use keel_contact::Hit;
use keel_model::Step;
use keel_residency::Quotas;
use keel_sandbox::{Behaviour, DimensionOptions, Generator, Options, Sandbox, overworld};
use keel_server::{Caller, CarrierId, Config, End, Refusal, TickReport};
use keel_store::Folder;

use super::ship::Ship;

/// Chunks arrive in the tick that asks for them, so a wait this long will never end.
pub(super) const MOST_WAITING_TICKS: usize = 100;
/// Room over a ship at [`World::sky`], for what docking adds to its height.
const HEADROOM: i32 = 16;

/// The ground of a [`World`].
pub(super) trait Land: Generator + 'static {
    /// No block of it reaches this height.
    fn sky(&self) -> i32;
}

pub(super) struct World {
    pub sandbox: Sandbox,
    /// From this height up there is only air, so ships are built and landed here.
    pub sky: i32,
    folder: Arc<Folder>,
    options: Options,
}

/// What became of one step.
#[derive(Default)]
pub(super) struct Passage {
    /// The share of the step that was taken.
    pub fraction: f64,
    pub hit: Option<Hit>,
    /// Ticks in which the step waited for chunks. The times include them.
    pub paused_ticks: usize,
    /// In the server's `drive` and `tick`.
    pub server_time: Duration,
    /// In the rest of the sandbox's tick, which is mostly the generation of chunks.
    pub sandbox_time: Duration,
}

impl World {
    /// A new world in the folder at `path`, with limits and quotas that fit `ship`.
    pub fn create(path: &Path, land: impl Land, ship: &Ship) -> Result<Self> {
        ensure!(!path.join(keel_store::FILE_NAME).exists(), "it already holds a world");
        let sky = land.sky();
        let heights = 0..sky + ship.size[1] + HEADROOM;
        let dimension = DimensionOptions { heights, ..DimensionOptions::new(land) };
        // The table is plain vanilla: the world itself must remember the build's unknown blocks.
        let options = Options {
            server: config(ship),
            dimensions: [(overworld(), dimension)].into(),
            behaviour: Behaviour::Passive,
            ..Options::default()
        };
        Self::open(Arc::new(Folder::new(path)?), options, sky)
    }

    fn open(folder: Arc<Folder>, options: Options, sky: i32) -> Result<Self> {
        Ok(Self { sandbox: Sandbox::open(folder.clone(), options.clone())?, sky, folder, options })
    }

    /// Ends the game, and starts another from its files alone.
    pub fn restart(self) -> Result<Self> {
        self.sandbox.close()?;
        Self::open(self.folder, self.options, self.sky)
    }

    pub fn tick(&mut self) -> Result<TickReport> {
        let mut report = self.sandbox.tick()?;
        report.save_error.take().map_or(Ok(report), Err).context("cannot save the world")
    }

    /// Asks for `step` in each tick until the carrier's chunks are ready and it has been swept.
    pub fn take(&mut self, id: CarrierId, step: Step) -> Result<Passage> {
        let mut passage = Passage::default();
        while passage.paused_ticks < MOST_WAITING_TICKS {
            let began = Instant::now();
            match self.sandbox.server.drive(&self.sandbox.game, Caller::Game, id, step) {
                Ok(()) | Err(Refusal::Paused(_)) => {}
                Err(refusal) => return Err(refusal.into()),
            }
            let driven = Instant::now();
            let motions = self.tick()?.motions;
            passage.sandbox_time += driven.elapsed().saturating_sub(self.sandbox.keel_time());
            passage.server_time += driven - began + self.sandbox.keel_time();

            let motion = motions.into_iter().find(|motion| motion.carrier == id);
            match motion.map(|motion| (motion.fraction, motion.end)) {
                Some((fraction, End::Clear)) => return Ok(Passage { fraction, ..passage }),
                Some((fraction, End::Blocked(hit))) => {
                    return Ok(Passage { fraction, hit: Some(hit), ..passage });
                }
                Some((_, End::Halted(halt))) => return Err(halt.into()),
                Some((_, End::Refused(error))) => return Err(error.into()),
                Some((_, End::Paused(_))) | None => passage.paused_ticks += 1,
                Some((_, other)) => bail!("the step was not taken: {other:?}"),
            }
        }
        bail!("the ship's chunks did not arrive in {MOST_WAITING_TICKS} ticks")
    }
}

fn config(ship: &Ship) -> Config {
    let usual = Config::default();
    // Whatever the pivot, the ship turns within its own diagonal. The rest is for looking ahead.
    let diagonal = ship.size.map(|side| f64::from(side).powi(2)).iter().sum::<f64>().sqrt();
    let chunks = (2 * diagonal as usize / 16 + 4).pow(2);
    Config {
        limits: ship.limits,
        quotas: Quotas {
            chunks_per_carrier: usual.quotas.chunks_per_carrier.max(chunks),
            // At its launch the ship holds two places.
            chunks: usual.quotas.chunks.max(2 * chunks),
            ..usual.quotas
        },
        selection_volume: usual.selection_volume.max(ship.limits.cells),
        ..usual
    }
}
