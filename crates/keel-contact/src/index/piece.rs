//! A piece is one box of a block's shape, repeated over a range of cells and fused into one.

use foldhash::HashMap;
use keel_model::Vec3;
use keel_voxel::BlockBox;

use super::node::Link;
use crate::lanes::{floor_whole, nearest_whole};

/// Stored bounds are whole multiples of 1/32 block, which `f32` holds exactly for every cell.
pub(crate) const GRID: i32 = 32;

/// Pieces fuse along Z first, then X, then Y, each time as far as they can. That makes the pieces
/// a function of the cells alone, so answers do not depend on the order of earlier edits.
pub(super) const MERGE_AXES: [usize; 3] = [2, 0, 1];

/// Bounds in grid units, and what lies within them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    pub lo: [i32; 3],
    pub hi: [i32; 3],
    pub link: Link,
}

impl Entry {
    /// The box of cell (0, 0, 0), moved to `cell`.
    #[inline]
    pub fn moved_to(mut self, cell: [i32; 3]) -> Self {
        for (axis, coordinate) in cell.into_iter().enumerate() {
            self.lo[axis] += coordinate * GRID;
            self.hi[axis] += coordinate * GRID;
        }
        self
    }

    #[inline]
    pub fn same_extent(&self, other: &Self, axis: usize) -> bool {
        self.lo[axis] == other.lo[axis] && self.hi[axis] == other.hi[axis]
    }
}

/// The payload of a piece's [`Link`]. Bits 0–2 say along which axes the box spans its cell
/// exactly. A *regular* box lies on the grid and within a block of its cell: bits 3–8 say which
/// of its sides overhang. For an *odd* box, bits 3 and up index its exact corners.
const ODD: u32 = 1 << 30;
const SPAN_BITS: u32 = 3;

impl Link {
    /// Whether this piece can fuse with its like along `axis`.
    #[inline]
    pub(super) fn spans(self, axis: usize) -> bool {
        self.payload() >> axis & 1 == 1
    }
}

/// Turns block boxes into entries and back, keeping the boxes that the grid cannot express.
#[derive(Clone, Debug, Default)]
pub(super) struct Palette {
    odd: Vec<BlockBox>,
    odd_index: HashMap<[[u64; 3]; 2], u32>,
    /// How far from its cell an odd box can lie, in grid units.
    pub odd_reach: i32,
}

impl Palette {
    pub const CUBE: Entry = Entry { lo: [0; 3], hi: [GRID; 3], link: Link::piece(0b111) };

    /// The entry of `block_box` in cell (0, 0, 0).
    #[inline]
    pub fn entry(&mut self, block_box: &BlockBox) -> Entry {
        let (min, max) = (block_box.min(), block_box.max());
        let (mut lo, mut hi) = ([0; 3], [0; 3]);
        let (mut spans, mut overhangs, mut regular) = (0, 0, true);
        for axis in 0..3 {
            let (low, high) = (min[axis] * f64::from(GRID), max[axis] * f64::from(GRID));
            (lo[axis], hi[axis]) = (nearest_whole(low), nearest_whole(high));
            regular &= (f64::from(lo[axis]) == low) & (f64::from(hi[axis]) == high);
            regular &= (-GRID..GRID).contains(&lo[axis]) & (1..=2 * GRID).contains(&hi[axis]);
            spans |= u32::from((min[axis] == 0.0) & (max[axis] == 1.0)) << axis;
            overhangs |= u32::from(lo[axis] < 0) << axis | u32::from(hi[axis] > GRID) << (axis + 3);
        }
        if regular {
            Entry { lo, hi, link: Link::piece(overhangs << SPAN_BITS | spans) }
        } else {
            self.odd_entry(block_box, spans)
        }
    }

    #[cold]
    fn odd_entry(&mut self, block_box: &BlockBox, spans: u32) -> Entry {
        let bits = [block_box.min(), block_box.max()].map(|corner| corner.map(f64::to_bits));
        let index = *self.odd_index.entry(bits).or_insert_with(|| {
            self.odd.push(*block_box);
            self.odd.len() as u32 - 1
        });
        self.odd_reach = self.odd_reach.max((block_box.reach() as i32 + 1) * GRID);
        let [lo, hi] = rounded_outwards(block_box);
        Entry { lo, hi, link: Link::piece(ODD | index << SPAN_BITS | spans) }
    }

