use fearless_simd::{f32x16, mask32x16, prelude::*, u32x16};
use keel_model::Vec3;

use super::piece::{Entry, GRID};
use crate::lanes::nearest_whole;

/// Lanes in a node: one vector of `f32` with AVX-512, two with AVX2, four elsewhere.
pub(crate) const WIDTH: usize = 16;

/// Unused lanes hold an inverted box that meets nothing. It is finite, so that no NaN arises.
const FAR: f32 = 1e18;

/// What a lane holds: a piece, or the index of a child node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link(u32);

impl Link {
    const PIECE: u32 = 1 << 31;
    const UNUSED: Self = Self(u32::MAX);

    pub const fn piece(payload: u32) -> Self {
        Self(Self::PIECE | payload)
    }

    pub(super) const fn child(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn as_child(self) -> Option<usize> {
        (self.0 & Self::PIECE == 0).then_some(self.0 as usize)
    }

    /// Out of any tree's range for a piece.
    #[inline]
    pub fn child_index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(super) fn payload(self) -> u32 {
        self.0 & !Self::PIECE
    }
}

/// One lane of a node, in blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub lo: [f32; 3],
    pub hi: [f32; 3],
    pub link: Link,
}

impl Slot {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.lo[0] > self.hi[0]
    }

    #[inline]
    pub fn min(&self) -> Vec3 {
        self.lo.map(f64::from).into()
    }

    #[inline]
    pub fn max(&self) -> Vec3 {
        self.hi.map(f64::from).into()
    }

    /// The sum of the side lengths.
    #[inline]
    pub fn girth(&self) -> f32 {
        (self.hi[0] - self.lo[0]) + (self.hi[1] - self.lo[1]) + (self.hi[2] - self.lo[2])
    }

    #[inline]
    pub(super) fn entry(&self) -> Entry {
        let units = |blocks: f32| nearest_whole(f64::from(blocks * GRID as f32));
        Entry { lo: self.lo.map(units), hi: self.hi.map(units), link: self.link }
    }

    #[inline]
    pub(super) fn include(&mut self, other: &Self) {
        for axis in 0..3 {
            let (lo, hi) = (other.lo[axis], other.hi[axis]);
            self.lo[axis] = if lo < self.lo[axis] { lo } else { self.lo[axis] };
            self.hi[axis] = if hi > self.hi[axis] { hi } else { self.hi[axis] };
        }
    }

    pub(super) const fn empty(link: Link) -> Self {
        Self { lo: [FAR; 3], hi: [-FAR; 3], link }
    }
}

impl Entry {
    #[inline]
    pub fn slot(&self) -> Slot {
        let blocks = |units: i32| units as f32 / GRID as f32;
        Slot { lo: self.lo.map(blocks), hi: self.hi.map(blocks), link: self.link }
    }
}

/// Sixteen boxes, laid out by coordinate. Used lanes come first.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Node {
    lo: [[f32; WIDTH]; 3],
    hi: [[f32; WIDTH]; 3],
    links: [u32; WIDTH],
}

impl Node {
    pub const EMPTY: Self =
        Self { lo: [[FAR; WIDTH]; 3], hi: [[-FAR; WIDTH]; 3], links: [Link::UNUSED.0; WIDTH] };

    /// The low and the high coordinates of every lane along `axis`.
    #[inline(always)]
    pub fn extents<S: Simd>(&self, simd: S, axis: usize) -> (f32x16<S>, f32x16<S>) {
        (self.lo[axis].simd_into(simd), self.hi[axis].simd_into(simd))
    }

    /// The lanes that hold children.
    #[inline(always)]
    pub fn children<S: Simd>(&self, simd: S) -> mask32x16<S> {
        u32x16::simd_from(simd, self.links).simd_lt(Link::PIECE)
    }

    /// [`Slot::girth`] for every lane.
    #[inline(always)]
    pub fn girths<S: Simd>(&self, simd: S) -> f32x16<S> {
        let [x, y, z] = [self.extents(simd, 0), self.extents(simd, 1), self.extents(simd, 2)];
        (x.1 - x.0) + (y.1 - y.0) + (z.1 - z.0)
    }

    #[inline(always)]
    pub fn slot(&self, lane: usize) -> Slot {
        let lane = lane % WIDTH;
        Slot {
            lo: [self.lo[0][lane], self.lo[1][lane], self.lo[2][lane]],
            hi: [self.hi[0][lane], self.hi[1][lane], self.hi[2][lane]],
            link: Link(self.links[lane]),
        }
    }

    #[inline(always)]
    pub fn lane(&self, index: usize) -> Lane<'_> {
        Lane { node: self, index: index % WIDTH }
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.len()).map(|lane| self.slot(lane))
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.links.iter().filter(|&&link| link != Link::UNUSED.0).count()
    }

    #[inline(always)]
    pub(super) fn link(&self, lane: usize) -> Link {
        Link(self.links[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, slot: Slot) {
        for axis in 0..3 {
            self.lo[axis][lane] = slot.lo[axis];
            self.hi[axis][lane] = slot.hi[axis];
        }
        self.links[lane] = slot.link.0;
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, lane: usize) {
        let last = self.len() - 1;
        self.set(lane, self.slot(last));
        self.set(last, Slot::empty(Link::UNUSED));
    }
}

/// One lane, left in its node.
#[derive(Clone, Copy)]
pub(crate) struct Lane<'a> {
    node: &'a Node,
    index: usize,
}

impl Lane<'_> {
    #[inline(always)]
    pub fn link(self) -> Link {
        self.node.link(self.index % WIDTH)
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        self.node.slot(self.index)
    }
}
