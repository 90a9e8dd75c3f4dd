//! What carts hold. It is the payload of a cart's record, so it is saved with the cart.

use std::ops::Range;

use keel_adapters::{Reach, Stack};
use keel_model::{Bytes, Uuid};
use keel_rails::{RailError, Rules};
use keel_voxel::Key;
use rkyv::rancor;

use super::{RailUndo, Railway};
use crate::{Action, Caller, Endpoint, Host, Refusal, Server, transaction::Undo};

/// Each slot's item, count and extra data.
type SlotsRecord = Vec<Option<(String, u32, Vec<u8>)>>;

/// The first byte of a payload. The rest, if there is any, is a [`SlotsRecord`].
const FREE: u8 = 0;
const LOCKED: u8 = 1;

pub(super) struct Cargo {
    is_locked: bool,
    slots: Vec<Option<Stack>>,
}

impl Cargo {
    pub fn is_locked(payload: &[u8]) -> bool {
        payload.first() == Some(&LOCKED)
    }

    fn decode(payload: &[u8]) -> Option<Self> {
        let record = match payload {
            [] | [FREE | LOCKED] => SlotsRecord::new(),
            [FREE | LOCKED, slots @ ..] => rkyv::from_bytes::<_, rancor::Failure>(slots).ok()?,
            _ => return None,
        };
        let stack = |(item, count, extra): (String, u32, Vec<u8>)| {
            Key::new(&item).map(|item| Stack { item, count, extra: extra.into() })
        };
        let slots = record.into_iter().map(|slot| slot.map(stack).transpose());
        let slots = slots.collect::<Result<_, _>>().ok()?;
        Some(Self { is_locked: Self::is_locked(payload), slots })
    }

    fn encode(&self) -> Option<Bytes> {
        let stack = |it: &Stack| (it.item.to_string(), it.count, it.extra.to_vec());
        let record = SlotsRecord::from_iter(self.slots.iter().map(|it| it.as_ref().map(stack)));
        let flag = vec![if self.is_locked { LOCKED } else { FREE }];
        rkyv::api::high::to_bytes_in::<_, rancor::Failure>(&record, flag).ok().map(Bytes::from)
    }
}

impl Railway {
    /// A cart whose type has shrunk keeps its slots.
    fn cargo(&self, cart: Uuid) -> Result<Cargo, Refusal> {
        let record = self.rails.record(cart).ok_or(RailError::NoCart(cart))?;
        let mut cargo = Cargo::decode(record.payload()).ok_or(Refusal::Cargo(cart))?;
        let size = self.rails.catalog().cart_type(record.cart_type()).map_or(0, |it| it.slots);
        cargo.slots.resize(cargo.slots.len().max(size.into()), None);
        Ok(cargo)
    }

    /// Gives the payload that it replaces.
    fn stow(&mut self, cart: Uuid, cargo: &Cargo) -> Result<Bytes, Refusal> {
        let before = self.rails.record(cart).ok_or(RailError::NoCart(cart))?.payload().clone();
        self.rails.set_payload(cart, cargo.encode().ok_or(Refusal::Cargo(cart))?)?;
        Ok(before)
    }

    /// What an activator does to a cart on it.
    pub(super) fn activate(&mut self, cart: Uuid, powered: bool) {
        if powered {
            self.unseat(cart);
        }
        if let Ok(cargo) = self.cargo(cart)
            && cargo.is_locked != powered
        {
            _ = self.stow(cart, &Cargo { is_locked: powered, ..cargo });
        }
    }
}

/// A cart has no faces, so each reaches all its slots.
fn reached(reach: Reach, slots: usize) -> Range<usize> {
    match reach {
        Reach::Slot(slot) => slot.min(slots)..slot.saturating_add(1).min(slots),
        Reach::All | Reach::Face(_) => 0..slots,
    }
}

impl Server {
    /// What each slot of a cart holds, whoever asks and wherever it is.
    pub fn cart_items(&self, cart: Uuid) -> Result<Vec<Option<Stack>>, Refusal> {
        Ok(self.railways.of(cart)?.1.cargo(cart)?.slots)
    }

    /// Takes `fuel` from somewhere, and has a furnace cart burn for [`Rules::COAL`] more for each
    /// of those items. Which items burn is for the host to say.
    pub fn stoke_cart(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        cart: Uuid,
        from: &Endpoint,
        fuel: &Stack,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        let dimension = self.permitted_cart(host, caller, Action::Use, cart)?.dimension;
        self.guard_rails(&dimension);
        self.transaction(host, |server, host| {
            server.spend(host, caller, from, fuel)?;
            let railway = server.railways.of_mut(cart)?;
            railway.rails.add_fuel(cart, Rules::COAL * fuel.count)?;
            railway.is_linked = true;
            Ok(())
        })
    }

    pub(crate) fn cart_slots(
        &self,
        host: &dyn Host,
        caller: Caller,
        (cart, reach): (Uuid, Reach),
    ) -> Result<Vec<Option<Stack>>, Refusal> {
        self.permitted_cart(host, caller, Action::Use, cart)?;
        let mut slots = self.cart_items(cart)?;
        Ok(slots.drain(reached(reach, slots.len())).collect())
    }

    /// `edit` tells how many items it moved.
    pub(crate) fn edit_cart_slots(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        (cart, reach): (Uuid, Reach),
        edit: impl FnOnce(&mut [Option<Stack>]) -> u32,
    ) -> Result<u32, Refusal> {
        self.transaction(host, |server, host| {
            let dimension = server.permitted_cart(host, caller, Action::Use, cart)?.dimension;
            let railway = server.railways.of_mut(cart)?;
            let mut cargo = railway.cargo(cart)?;
            let reached = reached(reach, cargo.slots.len());
            let moved = edit(&mut cargo.slots[reached]);
            if moved > 0 {
                let before = railway.stow(cart, &cargo)?;
                railway.is_linked = true;
                server.log.undo.push(Undo::Rails(dimension, RailUndo::Payload(cart, before)));
            }
            Ok(moved)
        })
    }

    /// Takes all of `price`, inside a transaction that the caller has opened.
    pub(super) fn spend(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        from: &Endpoint,
        price: &Stack,
    ) -> Result<(), Refusal> {
        match self.extract_items(host, caller, from, price)? == price.count {
            true => Ok(()),
            false => Err(Refusal::Lacking(price.item.clone())),
        }
    }
}
