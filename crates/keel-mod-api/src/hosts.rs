//! The game, as each kind of callback is lent it.

use std::cell::RefCell;

use crate::{
    NearbyBlock, Position, Result,
    terrain::{ReadError, ReadResult, RegionQuery, Stamp},
    wire::Calls,
};

/// The game, for reading. Handles take it as their first argument.
pub trait Host {
    /// Makes a call of the catalog. Handles do this for you.
    #[doc(hidden)]
    fn call<T>(&self, call: impl FnOnce(&mut dyn Calls) -> T) -> T;

    /// Writes a line to the game's log, under the mod's name.
    fn log(&self, line: &str) {
        self.call(|calls| calls.log(line));
    }

    /// The latest sample of a box of terrain, unless `after` is its stamp. See [`terrain`](crate::terrain).
    fn read_region(
        &self,
        query: RegionQuery,
        after: Option<Stamp>,
    ) -> Result<ReadResult, ReadError> {
        self.call(|calls| calls.read_region(query, after))
    }

    /// Up to `limit` loaded blocks within `range` that have one of these `namespace:block` names,
    /// nearest first. A new search has found nothing yet. See [`terrain`](crate::terrain).
    fn find_blocks(
        &self,
        names: &[&str],
        range: f32,
        limit: u32,
    ) -> Result<Vec<Position>, ReadError> {
        let names = Vec::from_iter(names.iter().map(|&name| name.to_owned()));
        self.call(|calls| calls.find_blocks(&names, range, limit))
    }
}

/// The server, for reading and writing, during one callback.
pub struct ServerHost<'a>(pub(crate) RefCell<&'a mut dyn Calls>);

/// What one player's client knows, during one callback. It cannot write.
pub struct ClientHost<'a>(pub(crate) RefCell<&'a mut dyn Calls>);

/// All that an inside shape may depend on, besides its query. It cannot write.
pub struct InsideView<'a>(pub(crate) RefCell<&'a mut dyn Calls>);

impl Host for ServerHost<'_> {
    #[inline]
    fn call<T>(&self, call: impl FnOnce(&mut dyn Calls) -> T) -> T {
        call(*self.0.borrow_mut())
    }
}

impl Host for ClientHost<'_> {
    #[inline]
    fn call<T>(&self, call: impl FnOnce(&mut dyn Calls) -> T) -> T {
        call(*self.0.borrow_mut())
    }
}

impl InsideView<'_> {
    /// What is at a position in the query's grid, with `None` for air. It loads nothing. A block
    /// that is not loaded is refused, and so is a read past the budget.
    pub fn block(&self, position: Position) -> Result<Option<NearbyBlock>> {
        self.0.borrow_mut().nearby(position)
    }

    /// Makes a call of the catalog, all of which but `nearby` and `log` are refused.
    #[doc(hidden)]
    pub fn call<T>(&self, call: impl FnOnce(&mut dyn Calls) -> T) -> T {
        call(*self.0.borrow_mut())
    }
}
