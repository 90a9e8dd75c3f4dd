//! Making, finding and breaking carts.

use keel_adapters::Stack;
use keel_model::{Uuid, Vec3};
use keel_rails::{CartState, RailError, Side};
use keel_residency::Place;
use keel_voxel::{BlockPos, ChunkArea, Key};

use super::cargo::Cargo;
use crate::{Action, Caller, Endpoint, Host, Refusal, Server, Spoils, host::world};

/// A cart at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Cart {
    /// Which cart.
    pub id: Uuid,
    /// Where it is.
    pub dimension: Key,
    /// The key of its type, and of its item.
    pub kind: Key,
    /// Its place and motion.
    pub state: CartState,
    /// Who sits in it.
    pub rider: Option<Uuid>,
    /// The number of its newest entity. An entity with any other must remove itself.
    pub sequence: u64,
    /// Whether the last activator that it was on had power. A hopper cart then collects nothing.
    pub is_locked: bool,
}

impl Cart {
    /// The width and length of its box.
    pub const WIDTH: f32 = 0.98;
    /// The height of its box.
    pub const HEIGHT: f32 = 0.7;

    /// The middle of its underside.
    pub fn position(&self) -> Vec3 {
        self.state.place.position
    }

    /// The block of its rail, or else the one that it is in.
    pub fn block(&self) -> BlockPos {
        self.state.rail.unwrap_or_else(|| self.state.place.block())
    }

    /// Which way it faces, as an [`Actor`](crate::Actor)'s yaw does.
    pub fn yaw_degrees(&self) -> f32 {
        let facing = self.state.place.facing;
        libm::atan2(-facing.x, facing.z).to_degrees().rem_euclid(360.0) as f32
    }
}

/// What [`Server::add_cart`] is asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct NewCart {
    /// Where the rail is.
    pub dimension: Key,
    /// The rail, in whose middle it stands still.
    pub pos: BlockPos,
    /// Its type.
    pub kind: Key,
    /// It faces as near to this as the rail allows.
    pub facing: Side,
    /// Where one of its type's items is taken from. With none, it is free.
    pub paid_from: Option<Endpoint>,
}

impl NewCart {
    /// A free cart.
    pub fn new(dimension: Key, pos: BlockPos, kind: Key, facing: Side) -> Self {
        Self { dimension, pos, kind, facing, paid_from: None }
    }
}

impl Server {
    /// A cart as it is now, whether or not its chunk is loaded.
    pub fn cart(&self, id: Uuid) -> Result<Cart, Refusal> {
        let (dimension, railway) = self.railways.of(id)?;
        let found = railway.rails.record(id).zip(railway.rails.cart(id));
        let (record, state) = found.ok_or(RailError::NoCart(id))?;
        Ok(Cart {
            id,
            dimension: dimension.clone(),
            kind: record.cart_type().clone(),
            state,
            rider: record.rider(),
            sequence: record.sequence(),
            is_locked: Cargo::is_locked(record.payload()),
        })
    }

    /// Every cart, by dimension and then by UUID.
    pub fn carts(&self) -> Vec<Uuid> {
        self.railways.0.values().flat_map(|railway| railway.rails.carts()).collect()
    }

    /// The carts in some chunks, by chunk and then by UUID.
    pub fn carts_in(&self, dimension: &Key, area: ChunkArea) -> Vec<Uuid> {
        let rails = self.rails(dimension).filter(|rails| rails.cart_count() > 0);
        rails.map_or_default(|rails| area.chunks().flat_map(|pos| rails.carts_in(pos)).collect())
    }

    /// Puts a new cart on a rail, which need not be loaded.
    pub fn add_cart(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        new: &NewCart,
    ) -> Result<Uuid, Refusal> {
        let NewCart { dimension, pos, kind, facing, paid_from } = new;
        self.follow_blocks(host);
        if !world(host, dimension)?.may_edit(caller, *pos) {
            return Err(Refusal::Protected(*pos));
        }
        let id = host.new_uuid();
        if self.railways.of(id).is_ok() {
            return Err(RailError::CartExists(id).into());
        }
        self.guard_rails(dimension);
        self.transaction(host, |server, host| {
            if let Some(endpoint) = paid_from {
                server.spend(host, caller, endpoint, &Stack::new(kind.clone(), 1))?;
            }
            let railway = server.railways.0.get_mut(dimension).ok_or(RailError::NoRail(*pos))?;
            railway.rails.add_cart(id, kind, *pos, *facing)?;
            railway.is_linked = true;
            Ok(id)
        })
    }

    /// Turns a cart into its item and all that it holds. Its rider gets out, and its train parts.
    /// To be dropped, the items need a ticking chunk.
    pub fn break_cart(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        id: Uuid,
        spoils: Spoils,
    ) -> Result<(), Refusal> {
        self.follow_blocks(host);
        let cart = self.permitted_cart(host, caller, Action::Destroy, id)?;
        self.check_steering(host, caller, id)?;
        let held = self.cart_items(id)?.into_iter().flatten();
        let stacks = Vec::from_iter([Stack::new(cart.kind.clone(), 1)].into_iter().chain(held));
        let at = cart.position() + Vec3::y() * f64::from(Cart::HEIGHT / 2.0);
        match spoils {
            Spoils::Drop => {
                let area = cart.state.place.block().chunk().into();
                Place { dimension: cart.dimension.clone(), area }.check_ticking(host)?;
            }
            Spoils::Store(storage) => {
                let is_itself = |it: &Endpoint| matches!(it, Endpoint::Cart(own, _) if *own == id);
                if storage.iter().any(is_itself) {
                    return Err(Refusal::NoRoom);
                }
            }
        }
        self.guard_rails(&cart.dimension);
        self.transaction(host, |server, host| {
            server.hand_out(host, caller, &cart.dimension, vec![(at, stacks)], spoils)?;
            let railway = server.railways.of_mut(id)?;
            railway.unseat(id);
            railway.rails.remove_cart(id)?;
            railway.review_carriages();
            railway.is_linked = true;
            Ok(())
        })
    }

    /// Retires a cart's entity, and gives the [`sequence`](Cart::sequence) for a new one. Call it
    /// when a cart without a running entity comes near a player.
    pub fn renew_cart_entity(&mut self, id: Uuid) -> Result<u64, Refusal> {
        self.guard_rails(&self.railways.of(id)?.0.clone());
        Ok(self.railways.of_mut(id)?.rails.respawn(id)?)
    }

    /// The cart, if its dimension is running and the caller may do this to it.
    pub(crate) fn permitted_cart(
        &self,
        host: &dyn Host,
        caller: Caller,
        action: Action,
        id: Uuid,
    ) -> Result<Cart, Refusal> {
        let cart = self.cart(id)?;
        world(host, &cart.dimension)?;
        match host.permits_cart(caller, action, &cart) {
            true => Ok(cart),
            false => Err(Refusal::Forbidden(action)),
        }
    }
}
