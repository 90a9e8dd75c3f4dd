//! Items, fluid and energy. What a callback takes from one holder and gives to another is saved in
//! one commit.

use crate::{Fluid, Goods, Holder, Host, Result, ServerHost, Stack};

/// The item slots of a block, a cart or a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Items(pub(crate) Holder);

/// The fluid of a block. One with no capacity for it takes and gives none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tank(pub(crate) Holder);

/// The energy of a block. One with no capacity for it takes and gives none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Energy(pub(crate) Holder);

impl Items {
    /// What each slot holds.
    pub fn slots(self, host: &impl Host) -> Result<Vec<Option<Stack>>> {
        host.call(|calls| calls.items_in(self.0))
    }

    /// Makes up to `most` plain items, and tells how many fitted. Any `namespace:path` names an item.
    pub fn insert(self, host: &mut ServerHost, item: &str, most: u32) -> Result<u32> {
        host.call(|calls| calls.insert_items(self.0, item, most))
    }

    /// Uses up to `most` plain items, and tells how many there were.
    pub fn extract(self, host: &mut ServerHost, item: &str, most: u32) -> Result<u32> {
        host.call(|calls| calls.extract_items(self.0, item, most))
    }

    /// Moves up to `most` items of any kinds, with their data, and tells how many moved.
    pub fn move_to(self, host: &mut ServerHost, target: Self, most: u32) -> Result<u32> {
        let moved =
            host.call(|calls| calls.move_goods(Goods::Items, self.0, target.0, most.into()));
        moved.map(|moved| moved as u32)
    }
}

impl Tank {
    /// What it holds.
    pub fn held(self, host: &impl Host) -> Result<Option<Fluid>> {
        host.call(|calls| calls.fluid_in(self.0))
    }

    /// Makes as much of `fluid` as fits, and tells how much that was. Fluids do not mix.
    pub fn insert(self, host: &mut ServerHost, fluid: &Fluid) -> Result<u64> {
        host.call(|calls| calls.insert_fluid(self.0, fluid))
    }

    /// Uses up to `most` of whichever fluid is there.
    pub fn extract(self, host: &mut ServerHost, most: u64) -> Result<Option<Fluid>> {
        host.call(|calls| calls.extract_fluid(self.0, most))
    }

    /// Moves up to `most`, and tells how much moved.
    pub fn move_to(self, host: &mut ServerHost, target: Self, most: u64) -> Result<u64> {
        host.call(|calls| calls.move_goods(Goods::Fluid, self.0, target.0, most))
    }
}

impl Energy {
    /// How much it holds.
    pub fn held(self, host: &impl Host) -> Result<u64> {
        host.call(|calls| calls.energy_in(self.0))
    }

    /// Makes up to `most`, and tells how much fitted.
    pub fn insert(self, host: &mut ServerHost, most: u64) -> Result<u64> {
        host.call(|calls| calls.insert_energy(self.0, most))
    }

    /// Uses up to `most`, and tells how much there was.
    pub fn extract(self, host: &mut ServerHost, most: u64) -> Result<u64> {
        host.call(|calls| calls.extract_energy(self.0, most))
    }

    /// Moves up to `most`, and tells how much moved.
    pub fn move_to(self, host: &mut ServerHost, target: Self, most: u64) -> Result<u64> {
        host.call(|calls| calls.move_goods(Goods::Energy, self.0, target.0, most))
    }
}
