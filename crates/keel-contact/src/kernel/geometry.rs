//! The two sides of a walk.

use keel_model::Vec3;

use crate::{
    Halt,
    budget::Meter,
    index::{Brick, Link, Node, Slot, Tree},
};

/// What moves.
#[derive(Clone, Copy)]
pub(crate) enum Geometry<'a> {
    Cells(&'a Tree),
    /// One box from the origin to this corner, as cell (0, 0, 0).
    Box(Vec3),
}

impl<'a> Geometry<'a> {
    #[inline(always)]
    pub fn root(&self) -> Slot {
        match self {
            Self::Cells(tree) => tree.root(),
            Self::Box(size) => {
                // Rounded up, without the branches of `next_up`.
                let hi = size.map(|side| f32::from_bits((side.abs() as f32).to_bits() + 1)).into();
                Slot { lo: [0.0; 3], hi, link: Link::piece(0) }
            }
        }
    }

    #[inline(always)]
    pub fn node(&self, slot: &Slot) -> Option<&'a Node> {
        match self {
            Self::Cells(tree) => slot.link.as_child().map(|index| tree.node(index)),
            Self::Box(_) => None,
        }
    }
}

/// A part of an obstacle: a tree, and where its origin lies in the obstacle's frame.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub tree: &'a Tree,
    pub offset: [i32; 3],
}

impl Placed<'_> {
    /// One of the tree's pieces, in the obstacle's frame.
    #[inline(always)]
    pub(super) fn brick(&self, piece: &Slot) -> Brick {
        self.tree.brick(piece).moved_by(self.offset)
    }
}

/// Halves a pair of merged boxes for as long as `matters` says so. It is told when both boxes are
/// down to a single cell.
pub(crate) fn bisect(
    pair: [Brick; 2],
    meter: &mut Meter,
    matters: &mut impl FnMut(&[Brick; 2], bool, &mut Meter) -> Result<bool, Halt>,
) -> Result<(), Halt> {
    meter.open_nodes(1)?;
    let longer = usize::from(pair[1].longest_run() > pair[0].longest_run());
    let halves = pair[longer].halves();
    if matters(&pair, halves.is_none(), meter)? {
        for half in halves.into_iter().flatten() {
            let mut smaller = pair;
            smaller[longer] = half;
            bisect(smaller, meter, matters)?;
        }
    }
    Ok(())
}
