//! The places that the console keeps running, as a player there would.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use keel_model::Uuid;
use keel_residency::{ChunkStatus, Place};
use keel_sandbox::{Error, Sandbox, overworld};
use keel_server::Host;
use keel_voxel::{BlockPos, ChunkArea, ChunkPos};

const MOST_WATCHES: usize = 64;
const RADIUS_CHUNKS: i32 = 2;

/// The watcher of each middle chunk.
#[derive(Default)]
pub(super) struct Watches(BTreeMap<ChunkPos, Uuid>);

impl Watches {
    pub fn start(&mut self, sandbox: &mut Sandbox, pos: BlockPos) -> Result<String> {
        let (middle, area) = (pos.chunk(), around(pos.chunk()));
        if !self.0.contains_key(&middle) {
            ensure!(self.0.len() < MOST_WATCHES, "{MOST_WATCHES} places are watched already");
            let watcher = sandbox.game.new_uuid();
            self.0.insert(middle, watcher);
            sandbox.server.watch(watcher, Some(Place { dimension: overworld(), area }));
        }
        sandbox.force(&overworld(), area, ChunkStatus::Ticking)?;
        Ok(format!("watching the {} chunks around {pos}", area.count()))
    }

    pub fn end_all(&mut self, sandbox: &mut Sandbox) -> Result<String> {
        let ended = std::mem::take(&mut self.0);
        ended.values().for_each(|&watcher| sandbox.server.watch(watcher, None));
        ended.keys().try_for_each(|&middle| self.release(sandbox, around(middle)))?;
        Ok(format!("watches ended: {}", ended.len()))
    }

    /// Runs `work` while an area ticks.
    pub fn during<T>(
        &self,
        sandbox: &mut Sandbox,
        area: ChunkArea,
        work: impl FnOnce(&mut Sandbox) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let forced = sandbox.force(&overworld(), area, ChunkStatus::Ticking);
        if let Err(too_many @ Error::TooManyChunks(_)) = forced {
            return Err(too_many);
        }
        let done = forced.and_then(|()| work(sandbox));
        self.release(sandbox, area).and(done)
    }

    fn release(&self, sandbox: &mut Sandbox, area: ChunkArea) -> Result<(), Error> {
        let is_watched = |&chunk: &ChunkPos| self.0.keys().any(|&it| around(it).contains(chunk));
        let mut free = area.chunks().filter(|chunk| !is_watched(chunk));
        free.try_for_each(|chunk| sandbox.force(&overworld(), chunk.into(), ChunkStatus::Absent))
    }
}

fn around(ChunkPos { x, z }: ChunkPos) -> ChunkArea {
    let [min, max] = [-RADIUS_CHUNKS, RADIUS_CHUNKS].map(|by| ChunkPos::new(x + by, z + by));
    ChunkArea { min, max }
}
