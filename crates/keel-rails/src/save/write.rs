use keel_model::Uuid;
use keel_voxel::ChunkPos;
use rkyv::{
    Serialize, api::high::HighSerializer, rancor::Panic, ser::allocator::ArenaHandle,
    util::AlignedVec,
};

use super::{Change, RecordKey, envelope, record::*};
use crate::{Event, EventKind, RailKind, Rails, relay::rails_under, train::Train, units::nanos_of};

impl Rails {
    /// The records that have changed since the last call, or since loading, in key order. The
    /// clock is always among them. A train has changed only if it has had an event.
    ///
    /// Write them in one transaction, with the other holders of any items that have moved to or
    /// from a cart. If that fails, write them again before any later ones.
    pub fn take_changes(&mut self) -> Vec<Change> {
        self.changed.insert(RecordKey::Clock);
        let keys = std::mem::take(&mut self.changed);
        let mut changes: Vec<_> =
            keys.into_iter().map(|key| Change { key, record: self.write(key) }).collect();
        for id in std::mem::take(&mut self.changed_trains) {
            (self.trains[id].changed, self.trains[id].saved) = (false, true);
            changes.push(self.write_train(&self.trains[id]));
        }
        changes.sort_by_key(|change| change.key);
        changes
    }

    /// Whether a save can be skipped: no record but the clock has changed, and nothing is due.
    pub fn is_at_rest(&self) -> bool {
        self.changed.is_empty() && self.changed_trains.is_empty() && self.agenda.is_empty()
    }

    /// Every record, in key order, as for a copy. What counts as changed stays so.
    pub fn records(&self) -> Vec<(RecordKey, Vec<u8>)> {
        let keys = (self.track.chunks().map(RecordKey::Track))
            .chain(self.carts.keys().copied().map(RecordKey::Cart))
            .chain(self.kept_chunks().map(RecordKey::Kept))
            .chain([RecordKey::Clock]);
        let changes = keys.map(|key| Change { key, record: self.write(key) });
        let changes = changes.chain(self.trains.iter().map(|(_, train)| self.write_train(train)));
        let mut records: Vec<_> =
            changes.filter_map(|change| Some((change.key, change.record?))).collect();
        records.sort_by_key(|&(key, _)| key);
        records
    }

    /// A train's key comes here only once the train is gone.
    fn write(&self, key: RecordKey) -> Option<Vec<u8>> {
        match key {
            RecordKey::Clock => {
                let (now, last_serial) = (self.now, self.last_serial);
                Some(seal(key, &ClockRecord { now, last_serial, events: events(&self.events) }))
            }
            RecordKey::Track(chunk) => self.track_record(chunk).map(|record| seal(key, &record)),
            RecordKey::Cart(cart) => self.cart_record(cart).map(|record| seal(key, &record)),
            RecordKey::Kept(chunk) => self.kept.get(&chunk).map(|kept| seal(key, &events(kept))),
            RecordKey::Train(_) => None,
        }
    }

    fn track_record(&self, chunk: ChunkPos) -> Option<TrackRecord> {
        let mut names = Vec::new();
        let rails = self.track.cells_in(chunk).map(|(pos, cell)| RailEntry {
            pos: pos.to_array(),
            kind: kind_code(&cell.rail.kind, &mut names),
            shape: code(&SHAPES, cell.rail.shape),
            powered: cell.rail.powered,
            watched: cell.watched,
            solid: cell.solid,
        });
        let rails: Vec<_> = rails.collect();
        (!rails.is_empty()).then_some(TrackRecord { names, rails })
    }

    fn cart_record(&self, cart: Uuid) -> Option<CartRecord> {
        let (record, state) = (self.record(cart)?, self.cart(cart)?);
        Some(CartRecord {
            cart_type: record.cart_type.to_string(),
            payload: record.payload.to_vec(),
            sequence: record.sequence,
            rider: record.rider.map(|rider| rider.as_u128()),
            carrier: record.carrier.map(|carrier| carrier.as_u128()),
            position: state.place.position.into(),
            facing: state.place.facing.into(),
            velocity: state.velocity.into(),
            fuel: nanos_of(state.fuel),
        })
    }

    fn write_train(&self, train: &Train) -> Change {
        let (passages, origin) = rails_under(train, &self.track);
        let passages = passages.iter().map(|passage| PassageEntry {
            pos: passage.pos.to_array(),
            from: passage.from as u8,
            to: passage.to as u8,
            rise: passage.rise,
            cut: passage.cut,
        });
        let cars = train.cars.iter().map(|car| CarEntry {
            cart: car.cart.as_u128(),
            at: car.at - origin,
            spacing: if car.cart == train.lead().cart { 0 } else { car.spacing },
            overhang: car.overhang,
            fuel: car.fuel,
            control: code(&CONTROLS, car.control),
            backwards: car.backwards,
            inside: car.inside.map(|pos| pos.to_array()),
        });
        let record = TrainRecord {
            since: train.since,
            speed: train.speed,
            speed_limit: train.speed_limit,
            pace: code(&PACES, train.pace),
            dormant: train.dormant,
            leaning: train.leaning,
            jolt_tick: train.jolts.0,
            jolts: train.jolts.1,
            passages: passages.collect(),
            cars: cars.collect(),
        };
        let key = RecordKey::Train(train.serial);
        Change { key, record: Some(seal(key, &record)) }
    }
}

/// Those of `events` that are for blocks.
fn events(events: &[Event]) -> EventsRecord {
    let mut names = Vec::new();
    let entries = events.iter().filter_map(|event| {
        let what = match &event.kind {
            EventKind::Entered { rail, powered, .. } => {
                What::Entered { kind: kind_code(rail, &mut names), powered: *powered }
            }
            EventKind::Missed { passes, .. } => What::Missed { passes: *passes },
            _ => What::Left,
        };
        let pos = event.kind.block()?.to_array();
        Some(EventEntry { time: nanos_of(event.time), cart: event.cart.as_u128(), pos, what })
    });
    EventsRecord { events: entries.collect(), names }
}

fn code<T: PartialEq>(table: &[T], value: T) -> u8 {
    table.iter().position(|entry| *entry == value).expect("the tables are complete") as u8
}

fn kind_code(kind: &RailKind, names: &mut Vec<String>) -> u32 {
    match kind {
        RailKind::Standard => 0,
        RailKind::Powered => 1,
        RailKind::Detector => 2,
        RailKind::Activator => 3,
        RailKind::Custom(key) => {
            let place = names.iter().position(|name| name == key.as_str()).unwrap_or_else(|| {
                names.push(key.to_string());
                names.len() - 1
            });
            FIRST_CUSTOM + place as u32
        }
    }
}

fn seal(
    key: RecordKey,
    record: &impl for<'a> Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, Panic>>,
) -> Vec<u8> {
    let Ok(body) = rkyv::to_bytes::<Panic>(record);
    envelope::seal(key, &body)
}
