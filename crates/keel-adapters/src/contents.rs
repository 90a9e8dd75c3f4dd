use keel_model::Bytes;
use keel_voxel::StateId;

use crate::{Holdings, PayloadError, Stack};

/// What only the host knows: the format of its payloads, and facts about its items and blocks.
///
/// Equal questions must get equal answers. When recipes change, build each
/// [`Machinery`](crate::Machinery) anew, so that sleeping machines look again.
///
/// A game whose blocks hold nothing implements no method. By default every payload is unreadable
/// and unwritable, so it is carried untouched and nothing moves into or out of it.
pub trait Contents {
    /// What the payload of a block holds. A payload with no items, such as a sign's, holds
    /// nothing. One that is damaged is an error, never empty.
    fn read(&self, _state: StateId, _payload: &[u8]) -> Result<Holdings, PayloadError> {
        Err(PayloadError("the game does not implement `Contents::read`".into()))
    }

    /// A payload that reads as `holdings`, and has all else that `old` has. Keel asks for one
    /// only when the holdings have changed.
    fn write(
        &self,
        _state: StateId,
        _old: Option<&[u8]>,
        _holdings: &Holdings,
    ) -> Result<Bytes, PayloadError> {
        Err(PayloadError("the game does not implement `Contents::write`".into()))
    }

    /// The most of these items that a slot takes. By default nothing stacks.
    fn stack_limit(&self, _stack: &Stack) -> u32 {
        1
    }

    /// How one of these items burns, if it does.
    fn fuel(&self, _stack: &Stack) -> Option<Fuel> {
        None
    }

    /// What `oven` makes of one of these items, if anything.
    fn smelted(&self, _oven: Oven, _stack: &Stack) -> Option<Stack> {
        None
    }

    /// Whether the block passes on a redstone signal, as stone does and glass does not.
    fn conducts(&self, _state: StateId) -> bool {
        false
    }
}

/// How an item burns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fuel {
    /// For how long in a plain furnace: 1,600 for coal.
    pub ticks: u32,
    /// What it leaves behind: a bucket for a bucket of lava.
    pub remainder: Option<Stack>,
}

/// The three blocks that smelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oven {
    /// Takes 200 ticks an item.
    Furnace,
    /// Cooks and burns twice as fast.
    Smoker,
    /// Cooks and burns twice as fast.
    BlastFurnace,
}
