//! The blocks of one dimension.

mod chunk;
mod claims;
mod generator;
mod machines;
mod section;

use std::{
    collections::BTreeSet,
    mem,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use foldhash::HashMap;
use keel_adapters::Machinery;
use keel_builds::BlockTable;
use keel_model::{ScheduledTick, Uuid};
use keel_server::{Actor, BlockData, Bounds, Caller, World, WorldBlock};
use keel_voxel::{
    BlockPos, ChangeLog, ChunkArea, ChunkPos, Registry, SectionPos, Shape, ShapeKind, Terrain,
    Unavailable,
};

use crate::{DimensionOptions, Entity, Kind, content::AIR, entities::Crowd, rails::TrackWatch};
pub use chunk::Dropped;
pub(crate) use chunk::{Chunk, in_running_order};
use claims::Claims;
pub use generator::{Canvas, Flat, Generator, Hills, Void};
pub(crate) use section::Section;

/// One dimension of the sandbox: its chunks in memory, and what keeps them there.
pub struct Dimension {
    heights: Range<i32>,
    generator: Arc<dyn Generator>,
    /// A copy of the catalog's, for shapes and air.
    pub(crate) table: BlockTable,
    chunks: HashMap<ChunkPos, Loaded>,
    pub(crate) claims: Claims,
    pub(crate) parked: bool,
    /// Changed since they were last handed to the writer.
    pub(crate) unsaved: BTreeSet<ChunkPos>,
    with_ticks: BTreeSet<ChunkPos>,
    pub(crate) with_drops: BTreeSet<ChunkPos>,
    pub(crate) crowd: Crowd,
    pub(crate) track: TrackWatch,
    machinery: Machinery,
    /// While machines run, a chunk that does not tick is out of their reach.
    only_ticking: bool,
    protected: Vec<Protection>,
    changes: ChangeLog,
    /// Numbers epochs and scheduled ticks.
    serial: u64,
    /// Counts loads of chunks and changes of state.
    revision: u64,
    cell_reads: AtomicU64,
    section_reads: AtomicU64,
}

struct Loaded {
    chunk: Chunk,
    /// The dimension's, when it was loaded or one of its states last changed.
    revision: u64,
    ticking: bool,
    unsaved: bool,
    /// For each section, whether a cache may hold it. No other change need be recorded.
    lent: Box<[AtomicBool]>,
}

struct Protection {
    min: BlockPos,
    max: BlockPos,
    owner: Option<Uuid>,
}

/// How often a dimension has been read through [`World`] and [`Terrain`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// Single blocks. Reads from several threads at once may count as one.
    pub cells: u64,
    /// The shapes of whole sections.
    pub sections: u64,
}

impl Dimension {
    pub(crate) fn new(options: &DimensionOptions, table: BlockTable) -> Self {
        Self {
            heights: options.heights.clone(),
            generator: options.generator.clone(),
            table,
            chunks: HashMap::default(),
            claims: Claims::default(),
            parked: false,
            unsaved: BTreeSet::new(),
            with_ticks: BTreeSet::new(),
            with_drops: BTreeSet::new(),
            crowd: Crowd::default(),
            track: TrackWatch::default(),
            machinery: Machinery::default(),
            only_ticking: false,
            protected: Vec::new(),
            changes: ChangeLog::new(),
            serial: 0,
            revision: 0,
            cell_reads: AtomicU64::new(0),
            section_reads: AtomicU64::new(0),
        }
    }

    /// Lets nobody but `owner` change, take or open the blocks from `min` to `max`, both included.
    /// It holds for [`Caller::Game`] too.
    pub fn protect(&mut self, min: BlockPos, max: BlockPos, owner: Option<Uuid>) {
        self.protected.push(Protection { min, max, owner });
    }

    /// Ends every protection.
    pub fn unprotect_all(&mut self) {
        self.protected.clear();
    }

    /// The reads since the game started.
    pub fn reads(&self) -> Reads {
        Reads { cells: self.cell_reads.load(Relaxed), sections: self.section_reads.load(Relaxed) }
    }

    /// The chunks in memory, in order.
    pub fn loaded_chunks(&self) -> Vec<ChunkPos> {
        let mut chunks = Vec::from_iter(self.chunks.keys().copied());
        chunks.sort_unstable();
        chunks
    }

    /// The items that are in no inventory: the item entities, and the drops of this tick.
    pub fn drops(&self) -> Vec<Dropped> {
        let fresh = self
            .with_drops
            .iter()
            .filter_map(|&pos| self.chunk(pos))
            .flat_map(|it| it.drops.to_vec());
        let items = self.entities().iter().filter_map(|entity| match &entity.kind {
            Kind::Item(stack) => Some(Dropped { at: entity.feet(), stack: stack.clone() }),
            _ => None,
        });
        items.chain(fresh).collect()
    }

