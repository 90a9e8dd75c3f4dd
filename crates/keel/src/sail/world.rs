//! The sandbox in which a voyage takes place, and its folder.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use keel_contact::{Aabb, Body, Collider, Hit, Scene};
use keel_model::{Step, Uuid, Vec3};
use keel_residency::Quotas;
use keel_sandbox::{Behaviour, Canvas, DimensionOptions, Generator, Options, Sandbox, overworld};
use keel_server::{Caller, CarrierId, Config, End, Refusal, TickReport};
use keel_store::Folder;
use keel_voxel::ShapeKind;

use super::ship::{Ship, position};

/// Chunks arrive in the tick that asks for them, so a wait this long will never end.
pub(super) const MOST_WAITING_TICKS: usize = 100;
/// Room over a ship at [`World::sky`], for what docking adds to its height.
const HEADROOM: i32 = 16;

/// The ground of a [`World`].
pub(super) trait Land: Generator + 'static {
    /// No block of it reaches this height.
    fn sky(&self) -> i32;
}

/// Land that adds up the nanoseconds that it takes to generate.
struct Timed<L>(L, Arc<AtomicU64>);

impl<L: Land> Generator for Timed<L> {
    fn generate(&self, canvas: &mut Canvas) {
        let began = Instant::now();
        self.0.generate(canvas);
        self.1.fetch_add(began.elapsed().as_nanos() as u64, Relaxed);
    }
}

pub(super) struct World {
    pub sandbox: Sandbox,
    /// From this height up there is only air, so ships are built and landed here.
    pub sky: i32,
    folder: Arc<Folder>,
    options: Options,
    generation_nanos: Arc<AtomicU64>,
}

/// What became of one step.
#[derive(Default)]
pub(super) struct Passage {
    /// The share of the step that was taken.
    pub fraction: f64,
    pub hit: Option<Hit>,
    /// The rider that the rest of the step would have crushed.
    pub stopped_for: Option<Uuid>,
    /// Ticks in which the step waited for chunks. The times include them.
    pub paused_ticks: usize,
    /// In the server's `drive` and `tick`.
    pub server_time: Duration,
    /// In the generation of terrain.
    pub generation_time: Duration,
    /// In the rest of the sandbox's tick: the riders' own moves, and its chunks and saves.
    pub sandbox_time: Duration,
}

impl Passage {
    pub fn is_blocked(&self) -> bool {
        self.hit.is_some() || self.stopped_for.is_some()
    }
}

impl World {
    /// A new world in the folder at `path`, with limits and quotas that fit `ship`.
    pub fn create(path: &Path, land: impl Land, ship: &Ship) -> Result<Self> {
        ensure!(!path.join(keel_store::FILE_NAME).exists(), "it already holds a world");
        let sky = land.sky();
        let heights = 0..sky + ship.size[1] + HEADROOM;
        let generation_nanos = Arc::<AtomicU64>::default();
        let land = Timed(land, generation_nanos.clone());
        let dimension = DimensionOptions { heights, ..DimensionOptions::new(land) };
        // The table is plain vanilla: the world itself must remember the build's unknown blocks.
        let options = Options {
            server: config(ship),
            dimensions: [(overworld(), dimension)].into(),
            behaviour: Behaviour::Passive,
            // Nobody looks at the canyon, so the players need no more of it than is around them.
            view_chunks: 0,
            ..Options::default()
        };
        let folder = Arc::new(Folder::new(path)?);
        let sandbox = Sandbox::open(folder.clone(), options.clone())?;
        Ok(Self { sandbox, sky, folder, options, generation_nanos })
    }

    /// Ends the game, and starts another from its files alone.
    pub fn restart(self) -> Result<Self> {
        self.sandbox.close()?;
        Ok(Self { sandbox: Sandbox::open(self.folder.clone(), self.options.clone())?, ..self })
    }

    pub fn tick(&mut self) -> Result<TickReport> {
        let mut report = self.sandbox.tick()?;
        report.save_error.take().map_or(Ok(report), Err).context("cannot save the world")
    }

    /// Asks for `step` in each tick until the carrier's chunks are ready and it has been swept.
    pub fn take(&mut self, id: CarrierId, step: Step) -> Result<Passage> {
        let mut passage = Passage::default();
        while passage.paused_ticks < MOST_WAITING_TICKS {
            self.generation_nanos.store(0, Relaxed);
            let began = Instant::now();
            match self.sandbox.server.drive(&self.sandbox.game, Caller::Game, id, step) {
                Ok(()) | Err(Refusal::Paused(_)) => {}
                Err(refusal) => return Err(refusal.into()),
            }
            let driven = Instant::now();
            let motions = self.tick()?.motions;
            let (whole, server) = (driven.elapsed(), self.sandbox.keel_time());
            let generation = Duration::from_nanos(self.generation_nanos.load(Relaxed));
            passage.server_time += driven - began + server;
            passage.generation_time += generation;
            passage.sandbox_time += whole.saturating_sub(server + generation);

            let motion = motions.into_iter().find(|motion| motion.carrier == id);
            match motion.map(|motion| (motion.fraction, motion.end)) {
                Some((fraction, End::Clear)) => return Ok(Passage { fraction, ..passage }),
                Some((fraction, End::Blocked(hit))) => {
                    return Ok(Passage { fraction, hit: Some(hit), ..passage });
                }
                Some((fraction, End::Crushing(rider))) => {
                    return Ok(Passage { fraction, stopped_for: Some(rider), ..passage });
                }
                Some((_, End::Halted(halt))) => return Err(halt.into()),
                Some((_, End::Refused(error))) => return Err(error.into()),
                Some((_, End::Paused(_))) | None => passage.paused_ticks += 1,
                Some((_, other)) => bail!("the step was not taken: {other:?}"),
            }
        }
        bail!("the ship's chunks did not arrive in {MOST_WAITING_TICKS} ticks")
    }

    /// Lends the server's collider, a scene of the terrain alone, and the ship's body.
    pub fn look<T>(
        &mut self,
        id: CarrierId,
        ask: impl FnOnce(&mut Collider, &Scene, &Body) -> Result<T>,
    ) -> Result<T> {
        let (server, game) = (&mut self.sandbox.server, &self.sandbox.game);
        let pivot = position(server.carrier(id)?.pose());
        let around_pivot = Aabb::new(pivot - Vec3::repeat(0.5), pivot + Vec3::repeat(0.5))?;
        server.query(
            game,
            &overworld(),
            around_pivot,
            ShapeKind::Collision,
            |collider, scene| {
                let ship = scene.bodies.iter().find(|body| body.id == id.uuid);
                ask(
                    collider,
                    &Scene { bodies: &[], ..*scene },
                    ship.context("the ship is not there")?,
                )
            },
        )?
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
