//! Track and carts, and short ways to build a railway in a [`Yard`].

mod cargo;
mod carriages;
mod derailing;
mod events;
mod riding;
mod saving;
mod track;

use std::ops::RangeInclusive;

pub use keel_server::rails::*;

pub use crate::yard::*;

/// Rails lie at this height, along Z = 0 unless a test says otherwise.
const Y: i32 = 64;

fn cart_key(name: &str) -> Key {
    key(&format!("minecraft:{name}"))
}

fn hold(cart: Uuid) -> Endpoint {
    Endpoint::Cart(cart, Reach::All)
}

fn pocket() -> Endpoint {
    Endpoint::Inventory(Holder::Player(PLAYER))
}

impl Yard {
    /// Straight rail on stone.
    fn line(&mut self, span: RangeInclusive<i32>) {
        let (west, east) = span.into_inner();
        self.fill([west, Y - 1, 0], [east, Y - 1, 0], "stone");
        self.fill([west, Y, 0], [east, Y, 0], "rail[shape=east_west]");
    }

    /// Replaces one rail of a line.
    fn special(&mut self, x: i32, block: &str) {
        self.set([x, Y, 0], &format!("{block}[shape=east_west]"));
    }

    fn lay(&mut self, pos: [i32; 3], facing: Side) -> Result<(), Refusal> {
        let (pos, kind) = (pos.into(), RailKind::Standard);
        self.ask(|server, host| server.lay_rail(host, GAME, &overworld(), pos, kind, facing))
    }

    fn try_cart(&mut self, pos: [i32; 3], kind: Key, facing: Side) -> Result<Uuid, Refusal> {
        let new = NewCart::new(overworld(), pos.into(), kind, facing);
        self.ask(|server, host| server.add_cart(host, GAME, &new))
    }

    /// A cart on a line, going east.
    fn launch(&mut self, x: i32, kind: &str, speed: f64) -> Uuid {
        let cart = self.try_cart([x, Y, 0], cart_key(kind), Side::East).unwrap();
        self.order(cart, CartOrder::Speed(speed));
        cart
    }

    fn order(&mut self, cart: Uuid, order: CartOrder) {
        self.ask(|server, host| server.order_cart(host, GAME, cart, order)).unwrap();
    }

    fn motion(&self, cart: Uuid) -> CartState {
        self.server.cart(cart).unwrap().state
    }

    fn spot(&self, cart: Uuid) -> Vec3 {
        self.motion(cart).place.position
    }

    /// What the graph has, once it has followed the blocks.
    fn graph(&mut self, pos: [i32; 3]) -> Option<Rail> {
        self.ask(|server, host| server.follow_blocks(host));
        self.server.rails(&overworld())?.rail(pos.into()).cloned()
    }

    fn give(&mut self, to: &Endpoint, stack: Stack) {
        assert_eq!(
            self.ask(|server, host| server.insert_items(host, GAME, to, &stack)),
            Ok(stack.count)
        );
    }

    fn count(&mut self, at: &Endpoint) -> u32 {
        let slots = self.ask(|server, host| server.items(host, GAME, at)).unwrap();
        slots.iter().flatten().map(|stack| stack.count).sum()
    }

    /// The player stands on a block beside the line, facing east.
    fn stand_by(&mut self, x: i32) {
        let feet = vec(f64::from(x) + 0.5, Y.into(), 2.5);
        self.set([x, Y - 1, 2], "stone");
        self.join(PLAYER, &overworld(), feet).unwrap();
        self.game.teleport(PLAYER, &overworld(), feet).unwrap();
        let east = contact::WalkInput { yaw_degrees: 270.0, ..Default::default() };
        self.game.steer(PLAYER, east).unwrap();
        self.run(1);
    }

    fn events(&mut self, ticks: usize) -> Vec<Event> {
        let reports = Vec::from_iter((0..ticks).map(|_| self.tick().unwrap()));
        reports.into_iter().flat_map(|report| report.cart_events).map(|(_, it)| it).collect()
    }

    /// Lets go of the chunks that building has loaded.
    fn unload(&mut self) {
        self.run(12);
        assert_eq!(self.world().loaded_chunks(), []);
    }

    /// Cuts the power without saving.
    fn crash(&mut self) {
        self.disk = self.disk.power_cut();
        **self =
            Sandbox::open(std::sync::Arc::new(self.disk.clone()), self.options.clone()).unwrap();
    }
}

fn attended() -> Yard {
    Yard::new().around([0; 3])
}
