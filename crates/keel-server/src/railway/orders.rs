//! Driving and riding carts.

use keel_model::{Uuid, Vec3};
use keel_rails::{Control, RailError, Spacing};
use keel_voxel::{BlockPos, Key};

use crate::{Action, Caller, Host, Refusal, Server};

/// What a cart on the track can be told to do. Each acts on its whole train.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CartOrder {
    /// Hold this control, until another order, until its rider gets out, or until it derails. Each
    /// cart has its own, but all the bogies of a train share one.
    Control(Control),
    /// If it is still, make the way nearer to this direction the one in which it is driven.
    Aim(Vec3),
    /// Gain the part of this velocity, in blocks/s, that lies along the track.
    Push(Vec3),
    /// Go at so many blocks/s, which are negative for back first.
    Speed(f64),
    /// Couple to this cart, at the end of a train nearby.
    Couple(Uuid, Spacing),
    /// Let go of this cart.
    Uncouple(Uuid),
}

impl Server {
    /// Gives a cart an order, which takes effect at once. It needs [`Action::Steer`] on each cart
    /// that is named, and on the carriages of its train.
    pub fn order_cart(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        cart: Uuid,
        order: CartOrder,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        if let CartOrder::Couple(other, _) | CartOrder::Uncouple(other) = order {
            self.permitted_cart(host, caller, Action::Steer, other)?;
        }
        self.guard_rails(&self.permitted_cart(host, caller, Action::Steer, cart)?.dimension);
        self.check_order(host, caller, cart, order)?;
        let railway = self.railways.of_mut(cart)?;
        let rails = &mut railway.rails;
        match order {
            CartOrder::Control(control) => {
                let is_bogie =
                    |it: &Uuid| rails.record(*it).is_some_and(|it| it.carrier().is_some());
                let mut levers = if is_bogie(&cart) { rails.train(cart) } else { vec![cart] };
                levers.retain(|it| *it == cart || is_bogie(it));
                levers.into_iter().try_for_each(|cart| rails.set_control(cart, control))
            }
            CartOrder::Aim(direction) => rails.aim(cart, direction),
            CartOrder::Push(velocity) => rails.push(cart, velocity),
            CartOrder::Speed(speed) => rails.set_speed(cart, speed),
            CartOrder::Couple(other, spacing) => rails.couple(cart, other, spacing),
            CartOrder::Uncouple(other) => rails.uncouple(cart, other),
        }?;
        if let CartOrder::Couple(..) | CartOrder::Uncouple(_) = order {
            railway.review_carriages();
        }
        Ok(())
    }

    /// Refuses a caller that may not [`Steer`](Action::Steer) every carriage of a cart's train.
    pub fn check_steering(
        &self,
        host: &dyn Host,
        caller: Caller,
        cart: Uuid,
    ) -> Result<(), Refusal> {
        self.check_order(host, caller, cart, CartOrder::Speed(0.0))
    }

    /// Has a rail report the carts that enter and leave it, or stop that, for a block nearby that
    /// acts on them. Detectors, activators and custom rails always do.
    pub fn watch_rail(
        &mut self,
        host: &mut dyn Host,
        dimension: &Key,
        pos: BlockPos,
        watched: bool,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        self.guard_rails(dimension);
        let railway = self.railways.0.get_mut(dimension).ok_or(RailError::NoRail(pos))?;
        Ok(railway.rails.set_watched(pos, watched)?)
    }

    /// Seats a rider in an empty cart, and takes it out of any other. It needs [`Action::Steer`].
    /// The seat is saved with the cart; keeping the rider's entity there is the host's job.
    pub fn board_cart(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        cart: Uuid,
        rider: Uuid,
    ) -> Result<(), Refusal> {
        self.roll_back_dropped(host);
        let found = self.permitted_cart(host, caller, Action::Steer, cart)?;
        self.check_unladen(cart)?;
        self.check_steering(host, caller, cart)?;
        if let Some(seated) = found.rider {
            return if seated == rider { Ok(()) } else { Err(Refusal::ActorInTheWay(seated)) };
        }
        self.guard_rails(&found.dimension);
        self.railways.of_mut(cart)?.rails.set_rider(cart, Some(rider))?;
        self.leave_cart(rider);
        let railway = self.railways.of_mut(cart)?;
        railway.riders.insert(rider, cart);
        railway.is_linked = true;
        Ok(())
    }

    /// Takes a rider out of its cart, if it is in one, which then coasts.
    pub fn leave_cart(&mut self, rider: Uuid) {
        let Some(cart) = self.cart_of(rider) else { return };
        self.guard_rails(&cart.dimension);
        _ = self.railways.of_mut(cart.id).map(|railway| railway.unseat(cart.id));
    }

    /// The cart that a rider sits in.
    pub fn cart_of(&self, rider: Uuid) -> Option<crate::Cart> {
        let cart = self.railways.0.values().find_map(|railway| railway.riders.get(&rider))?;
        self.cart(*cart).ok()
    }

    /// Each rider with its cart, by dimension and then by rider.
    pub fn cart_riders(&self) -> impl Iterator<Item = (Uuid, Uuid)> {
        let riders = self.railways.0.values().flat_map(|railway| &railway.riders);
        riders.map(|(&rider, &cart)| (rider, cart))
    }
}
