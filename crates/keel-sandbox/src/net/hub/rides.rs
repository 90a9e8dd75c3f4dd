//! A player in a cart. The cart moves it, so its strides only turn it and work the controls.

use std::collections::VecDeque;

use keel_model::Vec3;
use keel_server::{Cart, Claim, Pilot, rails::Control};

use super::peer::Player;
use crate::{Error, Sandbox, net::CartSeat};

pub(super) struct Ride {
    pub seat: CartSeat,
    /// Where the rider was in the latest ticks.
    trail: VecDeque<Vec3>,
    /// Where its client last had it.
    claimed: Vec3,
    wanted: Control,
    /// What it wanted in the last tick.
    held: Control,
    silent_ticks: u32,
}

impl Sandbox {
    fn ridden_cart(&self, player: &Player) -> Option<Cart> {
        let uuid = player.member.uuid;
        let (_, entity) = self.game.entity(uuid).filter(|(_, it)| it.actor.berth.is_none())?;
        self.server.cart(entity.riding?).ok().filter(|cart| cart.rider == Some(uuid))
    }
}

impl Player {
    /// Follows the player into its cart, along with it or out of it, and tells whether it rides.
    pub fn follow_cart(&mut self, sandbox: &mut Sandbox, now: u64) -> Result<bool, Error> {
        let (cart, uuid) = (sandbox.ridden_cart(self), self.member.uuid);
        let (last, seat) = (self.ride.as_ref().map(|it| it.seat), cart.as_ref().map(CartSeat::of));
        if last.is_none() && seat.is_none() {
            return Ok(false);
        }
        if last.map(|it| it.cart) != seat.map(|it| it.cart) {
            let (claimed, (trail, wanted, held, silent_ticks)) =
                (cart.map_or_default(|it| it.position()), Default::default());
            self.ride = seat.map(|seat| Ride { seat, trail, claimed, wanted, held, silent_ticks });
            (self.is_owed_correction, self.unled_ticks) = (true, 0);
        }
        if let Some((ride, seat)) = self.ride.as_mut().zip(seat)
            && ride.seat != seat
        {
            let turn = |it: &mut crate::Entity| {
                ride.seat.turn(seat.yaw_degrees, &mut it.actor.yaw_degrees)
            };
            sandbox.game.edit_entity(uuid, turn)?;
        }
        let (dimension, entity) = sandbox.game.entity(uuid).ok_or(Error::NoPlayer(uuid))?;
        let mut actor = entity.actor;
        if let Some(Ride { trail, claimed, .. }) = &self.ride {
            // Its hits are judged from where it saw itself, if the cart has just been there.
            let places = trail.iter().copied().chain([entity.feet()]);
            let nearest =
                places.min_by(|a, b| (a - claimed).norm().total_cmp(&(b - claimed).norm()));
            actor.walker.feet = nearest.unwrap_or(entity.feet());
        }
        self.pilot = sandbox.server.pilot(&sandbox.game, dimension, &actor, now);
        Ok(self.ride.is_some())
    }

    /// Takes a stride if the player rides, and tells whether it does.
    pub fn ride(&mut self, sandbox: &mut Sandbox, claim: &Claim) -> Result<bool, Error> {
        let Some(ride) = &mut self.ride else { return Ok(false) };
        (ride.claimed, ride.silent_ticks) = (claim.end.feet, 0);
        ride.wanted = match claim.controls.forward {
            ..0 => Control::Brake,
            0 => Control::Coast,
            1.. => Control::Forward,
        };
        let mut course = self.pilot.course().clone();
        if claim.controls.turn_degrees != 0.0 && course.turn(claim.controls.turn_degrees).is_ok() {
            let yaw_degrees = course.actor.yaw_degrees;
            sandbox.game.edit_entity(self.member.uuid, |it| it.actor.yaw_degrees = yaw_degrees)?;
        }
        Ok(true)
    }

    /// Works the controls for the coming tick if the player rides, and tells whether it does.
    pub fn drive(&mut self, sandbox: &mut Sandbox) -> bool {
        let (cart, uuid) = (sandbox.ridden_cart(self), self.member.uuid);
        let Some((ride, cart)) = self.ride.as_mut().zip(cart) else { return self.ride.is_some() };
        let patience = Pilot::PATIENCE_TICKS;
        ride.trail.extend(sandbox.game.entity(uuid).map(|(_, entity)| entity.feet()));
        ride.trail.drain(..ride.trail.len().saturating_sub(patience as usize));
        ride.silent_ticks = ride.silent_ticks.saturating_add(1);
        let wanted = if ride.silent_ticks > patience { Control::Coast } else { ride.wanted };
        // A held key is given again, as a cart forgets it off the rails, and is aimed while still.
        if std::mem::replace(&mut ride.held, wanted) != wanted || wanted != Control::Coast {
            _ = cart.state.rail.map(|_| sandbox.control_cart(uuid, wanted));
        }
        true
    }
}
