//! A detector rail gives a signal while a cart is on it.

use std::mem;

use keel_residency::ChunkStatus;
use keel_server::{
    Content, Server, World,
    rails::{Event, EventKind, RailKind},
};
use keel_voxel::{BlockPos, Key};

use crate::{Error, Game, Sandbox};

impl Game {
    /// A pass that was kept for later gives a pulse within one tick.
    pub(crate) fn work_detector(&mut self, server: &Server, key: &Key, event: &Event) {
        let Some(pos) = event.kind.block() else { return };
        if !matches!(event.kind, EventKind::Left { .. }) {
            self.set_detector(key, pos, true);
        }
        if !matches!(event.kind, EventKind::Entered { .. }) {
            let carts = server.rails(key).map_or_default(|rails| rails.carts_on(pos));
            self.set_detector(key, pos, carts.iter().any(|&other| other != event.cart));
        }
    }

    /// Does nothing to any other block.
    fn set_detector(&mut self, key: &Key, pos: BlockPos, is_on: bool) {
        let Ok((dimension, catalog)) = self.running_mut(key) else { return };
        let rail = dimension.block(pos).ok().flatten().and_then(|it| catalog.rails.get(it.state));
        if rail.is_some_and(|it| it.kind == RailKind::Detector) && !catalog.is_passive() {
            let powered = [("powered", if is_on { "true" } else { "false" })];
            let switched = dimension.with_machinery(|machinery, level| {
                let rules = <dyn Content>::rules(catalog);
                machinery.edit(level, rules, |level| level.set_properties(pos, &powered))
            });
            switched.expect("a loaded detector has both states");
        }
    }
}

impl Sandbox {
    /// A chunk and the carts are not saved at the same moment, so a crash can leave a detector on
    /// with no cart on it, or off with one.
    pub(super) fn check_detectors(&mut self, key: &Key) -> Result<(), Error> {
        for pos in mem::take(&mut self.game.dimension_mut(key)?.track.detectors) {
            let dimension = self.game.dimension_mut(key)?;
            match dimension.status(pos.chunk()) {
                ChunkStatus::Absent => {}
                ChunkStatus::Loaded => _ = dimension.track.detectors.insert(pos),
                ChunkStatus::Ticking => {
                    let rails = self.server.rails(key);
                    let is_on = rails.is_some_and(|rails| !rails.carts_on(pos).is_empty());
                    self.game.set_detector(key, pos, is_on);
                }
            }
        }
        Ok(())
    }
}
