//! Who wants which chunks, and how far.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use keel_residency::ChunkStatus;
use keel_voxel::{ChunkArea, ChunkPos};

use super::Dimension;

#[derive(Default)]
pub(crate) struct Claims {
    /// Only halting and parking stop a chunk that has a ticket.
    pub stoppages: u64,
    /// How many want each chunk loaded, and how many want it ticking.
    counts: HashMap<ChunkPos, [u32; 2]>,
    forced: HashMap<ChunkPos, ChunkStatus>,
    refused: Vec<ChunkArea>,
    halted: HashSet<ChunkPos>,
    /// Ticks that a chunk has yet to wait, once it is wanted.
    delays: HashMap<ChunkPos, u32>,
    /// The chunks that may not be as they are wanted. A tick looks at no others.
    pub pending: BTreeSet<ChunkPos>,
}

impl Claims {
    pub fn add(&mut self, area: ChunkArea, level: ChunkStatus) {
        self.count(area, level, 1);
    }

    pub fn subtract(&mut self, area: ChunkArea, level: ChunkStatus) {
        self.count(area, level, -1);
    }

    fn count(&mut self, area: ChunkArea, level: ChunkStatus, change: i32) {
        for pos in area.chunks().filter(|_| level != ChunkStatus::Absent) {
            let counts = self.counts.entry(pos).or_default();
            let count = &mut counts[usize::from(level == ChunkStatus::Ticking)];
            *count = count.saturating_add_signed(change);
            if *counts == [0, 0] {
                self.counts.remove(&pos);
            }
            self.pending.insert(pos);
        }
    }

    pub fn force(&mut self, pos: ChunkPos, level: ChunkStatus) {
        let before = match level {
            ChunkStatus::Absent => self.forced.remove(&pos),
            _ => self.forced.insert(pos, level),
        };
        self.subtract(pos.into(), before.unwrap_or(ChunkStatus::Absent));
        self.add(pos.into(), level);
    }

    pub fn refuses(&self, pos: ChunkPos) -> bool {
        self.refused.iter().any(|area| area.contains(pos))
    }

    pub fn is_delayed(&self, pos: ChunkPos) -> bool {
        self.delays.contains_key(&pos)
    }

    /// Counts one tick off the chunk's delay, if any is left.
    pub fn wait(&mut self, pos: ChunkPos) -> bool {
        let left = self.delays.remove(&pos).and_then(|ticks| ticks.checked_sub(1));
        self.delays.extend(left.map(|ticks| (pos, ticks)));
        left.is_some()
    }

    pub fn review_all(&mut self) {
        self.pending.extend(self.counts.keys());
    }
}

impl Dimension {
    /// How far a chunk is loaded.
    pub fn status(&self, pos: ChunkPos) -> ChunkStatus {
        match self.chunks.get(&pos).filter(|_| !self.parked) {
            None => ChunkStatus::Absent,
            Some(loaded) if loaded.ticking && !self.claims.halted.contains(&pos) => {
                ChunkStatus::Ticking
            }
            Some(_) => ChunkStatus::Loaded,
        }
    }

    /// Refuses Keel any new ticket in these areas, in place of those that were refused before.
    pub fn refuse_tickets(&mut self, areas: impl IntoIterator<Item = ChunkArea>) {
        self.claims.refused = Vec::from_iter(areas);
    }

    /// Makes a chunk's next arrival so many ticks late, as a slow disk would.
    pub fn delay_arrival(&mut self, pos: ChunkPos, ticks: u32) {
        self.claims.delays.insert(pos, ticks);
    }

    /// Keeps a chunk from ticking whatever its tickets, or lets it tick again.
    pub fn halt(&mut self, pos: ChunkPos, halted: bool) {
        _ = if halted { self.claims.halted.insert(pos) } else { self.claims.halted.remove(&pos) };
        self.claims.pending.insert(pos);
        self.claims.stoppages += 1;
    }

    pub(crate) fn wanted(&self, pos: ChunkPos) -> ChunkStatus {
        match self.claims.counts.get(&pos).filter(|_| !self.parked) {
            None => ChunkStatus::Absent,
            Some(&[_, ticking]) if ticking > 0 && !self.claims.halted.contains(&pos) => {
                ChunkStatus::Ticking
            }
            Some(_) => ChunkStatus::Loaded,
        }
    }
}
