//! All that a client sees: its bodies, and their arrival and departure.

mod drawing;
mod editing;
mod geometry;
mod meshing;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use fearless_simd::Level;
use keel_assets::Assets;
use keel_model::{Bytes, CellRef, Epoch, Pose, Uuid};
use keel_tracking::{Client, Event};
use keel_voxel::{BlockPos, SectionPos, StateId};

use crate::{
    BlockEntity, Blocks, Buffers, DrawCommand, DrawContext, DrawError, PoseTrack, Renderer,
    commands::Painter, looks::Looks, renderer::Contexts,
};
use geometry::Geometry;
use meshing::Section;

/// The first and the last of all sections.
const EVERYWHERE: [SectionPos; 2] =
    [SectionPos::new(i32::MIN, i32::MIN, i32::MIN), SectionPos::new(i32::MAX, i32::MAX, i32::MAX)];

/// Something with cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Body {
    /// The still blocks of the world.
    #[default]
    Terrain,
    /// A carrier, or anything else with a pose, such as a mob.
    Moving(Uuid),
}

/// What is at one position of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block<'a> {
    /// In the body's coordinates.
    pub pos: BlockPos,
    /// `None` is the same as air.
    pub state: Option<StateId>,
    /// For its [`Renderer`], if it has one.
    pub payload: Option<&'a Bytes>,
    /// A new one gives the cell a new renderer context.
    pub epoch: Epoch,
}

impl Block<'_> {
    /// A block with no payload.
    pub fn new(pos: BlockPos, state: impl Into<Option<StateId>>) -> Self {
        Self { pos, state: state.into(), payload: None, epoch: Epoch(0) }
    }
}

impl<'a> From<CellRef<'a>> for Block<'a> {
    fn from(CellRef { pos, state, payload, epoch, .. }: CellRef<'a>) -> Self {
        Self { pos, state: Some(state), payload, epoch }
    }
}

/// How much a [`Scene`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Bodies, apart from the terrain.
    pub bodies: usize,
    /// Sections that have cells.
    pub sections: usize,
    /// Those that have faces.
    pub meshes: usize,
    /// Those that wait for [`Scene::take_jobs`].
    pub stale: usize,
    /// Open renderer contexts.
    pub contexts: usize,
}

/// The terrain and the moving bodies of one dimension, with their meshes.
///
/// A call that names a body which is not in the scene does nothing.
pub struct Scene {
    looks: Looks,
    moving: BTreeMap<Uuid, Moving>,
    sections: BTreeMap<(Body, SectionPos), Section>,
    stale: BTreeSet<(Body, SectionPos)>,
    /// Of the latest job.
    serial: u64,
    level: Level,
    geometry: Geometry,
    contexts: Contexts,
    recording: DrawContext,
    painter: Painter,
    faults: Vec<(BlockEntity, DrawError)>,
}

struct Moving {
    track: PoseTrack,
    figure: Vec<DrawCommand>,
}

impl Scene {
    /// An empty scene.
    pub fn new(assets: Assets) -> Self {
        let (moving, sections, stale, serial, contexts, recording, painter, faults) =
            Default::default();
        let (looks, level, geometry) = (Looks::new(assets), Level::new(), Geometry::new());
        Self {
            looks,
            moving,
            sections,
            stale,
            serial,
            level,
            geometry,
            contexts,
            recording,
            painter,
            faults,
        }
    }

    /// Adds a renderer of block entities. Cells that are already in the scene do not get it.
    pub fn add_renderer(&mut self, renderer: impl Renderer + 'static) {
        self.contexts.renderers.push(Box::new(renderer));
        self.looks.states.values_mut().flatten().for_each(|known| known.renderer = None);
    }

    /// Its resources.
    pub fn assets(&self) -> &Assets {
        &self.looks.assets
    }

    /// The same, to take the atlas's changes and the problems. To replace them, [reload](Self::reload).
    pub fn assets_mut(&mut self) -> &mut Assets {
        &mut self.looks.assets
    }

    /// The geometry that frames refer to.
    pub fn buffers(&self) -> &Buffers {
        &self.geometry.buffers
    }

    /// The same, to take its changes.
    pub fn buffers_mut(&mut self) -> &mut Buffers {
        &mut self.geometry.buffers
    }

