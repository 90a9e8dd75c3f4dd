//! Runs of rail that a train crosses without looking at each block.
//!
//! Where segments begin and end depends only on the track as it is, never on the order in which
//! it was laid or travelled, so a restart finds the same ones.

use keel_voxel::BlockPos;

use super::{Passage, Track};
use crate::{Drive, Rail, RailKind, Side, train::TrainId, units::Length};

pub type SegmentId = usize;

/// Segments end at the faces of cubes of this many blocks, as a power of two. That bounds the
/// work of an edit, and how many trains can have to look out for each other.
const REGION_BITS: u32 = 7;

/// One junction, or a line of rails with no choice of way.
#[derive(Clone, Debug)]
pub struct Segment {
    /// Tells it from earlier segments with the same id.
    stamp: u64,
    pub junction: bool,
    pub length: Length,
    /// A junction has one for each [`Side`]. A line has its start and its finish.
    pub ends: [End; 4],
    pub zones: Vec<Zone>,
    /// Each train that is on it or lately was, once for each time that its path crosses it.
    pub trains: Vec<TrainId>,
    /// Each rail, and where it ends.
    pub passages: Vec<(Length, Passage)>,
}

/// What lies beyond a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Open,
    Wall,
    /// A rail, with the id and stamp of the segment that it was last found in.
    Rail(BlockPos, Option<(SegmentId, u64)>),
}

/// A stretch over which nothing changes for a cart.
#[derive(Clone, Debug)]
pub struct Zone {
    pub end: Length,
    pub drive: Drive,
    pub rise: i8,
    /// A rail that reports carts is a zone of its own.
    pub watched: Option<Box<(BlockPos, Rail)>>,
}

impl Zone {
    pub fn is_like(&self, drive: Drive, rise: i8) -> bool {
        self.watched.is_none() && self.drive == drive && self.rise == rise
    }
}

impl Track {
    /// The segment of the rail at `pos`, which must exist, and the rail's place in it.
    pub fn locate(&mut self, pos: BlockPos) -> (SegmentId, usize) {
        if !self.built.contains_key(&pos) {
            self.build(pos);
        }
        let (id, place) = self.built[&pos];
        (id, place as usize)
    }

    /// The rail beyond one of a segment's ends, and its segment.
    pub fn follow(&mut self, id: SegmentId, end: usize) -> Option<(BlockPos, SegmentId)> {
        let End::Rail(pos, known) = self.segments[id].ends[end] else { return None };
        if let Some((next, stamp)) = known
            && self.segments.get(next).is_some_and(|segment| segment.stamp == stamp)
        {
            return Some((pos, next));
        }
        let (next, _) = self.locate(pos);
        self.segments[id].ends[end] = End::Rail(pos, Some((next, self.segments[next].stamp)));
        Some((pos, next))
    }

    /// No train may be on it.
    pub fn drop_segment(&mut self, id: SegmentId) {
        for (_, passage) in self.segments.remove(id).passages {
            self.built.remove(&passage.pos);
            if let Some(chunk) = self.chunks.get_mut(&passage.pos.chunk()) {
                chunk.segments.retain(|&other| other != id);
            }
        }
    }

    fn build(&mut self, pos: BlockPos) {
        let rail = &self.cells[&pos].rail;
        let (junction, side) = (rail.is_junction(), rail.shape.first_side());
        let (passages, ends) = if junction {
            (vec![self.through(pos, side)], Side::ALL.map(|side| self.end(pos, side)))
        } else {
            let line = self.line(pos, side);
            let (first, last) = (line[0], line[line.len() - 1]);
            (
                line,
                [
                    self.end(first.pos, first.from),
                    self.end(last.pos, last.to),
                    End::Open,
                    End::Open,
                ],
            )
        };
        self.segments_built += 1;
        let mut segment = Segment {
            stamp: self.segments_built,
            junction,
            length: 0,
            ends,
            zones: Vec::new(),
            trains: Vec::new(),
            passages: Vec::with_capacity(passages.len()),
        };
        let id = self.segments.vacant_key();
        for (place, passage) in passages.into_iter().enumerate() {
            self.append(&mut segment, passage);
            self.built.insert(passage.pos, (id, place as u32));
            let listed = &mut self.chunks.entry(passage.pos.chunk()).or_default().segments;
            if listed.last() != Some(&id) {
                listed.push(id);
            }
        }
        self.segments.insert(segment);
    }

    fn append(&self, segment: &mut Segment, passage: Passage) {
        let cell = &self.cells[&passage.pos];
        let watched =
            cell.watched || !matches!(cell.rail.kind, RailKind::Standard | RailKind::Powered);
        let (drive, rise) = (self.drive(&cell.rail), passage.rise);
        segment.length += passage.length();
        segment.passages.push((segment.length, passage));
        match segment.zones.last_mut() {
            Some(zone) if !watched && zone.is_like(drive, rise) => zone.end = segment.length,
            _ => {
                let watched = watched.then(|| Box::new((passage.pos, cell.rail.clone())));
                segment.zones.push(Zone { end: segment.length, drive, rise, watched });
            }
        }
    }

    /// The whole line that the rail at `pos` is part of.
    fn line(&self, pos: BlockPos, side: Side) -> Vec<Passage> {
        let last = self.onward(self.through(pos, side)).last().expect("the first is always there");
        let mut first = last.reversed();
        if self.after(last).is_some() {
            // A ring has no end, so it is opened at its lowest rail.
            let lowest = self.onward(first).map(|passage| passage.pos).fold(pos, BlockPos::min);
            first = self.through(lowest, self.cells[&lowest].rail.shape.first_side());
        }
        self.onward(first).collect()
    }

    fn onward(&self, first: Passage) -> impl Iterator<Item = Passage> {
        std::iter::successors(Some(first), move |&passage| {
            self.after(passage).filter(|next| next.pos != first.pos)
        })
    }

    /// The next rail of the same line.
    fn after(&self, passage: Passage) -> Option<Passage> {
        let region = |pos: BlockPos| pos.to_array().map(|along| along >> REGION_BITS);
        let next = self.joined(passage.pos, passage.to)?;
        let continues =
            region(next) == region(passage.pos) && !self.cells[&next].rail.is_junction();
        continues.then(|| self.through(next, passage.to.opposite()))
    }

    /// The usual way through a rail that leads to `entry`.
    pub fn through(&self, pos: BlockPos, entry: Side) -> Passage {
        let rail = &self.cells[&pos].rail;
        self.passage(pos, entry, rail.shape.exit(entry, rail.powered)).expect("it leads to both")
    }

    fn end(&self, pos: BlockPos, side: Side) -> End {
        match self.joined(pos, side) {
            Some(next) => End::Rail(next, None),
            None if self.cells[&pos].solid[side as usize] => End::Wall,
            None => End::Open,
        }
    }
}
