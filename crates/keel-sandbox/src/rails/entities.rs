//! The entities that show carts, and those that ride them. Neither has any say in where a cart is.

use std::collections::BTreeSet;

use keel_model::{Uuid, Vec3};
use keel_server::{Cart, Host};
use keel_store::Holder;
use keel_voxel::{ChunkArea, ChunkPos, Key};

use crate::{Entity, Error, Kind, Sandbox, players::block_at};

/// How far above a cart's underside its rider's feet are.
pub(crate) const SEAT_HEIGHT: f64 = 0.1;

impl Entity {
    /// Puts it in the seat of `cart`.
    pub(crate) fn sit_in(&mut self, cart: &Cart) {
        let walker = &mut self.actor.walker;
        (walker.feet, walker.velocity) = (cart.position() + Vec3::y() * SEAT_HEIGHT, Vec3::zeros());
        (self.actor.berth, self.fall_distance) = (None, 0.0);
        (self.riding, self.is_led) = (Some(cart.id), false);
    }

    /// Whether it is a cart's entity or its rider, which nothing but the cart moves.
    #[inline]
    pub(crate) fn is_on_wheels(&self) -> bool {
        self.riding.is_some() || matches!(self.kind, Kind::Cart { .. })
    }

    fn show(&mut self, cart: &Cart) {
        (self.actor.walker.feet, self.actor.yaw_degrees) = (cart.position(), cart.yaw_degrees());
    }
}

impl Sandbox {
    /// Has entities catch up with the carts of a dimension.
    pub(super) fn follow_carts(&mut self, key: &Key) -> Result<(), Error> {
        let (mut shown, mut riders) = (Vec::new(), Vec::new());
        for entity in self.game.dimension(key)?.entities() {
            riders.extend(entity.riding.map(|cart| (entity.actor.id, cart)));
            if let Kind::Cart { cart, sequence } = entity.kind {
                shown.push((entity.actor.id, entity.feet(), cart, sequence));
            }
        }
        riders.into_iter().try_for_each(|(id, cart)| self.carry(id, cart))?;

        let mut has_entity = BTreeSet::new();
        for (id, feet, cart, sequence) in shown {
            // Like any other, it does nothing while its chunk is not loaded.
            if !self.is_loaded(key, feet) {
                continue;
            }
            let is_its_own = |cart: &Cart| cart.sequence == sequence && cart.dimension == *key;
            match self.server.cart(cart).ok().filter(is_its_own) {
                Some(cart) if self.is_loaded(key, cart.position()) => {
                    self.game.edit_entity(id, |entity| entity.show(&cart))?;
                    has_entity.insert(cart.id);
                }
                _ => _ = self.game.take(id),
            }
        }
        for id in self.carts_near_players(key).difference(&has_entity) {
            self.spawn_cart_entity(key, *id)?;
        }
        Ok(())
    }

    /// Frees the seats of riders that have been put somewhere else.
    pub(crate) fn free_seats(&mut self) {
        let has_left = |&(rider, cart): &(Uuid, Uuid)| {
            self.game.entity(rider).is_some_and(|(_, entity)| entity.riding != Some(cart))
        };
        let left = Vec::from_iter(self.server.cart_riders().filter(has_left));
        left.into_iter().for_each(|(rider, _)| self.server.leave_cart(rider));
    }

    fn carry(&mut self, rider: Uuid, cart: Uuid) -> Result<(), Error> {
        let cart = self.server.cart(cart).ok().filter(|cart| cart.rider == Some(rider));
        self.game.edit_entity(rider, |entity| match cart {
            Some(cart) if entity.actor.berth.is_none() => {
                let from = entity.feet();
                entity.sit_in(&cart);
                entity.ridden_from = Some(from);
            }
            _ => entity.riding = None,
        })
    }

    fn is_loaded(&self, key: &Key, point: Vec3) -> bool {
        self.game.dimension(key).is_ok_and(|it| it.chunk(block_at(point).chunk()).is_some())
    }

    fn carts_near_players(&self, key: &Key) -> BTreeSet<Uuid> {
        let radius = i32::from(self.view_chunks);
        let views = self.game.sessions.values().filter_map(|session| session.view.as_ref());
        let areas = views.filter(|(dimension, _)| dimension == key).map(|(_, centre)| {
            let [min, max] =
                [-radius, radius].map(|it| ChunkPos::new(centre.x + it, centre.z + it));
            ChunkArea { min, max }
        });
        areas.flat_map(|area| self.server.carts_in(key, area)).collect()
    }

    fn spawn_cart_entity(&mut self, key: &Key, id: Uuid) -> Result<(), Error> {
        let cart = self.server.cart(id)?;
        if !self.is_loaded(key, cart.position()) {
            return Ok(());
        }
        let kind = Kind::Cart { cart: id, sequence: self.server.renew_cart_entity(id)? };
        let mut entity =
            Entity::new(self.game.new_uuid(), kind, cart.position(), Holder::Entity(id));
        entity.show(&cart);
        self.game.add(key, entity)
    }
}
