//! Values that cross the boundary as flat lists of numbers.

use crate::{
    Aabb, Position, StructureCellRef, StructureRef,
    wire::{PackedCells, PackedShape},
};

/// The part of a block that an entity can be inside. It never affects the block's fluid.
#[derive(Clone, Debug, PartialEq)]
pub enum InsideShape {
    /// What the block has without a mod.
    Default,
    /// Never hit.
    Empty,
    /// Hit whenever the entity's path offers the block, with no test of boxes.
    FullBlock,
    /// In the block's own coordinates. Even the unit cube is tested as a box, and a box that leaves
    /// the block is tested only when the block itself is offered.
    Boxes(Vec<Aabb>),
}

impl InsideShape {
    /// A longer list is cut to one more than `most_boxes`, so that both targets reject it alike
    /// however long it is.
    pub(crate) fn pack(self, most_boxes: usize) -> PackedShape {
        match self {
            Self::Default => PackedShape::Default,
            Self::Empty => PackedShape::Empty,
            Self::FullBlock => PackedShape::FullBlock,
            Self::Boxes(mut boxes) => {
                boxes.truncate(most_boxes + 1);
                let corners = |Aabb { min, max }| [min.x, min.y, min.z, max.x, max.y, max.z];
                PackedShape::Boxes(Vec::from_iter(boxes.into_iter().map(corners)).into_flattened())
            }
        }
    }
}

/// Every cell of a structure, as it was when it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cells {
    pub(crate) structure: StructureRef,
    pub(crate) packed: PackedCells,
}

impl Cells {
    /// The canonical name of each state that they have, once.
    pub fn palette(&self) -> &[String] {
        &self.packed.palette
    }

    /// Each cell's handle, with its state as an index into the [`palette`](Self::palette). Their
    /// order depends only on their positions.
    pub fn indexed(&self) -> impl ExactSizeIterator<Item = (StructureCellRef, usize)> {
        self.packed.numbers.as_chunks().0.iter().map(|&[x, y, z, state, epoch]| {
            let (position, epoch) = (Position::new(x, y, z), epoch.cast_unsigned());
            (StructureCellRef { structure: self.structure, position, epoch }, state as usize)
        })
    }

    /// The same, with the canonical name of each state.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (StructureCellRef, &str)> {
        self.indexed().map(|(cell, state)| (cell, self.palette()[state].as_str()))
    }
}
