use keel_voxel::{BlockPos, StateId};

use crate::{Fluid, Frame};

/// Whose grid a position is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    /// The dimension's still blocks.
    World,
    /// The cells of the carrier with this UUID.
    Carrier(u128),
}

impl Space {
    #[inline]
    pub(crate) fn of(frame: Option<&Frame>) -> Self {
        frame.map_or(Self::World, |frame| Self::Carrier(frame.carrier))
    }
}

/// A cell that an actor was inside. At least one of `block` and `fluid` is present.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The grid of `pos`.
    pub space: Space,
    /// The cell.
    pub pos: BlockPos,
    /// The block as it was then, if its shape was hit.
    pub block: Option<StateId>,
    /// The fluid as it was then, if that was hit.
    pub fluid: Option<Fluid>,
    /// The step within the segment that made the contact.
    pub step: u8,
    /// See [`Segment::is_precise`](crate::Segment::is_precise). It is meant for the block.
    pub precise: bool,
    pub(crate) segment_ordinal: usize,
    pub(crate) sequence: usize,
}

/// Which parts of a cell were hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hits {
    pub block: Option<StateId>,
    pub fluid: Option<Fluid>,
}
