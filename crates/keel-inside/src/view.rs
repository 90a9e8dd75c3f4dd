use keel_voxel::{BlockPos, StateId, Unavailable};

/// What a cell holds, if it is not air.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// The block's state.
    pub state: StateId,
    /// The fluid that the block is, or is soaked in.
    pub fluid: Option<Fluid>,
}

impl Block {
    /// A block without fluid.
    #[inline]
    pub const fn dry(state: StateId) -> Self {
        Self { state, fluid: None }
    }
}

/// The fluid in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fluid {
    /// Which fluid, as the host numbers them.
    pub kind: u32,
    /// How high it stands in the cell, from 0 to 1.
    pub height: f32,
}

/// The blocks of a dimension or the cells of a carrier, as the host lends them.
pub trait BlockView {
    /// What is at `pos`, with `None` for air. It loads nothing.
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable>;

    /// A number that changes whenever a block, or anything else that decides a shape, does.
    fn revision(&self) -> u64;
}

impl<View: BlockView + ?Sized> BlockView for &View {
    #[inline]
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        (**self).block(pos)
    }

    #[inline]
    fn revision(&self) -> u64 {
        (**self).revision()
    }
}
