//! Adds and takes single pieces, touching only the nodes on the way to them.

use fearless_simd::prelude::*;

use super::{
    node::{Link, Slot, WIDTH},
    piece::Entry,
    tree::{Probe, Tree},
};
use crate::lanes::{least_lane, set_bits};

impl Tree {
    #[inline(always)]
    pub(super) fn insert<S: Simd>(&mut self, simd: S, piece: Entry) {
        self.pieces += 1;
        let slot = piece.slot();
        self.root.include(&slot);
        if let Some(halves) = self.insert_below(simd, self.root_index(), &slot) {
            self.root = self.add_node(halves);
        }
    }

    /// Removes and returns a piece that passes `probe` and is `wanted`.
    #[inline(always)]
    pub(super) fn take<S: Simd>(
        &mut self,
        simd: S,
        probe: &Probe,
        wanted: &impl Fn(&Self, &Entry) -> bool,
    ) -> Option<Entry> {
        let root = self.root_index();
        let piece = self.take_below(simd, root, probe, wanted)?;
        self.root = self.slot_for(simd, root);
        self.pieces -= 1;
        Some(piece)
    }

    fn root_index(&self) -> usize {
        self.root.link.as_child().expect("the root is a node")
    }

    /// Returns the two nodes that replace this one, if it overflowed.
    fn insert_below<S: Simd>(&mut self, simd: S, index: usize, piece: &Slot) -> Option<[Slot; 2]> {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut addition = *piece;
                if let Some((lane, child)) = self.best_child(simd, index, piece) {
                    let Some([kept, split_off]) = self.insert_below(simd, child, piece) else {
                        let mut grown = self.nodes[index].slot(lane);
                        grown.include(piece);
                        self.nodes[index].set(lane, grown);
                        return None;
                    };
                    self.nodes[index].set(lane, kept);
                    addition = split_off;
                }
                match self.nodes[index].len() {
                    WIDTH => Some(self.split(index, addition)),
                    len => {
                        self.nodes[index].set(len, addition);
                        None
                    }
                }
            },
        )
    }

    /// The lane and index of the child whose girth grows least, preferring a small one.
    #[inline(always)]
    fn best_child<S: Simd>(&self, simd: S, index: usize, piece: &Slot) -> Option<(usize, usize)> {
        let node = &self.nodes[index];
        let mut cost = fearless_simd::f32x16::splat(simd, 0.0);
        for axis in 0..3 {
            let (lo, hi) = node.extents(simd, axis);
            cost += (lo - piece.lo[axis]).max(0.0) + (-hi + piece.hi[axis]).max(0.0);
            cost += (hi - lo).abs() * (1.0 / 64.0);
        }
        let lane = least_lane(cost, node.children(simd).to_bitmask())?;
        Some((lane, node.link(lane).as_child()?))
    }

    fn split(&mut self, index: usize, addition: Slot) -> [Slot; 2] {
        let mut slots = [addition; WIDTH + 1];
        let mut whole = addition;
        for (slot, held) in slots.iter_mut().zip(self.nodes[index].slots()) {
            *slot = held;
            whole.include(&held);
        }
        let whole = whole.entry();
        let axis = (0..3).max_by_key(|&axis| whole.hi[axis] - whole.lo[axis]).unwrap_or_default();
        let middle = |slot: &Slot| slot.lo[axis] + slot.hi[axis];
        slots.sort_by(|first, second| middle(first).total_cmp(&middle(second)));
        let (lower, upper) = slots.split_at(WIDTH / 2);
        [self.fill_node(index, lower.iter().copied()), self.add_node(upper.iter().copied())]
    }

    fn take_below<S: Simd>(
        &mut self,
        simd: S,
        index: usize,
        probe: &Probe,
        wanted: &impl Fn(&Self, &Entry) -> bool,
    ) -> Option<Entry> {
        simd.vectorize(
            #[inline(always)]
            || {
                for lane in set_bits(probe.lanes(simd, &self.nodes[index])) {
                    if let Some(child) = self.nodes[index].link(lane).as_child() {
                        if let Some(piece) = self.take_below(simd, child, probe, wanted) {
                            self.shrink(simd, index, lane, child);
                            return Some(piece);
                        }
                    } else {
                        let piece = self.nodes[index].slot(lane).entry();
                        if wanted(self, &piece) {
                            self.nodes[index].remove(lane);
                            return Some(piece);
                        }
                    }
                }
                None
            },
        )
    }

    /// Refits the lane of a child that lost a piece, or dissolves the child if it is nearly empty.
    #[inline(always)]
    fn shrink<S: Simd>(&mut self, simd: S, parent: usize, lane: usize, child: usize) {
        let left = self.nodes[child].len();
        if left > WIDTH / 4 || self.nodes[parent].len() - 1 + left > WIDTH {
            let refitted = self.slot_for(simd, child);
            return self.nodes[parent].set(lane, refitted);
        }
        self.nodes[parent].remove(lane);
        let end = self.nodes[parent].len();
        for orphan in 0..left {
            let slot = self.nodes[child].slot(orphan);
            self.nodes[parent].set(end + orphan, slot);
        }
        self.vacant.push(child);
    }

    #[inline(always)]
    fn slot_for<S: Simd>(&self, simd: S, index: usize) -> Slot {
        let mut whole = Slot::empty(Link::child(index));
        for axis in 0..3 {
            let (lo, hi) = self.nodes[index].extents(simd, axis);
            (whole.lo[axis], whole.hi[axis]) = (lo.reduce_min(), hi.reduce_max());
        }
        whole
    }
}
