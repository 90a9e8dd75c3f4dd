//! Track and carts. `keel-rails` moves them; this keeps them in step with the host's blocks, items
//! and saves.

mod cargo;
mod cart;
mod derailed;
mod following;
mod laying;
mod orders;
mod records;
mod running;

use std::{collections::BTreeMap, time::Duration};

use keel_model::{Bytes, Uuid};
use keel_rails::{Catalog, Rail, RailError, Rails};
use keel_voxel::{Key, StateId};

pub(crate) use self::running::Steering;
pub use self::{
    cart::{Cart, NewCart},
    following::BlockEdits,
    orders::CartOrder,
};
use crate::{Refusal, Server, carriage::Roster, transaction::Undo};

/// What the game knows of rails and carts: see [`Content::rails`](crate::Content::rails).
pub trait RailContent {
    /// Its cart types and custom rails. A type's key is also that of its item. It is read when a
    /// dimension's rails are loaded or first laid.
    fn catalog(&self) -> &Catalog;

    /// The track that a block is, if any.
    fn rail(&self, state: StateId) -> Option<Rail>;

    /// The block that is this track, if there is one.
    fn state(&self, rail: &Rail) -> Option<StateId>;

    /// Whether a block at the end of a rail stops carts.
    fn stops_carts(&self, state: StateId) -> bool;
}

/// The dimensions that have ever had track.
#[derive(Default)]
pub(crate) struct Railways(pub BTreeMap<Key, Railway>);

#[derive(Clone)]
pub(crate) struct Railway {
    pub rails: Rails,
    pub roster: Roster,
    /// The cart of each rider.
    riders: BTreeMap<Uuid, Uuid>,
    /// It must be in the next commit.
    pub is_linked: bool,
    /// The tick since which it has had something to save.
    unsaved_since: Option<u64>,
    /// Its clock, as last handed to the store.
    saved_clock: Duration,
}

/// What it takes to undo a request in the rails of one dimension.
pub(crate) enum RailUndo {
    Whole(Option<Box<Railway>>),
    Payload(Uuid, Bytes),
}

impl Railway {
    fn new(rails: Rails) -> Self {
        let rider = |cart| Some((rails.record(cart)?.rider()?, cart));
        let riders = rails.carts().into_iter().filter_map(rider).collect();
        let (roster, saved_clock) = (Roster::of(&rails), rails.now());
        let mut railway =
            Self { rails, roster, riders, is_linked: false, unsaved_since: None, saved_clock };
        railway.review_carriages();
        railway
    }

    /// Empties a cart's seat.
    fn unseat(&mut self, cart: Uuid) {
        if let Some(rider) = self.rails.record(cart).and_then(|record| record.rider()) {
            self.riders.remove(&rider);
            self.is_linked |= self.rails.set_rider(cart, None).is_ok();
        }
    }
}

impl Railways {
    /// The dimension of a cart, and its rails.
    pub fn of(&self, cart: Uuid) -> Result<(&Key, &Railway), Refusal> {
        let found = self.0.iter().find(|(_, railway)| railway.rails.record(cart).is_some());
        Ok(found.ok_or(RailError::NoCart(cart))?)
    }

    pub fn of_mut(&mut self, cart: Uuid) -> Result<&mut Railway, Refusal> {
        let found = self.0.values_mut().find(|railway| railway.rails.record(cart).is_some());
        Ok(found.ok_or(RailError::NoCart(cart))?)
    }

    pub fn undo(&mut self, dimension: Key, undo: RailUndo) {
        match undo {
            RailUndo::Whole(Some(railway)) => _ = self.0.insert(dimension, *railway),
            RailUndo::Whole(None) => _ = self.0.remove(&dimension),
            RailUndo::Payload(cart, payload) => {
                _ = self.of_mut(cart).map(|railway| railway.rails.set_payload(cart, payload));
            }
        }
    }
}

impl Server {
    /// The track, carts and trains of a dimension, if it has ever had any.
    pub fn rails(&self, dimension: &Key) -> Option<&Rails> {
        self.railways.0.get(dimension).map(|railway| &railway.rails)
    }

    /// Lets the open savepoint, if there is one, undo any change to a dimension's rails. An edit
    /// can part trains and derail carts, so that takes a copy. Without a savepoint of its caller's,
    /// a request needs none, as long as the change to the rails is its last step.
    pub(crate) fn guard_rails(&mut self, dimension: &Key) {
        let is_copy =
            |undo: &Undo| matches!(undo, Undo::Rails(it, RailUndo::Whole(_)) if it == dimension);
        if self.log.innermost().is_some_and(|undos| !undos.iter().any(is_copy)) {
            let copy = self.railways.0.get(dimension).cloned().map(Box::new);
            self.log.undo.push(Undo::Rails(dimension.clone(), RailUndo::Whole(copy)));
        }
    }
}
