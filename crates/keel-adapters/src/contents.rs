use keel_model::Bytes;
use keel_voxel::StateId;

use crate::{Holdings, PayloadError, Stack};

/// What only the host knows: the format of its payloads, and facts about its items and blocks.
///
/// Equal questions must get equal answers. When recipes change, build each
/// [`Machinery`](crate::Machinery) anew, so that sleeping machines look again.
pub trait Contents {
    /// What the payload of a block holds. A payload with no items, such as a sign's, holds
    /// nothing. One that is damaged is an error, never empty.
    fn read(&self, state: StateId, payload: &[u8]) -> Result<Holdings, PayloadError>;

    /// A payload that reads as `holdings`, and has all else that `old` has. Keel asks for one
    /// only when the holdings have changed.
    fn write(
        &self,
        state: StateId,
        old: Option<&[u8]>,
        holdings: &Holdings,
    ) -> Result<Bytes, PayloadError>;

    /// The most of these items that a slot takes.
    fn stack_limit(&self, stack: &Stack) -> u32;

    /// How one of these items burns, if it does.
    fn fuel(&self, stack: &Stack) -> Option<Fuel>;

    /// What `oven` makes of one of these items, if anything.
    fn smelted(&self, oven: Oven, stack: &Stack) -> Option<Stack>;

    /// Whether the block passes on a redstone signal, as stone does and glass does not.
    fn conducts(&self, state: StateId) -> bool;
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
