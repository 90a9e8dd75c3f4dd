//! Who is due a call: the tickers that are awake, and the blocks that await a neighbour update.

use std::{
    collections::{BTreeSet, VecDeque, hash_map::Entry},
    ops::Bound,
};

use foldhash::{HashMap, HashSet};
use keel_voxel::BlockPos;

/// A position, and then all that are at most `steps` steps from it along the axes.
fn around(pos: BlockPos, steps: i32) -> impl Iterator<Item = BlockPos> {
    let offsets = (-steps..=steps).flat_map(move |x| {
        let left = steps - x.abs();
        (-left..=left).flat_map(move |y| (y.abs() - left..=left - y.abs()).map(move |z| [x, y, z]))
    });
    let others = offsets.filter(|&offset| offset != [0; 3]).map(move |offset| pos.moved(offset));
    std::iter::once(pos).chain(others)
}

/// How far a block looks: a hopper to the far half of a chest, a lamp through a solid block.
pub(crate) const SIGHT: i32 = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tickers {
    awake: BTreeSet<BlockPos>,
    asleep: HashSet<BlockPos>,
}

impl Tickers {
    pub fn all_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    pub fn len(&self) -> usize {
        self.awake.len() + self.asleep.len()
    }

    /// Records whether the block at `pos` ticks. If so, it is awake.
    pub fn set(&mut self, pos: BlockPos, ticks: bool) {
        self.asleep.remove(&pos);
        _ = if ticks { self.awake.insert(pos) } else { self.awake.remove(&pos) };
    }

    pub fn next_awake(&self, after: Option<BlockPos>) -> Option<BlockPos> {
        let start = after.map_or(Bound::Unbounded, Bound::Excluded);
        self.awake.range((start, Bound::Unbounded)).next().copied()
    }

    pub fn put_to_sleep(&mut self, pos: BlockPos) {
        self.awake.remove(&pos);
        self.asleep.insert(pos);
    }

    pub fn wake_around(&mut self, pos: BlockPos) {
        if !self.asleep.is_empty() {
            self.awake.extend(around(pos, SIGHT).filter(|near| self.asleep.remove(near)));
        }
    }
}

/// First in, first out, with each position at most once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Updates {
    order: VecDeque<BlockPos>,
    /// A bit for each position, in cubes of 4³, so that a large edit stays in the cache.
    queued: HashMap<BlockPos, u64>,
}

fn cube_and_bit(BlockPos { x, y, z }: BlockPos) -> (BlockPos, u64) {
    (BlockPos::new(x >> 2, y >> 2, z >> 2), 1 << ((x & 3) << 4 | (y & 3) << 2 | z & 3))
}

impl Updates {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn push_around(&mut self, pos: BlockPos, steps: i32) {
        around(pos, steps).for_each(|near| {
            let (cube, bit) = cube_and_bit(near);
            let bits = self.queued.entry(cube).or_default();
            if *bits & bit == 0 {
                *bits |= bit;
                self.order.push_back(near);
            }
        });
    }

    pub fn pop(&mut self) -> Option<BlockPos> {
        let pos = self.order.pop_front()?;
        let (cube, bit) = cube_and_bit(pos);
        if let Entry::Occupied(mut bits) = self.queued.entry(cube) {
            *bits.get_mut() &= !bit;
            if *bits.get() == 0 {
                bits.remove();
            }
        }
        if self.order.is_empty() {
            // One large edit should not leave its memory with a parked ship.
            self.order.shrink_to(64);
            self.queued.shrink_to(64);
        }
        Some(pos)
    }
}
