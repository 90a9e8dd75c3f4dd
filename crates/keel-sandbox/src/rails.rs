//! Rail blocks, and the carts that run on them.

mod blocks;
mod carriages;
mod carts;
mod detectors;
mod entities;
mod hoppers;
mod watch;

pub(crate) use blocks::{JUNCTION, RailBlocks, register_switches};
pub(crate) use entities::SEAT_HEIGHT;
use keel_server::{
    Server,
    rails::{Approach, CartType, Catalog, Event, Side},
};
use keel_voxel::Key;
pub(crate) use watch::TrackWatch;

use crate::{Error, Game, Sandbox};

/// What custom rails do: set [`Game::rail_handler`].
#[expect(unused_variables, reason = "the defaults name their arguments for the documentation")]
pub trait RailHandler: Send + Sync {
    /// See [`Host::next_direction`](keel_server::Host::next_direction).
    fn next_direction(&self, game: &mut Game, dimension: &Key, at: &Approach) -> Option<Side> {
        None
    }

    /// See [`Host::cart_event`](keel_server::Host::cart_event).
    fn cart_event(&self, server: &mut Server, game: &mut Game, dimension: &Key, event: &Event) {}
}

/// The four cart types that every world has.
pub(crate) fn vanilla_carts() -> Catalog {
    let mut catalog = Catalog::default();
    for (name, cart_type) in [
        ("minecraft:minecart", CartType::PLAIN),
        ("minecraft:chest_minecart", CartType::CHEST),
        ("minecraft:hopper_minecart", CartType::HOPPER),
        ("minecraft:furnace_minecart", CartType::FURNACE),
    ] {
        let key = Key::new(name).expect("these names are well formed");
        catalog.add_cart_type(key, cart_type).expect("these types are sound and distinct");
    }
    catalog
}

impl Sandbox {
    /// Takes up the rails that the server has loaded. No rider holds a control across a restart.
    pub(crate) fn open_rails(&mut self) {
        for (key, dimension) in &mut self.game.dimensions {
            let blocks = self.game.catalog.rails.clone();
            dimension.track = TrackWatch::new(blocks, self.server.rails(key).is_some());
        }
        for (rider, _) in Vec::from_iter(self.server.cart_riders()) {
            self.release_controls(rider);
        }
    }

    /// What follows from the carts' moves in this tick.
    pub(crate) fn tick_rails(&mut self) -> Result<(), Error> {
        self.free_seats();
        let running = self.game.dimensions.iter().filter(|(_, it)| it.track.is_laid && !it.parked);
        Vec::from_iter(running.map(|(key, _)| key.clone())).iter().try_for_each(|key| {
            self.check_detectors(key)?;
            self.follow_carts(key)?;
            self.work_hoppers(key)
        })
    }
}
