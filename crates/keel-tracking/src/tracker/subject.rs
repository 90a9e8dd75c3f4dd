use keel_model::Uuid;

use super::{Record, feed::Feed, interest::Place};
use crate::item::{Item, Slot};

/// A carrier or a record.
pub(super) struct Subject {
    pub body: Body,
    /// Where it is filed on the map.
    pub place: Place,
    /// The peers that track it, in order.
    pub viewers: Vec<usize>,
    /// This tick's items, for every viewer that has had all earlier ones.
    pub update: Vec<u8>,
}

pub(super) enum Body {
    Carrier(Box<Feed>),
    Record(Uuid, Record),
}

impl Subject {
    pub fn feed(&self) -> Option<&Feed> {
        match &self.body {
            Body::Carrier(feed) => Some(feed),
            Body::Record(..) => None,
        }
    }

    pub fn introduction(&self, slot: Slot) -> Vec<u8> {
        let item = match &self.body {
            Body::Carrier(feed) => Item::Carrier(feed.identity.clone()),
            Body::Record(uuid, record) => Item::Record { uuid: *uuid, kind: record.kind },
        };
        item.encode(slot)
    }

    pub fn add_viewer(&mut self, peer: usize) {
        self.viewers.insert(self.viewers.partition_point(|&other| other < peer), peer);
    }

    pub fn remove_viewer(&mut self, peer: usize) {
        self.viewers.retain(|&other| other != peer);
        if let (Body::Carrier(feed), []) = (&mut self.body, &self.viewers[..]) {
            feed.contents = None;
        }
    }
}
