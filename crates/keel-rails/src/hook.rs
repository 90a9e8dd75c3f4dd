use keel_model::Uuid;
use keel_voxel::{BlockPos, Key};

use crate::{RailShape, Side};

/// Steers carts over custom rails. It is asked about no other kind.
///
/// It is asked when a train's nose reaches the rail, loaded or not, and the rest of the train
/// follows. It may be asked again about the same approach, so the answer should depend only on
/// the question and on the world. While a train is on the rail, one that joins it there goes the
/// same way unasked.
pub trait RailHook {
    /// The side by which the train leaves. [`Approach::entry`] turns it back. `None`, or a side
    /// that the rail does not lead to, means [`Approach::usual_exit`].
    fn next_direction(&mut self, approach: &Approach<'_>) -> Option<Side>;
}

/// A train at the edge of a custom rail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Approach<'a> {
    /// The rail's kind.
    pub kind: &'a Key,
    /// Its block.
    pub pos: BlockPos,
    /// Its shape.
    pub shape: RailShape,
    /// Whether it has power.
    pub powered: bool,
    /// The side by which the train comes in, which is opposite to the way that it is going.
    pub entry: Side,
    /// Where standard rail would send it.
    pub usual_exit: Side,
    /// The leading cart.
    pub cart: Uuid,
    /// That cart's type.
    pub cart_type: &'a Key,
}

/// Lets every custom rail steer as standard rail does.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoHook;

impl RailHook for NoHook {
    fn next_direction(&mut self, _: &Approach<'_>) -> Option<Side> {
        None
    }
}
