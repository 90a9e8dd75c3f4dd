//! What there is to see, with its meshes and light worked out on other threads.

mod lights;

use std::{collections::HashMap, ops::Range, thread};

use crossbeam_channel::{Receiver, Sender, unbounded};
use keel_builds::BlockTable;
use keel_draw::{Block, Blocks, Body, Camera, Frame, Mesh, MeshJob, Scene, assets::Assets};
use keel_model::Vec3;
use keel_sandbox::light::Optics;
use keel_voxel::{BlockPos, ChunkPos, Registry, SectionPos, ShapeKind, StateId};
use lights::{Change, Lights};

use crate::Error;

/// Few enough that a fresh edit does not wait behind a whole landscape.
const MOST_JOBS: usize = 256;

pub(crate) struct View {
    pub scene: Scene,
    pub lights: Lights,
    /// Numbers the states. Keep it as long as that of whoever gives the blocks.
    pub table: BlockTable,
    optics: HashMap<StateId, Optics>,
    jobs: Sender<MeshJob>,
    meshes: Receiver<Mesh>,
    running: usize,
}

/// Describes a table's states to a scene.
pub(crate) fn blocks(table: &BlockTable) -> impl Blocks {
    move |state| {
        let name = table.name(state).filter(|_| !table.is_air(state))?;
        Some((name.into_owned(), table.shape(state, ShapeKind::Selection).clone()))
    }
}

impl View {
    /// An empty view, with light for so many chunks around its centre. Its threads end with it.
    pub fn new(assets: Assets, table: BlockTable, radius_chunks: u8) -> Result<Self, Error> {
        let ((jobs, waiting), (finished, meshes)) = (unbounded::<MeshJob>(), unbounded());
        for _ in 0..thread::available_parallelism().map_or(1, |it| (it.get() / 2).clamp(1, 4)) {
            let (waiting, finished) = (waiting.clone(), finished.clone());
            thread::Builder::new().name("mesher".into()).spawn(move || {
                waiting.iter().try_for_each(|job| {
                    let mut mesh = Mesh::default();
                    job.run_into(&mut mesh);
                    finished.send(mesh).ok()
                })
            })?;
        }
        let (scene, lights) = (Scene::new(assets), Lights::new(radius_chunks)?);
        Ok(Self { scene, lights, table, optics: HashMap::new(), jobs, meshes, running: 0 })
    }

    /// Sets blocks of the terrain, where `None` is air.
    pub fn set_terrain(&mut self, cells: &[(BlockPos, Option<StateId>)]) {
        let edits = cells.iter().map(|&(pos, state)| Block::new(pos, state));
        self.scene.edit(Body::Terrain, edits, &blocks(&self.table));
        let mut changes = Vec::with_capacity(cells.len());
        for run in cells.chunk_by(|a, b| a.1 == b.1) {
            let optics = run[0].1.map_or(Optics::CLEAR, |state| {
                *self.optics.entry(state).or_insert_with(|| Optics::of(state, &self.table))
            });
            changes.extend(run.iter().map(|&(pos, _)| (pos, optics)));
        }
        self.lights.send(Change::Set(changes));
    }

    /// Frees a chunk whose blocks lie in these sections.
    pub fn remove_chunk(&mut self, chunk: ChunkPos, sections: Range<i32>) {
        sections.for_each(|y| self.scene.remove_terrain(SectionPos::new(chunk.x, y, chunk.z)));
        self.lights.send(Change::Remove(chunk));
    }

    /// Installs the meshes that are ready, and asks for more, nearest to a point first.
    pub fn work(&mut self, near: Vec3) {
        for mesh in self.meshes.try_iter() {
            self.scene.install(&mesh);
            self.running -= 1;
        }
        for job in self.scene.take_jobs(near, MOST_JOBS - self.running) {
            self.running += usize::from(self.jobs.send(job).is_ok());
        }
    }

    /// Waits for every mesh and all light, in place of [`work`](Self::work).
    pub fn settle(&mut self) {
        self.scene.mesh_now();
        self.lights.settle();
    }

    pub fn fill(&mut self, camera: &Camera, time: f64, frame: &mut Frame) {
        self.scene.draw(camera, time, &blocks(&self.table), frame);
    }
}
