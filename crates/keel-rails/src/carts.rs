//! Carts as records.

use keel_model::{Bytes, Uuid, Vec3};
use keel_voxel::{BlockPos, Key};

use crate::{
    CartType, EventKind, Place, RailError, Rails, RecordKey, Side,
    derailed::Loose,
    error::in_range,
    track::Passage,
    train::{Car, Piece, Train, TrainId},
    units::Length,
};

/// The longest payload of a cart.
pub const MAX_PAYLOAD_BYTES: usize = 1 << 20;

/// The part of a cart that motion does not change. [`Rails::cart`] gives the rest.
#[derive(Clone, Debug)]
pub struct Cart {
    pub(crate) cart_type: Key,
    pub(crate) payload: Bytes,
    pub(crate) sequence: u64,
    pub(crate) rider: Option<Uuid>,
    pub(crate) carrier: Option<Uuid>,
    pub(crate) home: Home,
}

#[derive(Clone, Debug)]
pub enum Home {
    Train(TrainId),
    Derailed(Box<Loose>),
}

impl Cart {
    /// Its key in the [`Catalog`](crate::Catalog).
    pub fn cart_type(&self) -> &Key {
        &self.cart_type
    }

    /// The host's own data, such as an inventory. It starts empty.
    pub fn payload(&self) -> &Bytes {
        &self.payload
    }

    /// The number of its newest entity. An entity with any other should remove itself.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// Who sits in it.
    pub fn rider(&self) -> Option<Uuid> {
        self.rider
    }

    /// The carrier that it bears.
    pub fn carrier(&self) -> Option<Uuid> {
        self.carrier
    }
}

impl Rails {
    /// Puts a new, still cart in the middle of the rail at `pos`, facing as near to `facing` as
    /// the rail allows.
    pub fn add_cart(
        &mut self,
        cart: Uuid,
        cart_type: &Key,
        pos: BlockPos,
        facing: Side,
    ) -> Result<(), RailError> {
        let mass = self.admit(cart, cart_type)?;
        let shape = self.track.shape(pos).ok_or(RailError::NoRail(pos))?;
        let ways = shape.sides().map(|side| self.track.through(pos, side));
        let passage = ways
            .min_by_key(|way| (way.from != facing.opposite(), way.to != facing))
            .expect("every shape has sides");
        let train = self.lone_train(Car::new(cart, 0, mass), passage, passage.length() / 2)?;
        self.create(cart, cart_type, train.place(&self.track, train.lead().at, false));
        self.add_train(train);
        Ok(())
    }

    /// Removes a cart, on or off the rails, and returns its record. Its train parts there.
    pub fn remove_cart(&mut self, cart: Uuid) -> Result<Cart, RailError> {
        if let Ok(id) = self.train_of(cart) {
            self.derail(id, self.trains[id].index_of(cart));
        }
        let record = self.carts.remove(&cart).ok_or(RailError::NoCart(cart))?;
        if let Home::Derailed(loose) = &record.home {
            self.derailed.remove(&(loose.chunk(), cart));
        }
        self.changed.insert(RecordKey::Cart(cart));
        Ok(record)
    }

    /// A cart's record.
    pub fn record(&self, cart: Uuid) -> Option<&Cart> {
        self.carts.get(&cart)
    }

    /// Replaces the host's data for a cart. It is in the next [`take_changes`](Self::take_changes).
    pub fn set_payload(&mut self, cart: Uuid, payload: Bytes) -> Result<(), RailError> {
        in_range("a payload's bytes", payload.len() as f64, 0.0, MAX_PAYLOAD_BYTES as f64)?;
        self.edit_record(cart).map(|record| record.payload = payload)
    }

    /// Retires a cart's entity, and returns the [sequence number](Cart::sequence) for a new one.
    pub fn respawn(&mut self, cart: Uuid) -> Result<u64, RailError> {
        let record = self.edit_record(cart)?;
        record.sequence = record.sequence.wrapping_add(1);
        Ok(record.sequence)
    }

    /// Seats a rider, or with `None` empties the seat and lets go of the controls.
    pub fn set_rider(&mut self, cart: Uuid, rider: Option<Uuid>) -> Result<(), RailError> {
        if rider.is_some() && !self.type_of(cart)?.seat {
            return Err(RailError::NoSeat(cart));
        }
        self.edit_record(cart)?.rider = rider;
        if rider.is_none() && self.train_of(cart).is_ok() {
            self.set_control(cart, crate::Control::Coast)?;
        }
        Ok(())
    }

    /// Names the carrier that a cart bears. Such a cart's train couples only when told to.
    pub fn set_carrier(&mut self, cart: Uuid, carrier: Option<Uuid>) -> Result<(), RailError> {
        self.edit_record(cart).map(|record| record.carrier = carrier)
    }

    pub(crate) fn edit_record(&mut self, cart: Uuid) -> Result<&mut Cart, RailError> {
        let record = self.carts.get_mut(&cart).ok_or(RailError::NoCart(cart))?;
        self.changed.insert(RecordKey::Cart(cart));
        Ok(record)
    }

    pub(crate) fn type_of(&self, cart: Uuid) -> Result<&CartType, RailError> {
        self.known_type(&self.record(cart).ok_or(RailError::NoCart(cart))?.cart_type)
    }

    fn known_type(&self, key: &Key) -> Result<&CartType, RailError> {
        self.catalog().cart_type(key).ok_or_else(|| RailError::UnknownType(key.clone()))
    }

    /// Checks a new cart, and returns its mass.
    pub(crate) fn admit(&self, cart: Uuid, cart_type: &Key) -> Result<f64, RailError> {
        if self.carts.contains_key(&cart) {
            return Err(RailError::CartExists(cart));
        }
        Ok(self.known_type(cart_type)?.mass)
    }

    /// Makes the record of a cart that is about to join a train.
    pub(crate) fn create(&mut self, cart: Uuid, cart_type: &Key, place: Place) {
        let record = Cart {
            cart_type: cart_type.clone(),
            payload: Bytes::new(),
            sequence: 0,
            rider: None,
            carrier: None,
            home: Home::Derailed(Box::new(Loose { place, velocity: Vec3::zeros(), fuel: 0 })),
        };
        self.carts.insert(cart, record);
        self.changed.insert(RecordKey::Cart(cart));
    }

    /// A draft of one car so far along a passage, if there is room for it.
    pub(crate) fn lone_train(
        &mut self,
        car: Car,
        passage: Passage,
        along: Length,
    ) -> Result<Train, RailError> {
        let (piece, start) = Piece::holding(&mut self.track, passage);
        let mut train = Train::new(self.now);
        train.pieces.push(piece);
        train.cars.push(Car { at: start + along, ..car });
        self.cover(&mut train);
        if self.has_room(&train, &[]) { Ok(train) } else { Err(RailError::NoRoom) }
    }

    /// Reports that a car which is going off the track has left its rail.
    pub(crate) fn report_left(&mut self, car: &Car) {
        if let Some(pos) = car.inside {
            self.report(car.cart, EventKind::Left { pos });
        }
    }
}