    /// Its players, mobs, items and projectiles, and the entities of its carts.
    pub fn entities(&self) -> &[Entity] {
        self.crowd.all()
    }

    pub(crate) fn has_entities(&self) -> bool {
        !self.entities().is_empty() || !self.with_drops.is_empty()
    }

    pub(crate) fn chunk(&self, pos: ChunkPos) -> Option<&Chunk> {
        self.chunks.get(&pos).map(|loaded| &loaded.chunk)
    }

    /// It rises when a chunk is loaded or a state changes.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn chunk_revision(&self, pos: ChunkPos) -> Option<u64> {
        self.chunks.get(&pos).map(|loaded| loaded.revision)
    }

    /// Marks the chunk as unsaved.
    pub(crate) fn chunk_mut(&mut self, pos: ChunkPos) -> Option<&mut Chunk> {
        Some(&mut touch(&mut self.chunks, &mut self.unsaved, pos)?.chunk)
    }

    pub(crate) fn mark_saved(&mut self, pos: ChunkPos) {
        self.unsaved.remove(&pos);
        self.chunks.entry(pos).and_modify(|loaded| loaded.unsaved = false);
    }

    pub(crate) fn generate(&self, pos: ChunkPos) -> Chunk {
        Canvas::paint(&*self.generator, pos, self.heights(), &self.table)
    }

    pub(crate) fn insert(&mut self, pos: ChunkPos, mut chunk: Chunk) {
        if !chunk.data.is_empty() {
            Arc::make_mut(&mut chunk.data).values_mut().for_each(|it| it.epoch += self.serial + 1);
        }
        if !chunk.ticks.is_empty() {
            Arc::make_mut(&mut chunk.ticks).iter_mut().for_each(|it| it.0 += self.serial + 1);
            self.with_ticks.insert(pos);
        }
        self.track.note_arrival(pos, &chunk);
        self.with_drops.extend((!chunk.drops.is_empty()).then_some(pos));
        // A chunk that has just been read numbers both from 0.
        self.serial += chunk.data.len().max(chunk.ticks.len()) as u64;
        let lent = chunk.sections.iter().map(|_| AtomicBool::new(false)).collect();
        self.revision += 1;
        let revision = self.revision;
        self.chunks.insert(pos, Loaded { chunk, revision, ticking: false, unsaved: false, lent });
    }

    pub(crate) fn remove(&mut self, pos: ChunkPos) {
        let Some(Loaded { chunk, lent, .. }) = self.chunks.remove(&pos) else { return };
        self.with_ticks.remove(&pos);
        for (_, y) in lent.iter().zip(chunk.bottom..).filter(|(lent, _)| lent.load(Relaxed)) {
            self.changes.record(SectionPos::new(pos.x, y, pos.z));
        }
    }
}

pub(crate) fn is_within(pos: BlockPos, min: BlockPos, max: BlockPos) -> bool {
    (min.x..=max.x).contains(&pos.x)
        && (min.y..=max.y).contains(&pos.y)
        && (min.z..=max.z).contains(&pos.z)
}

#[inline]
fn touch<'a>(
    chunks: &'a mut HashMap<ChunkPos, Loaded>,
    unsaved: &mut BTreeSet<ChunkPos>,
    pos: ChunkPos,
) -> Option<&'a mut Loaded> {
    let loaded = chunks.get_mut(&pos)?;
    if !mem::replace(&mut loaded.unsaved, true) {
        unsaved.insert(pos);
    }
    Some(loaded)
}

impl Terrain for Dimension {
    fn read_section(
        &self,
        pos: SectionPos,
        kind: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        self.section_reads.fetch_add(1, Relaxed);
        if !(self.heights.start >> 4..(self.heights.end + 15) >> 4).contains(&pos.y) {
            return Ok(());
        }
        let Loaded { chunk, lent, .. } = self.chunks.get(&pos.chunk()).ok_or(Unavailable(pos))?;
        let layer = (pos.y - chunk.bottom) as usize;
        lent[layer].store(true, Relaxed);
        chunk.sections[layer].for_each_run(|state, run| {
            let shape = self.table.shape(state, kind);
            if !shape.is_empty() {
                run.for_each(|index| visit(pos.block(index), shape));
            }
        });
        Ok(())
    }

    fn changes(&self) -> &ChangeLog {
        &self.changes
    }
}

