//! The state of one dimension, and how trains join and leave it.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use foldhash::HashMap;
use keel_model::Uuid;
use keel_voxel::ChunkPos;

use crate::{
    Cart, Catalog, Event, RailError, RecordKey, Rules,
    agenda::Agenda,
    arena::Arena,
    carts::Home,
    track::{Claim, Track},
    train::{Piece, Train, TrainId},
    units::Nanos,
};

/// The track, carts and trains of one dimension.
///
/// A train has no name of its own: any of its carts stands for it.
#[derive(Clone, Debug)]
pub struct Rails {
    pub(crate) now: Nanos,
    pub(crate) track: Track,
    pub(crate) carts: HashMap<Uuid, Cart>,
    pub(crate) trains: Arena<Train>,
    pub(crate) last_serial: u64,
    pub(crate) derailed: BTreeSet<(ChunkPos, Uuid)>,
    pub(crate) agenda: Agenda,
    pub(crate) events: Vec<Event>,
    pub(crate) kept: BTreeMap<ChunkPos, Vec<Event>>,
    /// The records to save, but for the clock and the trains that still exist.
    pub(crate) changed: BTreeSet<RecordKey>,
    pub(crate) changed_trains: BTreeSet<TrainId>,
}

impl Rails {
    /// A dimension without track, at time zero.
    pub fn new(rules: Rules, catalog: Catalog) -> Result<Self, RailError> {
        rules.check()?;
        Ok(Self {
            now: 0,
            track: Track::new(rules, catalog),
            carts: HashMap::default(),
            trains: Arena::default(),
            last_serial: 0,
            derailed: BTreeSet::new(),
            agenda: Agenda::default(),
            events: Vec::new(),
            kept: BTreeMap::new(),
            changed: BTreeSet::new(),
            changed_trains: BTreeSet::new(),
        })
    }

    /// The simulated time: the sum of every [`advance`](Self::advance), across restarts.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.now)
    }

    /// The numbers in force.
    pub fn rules(&self) -> &Rules {
        &self.track.rules
    }

    /// The registered cart types and custom rails.
    pub fn catalog(&self) -> &Catalog {
        &self.track.catalog
    }

    /// Changes the rules and the catalog from now on, at a cost that follows the number of carts.
    /// Trains stop or resume as their carts' types go or come.
    pub fn reconfigure(&mut self, rules: Rules, catalog: Catalog) -> Result<(), RailError> {
        rules.check()?;
        let segments = self.track.segments.iter().map(|(id, _)| id).collect();
        self.relay(segments, |track| (track.rules, track.catalog) = (rules, catalog));
        Ok(())
    }

    pub(crate) fn train_of(&self, cart: Uuid) -> Result<TrainId, RailError> {
        match self.record(cart).ok_or(RailError::NoCart(cart))?.home {
            Home::Train(id) => Ok(id),
            Home::Derailed(_) => Err(RailError::Derailed(cart)),
        }
    }

    /// Puts a train on the track under a new serial.
    pub(crate) fn add_train(&mut self, train: Train) -> TrainId {
        self.last_serial += 1;
        let (serial, since) = (self.last_serial, self.now);
        self.insert_train(Train { serial, since, changed: false, saved: false, ..train })
    }

    pub(crate) fn insert_train(&mut self, mut train: Train) -> TrainId {
        let id = self.trains.next_id();
        train.dormant = false;
        for car in &mut train.cars {
            let cart = self.carts.get_mut(&car.cart).expect("every car has a cart");
            cart.home = Home::Train(id);
            match self.track.catalog.cart_type(cart.cart_type()) {
                Some(cart_type) => car.mass = cart_type.mass,
                None => train.dormant = true,
            }
        }
        train.pieces.iter().for_each(|piece| claim(&mut self.track, id, piece));
        self.trains.insert(train);
        self.replan(id);
        id
    }

    /// Takes a train off the track, as it is now. Its carts must be given new homes.
    pub(crate) fn remove_train(&mut self, id: TrainId) -> Train {
        self.catch_up(id);
        let train = self.trains.remove(id);
        train.pieces.iter().for_each(|piece| release(&mut self.track, id, piece));
        self.changed_trains.remove(&id);
        if train.saved {
            self.changed.insert(RecordKey::Train(train.serial));
        }
        train
    }

    /// A copy of a train as it is now, to try a change on.
    pub(crate) fn draft(&self, id: TrainId) -> Train {
        let mut train = self.trains[id].clone();
        train.catch_up(self.now, |_| {});
        train
    }
}

pub fn claim(track: &mut Track, id: TrainId, piece: &Piece) {
    track.segments[piece.segment].claims.push(Claim::new(id));
}

pub fn release(track: &mut Track, id: TrainId, piece: &Piece) {
    let claims = &mut track.segments[piece.segment].claims;
    let place = claims.iter().position(|claim| claim.train() == id).expect("each piece is claimed");
    claims.swap_remove(place);
}
