//! Track and carts for the harbour.

use keel_server::{Cart, CartOrder, NewCart, rails::Side};

use crate::harbour::*;

pub fn key(name: &str) -> Key {
    stack(name, 1).item
}

impl Harbour {
    /// Rail to the east, from X 0 at Z 0.
    pub fn line(&mut self, length: i32) {
        self.fill([0, 60, 0], [length - 1, 60, 0], "rail[shape=east_west]");
    }

    /// A loop of 20 by 9 from X and Z 0, with a hump in its south side.
    pub fn circuit(&mut self) {
        self.line(20);
        self.fill([0, 60, 8], [19, 60, 8], "rail[shape=east_west]");
        for (x, turn) in [(0, "east"), (19, "west")] {
            self.fill([x, 60, 1], [x, 60, 7], "rail[shape=north_south]");
            self.fill([x, 60, 0], [x, 60, 0], &format!("rail[shape=south_{turn}]"));
            self.fill([x, 60, 8], [x, 60, 8], &format!("rail[shape=north_{turn}]"));
        }
        self.fill([9, 60, 8], [11, 60, 8], "stone");
        self.fill([9, 61, 8], [11, 61, 8], "rail[shape=east_west]");
        self.fill([8, 60, 8], [8, 60, 8], "rail[shape=ascending_east]");
        self.fill([12, 60, 8], [12, 60, 8], "rail[shape=ascending_west]");
    }

    /// A cart at Z 0 that faces east.
    pub fn add_cart(&mut self, x: i32, kind: &str) -> Uuid {
        let new = NewCart::new(overworld(), [x, 60, 0].into(), key(kind), Side::East);
        let Sandbox { server, game, .. } = self.world();
        server.add_cart(game, Caller::Game, &new).unwrap()
    }

    pub fn order(&mut self, cart: Uuid, order: CartOrder) {
        let Sandbox { server, game, .. } = self.world();
        server.order_cart(game, Caller::Game, cart, order).unwrap();
    }

    pub fn cart(&self, cart: Uuid) -> Cart {
        self.hub.sandbox.server.cart(cart).unwrap()
    }

    pub fn act(&mut self, id: ClientId, cart: Uuid, deed: CartDeed) -> Answer {
        self.ask(id, Request::Cart(cart, deed))
    }

    /// Has a player face a yaw.
    pub fn face(&mut self, id: ClientId, yaw_degrees: f32) {
        let now = self.client(id).course().unwrap().actor.yaw_degrees;
        self.seat(id).controls.turn_degrees = yaw_degrees - now;
        self.run(1);
        self.seat(id).controls.turn_degrees = 0.0;
    }
}
