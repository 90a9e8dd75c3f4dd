//! What players and mobs do with carts.

use keel_adapters::{Menu, Reach, Stack};
use keel_model::{Uuid, Vec3, centre};
use keel_server::{
    Aim, Caller, Cart, CartOrder, Endpoint, NewCart, RailContent, Refusal, Spoils,
    rails::{CartType, Control, RailError, Side},
};
use keel_store::Holder;
use keel_voxel::{BlockPos, Key, ShapeKind, StateId};

use crate::{Entity, Error, Kind, Sandbox};

/// Blocks a second that a shove gives to a cart.
const SHOVE: f64 = 3.0;
const FUELS: [&str; 2] = ["minecraft:coal", "minecraft:charcoal"];

impl Entity {
    /// The level unit vector that it faces.
    fn ahead(&self) -> Vec3 {
        let (sin, cos) = libm::sincos(f64::from(self.actor.yaw_degrees).to_radians());
        Vec3::new(-sin, 0.0, cos)
    }
}

impl Sandbox {
    /// Has a player put a cart of this type on the rail at `pos`, facing the way that it does, at
    /// the cost of the type's item.
    pub fn place_cart(&mut self, player: Uuid, pos: BlockPos, kind: &Key) -> Result<Uuid, Error> {
        self.game.check_means(player, &Stack::new(kind.clone(), 1))?;
        let (key, entity) = self.game.entity(player).ok_or(Error::NoPlayer(player))?;
        let new = NewCart {
            paid_from: Some(Endpoint::Inventory(Holder::Player(player))),
            ..NewCart::new(key.clone(), pos, kind.clone(), Side::nearest(entity.ahead()))
        };
        self.check_sight(player, &new.dimension, centre(pos))?;
        Ok(self.server.add_cart(&mut self.game, Caller::Actor(player), &new)?)
    }

    /// Has a player break a cart, which drops its own item and all that it holds.
    pub fn break_cart(&mut self, player: Uuid, cart: Uuid) -> Result<(), Error> {
        self.reach_cart(player, cart)?;
        Ok(self.server.break_cart(&mut self.game, Caller::Actor(player), cart, Spoils::Drop)?)
    }

    /// Has a player do what a cart is for: ride it, stoke it with one coal, or open its menu.
    pub fn use_cart(&mut self, player: Uuid, id: Uuid) -> Result<(), Error> {
        let cart = self.reach_cart(player, id)?;
        let kind = self.cart_type(&cart)?;
        let mut slots = self.game.session(player)?.player.slots.iter().flatten();
        match slots.find(|held| FUELS.contains(&held.item.as_str())).cloned() {
            Some(coal) if kind.burns_fuel => self.stoke(player, id, coal.with_count(1)),
            _ if kind.seat => self.ride(player, id),
            None if kind.burns_fuel && kind.slots == 0 => Err(Error::NoItem),
            _ => self.open_cart(player, id).map(drop),
        }
    }

    /// Has a player or mob shove a cart the way that it faces.
    pub fn shove_cart(&mut self, id: Uuid, cart: Uuid) -> Result<(), Error> {
        self.reach_cart(id, cart)?;
        let (_, entity) = self.game.entity(id).ok_or(Error::NoEntity(id))?;
        let push = CartOrder::Push(entity.ahead() * SHOVE);
        Ok(self.server.order_cart(&mut self.game, Caller::Actor(id), cart, push)?)
    }

    /// Seats a player or mob in a cart within its reach. It takes the place of a rider who is not
    /// in the game.
    pub fn ride(&mut self, id: Uuid, cart: Uuid) -> Result<(), Error> {
        let cart = self.reach_cart(id, cart)?;
        let walks = |(_, it): (_, &Entity)| matches!(it.kind, Kind::Player | Kind::Mob { .. });
        if !self.game.entity(id).is_some_and(walks) {
            return Err(Error::BadEntity);
        }
        self.free_seats();
        let absent = cart.rider.filter(|&rider| self.game.entity(rider).is_none());
        absent.into_iter().for_each(|rider| self.server.leave_cart(rider));
        self.server.board_cart(&mut self.game, Caller::Actor(id), cart.id, id)?;
        self.game.edit_entity(id, |entity| entity.sit_in(&cart))
    }

    /// Has a rider get out of its cart, if it is in one.
    pub fn dismount(&mut self, id: Uuid) -> Result<(), Error> {
        self.game.edit_entity(id, |entity| (entity.riding, entity.is_led) = (None, false))?;
        self.server.leave_cart(id);
        Ok(())
    }

