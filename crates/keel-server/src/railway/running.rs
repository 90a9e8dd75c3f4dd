//! The rails' share of a tick.

use std::time::Duration;

use keel_rails::{Approach, EventKind, RailHook, RailKind, Side};
use keel_residency::ChunkStatus;
use keel_voxel::Key;

use crate::{Host, Server, TickReport};

impl Server {
    /// The time that passes for carts in one tick.
    pub const TICK: Duration = Duration::from_millis(50);

    /// Moves the carts of every dimension that is running.
    pub(crate) fn advance_rails(&mut self, host: &mut dyn Host) {
        self.follow_blocks(host);
        for (dimension, railway) in &mut self.railways.0 {
            if railway.rails.cart_count() > 0 && host.world(dimension).is_some() {
                railway.rails.advance(Self::TICK, &mut Steering { host, dimension });
            }
        }
        self.move_derailed_carts(host);
    }

    /// Calls the host's handlers, now that nothing more moves in this tick.
    pub(crate) fn deliver_cart_events(&mut self, host: &mut dyn Host, report: &mut TickReport) {
        for (dimension, railway) in &mut self.railways.0 {
            // An activator acts on the cart and not on its block, so it does not wait for a chunk.
            let activations = railway.rails.new_events().iter().filter_map(|it| match it.kind {
                // Its power may have changed since a cart was put on it between ticks.
                EventKind::Entered { rail: RailKind::Activator, pos, .. } => {
                    Some((it.cart, railway.rails.rail(pos)?.powered))
                }
                _ => None,
            });
            for (cart, powered) in Vec::from_iter(activations) {
                railway.activate(cart, powered);
            }
            let rails = &mut railway.rails;
            let is_ready = |chunk| host.status(dimension, chunk) == ChunkStatus::Ticking;
            let woken = Vec::from_iter(rails.kept_chunks().filter(|&chunk| is_ready(chunk)));
            let mut events = Vec::from_iter(woken.into_iter().flat_map(|it| rails.take_kept(it)));
            events.sort_by_key(|event| event.time);
            events.extend(rails.take_events(is_ready));
            report.cart_events.extend(events.into_iter().map(|it| (dimension.clone(), it)));
        }
        for (dimension, event) in &report.cart_events {
            host.cart_event(self, dimension, event);
        }
        if !report.cart_events.is_empty() {
            self.follow_blocks(host);
        }
    }
}

pub(crate) struct Steering<'a> {
    pub host: &'a mut dyn Host,
    pub dimension: &'a Key,
}

impl RailHook for Steering<'_> {
    fn next_direction(&mut self, approach: &Approach<'_>) -> Option<Side> {
        self.host.next_direction(self.dimension, approach)
    }
}
