use std::collections::BinaryHeap;

use keel_voxel::{BlockPos, SectionPos};

use super::scan::Matches;

/// The squared distance from `origin` to a block's centre.
#[inline]
pub(super) fn distance_squared(origin: [f64; 3], pos: BlockPos) -> f64 {
    let [x, y, z] = [0, 1, 2].map(|axis| f64::from(pos.to_array()[axis]) + 0.5 - origin[axis]);
    x * x + y * y + z * z
}

/// The nearest of the blocks offered so far.
pub(super) struct Nearest {
    origin: [f64; 3],
    limit: usize,
    bound_squared: f64,
    /// The bits of a number that is not negative order as the number does.
    kept: BinaryHeap<(u64, BlockPos)>,
}

impl Nearest {
    pub fn new(origin: [f64; 3], range: f64, limit: usize) -> Self {
        Self { origin, limit, bound_squared: range * range, kept: BinaryHeap::new() }
    }

    /// No block farther than this would be kept.
    #[inline]
    pub fn bound_squared(&self) -> f64 {
        self.bound_squared
    }

    pub fn offer(&mut self, section: SectionPos, matches: &Matches) {
        for (&(mut word), first) in matches.iter().zip((0..).step_by(64)) {
            while let Some(bit) = word.lowest_one() {
                word &= word - 1;
                self.offer_block(section.block(first + bit as u16));
            }
        }
    }

    #[inline]
    fn offer_block(&mut self, pos: BlockPos) {
        let distance_squared = distance_squared(self.origin, pos);
        if distance_squared > self.bound_squared {
            return;
        }
        let block = (distance_squared.to_bits(), pos);
        if self.kept.len() < self.limit {
            self.kept.push(block);
        } else if let Some(mut farthest) = self.kept.peek_mut().filter(|it| block < **it) {
            *farthest = block;
        }
        if let Some(&(bits, _)) = self.kept.peek().filter(|_| self.kept.len() == self.limit) {
            self.bound_squared = f64::from_bits(bits);
        }
    }

    pub fn write_to(self, positions: &mut Vec<BlockPos>) {
        let mut blocks = self.kept.into_vec();
        blocks.sort_unstable();
        positions.clear();
        positions.extend(blocks.into_iter().map(|(_, pos)| pos));
    }
}
