//! Cart types and custom rails. Speeds are in blocks a second.

pub use crate::wire::rails::{Approach, Cart, CartType, Drive, Passage, RailBehaviour};
use crate::{CartRef, Direction, Holder, Host, Items, LevelRef, Position, Result, ServerHost};

/// What one of the mod's rails does. Carts run over it whether or not it is loaded.
#[allow(unused_variables, reason = "the defaults name their arguments for the documentation")]
pub trait RailPart: Send {
    /// How it speeds or slows carts. It is asked once, at registration.
    fn behaviour(&self) -> RailBehaviour {
        RailBehaviour::PLAIN
    }

    /// The side by which a train leaves. Its entry turns it back. `None`, or a side that is not
    /// among the exits, is the usual one. The same approach may be asked about more than once, so
    /// the answer should depend on nothing else.
    fn next_direction(&mut self, approach: &Approach) -> Option<Direction> {
        None
    }

    /// A cart has come onto the rail. While the rail's chunk does not tick, this waits its turn.
    fn entered(&mut self, host: &mut ServerHost, passage: Passage, powered: bool) -> Result<()> {
        Ok(())
    }

    /// A cart that entered has moved on, derailed or been broken.
    fn left(&mut self, host: &mut ServerHost, passage: Passage) -> Result<()> {
        Ok(())
    }

    /// So many carts entered and left while too many events were waiting already. The passage is
    /// that of the last.
    fn missed(&mut self, host: &mut ServerHost, passage: Passage, passes: u64) -> Result<()> {
        Ok(())
    }
}

impl RailBehaviour {
    /// That of standard rail.
    pub const PLAIN: Self = Self { on: Drive::NONE, off: Drive::NONE, bends: true };
}

/// As a Part, it is a rail with no callbacks.
impl RailPart for RailBehaviour {
    fn behaviour(&self) -> RailBehaviour {
        *self
    }
}

impl Drive {
    /// Plain friction.
    pub const NONE: Self = Self { acceleration: 0.0, below_speed: 0.0 };
}

impl CartType {
    /// Bare wheels.
    pub const BOGIE: Self =
        Self { mass: 1.0, seat: false, burns_fuel: false, slots: 0, collects: false };
}

impl LevelRef {
    /// Puts a new cart of a registered type on a rail, which need not be loaded.
    pub fn add_cart(
        self,
        host: &mut ServerHost,
        rail: Position,
        kind: &str,
        facing: Direction,
    ) -> Result<CartRef> {
        host.call(|calls| calls.add_cart(self, rail, kind, facing))
    }
}

impl CartRef {
    /// The cart as it is now.
    pub fn read(self, host: &impl Host) -> Result<Cart> {
        host.call(|calls| calls.cart_now(self))
    }

    /// Its item slots.
    pub fn items(self) -> Items {
        Items(Holder::Cart(self))
    }

    /// Has its train go at this speed, which is negative for back first, once the callback's writes
    /// stand. It may be up to the game's top speed, which is 10 by default.
    pub fn set_speed(self, host: &mut ServerHost, speed: f64) -> Result<()> {
        host.call(|calls| calls.set_cart_speed(self, speed))
    }
}
