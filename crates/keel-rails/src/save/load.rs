//! Rebuilding a dimension from untrusted records.

use std::collections::BTreeMap;

use keel_model::Uuid;

use super::{DecodeError, RecordKey, read};
use crate::{Catalog, Rails, Rules, carts::Home, relay::lay, track::Passage, train::Train};

/// A dimension as it was saved, less what was damaged.
#[derive(Debug)]
pub struct Loaded {
    /// What could be loaded.
    pub rails: Rails,
    /// The records that could not, in key order. Set their bytes aside before the next save, which
    /// may write over them.
    pub damaged: Vec<Damage>,
}

/// A record that was left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Damage {
    /// Which.
    pub key: RecordKey,
    /// Why.
    pub error: DecodeError,
}

impl Rails {
    /// Loads the newest version of each record, given in any order. With the same rules and
    /// catalog, all that follows is bit for bit what it would have been without the restart.
    ///
    /// A damaged record costs only what was in it: carts whose train or track is lost are
    /// derailed, with their payloads. A cart of an unknown type is kept whole, and its train
    /// stands still. Only bad rules, or a record of another format version, fail the whole load.
    pub fn load<B: AsRef<[u8]>>(
        rules: Rules,
        catalog: Catalog,
        records: impl IntoIterator<Item = (RecordKey, B)>,
    ) -> Result<Loaded, DecodeError> {
        let (mut rails, mut damaged) = (Self::new(rules, catalog)?, Vec::new());
        // Key order puts each record after those that it refers to.
        let records: BTreeMap<_, _> = records.into_iter().collect();
        let mut trains = Vec::new();
        for (&key, bytes) in &records {
            match rails.read(key, bytes.as_ref(), &mut trains) {
                Err(error @ DecodeError::UnsupportedVersion(_)) => return Err(error),
                Err(error) => damaged.push(Damage { key, error }),
                Ok(()) => {}
            }
        }
        for (train, passages) in trains {
            rails.restore(train, &passages);
        }
        for (&cart, record) in &rails.carts {
            if let Home::Derailed(loose) = &record.home {
                rails.derailed.insert((loose.chunk(), cart));
            }
        }
        Ok(Loaded { rails, damaged })
    }

    fn read(
        &mut self,
        key: RecordKey,
        bytes: &[u8],
        trains: &mut Vec<(Train, Vec<Passage>)>,
    ) -> Result<(), DecodeError> {
        let body = super::envelope::open(key, bytes)?;
        match key {
            RecordKey::Clock => (self.now, self.last_serial, self.events) = read::clock(body)?,
            RecordKey::Track(chunk) => {
                for (pos, cell) in read::track(chunk, body)? {
                    self.track.set(pos, Some(cell));
                }
            }
            RecordKey::Cart(cart) => drop(self.carts.insert(cart, read::cart(body)?)),
            RecordKey::Train(serial) => {
                let (train, passages) = read::train(serial, body)?;
                // These matter only if the clock's record is lost.
                self.now = self.now.max(train.since);
                self.last_serial = self.last_serial.max(serial);
                trains.push((train, passages));
            }
            RecordKey::Kept(chunk) => drop(self.kept.insert(chunk, read::kept(chunk, body)?)),
        }
        Ok(())
    }

    fn restore(&mut self, mut train: Train, passages: &[Passage]) {
        let (key, cars) = (RecordKey::Train(train.serial), train.cars.len());
        let is_spare = |cart: Uuid| {
            self.record(cart).is_some_and(|cart| matches!(cart.home, Home::Derailed(_)))
        };
        let (present, lost): (Vec<_>, Vec<_>) =
            train.cars.iter().cloned().partition(|car| is_spare(car.cart));
        lost.iter().for_each(|car| self.report_left(car));
        let dormant = present.iter().any(|car| self.type_of(car.cart).is_err());
        train.cars = present.into_iter().collect();
        let was_dormant = train.dormant;
        let mut laid = lay(&mut self.track, train, passages);
        if let [whole] = &mut laid.parts[..]
            && whole.cars.len() == cars
        {
            if dormant == was_dormant {
                self.cover(whole);
                // Marked as changed already, it is not listed as such.
                let id = self.insert_train(Train { changed: true, saved: true, ..whole.clone() });
                self.trains[id].changed = false;
                return;
            }
            // It stops, or sets off again, from where it is at the time of the save.
            whole.make_plan(&self.track);
            whole.catch_up(self.now, |_| {});
        }
        self.changed.insert(key);
        self.set_down(laid);
    }
}
