use std::collections::BTreeMap;

use keel_voxel::Key;

use crate::{Drive, RailError, error::in_range};

/// What all carts of one type have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CartType {
    /// Its weight in a collision and in its train's acceleration: 0.001 to 1,000,000.
    pub mass: f64,
    /// Whether it takes a rider.
    pub seat: bool,
    /// Whether it takes fuel.
    pub burns_fuel: bool,
    /// The size of its inventory, which the host keeps in the cart's payload.
    pub slots: u16,
    /// Whether the host should have it pick up items.
    pub collects: bool,
}

impl CartType {
    /// Bare wheels, as under a carriage.
    pub const BOGIE: Self =
        Self { mass: 1.0, seat: false, burns_fuel: false, slots: 0, collects: false };
    /// With a seat.
    pub const PLAIN: Self = Self { seat: true, ..Self::BOGIE };
    /// With a chest.
    pub const CHEST: Self = Self { slots: 27, ..Self::BOGIE };
    /// With a hopper.
    pub const HOPPER: Self = Self { slots: 5, collects: true, ..Self::BOGIE };
    /// With a furnace.
    pub const FURNACE: Self = Self { burns_fuel: true, ..Self::BOGIE };
}

/// What a custom rail does, apart from steering.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RailBehaviour {
    /// With power.
    pub on: Drive,
    /// Without.
    pub off: Drive,
    /// Whether placing it can make corners, tees and crosses.
    pub bends: bool,
}

impl RailBehaviour {
    /// That of standard rail, and of a custom rail that the catalog does not have.
    pub const PLAIN: Self = Self { on: Drive::NONE, off: Drive::NONE, bends: true };
}

/// The cart types and custom rails that the game and its mods have registered. It is not saved.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    carts: BTreeMap<Key, CartType>,
    rails: BTreeMap<Key, RailBehaviour>,
}

impl Catalog {
    /// Registers a cart type under a key that is still free.
    pub fn add_cart_type(&mut self, key: Key, cart_type: CartType) -> Result<(), RailError> {
        in_range("a mass", cart_type.mass, 1e-3, 1e6)?;
        register(&mut self.carts, key, cart_type)
    }

    /// Registers a custom rail under a key that is still free.
    pub fn add_rail(&mut self, key: Key, behaviour: RailBehaviour) -> Result<(), RailError> {
        behaviour.on.check()?;
        behaviour.off.check()?;
        register(&mut self.rails, key, behaviour)
    }

    /// The cart type of this name.
    pub fn cart_type(&self, key: &Key) -> Option<&CartType> {
        self.carts.get(key)
    }

    /// Every custom rail, in key order.
    pub fn rails(&self) -> impl Iterator<Item = (&Key, &RailBehaviour)> {
        self.rails.iter()
    }

    /// The custom rail of this name.
    pub fn rail(&self, key: &Key) -> Option<&RailBehaviour> {
        self.rails.get(key)
    }
}

fn register<T>(table: &mut BTreeMap<Key, T>, key: Key, value: T) -> Result<(), RailError> {
    if table.contains_key(&key) {
        return Err(RailError::AlreadyRegistered(key));
    }
    table.insert(key, value);
    Ok(())
}