    /// Has a rider hold this control, until it gets out or leaves the game. A still cart is driven
    /// the way that its rider faces.
    pub fn control_cart(&mut self, id: Uuid, control: Control) -> Result<(), Error> {
        let (_, entity) = self.game.entity(id).ok_or(Error::NoEntity(id))?;
        self.hold_control(id, entity.riding.ok_or(Error::NotRiding(id))?, control)
    }

    pub(super) fn hold_control(
        &mut self,
        id: Uuid,
        cart: Uuid,
        control: Control,
    ) -> Result<(), Error> {
        let ahead = self.game.entity(id).ok_or(Error::NoEntity(id))?.1.ahead();
        let aim = (control == Control::Forward).then_some(CartOrder::Aim(ahead));
        let mut orders = aim.into_iter().chain([CartOrder::Control(control)]);
        let Self { server, game, .. } = self;
        Ok(orders.try_for_each(|order| server.order_cart(game, Caller::Actor(id), cart, order))?)
    }

    /// A rider who is not in the game keeps its seat, and its cart coasts.
    pub(crate) fn release_controls(&mut self, rider: Uuid) {
        if let Some(cart) = self.server.cart_of(rider) {
            // A derailed cart has no controls.
            let coast = CartOrder::Control(Control::Coast);
            _ = self.server.order_cart(&mut self.game, Caller::Game, cart.id, coast);
        }
    }

    /// Lays the rail that a player has paid for, and tells whether `state` is one.
    pub(crate) fn lay_rail(
        &mut self,
        player: Uuid,
        pos: BlockPos,
        state: StateId,
    ) -> Result<bool, Error> {
        let catalog = &self.game.catalog;
        let kind = catalog.table().block_name(state).and_then(|block| catalog.rails.kind(block));
        let Some(kind) = kind.cloned() else { return Ok(false) };
        let (key, entity) = self.game.entity(player).ok_or(Error::NoPlayer(player))?;
        let (key, facing) = (key.clone(), Side::nearest(entity.ahead()));
        self.server.lay_rail(&mut self.game, Caller::Actor(player), &key, pos, kind, facing)?;
        Ok(true)
    }

    pub(super) fn cart_type(&self, cart: &Cart) -> Result<CartType, Refusal> {
        let known = RailContent::catalog(self.game.catalog()).cart_type(&cart.kind);
        Ok(*known.ok_or_else(|| RailError::UnknownType(cart.kind.clone()))?)
    }

    /// What a player sees in a cart, for as long as that is within reach.
    pub(crate) fn look_into_cart(&mut self, player: Uuid, cart: Uuid) -> Result<Menu, Error> {
        self.reach_cart(player, cart)?;
        let hold = Endpoint::Cart(cart, Reach::All);
        let slots = self.server.items(&mut self.game, Caller::Actor(player), &hold)?;
        if slots.is_empty() { Err(Error::NoMenu) } else { Ok(Menu { cells: Vec::new(), slots }) }
    }

    fn stoke(&mut self, player: Uuid, cart: Uuid, coal: Stack) -> Result<(), Error> {
        let pocket = Endpoint::Inventory(Holder::Player(player));
        Ok(self.server.stoke_cart(&mut self.game, Caller::Actor(player), cart, &pocket, &coal)?)
    }

    pub(crate) fn reach_cart(&mut self, id: Uuid, cart: Uuid) -> Result<Cart, Error> {
        let cart = self.server.cart(cart)?;
        let middle = cart.position() + Vec3::y() * f64::from(Cart::HEIGHT / 2.0);
        self.check_sight(id, &cart.dimension, middle).map(|()| cart)
    }

    /// Refuses a point that is out of an entity's reach, or behind something solid.
    fn check_sight(&mut self, id: Uuid, key: &Key, point: Vec3) -> Result<(), Error> {
        let (there, entity) = self.game.entity(id).ok_or(Error::NoEntity(id))?;
        let eye = entity.eye();
        // The point is the middle of something that is a block wide.
        let distance = (point - eye).norm() - 0.5;
        if there != key || distance > Self::REACH {
            return Err(Refusal::OutOfReach.into());
        }
        match self.server.cast_ray(&self.game, key, eye, point, ShapeKind::Collision)? {
            Some(Aim { hit, .. }) if hit.distance < distance => {
                Err(Refusal::Obstructed(hit.obstacle, hit.cell).into())
            }
            _ => Ok(()),
        }
    }
}