impl World for Dimension {
    #[inline]
    fn block(&self, pos: BlockPos) -> Result<Option<WorldBlock<&BlockData>>, Unavailable> {
        // An atomic addition would cost more than the read.
        self.cell_reads.store(self.cell_reads.load(Relaxed) + 1, Relaxed);
        if !self.heights.contains(&pos.y) {
            return Ok(None);
        }
        let loaded = self.chunks.get(&pos.chunk()).filter(|it| it.ticking || !self.only_ticking);
        let chunk = &loaded.ok_or(Unavailable(pos.section()))?.chunk;
        let state = chunk.state(pos);
        Ok((state != AIR).then(|| WorldBlock { state, data: chunk.data.get(&pos) }))
    }

    /// A write where no block can be read does nothing, and gives the block back.
    fn swap(&mut self, pos: BlockPos, block: Option<WorldBlock>) -> Option<WorldBlock> {
        if !self.heights.contains(&pos.y) {
            return block;
        }
        let Some(loaded) = touch(&mut self.chunks, &mut self.unsaved, pos.chunk()) else {
            return block;
        };
        let block = block.filter(|block| !self.table.is_air(block.state));
        let (state, data) = block.map_or((AIR, None), |block| (block.state, block.data));
        let (chunk, index) = (&mut loaded.chunk, pos.index_in_section());
        let layer = ((pos.y >> 4) - chunk.bottom) as usize;
        let old = chunk.sections[layer].get(index);
        if old != state {
            chunk.sections[layer].set([index], state);
            self.track.note_change(pos, state);
            self.revision += 1;
            loaded.revision = self.revision;
            if mem::take(loaded.lent[layer].get_mut()) {
                self.changes.record(pos.section());
            }
        }
        let old_data = match data {
            Some(data) => Arc::make_mut(&mut chunk.data).insert(pos, *data),
            None if chunk.data.contains_key(&pos) => Arc::make_mut(&mut chunk.data).remove(&pos),
            None => None,
        };
        (old != AIR).then(|| WorldBlock { state: old, data: old_data.map(Box::new) })
    }

    fn new_epoch(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    fn heights(&self) -> Range<i32> {
        self.heights.clone()
    }

    fn may_edit(&self, caller: Caller, pos: BlockPos) -> bool {
        self.protected.iter().all(|Protection { min, max, owner }| {
            !is_within(pos, *min, *max) || owner.map(Caller::Actor) == Some(caller)
        })
    }

    fn scheduled_ticks(&self, area: ChunkArea) -> Vec<ScheduledTick> {
        let chunks = self.with_ticks.range(area.min..).take_while(|&&pos| pos <= area.max);
        let chunks = chunks.filter(|&&pos| area.contains(pos));
        in_running_order(chunks.flat_map(|pos| self.chunks[pos].chunk.ticks.iter().cloned()))
    }

    fn schedule(&mut self, tick: ScheduledTick) {
        let (order, pos) = (self.new_epoch(), tick.pos.chunk());
        if let Some(chunk) = self.chunk_mut(pos) {
            Arc::make_mut(&mut chunk.ticks).push((order, tick));
            self.with_ticks.insert(pos);
        }
    }

    fn unschedule(&mut self, tick: &ScheduledTick) {
        if let Some(chunk) = self.chunk_mut(tick.pos.chunk())
            && let Some(at) = chunk.ticks.iter().rposition(|(_, other)| other == tick)
        {
            Arc::make_mut(&mut chunk.ticks).remove(at);
        }
    }

    /// The clock of a chunk that does not tick stands still.
    fn advance_clock(&mut self) -> Vec<ScheduledTick> {
        let mut due = Vec::new();
        self.with_ticks.retain(|&pos| {
            let ticking = self.chunks[&pos].ticking;
            let loaded = ticking.then(|| touch(&mut self.chunks, &mut self.unsaved, pos));
            let Some(loaded) = loaded.flatten() else { return true };
            let ticks = Arc::make_mut(&mut loaded.chunk.ticks);
            due.extend(ticks.extract_if(.., |(_, tick)| tick.delay <= 1));
            ticks.iter_mut().for_each(|(_, tick)| tick.delay -= 1);
            !ticks.is_empty()
        });
        in_running_order(due).into_iter().map(|it| ScheduledTick { delay: 0, ..it }).collect()
    }

    fn actors(&self, within: Bounds, visit: &mut dyn FnMut(&Actor)) {
        self.crowd.within(within, |entity| {
            // An arrow in the ground is part of it.
            let is_stuck =
                entity.kind == Kind::Arrow { stuck: true } && entity.actor.berth.is_none();
            if !is_stuck && !entity.is_on_wheels() {
                visit(&entity.actor);
            }
        });
    }

    fn update_actor(&mut self, actor: &Actor) {
        if let Some(index) = self.crowd.index_of(actor.id) {
            self.crowd.edit(index, |entity| {
                entity.ridden_from.get_or_insert(entity.feet());
                entity.actor = *actor;
            });
        }
    }

    fn shared(&self) -> Option<&(dyn World + Sync)> {
        Some(self)
    }
}
