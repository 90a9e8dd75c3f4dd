//! The callbacks of custom rails.

use std::{collections::VecDeque, sync::Mutex};

use foldhash::HashMap;
use keel_mod_api::{self as api, wire::RailEvent};
use keel_server::{
    Action, Refusal, Server,
    model::Uuid,
    rails::{Approach, Event, EventKind, RailError, RailKind, Side},
    voxel::{BlockPos, Key},
};

use super::{
    ModHost, ServerMods,
    call::{Call, Game, level},
    ticking::tell_each,
};
use crate::{
    ModSet,
    convert::{ToEngine, ToMod},
    guest::Callback,
    log::{Quiet, locked},
    refusals::{invalid, refused},
    shapes::PartId,
};

#[derive(Default)]
pub(super) struct RailParts {
    parts: HashMap<Key, PartId>,
    /// Which Part heard each cart enter, as its rail may be gone by the time that it leaves.
    entered: Mutex<HashMap<(Uuid, BlockPos), PartId>>,
    /// For each guest. Events wait here only while it has no fuel.
    unheard: Vec<Mutex<VecDeque<(u32, api::rails::Passage, RailEvent)>>>,
}

impl RailParts {
    pub fn of(set: &ModSet) -> Self {
        let mut parts = Self::default();
        for (guest, package) in set.packages().iter().enumerate() {
            let own = package.declared.rails.iter().zip(0..);
            parts.parts.extend(own.map(|((key, _), part)| (key.clone(), (guest, part))));
            parts.unheard.push(Mutex::default());
        }
        parts
    }

    fn part(&self, kind: &RailKind) -> Option<PartId> {
        let RailKind::Custom(key) = kind else { return None };
        self.parts.get(key).copied()
    }
}

impl ServerMods {
    /// Asks a rail's Part, for [`Host::next_direction`](keel_server::Host::next_direction).
    pub fn next_direction(
        &self,
        host: &dyn ModHost,
        dimension: &Key,
        at: &Approach,
    ) -> Option<Side> {
        let &(guest, part) = self.rails.parts.get(at.kind)?;
        let exits = Side::ALL.into_iter().filter(|&side| at.shape.leads_to(side));
        let approach = api::rails::Approach {
            level: level(host, dimension),
            position: at.pos.to_mod(),
            powered: at.powered,
            entry: at.entry.direction().to_mod(),
            usual_exit: at.usual_exit.direction().to_mod(),
            exits: exits.map(|side| side.direction().to_mod()).collect(),
            cart: cart_ref(at.cart),
            cart_kind: at.cart_type.to_string(),
        };
        let (guest, callback) = (&self.guests[guest], Callback::NextDirection(part));
        let calls = &mut Quiet { log: &guest.log };
        side(
            guest
                .call(callback, calls, |it, calls| it.next_direction(calls, part, approach))
                .ok()??,
        )
    }

    /// Tells a rail's Part of a cart, for [`Host::cart_event`](keel_server::Host::cart_event).
    pub fn cart_event(
        &self,
        server: &mut Server,
        host: &mut dyn ModHost,
        dimension: &Key,
        event: &Event,
    ) {
        if self.rails.parts.is_empty() {
            return;
        }
        let laid = |pos| self.rails.part(&server.rails(dimension)?.rail(pos)?.kind);
        let (pos, part, what) = match event.kind {
            EventKind::Entered { pos, ref rail, powered } => {
                let part = self.rails.part(rail);
                locked(&self.rails.entered).extend(part.map(|part| ((event.cart, pos), part)));
                (pos, part, RailEvent::Entered(powered))
            }
            EventKind::Left { pos } => {
                let part = locked(&self.rails.entered).remove(&(event.cart, pos));
                (pos, part.or_else(|| laid(pos)), RailEvent::Left)
            }
            EventKind::Missed { pos, passes } => (pos, laid(pos), RailEvent::Missed(passes)),
            _ => return,
        };
        let Some((guest, part)) = part else { return };
        let (level, position, cart) = (level(host, dimension), pos.to_mod(), cart_ref(event.cart));
        locked(&self.rails.unheard[guest]).push_back((
            part,
            api::rails::Passage { level, position, cart },
            what,
        ));
        self.tell_passages(&mut Game { server, host });
    }

    pub(super) fn tell_passages(&self, game: &mut Game) {
        for (guest, unheard) in self.rails.unheard.iter().enumerate() {
            tell_each(&mut locked(unheard), |(part, passage, event)| {
                let call = self.call(game, guest, Callback::OnRail(part));
                call.fire_and_log(
                    |it, calls| it.on_rail(calls, part, passage, event),
                    |_, ()| Ok(()),
                )
            });
        }
    }
}

impl Call<'_> {
    pub fn set_speed(&mut self, cart: api::CartRef, speed: f64) -> api::Result<()> {
        let (cart, most) = (
            self.server.cart(cart.to_engine()).map_err(refused)?,
            self.server.config().rails.max_speed,
        );
        if !(-most..=most).contains(&speed) {
            return Err(invalid(format_args!("a cart's speed must be within ±{most}")));
        } else if cart.state.rail.is_none() {
            return Err(refused(RailError::Derailed(cart.id)));
        } else if !self.host.permits_cart(self.caller, Action::Steer, &cart) {
            return Err(refused(Refusal::Forbidden(Action::Steer)));
        }
        self.server.check_steering(self.host, self.caller, cart.id).map_err(refused)?;
        self.begin_effect().map(|traces| traces.speeds.push((cart.id, speed)))
    }

    pub fn cart(&self, cart: api::CartRef) -> api::Result<api::rails::Cart> {
        let cart = self.server.cart(cart.to_engine()).map_err(refused)?;
        Ok(api::rails::Cart {
            level: level(self.host, &cart.dimension),
            kind: cart.kind.to_string(),
            position: cart.position().to_mod(),
            speed: cart.state.speed,
            rail: cart.state.rail.map(BlockPos::to_mod),
            rider: cart.rider.map(Uuid::to_mod),
        })
    }
}

pub(super) fn cart_ref(cart: Uuid) -> api::CartRef {
    api::CartRef { uuid: cart.as_u128().into() }
}

pub(super) fn side(direction: api::Direction) -> Option<Side> {
    Side::ALL.into_iter().find(|side| side.direction().to_mod() == direction)
}