    /// The exact box and the cells of a piece.
    #[inline(always)]
    pub fn brick(&self, piece: &Entry) -> Brick {
        let detail = (piece.link.payload() & !ODD) >> SPAN_BITS;
        if piece.link.payload() & ODD != 0 {
            return odd_brick(piece, &self.odd[detail as usize]);
        }
        let mut brick = Brick::default();
        for axis in 0..3 {
            let (lo, hi) = (piece.lo[axis], piece.hi[axis]);
            brick.first[axis] = lo.div_euclid(GRID) + (detail >> axis & 1) as i32;
            brick.last[axis] = (hi - 1).div_euclid(GRID) - (detail >> (axis + 3) & 1) as i32;
            brick.min[axis] = f64::from(lo) / f64::from(GRID);
            brick.max[axis] = f64::from(hi) / f64::from(GRID);
        }
        brick
    }

    pub fn heap_bytes(&self) -> usize {
        self.odd.capacity() * size_of::<BlockBox>()
            + self.odd_index.capacity() * size_of::<([[u64; 3]; 2], u32)>()
    }
}

fn rounded_outwards(block_box: &BlockBox) -> [[i32; 3]; 2] {
    [
        block_box.min().map(|value| (value * f64::from(GRID)).floor() as i32),
        block_box.max().map(|value| (value * f64::from(GRID)).ceil() as i32),
    ]
}

#[cold]
fn odd_brick(piece: &Entry, block_box: &BlockBox) -> Brick {
    let [lo, hi] = rounded_outwards(block_box);
    let mut brick = Brick::default();
    for axis in 0..3 {
        brick.first[axis] = (piece.lo[axis] - lo[axis]) / GRID;
        brick.last[axis] = (piece.hi[axis] - hi[axis]) / GRID;
        brick.min[axis] = f64::from(brick.first[axis]) + block_box.min()[axis];
        brick.max[axis] = f64::from(brick.last[axis]) + block_box.max()[axis];
    }
    brick
}

/// A piece unpacked for exact tests: its corners, and the cells from `first` to `last` that own it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Brick {
    pub min: Vec3,
    pub max: Vec3,
    pub first: [i32; 3],
    pub last: [i32; 3],
}

impl Brick {
    #[inline]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline]
    pub fn half_size(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    #[inline]
    pub fn nearest_to(&self, point: Vec3) -> Vec3 {
        point.sup(&self.min).inf(&self.max)
    }

    #[inline]
    pub fn moved_by(mut self, blocks: [i32; 3]) -> Self {
        for (axis, distance) in blocks.into_iter().enumerate() {
            self.min[axis] += f64::from(distance);
            self.max[axis] += f64::from(distance);
            self.first[axis] += distance;
            self.last[axis] += distance;
        }
        self
    }

    /// The part that belongs to the cells from `first` to `last`, if any.
    #[inline]
    pub fn within(mut self, first: [i32; 3], last: [i32; 3]) -> Option<Self> {
        for axis in 0..3 {
            // A piece of several cells spans each of them exactly, so it is cut at whole numbers.
            if first[axis] > self.first[axis] {
                (self.first[axis], self.min[axis]) = (first[axis], f64::from(first[axis]));
            }
            if last[axis] < self.last[axis] {
                (self.last[axis], self.max[axis]) = (last[axis], f64::from(last[axis] + 1));
            }
        }
        (0..3).all(|axis| self.first[axis] <= self.last[axis]).then_some(self)
    }

    /// How many cells lie beyond the first along the longest axis, and that axis.
    #[inline]
    pub fn longest_run(&self) -> (i32, usize) {
        (0..3).map(|axis| (self.last[axis] - self.first[axis], axis)).fold((0, 0), Ord::max)
    }

    /// Two halves, or `None` for the box of a single cell.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let (run, axis) = self.longest_run();
        let (mut lower_last, mut upper_first) = (self.last, self.first);
        lower_last[axis] = self.first[axis] + run / 2;
        upper_first[axis] = lower_last[axis] + 1;
        Some([self.within(self.first, lower_last)?, self.within(upper_first, self.last)?])
    }

    /// The cell that owns this piece's part nearest to `point`.
    #[inline]
    pub fn cell_at(&self, point: Vec3) -> [i32; 3] {
        let mut cell = self.first;
        for axis in 0..3 {
            cell[axis] = floor_whole(point[axis]).max(cell[axis]).min(self.last[axis]);
        }
        cell
    }
}
