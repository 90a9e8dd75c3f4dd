//! Turns what the host has reported into one update for each subject.

use std::mem;

use keel_model::Uuid;
use keel_voxel::BlockPos;

use super::{
    Record, Source, Tracker,
    contents::Lens,
    feed::Feed,
    interest::{Area, Place},
    subject::{Body, Subject},
};
use crate::{
    Exit,
    item::{Item, Slot},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Any,
    Teleported,
    Removed,
    Cell(BlockPos),
}

impl Tracker {
    pub(super) fn publish(&mut self, source: &dyn Source) {
        let mut changes = mem::take(&mut self.changes);
        changes.sort_unstable();
        changes.dedup();
        for changes in changes.chunk_by(|a, b| a.0 == b.0) {
            self.publish_carrier(changes[0].0, changes, source);
        }
        let lens = Lens { source, config: &self.config, now: self.now };
        self.unsettled.retain(|&slot| {
            let Subject { body: Body::Carrier(feed), update, .. } = &mut self.subjects[slot] else {
                return false;
            };
            let was_updated = !update.is_empty();
            feed.settle((slot, update), lens);
            self.updated.extend((!was_updated && !update.is_empty()).then_some(slot));
            !feed.is_exact()
        });
        for (uuid, record) in mem::take(&mut self.record_changes) {
            self.publish_record(uuid, record);
        }
    }

    fn publish_carrier(&mut self, uuid: Uuid, changes: &[(Uuid, Change)], source: &dyn Source) {
        let (carrier, has) = (source.carrier(uuid), |it| changes.contains(&(uuid, it)));
        if let Some(&slot) = self.carriers.get(&uuid) {
            let Subject { body, update, place, .. } = &mut self.subjects[slot];
            let Body::Carrier(feed) = body else { return };
            if let Some(carrier) = carrier.filter(|carrier| feed.is_followed_by(carrier)) {
                let positions = changes.iter().filter_map(|&(_, change)| match change {
                    Change::Cell(pos) => Some(pos),
                    _ => None,
                });
                let lens = Lens { source, config: &self.config, now: self.now };
                let was_exact = feed.is_exact();
                feed.follow((slot, update), carrier, positions, has(Change::Teleported), lens);
                self.updated.extend((!update.is_empty()).then_some(slot));
                self.unsettled.extend((was_exact && !feed.is_exact()).then_some(slot));
                let area = feed.area();
                if !place.is_near(&area) {
                    let place = Place::around(place.dimension.clone(), area);
                    self.refile(slot, place);
                    self.refile_riders(uuid);
                }
                return;
            }
            let generation = carrier.map(|carrier| carrier.identity().generation);
            let is_removed =
                generation.map_or(has(Change::Removed), |it| it > feed.identity.generation);
            self.carriers.remove(&uuid);
            self.unsettled.remove(&slot);
            self.retire(slot, if is_removed { Exit::Removed } else { Exit::OutOfView });
        }
        // The riders of a carrier that has gone stay where it was until the host moves them.
        if let Some(carrier) = carrier {
            let feed = Box::new(Feed::new(carrier, self.now));
            let place = Place::around(feed.identity.dimension.clone(), feed.area());
            let slot = self.file(Body::Carrier(feed), place);
            self.carriers.insert(uuid, slot);
            self.refile_riders(uuid);
        }
    }

    fn publish_record(&mut self, uuid: Uuid, record: Option<Record>) {
        if let Some(&slot) = self.records.get(&uuid) {
            let Subject { body, update, viewers, .. } = &mut self.subjects[slot];
            let Body::Record(_, old) = body else { return };
            if let Some(carrier) = old.carrier {
                self.riders.remove(&(carrier, slot));
            }
            if let Some(new) = record.as_ref().filter(|new| new.kind == old.kind) {
                if new.carrier != old.carrier {
                    // A rider must not step ashore before the posts that bring the shore.
                    for &index in &*viewers {
                        self.peers[index].hold(slot, self.now);
                    }
                } else if new.data != old.data {
                    Item::Data(&new.data).put(slot, update);
                    self.updated.push(slot);
                }
                *old = new.clone();
                self.riders.extend(new.carrier.map(|carrier| (carrier, slot)));
                let (place, filed) = (self.place_of(new), &self.subjects[slot].place);
                if !filed.resembles(&place) {
                    self.refile(slot, place);
                }
                return;
            }
            self.records.remove(&uuid);
            self.retire(slot, Exit::Removed);
        }
        if let Some(record) = record {
            let (place, carrier) = (self.place_of(&record), record.carrier);
            let slot = self.file(Body::Record(uuid, record), place);
            self.records.insert(uuid, slot);
            self.riders.extend(carrier.map(|carrier| (carrier, slot)));
        }
    }

    fn place_of(&self, record: &Record) -> Place {
        match record.carrier.and_then(|carrier| self.carriers.get(&carrier)) {
            Some(&carrier) => self.subjects[carrier].place.clone(),
            None => Place::around(record.dimension.clone(), Area::at(record.position)),
        }
    }

    fn refile_riders(&mut self, carrier: Uuid) {
        let riders = self.riders.range((carrier, 0)..=(carrier, Slot::MAX));
        for slot in Vec::from_iter(riders.map(|&(_, slot)| slot)) {
            self.refile(slot, self.subjects[self.carriers[&carrier]].place.clone());
        }
    }
}
