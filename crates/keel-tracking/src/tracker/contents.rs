//! What is kept of a carrier's cells while any client tracks it.

use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;
use keel_model::{Carrier, CellRef};
use keel_voxel::{BlockPos, StateId};

use super::Source;
use crate::{
    Config,
    item::{EditedCell, Item, Slot},
    snapshot::{Shown, Snapshot},
};

/// What an edit counts against the log's limit beyond its bytes.
const ENTRY_WEIGHT: usize = 40;

#[derive(Default)]
pub(super) struct Contents {
    /// Only grows, so that every snapshot and edit agrees on it.
    palette: Vec<String>,
    places: HashMap<StateId, usize>,
    /// The cells that edits have named. A change that clients cannot see is not sent again.
    edited: HashMap<BlockPos, Shown>,
    /// The latest edits, encoded.
    log: VecDeque<Vec<u8>>,
    log_weight: usize,
    /// How many edits there have been.
    pub edits: u64,
    pub snapshot: Option<Snapshot>,
    weight_since_snapshot: usize,
}

impl Contents {
    pub fn take_snapshot(&mut self, carrier: &Carrier, revision: u64, lens: Lens) -> Snapshot {
        let mut states = Vec::from_iter(carrier.cells().map(|cell| cell.state));
        states.dedup();
        // In name order, each name is much like the last.
        let mut states = Vec::from_iter(BTreeSet::from_iter(states));
        states.sort_by_cached_key(|&state| lens.source.registry().name(state));
        for state in states {
            self.place(state, lens);
        }
        let cells = Vec::from_iter(carrier.cells().map(|cell| (cell.pos, self.show(cell, lens))));
        self.weight_since_snapshot = 0;
        self.snapshot.insert(Snapshot::new(revision, self.edits, &self.palette, &cells)).clone()
    }

    /// Logs the edits that bring these positions up to date, and adds them to `update`.
    pub fn edit(
        &mut self,
        (slot, update): (Slot, &mut Vec<u8>),
        carrier: &Carrier,
        positions: impl Iterator<Item = BlockPos>,
        lens: Lens,
    ) {
        // Trimming first keeps all of one tick's edits, however many, until there are more.
        while self.log_weight > lens.config.log_bytes
            && let Some(oldest) = self.log.pop_front()
        {
            self.log_weight -= oldest.len() + ENTRY_WEIGHT;
        }
        for pos in positions {
            let known_states = self.palette.len();
            let shown = carrier.cell(pos).map(|cell| self.show(cell, lens));
            if shown.is_some() && self.edited.get(&pos) == shown.as_ref() {
                continue;
            }
            let cell = shown.as_ref().map(|shown| EditedCell {
                state: shown.state,
                name: self.palette.get(known_states).map(String::as_str),
                epoch: shown.epoch,
                payload: shown.payload.as_deref(),
            });
            let entry = Item::Edit(pos, cell).encode(slot);
            update.extend_from_slice(&entry);
            self.log_weight += entry.len() + ENTRY_WEIGHT;
            self.weight_since_snapshot += entry.len() + ENTRY_WEIGHT;
            self.log.push_back(entry);
            self.edits += 1;
            match shown {
                Some(shown) => self.edited.insert(pos, shown),
                None => self.edited.remove(&pos),
            };
        }
        // A newcomer can use an old snapshot while the edits since are few, and still logged.
        let (since, limit) = (self.weight_since_snapshot, lens.config.log_bytes / 4);
        self.snapshot.take_if(|snapshot| since > snapshot.packed.len().min(limit));
    }

    /// The edits after the first `count`, unless some have left the log.
    pub fn edits_after(&self, count: u64) -> Option<impl Iterator<Item = &Vec<u8>>> {
        let start = self.log.len().checked_sub(usize::try_from(self.edits - count).ok()?)?;
        Some(self.log.range(start..))
    }

    fn show(&mut self, cell: CellRef, lens: Lens) -> Shown {
        let has_data = cell.payload.is_some() || !cell.attachments.is_empty();
        let payload = has_data.then(|| lens.source.shown(cell)).flatten();
        Shown {
            state: self.place(cell.state, lens),
            epoch: cell.epoch.0,
            payload: payload.filter(|payload| payload.len() <= lens.config.limits.cell_bytes),
        }
    }

    fn place(&mut self, state: StateId, lens: Lens) -> usize {
        *self.places.entry(state).or_insert_with(|| {
            self.palette.push(lens.source.registry().name(state).unwrap_or_default().into());
            self.palette.len() - 1
        })
    }
}

/// What a tick reads the game through.
#[derive(Clone, Copy)]
pub(super) struct Lens<'a> {
    pub source: &'a dyn Source,
    pub config: &'a Config,
    pub now: u64,
}
