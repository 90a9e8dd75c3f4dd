//! Laying track, and placing, riding and working carts.

use keel_builds::BlockTable;
use keel_sandbox::net::{CartDeed, Request, Spot};
use keel_server::{CarrierId, rails::Control};
use keel_voxel::{Direction, Key, StateId};

use super::{Session, actions::Wish, hud::spoken};

#[rustfmt::skip]
pub(super) const TRACK_PALETTE: [&str; 9] = [
    "rail", "powered_rail", "detector_rail", "activator_rail", "lever", "redstone_wire",
    "redstone_block", "redstone_lamp", "hopper",
];
const CART_TYPES: [&str; 4] = [
    "minecraft:minecart",
    "minecraft:chest_minecart",
    "minecraft:hopper_minecart",
    "minecraft:furnace_minecart",
];

/// Turns a lever, a hopper or a rail that is put against `face` by a player who faces `ahead`.
pub(super) fn fitted(
    table: &BlockTable,
    state: StateId,
    face: Direction,
    ahead: Direction,
) -> StateId {
    let with = |state, name, value| table.with_property(state, name, value).unwrap_or(state);
    match (table.block_name(state).unwrap_or_default(), face) {
        ("minecraft:lever", Direction::Up) => with(state, "face", "floor"),
        ("minecraft:lever", Direction::Down) => with(state, "face", "ceiling"),
        ("minecraft:lever", _) => with(with(state, "face", "wall"), "facing", face.name()),
        ("minecraft:hopper", Direction::Down) => with(state, "facing", "down"),
        ("minecraft:hopper", _) => with(state, "facing", face.opposite().name()),
        // On the terrain the server chooses the shape, but aboard a rail is only a block.
        (name, _) if name.ends_with("rail") => {
            with(state, "shape", if ahead.offset()[0] == 0 { "north_south" } else { "east_west" })
        }
        _ => state,
    }
}

impl Session {
    pub(super) fn swap_palettes(&mut self) {
        std::mem::swap(&mut self.hand.palette, &mut self.hand.spare);
        self.hand.cart = None;
    }

    /// Takes the first type of cart in hand, or the next.
    pub(super) fn choose_cart(&mut self) {
        let held = self.hand.cart.as_ref().map(Key::as_str);
        let next = CART_TYPES.iter().position(|it| Some(*it) == held).map_or(0, |at| at + 1);
        self.hand.cart = Key::new(CART_TYPES[next % CART_TYPES.len()]).ok();
    }

    /// The type of the cart in the crosshair.
    pub(super) fn aimed_cart_type(&self) -> Option<&Key> {
        Some(&self.client.carts().get(&self.aimed_cart?)?.kind)
    }

    pub(super) fn place_cart(&mut self, spot: Spot, kind: Key) {
        self.supply(kind.clone(), 1);
        self.ask(Request::PlaceCart(spot, kind), Wish::To("place a cart"));
    }

    pub(super) fn touch_cart(&mut self, deed: CartDeed, words: &'static str) {
        let Some(cart) = self.aimed_cart else {
            return self.hud.warn(format!("Cannot {words}: aim at a cart."));
        };
        let is_furnace = self.aimed_cart_type().is_some_and(|it| it.as_str() == CART_TYPES[3]);
        if deed == CartDeed::Use && is_furnace {
            self.supply(Key::new("minecraft:coal").expect("the key is well formed"), 64);
        }
        self.ask(Request::Cart(cart, deed), Wish::To(words));
    }

    pub(super) fn is_carriage(&self, carrier: CarrierId) -> bool {
        self.client.carts().values().any(|cart| cart.carriage == Some(carrier.uuid))
    }

    /// Puts a ship on the carts under it, or takes it off them.
    pub(super) fn toggle_bogies(&mut self) {
        let Some(ship) = self.ship() else {
            return self
                .hud
                .warn("Cannot make a carriage: stand on an assembled ship, or aim at one.");
        };
        if self.wheel.take_if(|wheel| wheel.carrier == ship).is_some() {
            self.ask(Request::ReleaseHelm, Wish::To("stop"));
        }
        match self.is_carriage(ship) {
            true => {
                // Bare carts would go on as they were last driven.
                self.ask(Request::Drive(ship, Control::Coast), Wish::Supply);
                self.ask(Request::Unmount(ship), Wish::Unmount);
            }
            false => self.ask(Request::Mount(ship), Wish::Mount),
        }
    }

    /// Whether the keys drive a cart.
    pub(super) fn is_driving(&self) -> bool {
        self.client.riding().is_some() && !self.eye.is_free && !self.is_at_helm()
    }

    /// What is in the hand, and what in the crosshair, if they are carts.
    pub(super) fn cart_names(&self) -> [Option<String>; 2] {
        [self.hand.cart.as_ref(), self.aimed_cart_type()].map(|it| Some(spoken(it?.as_str())))
    }
}
