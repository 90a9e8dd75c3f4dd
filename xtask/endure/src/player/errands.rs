//! What a player sets out to do.

use keel_sandbox::net::{CartDeed, Client, Helm, Look, NetError, Request, Spot};
use keel_server::{adapters::Stack, model::Vec3};

use super::{Player, senses::Site};
use crate::{
    Deed,
    arena::{self, CHEST, FENCE, GROUND, KEYSTONE},
};

/// Far enough for the arena to unload behind a player.
const FAR_BLOCKS: f64 = 150.0;
const MOST_DROPS: usize = 40;

impl Player<'_> {
    pub(super) fn run_errand(&mut self) -> Result<(), NetError> {
        self.idle(1)?;
        match self.rng.u32(..22) {
            0..4 => self.trade(false),
            4..8 => self.trade(true),
            8..11 => self.steer(),
            11..13 => self.land(),
            13..16 => self.lift(),
            16..18 => self.gather(),
            18 => self.move_chest(),
            19..21 => self.trade_with_cart(),
            _ => self.roam(),
        }
    }

    pub(super) fn roam(&mut self) -> Result<(), NetError> {
        let range = if self.rng.u32(..5) == 0 { FAR_BLOCKS } else { FENCE.into() };
        let [x, z] = [(); 2].map(|()| self.spread(range));
        self.approach(1.0, |_| Some(Vec3::new(x, GROUND.into(), z))).map(drop)
    }

    fn spread(&mut self, most: f64) -> f64 {
        (self.rng.f64() * 2.0 - 1.0) * most
    }

    fn reach_chest(&mut self, aboard: bool) -> Result<Option<Spot>, NetError> {
        let Some(site) = self.find(CHEST, aboard) else { return Ok(None) };
        self.approach(2.5, |client| site.point(client))?;
        Ok(self.aim_at(site))
    }

    fn trade(&mut self, aboard: bool) -> Result<(), NetError> {
        let Some(spot) = self.reach_chest(aboard)? else { return Ok(()) };
        self.haggle(Request::Use(spot), if aboard { Deed::TradeAboard } else { Deed::TradeAshore })
    }

    fn trade_with_cart(&mut self) -> Result<(), NetError> {
        let carts = self.client.carts().keys().copied();
        let Some(id) = self.rng.choice(carts) else { return Ok(()) };
        let place = |it: &Client| Some(it.carts().get(&id)?.pose.world_from_local(Vec3::zeros()));
        self.approach(2.0, place)?;
        self.haggle(Request::Cart(id, CartDeed::Open), Deed::TradeWithCart)
    }

    fn haggle(&mut self, opening: Request, deed: Deed) -> Result<(), NetError> {
        if self.ask(opening)?.is_none() {
            return Ok(());
        }
        self.idle(1)?;
        for _ in 0..self.rng.u32(1..10) {
            let Some(menu) = self.client.menu() else { break };
            let (held, offered, most) =
                (filled(self.client.inventory()), filled(menu), self.rng.u32(1..40));
            // The more that it holds, the likelier it is to give.
            let request = if self.rng.usize(..held.len() + 3) < held.len() {
                self.rng.choice(held).map(|slot| Request::Put { slot, most })
            } else {
                self.rng.choice(offered).map(|slot| Request::Take { slot, most })
            };
            let Some(request) = request else { continue };
            self.attempt(request, deed)?;
        }
        Ok(())
    }

    /// It keeps the helm during later errands, or lets go at random.
    fn steer(&mut self) -> Result<(), NetError> {
        let Some(id) = self.any_carrier() else { return Ok(()) };
        let velocity = Vec3::new(self.spread(0.2), 0.0, self.spread(0.2));
        let turn_degrees = if self.rng.bool() { self.spread(5.0) } else { 0.0 };
        let helm = Helm { velocity, in_world_axes: self.rng.bool(), turn_degrees };
        if self.attempt(Request::Steer(id, helm), Deed::Steer)? && self.rng.bool() {
            let middle = |it: &Client| {
                let pose = it.tracking().carrier(id.uuid)?.pose();
                Some(pose.translation() + pose.pivot())
            };
            self.approach(1.5, middle)?;
            let ticks = self.rng.u32(..60);
            self.idle(ticks)?;
            self.ask(Request::ReleaseHelm)?;
        }
        Ok(())
    }

    fn land(&mut self) -> Result<(), NetError> {
        let Some(id) = self.any_carrier() else { return Ok(()) };
        self.ask(Request::Dock(id))?;
        self.attempt(Request::Disassemble(id), Deed::Disassemble).map(drop)
    }

    fn lift(&mut self) -> Result<(), NetError> {
        let Some(keystone) = self.find(KEYSTONE, false) else { return Ok(()) };
        self.attempt(Request::assemble(arena::raft(keystone.pos)), Deed::Assemble).map(drop)
    }

    /// Picks up what lies about, and puts down a chest if it has one.
    fn gather(&mut self) -> Result<(), NetError> {
        let drops =
            self.client.figures().iter().filter(|(_, it)| matches!(it.look, Look::Item(..)));
        if let Some(id) = self.rng.choice(Vec::from_iter(drops.map(|(&id, _)| id))) {
            self.approach(0.5, |client| {
                let stance = client.figures().get(&id)?.stance;
                let Some(deck) = stance.deck else { return Some(stance.feet) };
                Some(client.tracking().carrier(deck)?.pose().world_from_local(stance.feet))
            })?;
        }
        let aboard = self.rng.u32(..4) > 0;
        let Some(raft) = self.find(KEYSTONE, aboard).filter(|_| self.has_chest()) else {
            return Ok(());
        };
        let (x, z) = (self.rng.i32(-2..=2), self.rng.i32(-2..=2));
        let site = Site { pos: raft.pos.moved([x, 0, z]), ..raft };
        self.approach(2.0, |client| site.point(client))?;
        let Some(spot) = self.aim_at(site) else { return Ok(()) };
        self.attempt(Request::Place(spot, CHEST.into()), Deed::Place).map(drop)
    }

    /// It leaves the chests alone while many drops lie about, so that most stay in use.
    fn move_chest(&mut self) -> Result<(), NetError> {
        let drops = self.client.figures().values().filter(|it| matches!(it.look, Look::Item(..)));
        let is_tidy = drops.count() < MOST_DROPS;
        if is_tidy
            && !self.has_chest()
            && let Some(spot) = self.reach_chest(true)?
        {
            self.attempt(Request::Mine(spot), Deed::Mine)?;
        }
        self.gather()
    }
}

fn filled(slots: &[Option<Stack>]) -> Vec<u16> {
    (0..).zip(slots).filter(|(_, stack)| stack.is_some()).map(|(slot, _)| slot).collect()
}
