//! Runs of rail that a train crosses without looking at each block.
//!
//! Where segments begin and end depends only on the track as it is, never on the order in which
//! it was laid or travelled, so a restart finds the same ones.

use keel_voxel::BlockPos;
use smallvec::SmallVec;

use super::{Passage, Track, Zone};
use crate::{RailShape, Side, train::TrainId, units::Length};

pub type SegmentId = usize;

/// Segments end at the faces of cubes of this many blocks, as a power of two. That bounds the
/// work of an edit, and how many trains can have to look out for each other.
pub const REGION_BITS: u32 = 7;

/// One junction, or a line of rails with no choice of way.
///
/// What a passing train reads is held in place, so that it can be fetched ahead of time.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Segment {
    /// The trains that are on it or lately were, once for each time that their paths cross it.
    pub claims: SmallVec<Claim, 4>,
    pub zones: SmallVec<Zone, 16>,
    /// Tells it from earlier segments with the same id.
    stamp: u64,
    pub length: Length,
    /// The shape of a junction.
    pub junction: Option<RailShape>,
    /// The first rail of a line, and the sides at which the line starts and finishes.
    pub first: BlockPos,
    pub from: Side,
    pub to: Side,
    /// A junction has one for each [`Side`]. A line has its start and its finish.
    pub ends: [End; 4],
    links: [Link; 4],
    /// Each rail, and where it ends.
    pub passages: Vec<(Length, Passage)>,
}

/// What lies beyond a segment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Open,
    Wall,
    Rail,
}

/// The rail beyond an end, with the segment that it was last found in.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    pos: BlockPos,
    segment: u32,
    stamp: u64,
}

/// A train's presence, with bounds in whole blocks on the part of the segment's axis that it
/// covers during its plan. Trains whose bounds are apart need not look at each other.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    train: u32,
    pub bounds: [i32; 2],
}

impl Claim {
    pub const EVERYWHERE: [i32; 2] = [i32::MIN, i32::MAX];

    pub fn new(train: TrainId) -> Self {
        Self { train: train as u32, bounds: Self::EVERYWHERE }
    }

    pub fn train(&self) -> TrainId {
        self.train as TrainId
    }
}

impl Segment {
    pub fn trains(&self) -> impl Iterator<Item = TrainId> {
        self.claims.iter().map(Claim::train)
    }

    /// The id that the segment beyond an end had when a train last went there.
    pub fn last_known(&self, end: usize) -> SegmentId {
        self.links[end].segment as SegmentId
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
        let segment = &self.segments[id];
        if segment.ends[end] != End::Rail {
            return None;
        }
        let (Link { pos, stamp, .. }, known) = (segment.links[end], segment.last_known(end));
        if self.segments.get(known).is_some_and(|next| next.stamp == stamp) {
            return Some((pos, known));
        }
        let (next, _) = self.locate(pos);
        self.segments[id].links[end] =
            Link { pos, segment: next as u32, stamp: self.segments[next].stamp };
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
        let (junction, side) = (rail.is_junction().then_some(rail.shape), rail.shape.first_side());
        let passages =
            if junction.is_some() { vec![self.through(pos, side)] } else { self.line(pos, side) };
        let (first, last) = (passages[0], passages[passages.len() - 1]);
        let ends = match junction {
            Some(_) => Side::ALL.map(|side| self.end(pos, side)),
            None => {
                let none = (End::Open, Link::default());
                [self.end(first.pos, first.from), self.end(last.pos, last.to), none, none]
            }
        };
        self.segments_built += 1;
        let mut segment = Segment {
            claims: SmallVec::new(),
            zones: SmallVec::new(),
            stamp: self.segments_built,
            length: 0,
            junction,
            first: first.pos,
            from: first.from,
            to: last.to,
            ends: ends.map(|(end, _)| end),
            links: ends.map(|(_, link)| link),
            passages: Vec::with_capacity(passages.len()),
        };
        let id = self.segments.next_id();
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
        segment.length += passage.length();
        segment.passages.push((segment.length, passage));
        let zone = Zone::of(&self.cells[&passage.pos], passage, segment.length);
        match segment.zones.last_mut() {
            Some(last) if last.rise == zone.rise && last.merges_with(&zone) => last.end = zone.end,
            _ => segment.zones.push(zone),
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

    fn end(&self, pos: BlockPos, side: Side) -> (End, Link) {
        match self.joined(pos, side) {
            Some(pos) => (End::Rail, Link { pos, ..Link::default() }),
            None if self.cells[&pos].solid[side as usize] => (End::Wall, Link::default()),
            None => (End::Open, Link::default()),
        }
    }
}
