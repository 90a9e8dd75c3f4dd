//! What is due to happen, soonest first.
//!
//! Ties are broken by the trains' serials, which a restart does not change. Entries are not taken
//! off when a plan changes, but ignored when they come up.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use crate::{
    arena::Arena,
    train::{Train, TrainId},
    units::Nanos,
};

/// How many arrivals are kept in view, when that many are about due.
pub const LOOK_AHEAD: usize = 12;
/// A slot of the calendar is about 17 ms, and the calendar about 9 s.
const SLOT_BITS: u32 = 24;
const SLOTS: u64 = 512;

pub enum Due {
    /// The end of a train's plan.
    Arrival(TrainId),
    Contact {
        striker: TrainId,
        target: TrainId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Arrival {
    time: Nanos,
    serial: u64,
    train: TrainId,
}

impl Arrival {
    fn holds(&self, trains: &Arena<Train>) -> bool {
        trains
            .get(self.train)
            .is_some_and(|train| train.serial == self.serial && train.due() == self.time)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Contact {
    time: Nanos,
    serials: [u64; 2],
    trains: [TrainId; 2],
    stamp: u64,
}

impl Contact {
    fn holds(&self, trains: &Arena<Train>) -> bool {
        self.trains
            .iter()
            .all(|&id| trains.get(id).is_some_and(|train| train.planned <= self.stamp))
    }
}

/// Most arrivals go through a calendar queue, whose cost for each does not grow with their number.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    /// Those of the slots that have been opened, in order.
    opened: VecDeque<Arrival>,
    /// Those of the slots from `next_slot` on, in no order, each at its slot's number modulo `SLOTS`.
    calendar: Vec<Vec<Arrival>>,
    next_slot: u64,
    in_calendar: usize,
    /// Those that were too soon or too late for the calendar.
    others: BinaryHeap<Reverse<Arrival>>,
    contacts: BinaryHeap<Reverse<Contact>>,
    stamp: u64,
    /// The size at which void entries are next swept out.
    sweep_at: usize,
}

impl Agenda {
    /// A stamp later than that of every contact so far.
    pub fn next_stamp(&mut self) -> u64 {
        self.stamp += 1;
        self.stamp
    }

    pub fn add_arrival(&mut self, trains: &Arena<Train>, train: TrainId, time: Nanos) {
        self.sweep(trains);
        let (arrival, slot) =
            (Arrival { time, serial: trains[train].serial, train }, time >> SLOT_BITS);
        if (self.next_slot..self.next_slot + SLOTS).contains(&slot) {
            self.calendar[(slot % SLOTS) as usize].push(arrival);
            self.in_calendar += 1;
        } else {
            self.others.push(Reverse(arrival));
        }
    }

    pub fn add_contact(
        &mut self,
        trains: &Arena<Train>,
        time: Nanos,
        striker: TrainId,
        target: TrainId,
    ) {
        self.sweep(trains);
        let pair = [striker, target];
        self.contacts.push(Reverse(Contact {
            time,
            serials: pair.map(|id| trains[id].serial),
            trains: pair,
            stamp: self.stamp,
        }));
    }

    /// The next entry that still holds, if it is due by `until`. Contacts come first in a tie.
    pub fn pop(&mut self, trains: &Arena<Train>, until: Nanos) -> Option<(Nanos, Due)> {
        loop {
            self.open_slots(until);
            let other = self.others.peek().map(|first| first.0);
            let is_other =
                other.is_some_and(|other| self.opened.front().is_none_or(|first| other < *first));
            let arrival = if is_other { other } else { self.opened.front().copied() };
            let arrival = arrival.filter(|arrival| arrival.time <= until);
            if let Some(&Reverse(contact)) = self.contacts.peek()
                && contact.time <= arrival.map_or(until, |arrival| arrival.time)
            {
                self.contacts.pop();
                if contact.holds(trains) {
                    let [striker, target] = contact.trains;
                    return Some((contact.time, Due::Contact { striker, target }));
                }
                continue;
            }
            let Some(arrival) = arrival else {
                self.next_slot = self.next_slot.max(until >> SLOT_BITS);
                return None;
            };
            if is_other {
                self.others.pop();
            } else {
                self.opened.pop_front();
            }
            if arrival.holds(trains) {
                return Some((arrival.time, Due::Arrival(arrival.train)));
            }
        }
    }

    /// The train that will probably arrive after so many others.
    pub fn upcoming(&self, after: usize) -> Option<TrainId> {
        self.opened.get(after).map(|arrival| arrival.train)
    }

    fn open_slots(&mut self, until: Nanos) {
        while self.opened.len() <= LOOK_AHEAD
            && self.in_calendar > 0
            && self.next_slot <= until >> SLOT_BITS
        {
            let slot = &mut self.calendar[(self.next_slot % SLOTS) as usize];
            slot.sort_unstable_by_key(|arrival| {
                u128::from(arrival.time) << 64 | u128::from(arrival.serial)
            });
            self.in_calendar -= slot.len();
            self.opened.extend(slot.drain(..));
            self.next_slot += 1;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn len(&self) -> usize {
        self.opened.len() + self.in_calendar + self.others.len() + self.contacts.len()
    }

    /// Keeps memory in step with the number of trains, however often their plans are changed.
    fn sweep(&mut self, trains: &Arena<Train>) {
        if self.len() < self.sweep_at {
            return;
        }
        std::hint::cold_path();
        self.calendar.resize(SLOTS as usize, Vec::new());
        let mut listed = vec![false; trains.id_bound()];
        let mut keep = |arrival: &Arrival| {
            arrival.holds(trains) && !std::mem::replace(&mut listed[arrival.train], true)
        };
        self.opened.retain(&mut keep);
        self.calendar.iter_mut().for_each(|slot| slot.retain(&mut keep));
        self.others.retain(|Reverse(arrival)| keep(arrival));
        self.contacts.retain(|Reverse(contact)| contact.holds(trains));
        self.in_calendar = self.calendar.iter().map(Vec::len).sum();
        self.sweep_at = 2 * self.len() + SLOTS as usize;
    }
}
