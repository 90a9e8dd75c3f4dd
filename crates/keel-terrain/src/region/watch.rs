use std::sync::Arc;

use keel_voxel::ChunkPos;

use super::{
    ChunkRevision, Region, Stamp,
    cells::Cells,
    palette::Palette,
    size::{self, Room},
};
use crate::{
    BlockFacts, Geometry, Limits, ReadError, RegionQuery, Revision, Source,
    budget::{Budget, Spent},
};

/// A region query and its latest sample.
pub(crate) struct RegionWatch {
    pub query: RegionQuery,
    pub latest: Option<Result<Arc<Region>, ReadError>>,
    /// The revisions at which `latest` was last seen to hold.
    columns: Vec<(ChunkPos, Revision)>,
}

impl RegionWatch {
    pub fn new(query: RegionQuery) -> Self {
        Self { query, latest: None, columns: Vec::new() }
    }

    /// Samples the region if it may have changed. `next` is the stamp for a new sample.
    #[inline]
    pub fn refresh(
        &mut self,
        source: &(impl Source + ?Sized),
        facts: &(impl BlockFacts + ?Sized),
        limits: &Limits,
        next: &mut Stamp,
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let holds = |&(chunk, seen): &_| source.revision(chunk).confirms(seen);
        if self.latest.is_some() && self.columns.iter().all(holds) {
            return Ok(());
        }
        budget.spend(self.query.cell_count())?;
        next.revision += 1;
        let sample = sample(source, facts, &self.query, limits, *next);
        // A refusal may have come from shapes that look at their neighbours.
        let looks_around =
            sample.as_ref().map_or(self.query.geometry != Geometry::NONE, looks_around);
        let chunks = self.query.chunks(looks_around.into()).chunks();
        self.columns.clear();
        self.columns.extend(chunks.map(|chunk| (chunk, source.revision(chunk))));
        match (&self.latest, sample) {
            (Some(Ok(old)), Ok(new)) if shows_the_same(old, &new) => {}
            (_, sample) => self.latest = Some(sample.map(Arc::new)),
        }
        Ok(())
    }
}

fn sample(
    source: &(impl Source + ?Sized),
    facts: &(impl BlockFacts + ?Sized),
    query: &RegionQuery,
    limits: &Limits,
    stamp: Stamp,
) -> Result<Region, ReadError> {
    let (count, layer_count) = (query.cell_count(), source.layer_count().max(1));
    let mut room = Room::new(limits);
    room.admit(size::HEADER + count.div_ceil(64) * 8 + count * usize::from(layer_count) * 2)?;
    let Cells { states, loaded, present } = Cells::read(source, query, layer_count);
    let mut palette = Palette::new(room);
    let states = palette.index(&states, facts, query.geometry)?;
    let overrides = palette.overrides(&states, source, query)?;
    let Palette { entries, shapes, mut room } = palette;
    let mut region = Region {
        stamp,
        chunks: Vec::new(),
        layer_count,
        loaded,
        states,
        palette: entries,
        shape_offsets: shapes.offsets,
        shape_boxes: shapes.boxes,
        overrides,
    };
    for chunk in query.chunks(looks_around(&region).into()).chunks() {
        let revision = match source.revision(chunk) {
            Revision::Absent => None,
            Revision::At(revision) => Some(revision),
            // Nothing is known of this neighbour, not even whether it is loaded.
            Revision::Untracked if !query.chunks(0).contains(chunk) => continue,
            Revision::Untracked => present.contains(&chunk).then_some(stamp.revision),
        };
        room.admit(size::CHUNK)?;
        region.chunks.push(ChunkRevision { x: chunk.x, z: chunk.z, revision });
    }
    Ok(region)
}

fn looks_around(region: &Region) -> bool {
    !region.overrides.is_empty()
}

/// Whether they differ only in revision numbers, as after an edit elsewhere in a column.
fn shows_the_same(old: &Region, new: &Region) -> bool {
    let presence = |it: &ChunkRevision| (it.x, it.z, it.revision.is_some());
    // The states tell which cells are loaded, and how many layers there are.
    old.states == new.states
        && old.palette == new.palette
        && old.shape_offsets == new.shape_offsets
        && old.shape_boxes == new.shape_boxes
        && old.overrides == new.overrides
        && old.chunks.iter().map(presence).eq(new.chunks.iter().map(presence))
}
