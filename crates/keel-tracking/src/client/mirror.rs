//! Applies the server's frames.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use keel_model::{Bytes, Identity, Uuid};

use super::{
    Event,
    tracked::{Context, Tracked},
};
use crate::{
    CarrierFault, ClientConfig, Exit, Malformed,
    item::{Item, Slot},
    snapshot::States,
    wire::{take, valid},
};

/// What a carrier or a record takes before it holds anything.
const SUBJECT_WEIGHT: usize = 2048;
/// How many removed carriers are remembered.
const MAX_GRAVES: usize = 1024;

/// A client's copy of a [`Record`](crate::Record).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SeenRecord {
    /// Which record.
    pub uuid: Uuid,
    /// The host's kind.
    pub kind: u32,
    /// The carrier that it rides, which may not have arrived yet.
    pub carrier: Option<Uuid>,
    /// What the host encoded.
    pub data: Bytes,
    /// The tracker's tick in which this value was sent.
    pub tick: u64,
}

#[derive(Default)]
pub(super) struct Mirror {
    pub tick: u64,
    pub weight: usize,
    /// Carriers that need a fresh snapshot, which has not been asked for yet.
    pub wanted: BTreeSet<Slot>,
    pub carrier_slots: BTreeMap<Uuid, Slot>,
    pub record_slots: BTreeMap<Uuid, Slot>,
    subjects: BTreeMap<Slot, Subject>,
    /// Removed carriers and their generations, oldest first.
    graves: VecDeque<(Uuid, u64)>,
}

enum Subject {
    Carrier(Box<Tracked>),
    Record { record: SeenRecord, has_data: bool },
}

impl Subject {
    fn weight(&self) -> usize {
        SUBJECT_WEIGHT.saturating_add(match self {
            Self::Carrier(tracked) => tracked.weight(),
            Self::Record { record, .. } => record.data.len(),
        })
    }
}

impl Mirror {
    pub fn carrier(&self, uuid: Uuid) -> Option<&Tracked> {
        match &self.subjects[self.carrier_slots.get(&uuid)?] {
            Subject::Carrier(tracked) => Some(tracked),
            Subject::Record { .. } => None,
        }
    }

    pub fn record(&self, uuid: Uuid) -> Option<&SeenRecord> {
        match &self.subjects[self.record_slots.get(&uuid)?] {
            Subject::Record { record, has_data: true } => Some(record),
            _ => None,
        }
    }

    pub fn apply(
        &mut self,
        mut frame: &[u8],
        config: &ClientConfig,
        states: States,
        events: &mut Vec<Event>,
    ) -> Result<(), Malformed> {
        self.tick = self.tick.checked_add(take(&mut frame)?).ok_or(Malformed::Invalid("tick"))?;
        let (tick, limits) = (self.tick, &config.limits);
        let mut context = Context { tick, limits, states, events, wants_snapshot: false };
        while !frame.is_empty() {
            match Item::take(&mut frame)? {
                (_, Item::Post(data)) => {
                    context.events.push(Event::Post(Bytes::copy_from_slice(data)));
                }
                (slot, Item::Carrier(identity)) => {
                    self.add_carrier(slot, identity, context.events)?
                }
                (slot, Item::Record { uuid, kind }) => {
                    valid(self.record_slots.insert(uuid, slot).is_none(), "second introduction")?;
                    let record = SeenRecord { uuid, kind, carrier: None, data: Bytes::new(), tick };
                    self.add(slot, Subject::Record { record, has_data: false })?;
                }
                (slot, Item::Exit(exit)) => self.remove(slot, exit, context.events)?,
                (slot, item) => self.update(slot, item, config.memory_bytes, &mut context)?,
            }
            valid(self.weight <= config.memory_bytes, "amount of records and carriers")?;
        }
        Ok(())
    }

    fn add_carrier(&mut self, slot: Slot, identity: Identity, events: &mut Vec<Event>) -> Fallible {
        let Identity { uuid, generation, .. } = identity;
        valid(self.carrier_slots.insert(uuid, slot).is_none(), "second introduction")?;
        let mut tracked = Box::new(Tracked::new(identity));
        if self.graves.iter().any(|&(dead, last)| dead == uuid && generation <= last) {
            tracked.give_up(CarrierFault::OldGeneration, events);
        }
        self.add(slot, Subject::Carrier(tracked))
    }

    fn add(&mut self, slot: Slot, subject: Subject) -> Fallible {
        self.weight += subject.weight();
        valid(self.subjects.insert(slot, subject).is_none(), "second use of a slot")
    }

    fn remove(&mut self, slot: Slot, exit: Exit, events: &mut Vec<Event>) -> Fallible {
        let subject = self.subjects.remove(&slot).ok_or(Malformed::Invalid("slot"))?;
        self.weight -= subject.weight();
        self.wanted.remove(&slot);
        match subject {
            Subject::Carrier(tracked) => {
                let Identity { uuid, generation, .. } = tracked.identity;
                self.carrier_slots.remove(&uuid);
                events.extend(tracked.replica.map(|_| Event::Left(uuid, exit)));
                self.graves.extend((exit == Exit::Removed).then_some((uuid, generation)));
                self.graves.drain(..self.graves.len().saturating_sub(MAX_GRAVES));
            }
            Subject::Record { record, has_data } => {
                self.record_slots.remove(&record.uuid);
                events.extend(has_data.then_some(Event::RecordLeft(record.uuid)));
            }
        }
        Ok(())
    }

    fn update(&mut self, slot: Slot, item: Item, memory: usize, context: &mut Context) -> Fallible {
        let subject = self.subjects.get_mut(&slot).ok_or(Malformed::Invalid("slot"))?;
        let others = self.weight - subject.weight();
        match (&mut *subject, item) {
            (Subject::Carrier(tracked), item) => {
                let before = tracked.weight();
                tracked.apply(item, context)?;
                // Cells leave an eighth, so that records and introductions still fit.
                let free = (memory - memory / 8).saturating_sub(others + SUBJECT_WEIGHT);
                if tracked.weight() > free.max(before) {
                    tracked.give_up(CarrierFault::Memory, context.events);
                }
                self.wanted.extend(std::mem::take(&mut context.wants_snapshot).then_some(slot));
            }
            (Subject::Record { record, .. }, Item::Aboard(carrier)) => record.carrier = carrier,
            (Subject::Record { record, has_data }, Item::Data(data)) => {
                (record.data, record.tick) = (Bytes::copy_from_slice(data), context.tick);
                *has_data = true;
                context.events.push(Event::Record(record.uuid));
            }
            _ => return Err(Malformed::Invalid("item for a record")),
        }
        self.weight = others + subject.weight();
        Ok(())
    }
}

type Fallible = Result<(), Malformed>;
