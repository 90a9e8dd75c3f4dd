//! What is due to happen, soonest first.

use std::{cmp::Reverse, collections::BinaryHeap};

use slab::Slab;

use crate::{
    train::{Train, TrainId},
    units::Nanos,
};

/// The end of a train's plan, or its contact with another.
///
/// The order of the fields is the order of events. It uses nothing that a restart changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub time: Nanos,
    serial: u64,
    /// The serial and id of the train that it strikes.
    pub target: Option<(u64, TrainId)>,
    pub train: TrainId,
    stamp: u64,
}

impl Entry {
    /// Entries are not taken off when a plan changes, but ignored when they come up.
    fn holds(&self, trains: &Slab<Train>) -> bool {
        let unchanged =
            |id| trains.get(id).is_some_and(|train: &Train| train.planned <= self.stamp);
        unchanged(self.train) && self.target.is_none_or(|(_, id)| unchanged(id))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Agenda {
    heap: BinaryHeap<Reverse<Entry>>,
    stamp: u64,
    /// The size at which void entries are next swept out.
    sweep_at: usize,
}

impl Agenda {
    /// A stamp later than that of every entry so far.
    pub fn next_stamp(&mut self) -> u64 {
        self.stamp += 1;
        self.stamp
    }

    pub fn add(
        &mut self,
        trains: &Slab<Train>,
        time: Nanos,
        train: TrainId,
        target: Option<TrainId>,
    ) {
        if self.heap.len() >= self.sweep_at {
            self.heap.retain(|Reverse(entry)| entry.holds(trains));
            self.sweep_at = 2 * self.heap.len() + 64;
        }
        let (serial, target) = (trains[train].serial, target.map(|id| (trains[id].serial, id)));
        self.heap.push(Reverse(Entry { time, serial, target, train, stamp: self.stamp }));
    }

    pub fn is_empty(&self) -> bool {
        self.heap.is_empty()
    }

    /// The next entry that still holds, if it is due by `until`.
    pub fn pop(&mut self, trains: &Slab<Train>, until: Nanos) -> Option<Entry> {
        while self.heap.peek()?.0.time <= until {
            let Reverse(entry) = self.heap.pop()?;
            if entry.holds(trains) {
                return Some(entry);
            }
        }
        None
    }
}
