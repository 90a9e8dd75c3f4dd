use fearless_simd::prelude::*;
use keel_model::Vec3;

use super::{
    node::{Link, Node, Slot},
    piece::{Brick, Palette},
};
use crate::lanes::{floor_whole, set_bits};

/// An R-tree of pieces. A node may hold pieces and children side by side.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(super) nodes: Vec<Node>,
    /// Indices in `nodes` that nothing links to.
    pub(super) vacant: Vec<usize>,
    /// Always links to a node. Its bounds are inverted while there are no pieces.
    pub(super) root: Slot,
    pub(super) palette: Palette,
    pub(super) pieces: usize,
}

impl Tree {
    #[inline]
    pub fn root(&self) -> Slot {
        self.root
    }

    #[inline]
    pub fn node(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[inline(always)]
    pub fn brick(&self, piece: &Slot) -> Brick {
        self.palette.brick(&piece.entry())
    }

    pub fn piece_count(&self) -> usize {
        self.pieces
    }

    pub fn heap_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.vacant.capacity() * size_of::<usize>()
            + self.palette.heap_bytes()
    }

    /// Visits what the cells from `first` to `last` own of each piece under `slot`.
    pub fn bricks_within<S: Simd, E>(
        &self,
        simd: S,
        slot: Slot,
        first: [i32; 3],
        last: [i32; 3],
        visit: &mut impl FnMut(Brick) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(node) = slot.link.as_child().map(|index| &self.nodes[index]) else {
            return self.brick(&slot).within(first, last).map_or(Ok(()), visit);
        };
        let probe = self.probe_for_cells(first, last);
        let lanes = simd.vectorize(
            #[inline(always)]
            || probe.lanes(simd, node),
        );
        set_bits(lanes)
            .try_for_each(|lane| self.bricks_within(simd, node.slot(lane), first, last, visit))
    }

    /// Passes every piece that one of these cells owns, and few others.
    #[inline]
    pub(super) fn probe_for_cells(&self, first: [i32; 3], last: [i32; 3]) -> Probe {
        // A regular box reaches a whole grid unit into its cell, so the neighbours can be left out.
        let reach = (self.palette.odd_reach as f32 - 0.5) / super::GRID as f32;
        Probe {
            lo_at_most: last.map(|cell| (cell + 1) as f32 + reach),
            hi_at_least: first.map(|cell| cell as f32 - reach),
        }
    }

    pub(super) fn add_node(&mut self, slots: impl IntoIterator<Item = Slot>) -> Slot {
        let index = self.vacant.pop().unwrap_or_else(|| {
            // Doubling would leave an edited carrier holding twice the memory that it needs.
            if self.nodes.len() == self.nodes.capacity() {
                self.nodes.reserve_exact(self.nodes.len() / 8 + 1);
            }
            self.nodes.push(Node::EMPTY);
            self.nodes.len() - 1
        });
        self.fill_node(index, slots)
    }

    /// Makes `slots` the whole content of a node, and returns the slot that stands for it.
    #[inline]
    pub(super) fn fill_node(
        &mut self,
        index: usize,
        slots: impl IntoIterator<Item = Slot>,
    ) -> Slot {
        let node = &mut self.nodes[index];
        let mut whole = Slot::empty(Link::child(index));
        *node = Node::EMPTY;
        for (lane, slot) in slots.into_iter().enumerate() {
            node.set(lane, slot);
            whole.include(&slot);
        }
        whole
    }
}

/// A test of bounds that every ancestor of a passing piece passes too.
pub(crate) struct Probe {
    pub lo_at_most: [f32; 3],
    pub hi_at_least: [f32; 3],
}

impl Probe {
    /// Passes the bounds that overlap a box by more than nothing. The box must be near the tree.
    #[inline(always)]
    pub fn overlapping(min: Vec3, max: Vec3) -> Self {
        // Stored bounds lie on the grid, so this loses nothing to `f32`.
        let next_line = |value: f64| {
            (floor_whole(value * f64::from(super::GRID)) + 1) as f32 / super::GRID as f32
        };
        Self {
            lo_at_most: [-next_line(-max.x), -next_line(-max.y), -next_line(-max.z)],
            hi_at_least: [next_line(min.x), next_line(min.y), next_line(min.z)],
        }
    }

    #[inline(always)]
    pub fn lanes<S: Simd>(&self, simd: S, node: &Node) -> u64 {
        let mut lanes = u64::MAX;
        for axis in 0..3 {
            let (lo, hi) = node.extents(simd, axis);
            let passes = lo.simd_le(self.lo_at_most[axis]) & hi.simd_ge(self.hi_at_least[axis]);
            lanes &= passes.to_bitmask();
        }
        lanes
    }
}
