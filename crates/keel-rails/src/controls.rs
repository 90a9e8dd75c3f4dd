//! What the host can do to a train.

use std::time::Duration;

use keel_model::{Uuid, Vec3};

use crate::{
    MAX_OVERHANG, RailError, Rails, Rules,
    carts::Home,
    error::in_range,
    train::Train,
    units::{length, nanos_of},
};

/// The most fuel that a cart holds.
pub const MAX_FUEL: Duration = Duration::from_hours(24);

/// What a rider is doing. It lasts until it is changed or the cart derails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Control {
    /// Nothing.
    #[default]
    Coast,
    /// Driving the way that the train is going, or last went: see [`Rails::aim`].
    Forward,
    /// Braking.
    Brake,
}

impl Rails {
    /// Sets a cart's control. It needs no rider, as a carriage's driver stands on its deck.
    pub fn set_control(&mut self, cart: Uuid, control: Control) -> Result<(), RailError> {
        let train = &self.trains[self.train_of(cart)?];
        if train.cars[train.index_of(cart)].control == control {
            return Ok(());
        }
        self.edit_train(cart, |train, car, _| train.cars[car].control = control)
    }

    /// Sets the speed of a cart's train, which is positive the way that the cart faces, and is
    /// cut to the top speed. Zero stops the train dead, until a force moves it again.
    pub fn set_speed(&mut self, cart: Uuid, speed: f64) -> Result<(), RailError> {
        in_range("a speed", speed, -Rules::MOST, Rules::MOST)?;
        self.edit_train(cart, |train, car, rules| {
            train.set_velocity(if train.cars[car].backwards { -speed } else { speed }, rules);
        })
    }

    /// Adds to the speed of a cart's train the part of `velocity` that lies along the cart,
    /// shared over the train's mass.
    pub fn push(&mut self, cart: Uuid, velocity: Vec3) -> Result<(), RailError> {
        in_range("a push", velocity.norm(), 0.0, Rules::MOST)?;
        let along = self.heading(cart)?.dot(&velocity);
        self.edit_train(cart, |train, car, rules| {
            train.set_velocity(train.speed + along * train.cars[car].mass / train.mass(), rules);
        })
    }

    /// Makes a still train's riders and furnaces drive it the way that is nearer to `direction`.
    /// A moving train takes no notice.
    pub fn aim(&mut self, cart: Uuid, direction: Vec3) -> Result<(), RailError> {
        let train = &self.trains[self.train_of(cart)?];
        if train.speed_after(train.elapsed(self.now)) == 0.0
            && self.heading(cart)?.dot(&direction) < 0.0
        {
            self.edit_train(cart, |train, _, _| train.turn_round())?;
        }
        Ok(())
    }

    /// Caps the speed of a cart's train, at once and until `None` lifts the cap.
    pub fn set_speed_limit(&mut self, cart: Uuid, limit: Option<f64>) -> Result<(), RailError> {
        let limit = limit.unwrap_or(Rules::MOST);
        in_range("a speed limit", limit, 0.0, Rules::MOST)?;
        if self.trains[self.train_of(cart)?].speed_limit == limit {
            return Ok(());
        }
        self.edit_train(cart, |train, _, _| train.speed_limit = limit)
    }

    /// Adds to the time for which a furnace cart burns, up to [`MAX_FUEL`]. Fuel burns whether or
    /// not the cart moves or has an entity, but not while it is paused or derailed.
    pub fn add_fuel(&mut self, cart: Uuid, fuel: Duration) -> Result<(), RailError> {
        if !self.type_of(cart)?.burns_fuel {
            return Err(RailError::NoFurnace(cart));
        }
        let total = self.cart(cart).ok_or(RailError::NoCart(cart))?.fuel.saturating_add(fuel);
        in_range("the seconds of fuel", total.as_secs_f64(), 0.0, MAX_FUEL.as_secs_f64())?;
        if let Home::Derailed(loose) = &mut self.edit_record(cart)?.home {
            loose.fuel = nanos_of(total);
            return Ok(());
        }
        self.edit_train(cart, |train, car, _| train.cars[car].fuel = nanos_of(total))
    }

    /// Sets how far a cart's body reaches from its centre when it is at an end of its train: from
    /// 0.5, as it starts, to [`MAX_OVERHANG`]. Other trains and walls meet it there.
    pub fn set_overhang(&mut self, cart: Uuid, blocks: f64) -> Result<(), RailError> {
        in_range("an overhang", blocks, 0.5, MAX_OVERHANG)?;
        let id = self.train_of(cart)?;
        let car = self.trains[id].index_of(cart);
        if self.trains[id].cars[car].overhang == length(blocks) {
            return Ok(());
        }
        let mut train = self.draft(id);
        train.cars[car].overhang = length(blocks);
        self.cover(&mut train);
        if !self.has_room(&train, &[id]) {
            return Err(RailError::NoRoom);
        }
        self.remove_train(id);
        self.add_part(&train, &train.cars);
        Ok(())
    }

    fn heading(&self, cart: Uuid) -> Result<Vec3, RailError> {
        self.train_of(cart)?;
        self.cart(cart).map(|state| state.heading()).ok_or(RailError::NoCart(cart))
    }

    /// Changes a cart's train from now on. `edit` also gets the cart's place in it.
    pub(crate) fn edit_train(
        &mut self,
        cart: Uuid,
        edit: impl FnOnce(&mut Train, usize, &Rules),
    ) -> Result<(), RailError> {
        let id = self.train_of(cart)?;
        self.catch_up(id);
        let train = &mut self.trains[id];
        let car = train.index_of(cart);
        train.leaning = false;
        edit(train, car, &self.track.rules);
        self.replan(id);
        Ok(())
    }
}