    /// How much it holds.
    pub fn counts(&self) -> Counts {
        Counts {
            bodies: self.moving.len(),
            sections: self.sections.len(),
            meshes: self.sections.values().filter(|section| section.data.is_some()).count(),
            stale: self.stale.len(),
            contexts: self.contexts.open.len(),
        }
    }

    /// Applies what a tracking client has reported. Pass it every event, in order.
    pub fn follow(&mut self, client: &Client, event: &Event, blocks: &dyn Blocks) {
        match *event {
            Event::Shown(uuid) if let Some(replica) = client.carrier(uuid) => {
                let cells = replica.cells().map(Block::from);
                self.insert(uuid, replica.pose_tick(), *replica.pose(), cells, blocks);
            }
            Event::Edited(uuid, ref positions) if let Some(replica) = client.carrier(uuid) => {
                let block = |&pos| replica.cell(pos).map_or(Block::new(pos, None), Block::from);
                self.edit(Body::Moving(uuid), positions.iter().map(block), blocks);
            }
            // A replica is read after all of a message's ticks, so it can be ahead of its events.
            Event::Moved { uuid, pose, tick, teleported: true }
                if self.moving.get(&uuid).is_some_and(|it| it.track.latest_tick() <= tick) =>
            {
                self.teleport(uuid, tick, pose);
            }
            Event::Moved { uuid, pose, tick, .. } => self.move_to(uuid, tick, pose),
            Event::Left(uuid, _) => self.remove(uuid),
            _ => {}
        }
    }

    /// Adds a body that is at `pose` at `tick`. If it replaces one, its renderer contexts are new,
    /// but only the sections that differ are meshed again.
    pub fn insert<'a>(
        &mut self,
        uuid: Uuid,
        tick: u64,
        pose: Pose,
        cells: impl IntoIterator<Item = Block<'a>>,
        blocks: &dyn Blocks,
    ) {
        let body = Body::Moving(uuid);
        self.moving.insert(uuid, Moving { track: PoseTrack::new(tick, pose), figure: Vec::new() });
        self.geometry.remove_figure(uuid);
        self.contexts.close_sections(body, EVERYWHERE);
        let cells_of = |(&(_, at), old): (&(Body, SectionPos), &Section)| {
            Vec::from_iter(old.cells.states().map(|(index, _)| at.block(index)))
        };
        let mut gone: BTreeSet<_> = self.sections.range(all_of(body)).flat_map(cells_of).collect();
        self.edit(body, cells.into_iter().inspect(|cell| _ = gone.remove(&cell.pos)), blocks);
        self.edit(body, gone.into_iter().map(|pos| Block::new(pos, None)), blocks);
    }

    /// Frees a body's cells, meshes and renderer contexts.
    pub fn remove(&mut self, uuid: Uuid) {
        self.moving.remove(&uuid);
        self.unload(Body::Moving(uuid));
    }

    /// Frees the terrain and every body, as at a change of dimension or a disconnection.
    pub fn clear(&mut self) {
        for uuid in mem::take(&mut self.moving).into_keys() {
            self.unload(Body::Moving(uuid));
        }
        self.unload(Body::Terrain);
        self.looks.states.clear();
    }

    /// See [`PoseTrack::push`].
    pub fn move_to(&mut self, uuid: Uuid, tick: u64, pose: Pose) {
        if let Some(moving) = self.moving.get_mut(&uuid) {
            moving.track.push(tick, pose);
        }
    }

    /// Puts a body at `pose` at once, and forgets where it was.
    pub fn teleport(&mut self, uuid: Uuid, tick: u64, pose: Pose) {
        if let Some(moving) = self.moving.get_mut(&uuid) {
            moving.track = PoseTrack::new(tick, pose);
        }
    }

    /// Where a frame at this time draws a body. Place its riders, and a camera aboard, by this.
    pub fn pose(&self, uuid: Uuid, time: f64) -> Option<Pose> {
        Some(self.moving.get(&uuid)?.track.at(time))
    }
}

fn all_of(body: Body) -> std::ops::RangeInclusive<(Body, SectionPos)> {
    (body, EVERYWHERE[0])..=(body, EVERYWHERE[1])
}
