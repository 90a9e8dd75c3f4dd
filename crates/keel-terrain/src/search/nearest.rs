use std::collections::BinaryHeap;

use keel_voxel::{BlockPos, SectionPos};

use super::scan::Matches;

/// The squared distance from `origin` to a block's centre.
#[inline]
pub(super) fn distance_squared(origin: [f64; 3], pos: BlockPos) -> f64 {
    let [x, y, z] = [0, 1, 2].map(|axis| f64::from(pos.to_array()[axis]) + 0.5 - origin[axis]);
    x * x + y * y + z * z
}

/// A block's squared distance and then its position, in one number that orders as the pair does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u128);

impl Rank {
    /// `corner` is below `pos` on every axis, by less than 2¹⁶.
    #[inline]
    fn new(distance_squared: f64, pos: BlockPos, corner: BlockPos) -> Self {
        let [x, y, z] = [pos.x - corner.x, pos.y - corner.y, pos.z - corner.z].map(|it| it as u64);
        // The bits of a number that is not negative order as the number does.
        Self(u128::from(distance_squared.to_bits()) << 64 | u128::from(x << 32 | y << 16 | z))
    }

    #[inline]
    fn distance_squared(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    #[inline]
    fn pos(self, corner: BlockPos) -> BlockPos {
        corner.moved([32, 16, 0].map(|shift| i32::from((self.0 >> shift) as u16)))
    }
}

/// The nearest of the blocks offered so far.
pub(super) struct Nearest {
    origin: [f64; 3],
    corner: BlockPos,
    limit: usize,
    bound_squared: f64,
    /// Until there are `limit` blocks, they need no order.
    first: Vec<Rank>,
    full: BinaryHeap<Rank>,
}

impl Nearest {
    pub fn new(origin: [f64; 3], range: f64, limit: usize) -> Self {
        let corner = origin.map(|at| (at - range).floor() as i32 - 1).into();
        let (first, full) = Default::default();
        Self { origin, corner, limit, bound_squared: range * range, first, full }
    }

    /// No block farther than this would be kept.
    #[inline]
    pub fn bound_squared(&self) -> f64 {
        self.bound_squared
    }

    pub fn offer(&mut self, section: SectionPos, matches: &Matches) {
        matches.indices().for_each(|index| self.offer_block(section.block(index)));
    }

    #[inline]
    fn offer_block(&mut self, pos: BlockPos) {
        let distance_squared = distance_squared(self.origin, pos);
        if distance_squared > self.bound_squared {
            return;
        }
        let rank = Rank::new(distance_squared, pos, self.corner);
        if let Some(mut farthest) = self.full.peek_mut() {
            *farthest = rank.min(*farthest);
        } else {
            self.first.push(rank);
        }
        if self.first.len() == self.limit {
            self.full = std::mem::take(&mut self.first).into();
        }
        if let Some(farthest) = self.full.peek() {
            self.bound_squared = farthest.distance_squared();
        }
    }

    pub fn write_to(self, positions: &mut Vec<BlockPos>) {
        let mut ranks = if self.full.is_empty() { self.first } else { self.full.into_vec() };
        ranks.sort_unstable();
        positions.clear();
        positions.extend(ranks.into_iter().map(|rank| rank.pos(self.corner)));
    }
}
