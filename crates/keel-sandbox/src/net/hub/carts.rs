//! Carts as tracking records, and what players ask of them.

use foldhash::HashMap;
use keel_model::Uuid;
use keel_server::{Caller, CartOrder, rails::RailError};
use keel_tracking::{ClientId, Record, Tracker};
use keel_voxel::Key;

use super::{
    Hub,
    requests::{REACH, Words},
};
use crate::{
    Entity, Error, Kind, Sandbox,
    net::{
        CartDeed, CartSeat, Reply, Spot,
        wire::{self, CartSketch},
    },
    players::block_at,
};

/// The carts that the tracker has been told of, each with the tick in which it was last there.
#[derive(Default)]
pub(super) struct Depot(HashMap<Uuid, (u64, CartSeat, CartSketch)>);

impl Depot {
    /// Shows the carts of these entities, and no others.
    pub fn publish<'a>(
        &mut self,
        sandbox: &Sandbox,
        entities: impl Iterator<Item = (&'a Key, &'a Entity)>,
        tracker: &mut Tracker,
    ) {
        let now = tracker.now();
        for (key, entity) in entities {
            let Kind::Cart { cart, sequence } = entity.kind else { continue };
            let Ok(cart) = sandbox.server.cart(cart) else { continue };
            let (position, terrain) = (cart.position(), sandbox.game.dimension(key));
            // An entity whose chunk has unloaded stays behind, and may since have been retired.
            let is_loaded =
                |at| terrain.as_ref().is_ok_and(|it| it.chunk(block_at(at).chunk()).is_some());
            let is_its_own = cart.sequence == sequence && cart.dimension == *key;
            if !(is_its_own && is_loaded(entity.feet()) && is_loaded(position)) {
                continue;
            }
            let sketch =
                CartSketch::of(&cart, sandbox.server.carriage_on(cart.id).map(|it| it.carrier));
            if self.0.get(&cart.id).is_none_or(|(.., last)| *last != sketch) {
                let (dimension, data) = (key.clone(), wire::encode(&sketch).into());
                let record = Record { kind: wire::CART, carrier: None, dimension, position, data };
                _ = tracker.set_record(cart.id, record);
            }
            self.0.insert(cart.id, (now, CartSeat::of(&cart), sketch));
        }
        let gone = self.0.extract_if(|_, (seen_at, ..)| *seen_at != now);
        gone.for_each(|(uuid, _)| tracker.remove_record(uuid));
    }

    /// The seat of a cart that is shown.
    pub fn seat(&self, cart: Uuid) -> Option<CartSeat> {
        self.0.get(&cart).map(|&(_, seat, _)| seat)
    }
}

impl Hub {
    pub(super) fn place_cart(
        &mut self,
        id: ClientId,
        spot: Spot,
        kind: &Key,
    ) -> Result<Reply, Words> {
        let Spot::Block(pos, point, face) = spot else { Err("carts do not run on a carrier")? };
        let player = self.peers.get_mut(&id).and_then(|peer| peer.player.as_mut());
        let (player, sandbox) = (player.ok_or("the player has left")?, &mut self.sandbox);
        player.take_over(sandbox, self.tracker.now())?;
        let (pilot, line) = (&player.pilot, (pos, point, face));
        let eye = Entity::eye_height(&pilot.course().actor);
        sandbox.server.validate_block_seen(&sandbox.game, line, pilot, eye, REACH)?;
        let block = sandbox.game.block(pilot.dimension(), pos)?;
        if block.is_none_or(|it| sandbox.game.catalog.rails.get(it.state).is_none()) {
            Err(RailError::NoRail(pos))?
        }
        Ok(Reply::Cart(sandbox.place_cart(player.member.uuid, pos, kind)?))
    }

    pub(super) fn touch_cart(
        &mut self,
        id: ClientId,
        cart: Uuid,
        deed: CartDeed,
    ) -> Result<(), Words> {
        let player = self.peers.get_mut(&id).and_then(|peer| peer.player.as_mut());
        let (player, sandbox) = (player.ok_or("the player has left")?, &mut self.sandbox);
        let uuid = player.member.uuid;
        let menu = sandbox.game.session(uuid)?.menu.clone();
        match deed {
            CartDeed::Use => sandbox.use_cart(uuid, cart)?,
            CartDeed::Open => _ = sandbox.open_cart(uuid, cart)?,
            CartDeed::Push if sandbox.server.cart_of(uuid).is_some() => {
                Err("a rider has no footing to push from")?
            }
            CartDeed::Push => sandbox.shove_cart(uuid, cart)?,
            CartDeed::Uncouple => uncouple(sandbox, uuid, cart)?,
            CartDeed::Break => sandbox.break_cart(uuid, cart)?,
        }
        if sandbox.game.session(uuid)?.menu != menu {
            player.menu_at = None;
        }
        Ok(())
    }
}

/// Parts a cart from whichever of its neighbours is nearer to the player.
fn uncouple(sandbox: &mut Sandbox, player: Uuid, cart: Uuid) -> Result<(), Words> {
    let cart = sandbox.reach_cart(player, cart)?;
    let Sandbox { server, game, .. } = sandbox;
    let feet = game.entity(player).ok_or(Error::NoPlayer(player))?.1.feet();
    let train = server.rails(&cart.dimension).map_or_default(|rails| rails.train(cart.id));
    let links = train.array_windows().filter(|link: &&[Uuid; 2]| link.contains(&cart.id));
    let neighbours = links.flatten().filter(|&&it| it != cart.id);
    let neighbours = neighbours.filter_map(|&it| server.cart(it).ok());
    let distances = neighbours.map(|it| ((it.position() - feet).norm(), it.id));
    let (_, other) = distances.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("it is not coupled")?;
    Ok(server.order_cart(game, Caller::Actor(player), cart.id, CartOrder::Uncouple(other))?)
}
