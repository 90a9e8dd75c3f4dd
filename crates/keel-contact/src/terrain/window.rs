//! Summaries that let a query pass over open air, and over ground that it clears, without looking
//! up a single section.
//!
//! A window covers 32 sections along each axis, and one starts every 16. So any range of up to 16
//! lies wholly in one, and a query needs no loop over them.

use fearless_simd::{i32x16, prelude::*, u32x16};
use foldhash::HashMap;

use super::{Key, key, range::SectionRange};
use crate::lanes::lane_indices;

/// The longest side of a range that is sure to fit in a window.
pub(super) const STRIDE: i32 = 16;
const SIDE: usize = 32;

/// Columns of sections by X and then Z, with a bit for each height.
#[repr(align(64))]
pub(super) struct Window {
    unread: [[u32; SIDE]; SIDE],
    solid: [[u32; SIDE]; SIDE],
    /// No box that has been read in the column is higher, in grid units.
    top: [[i32; SIDE]; SIDE],
}

/// Where the window for ranges that start at `section` starts.
#[inline(always)]
pub(super) fn start_for([x, y, z]: [i32; 3]) -> [i32; 3] {
    [x & -STRIDE, y & -STRIDE, z & -STRIDE]
}

/// The starts of the eight windows that cover `section`.
pub(super) fn starts_over(section: [i32; 3]) -> [[i32; 3]; 8] {
    let nearest = start_for(section);
    std::array::from_fn(|corner| {
        std::array::from_fn(|axis| nearest[axis].wrapping_sub((corner >> axis & 1) as i32 * STRIDE))
    })
}

/// The windows that have been needed, by where they start.
#[derive(Default)]
pub(super) struct Windows {
    all: Vec<Window>,
    index: HashMap<Key, usize>,
    /// The latest for each remainder of a start. Hashing would be a fifth of a clear step.
    recent: [Option<([i32; 3], usize)>; 32],
}

impl Windows {
    /// An unread window if there was none.
    #[inline(always)]
    pub fn at(&mut self, start: [i32; 3]) -> &mut Window {
        let [x, y, z] = start.map(|first| (first >> STRIDE.ilog2()) as usize);
        let place = (x & 3) << 3 | (z & 3) << 1 | y & 1;
        let index = match self.recent[place] {
            Some((recent, index)) if recent == start => index,
            _ => self.find(start, place),
        };
        &mut self.all[index]
    }

    #[cold]
    fn find(&mut self, start: [i32; 3], place: usize) -> usize {
        let index = *self.index.entry(key(start)).or_insert_with(|| {
            self.all.push(Window::UNREAD);
            self.all.len() - 1
        });
        self.recent[place] = Some((start, index));
        index
    }

    pub fn existing(&mut self, start: [i32; 3]) -> Option<&mut Window> {
        self.index.get(&key(start)).map(|&index| &mut self.all[index])
    }

    /// Spare capacity is never touched, so it takes addresses and no memory.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.all.len() * size_of::<Window>()
    }
}

/// The columns of a range that have boxes in it. Whole vectors are stored, hence the spare room.
pub(super) struct Columns {
    /// X and Z from the range's first column, in four bits each.
    places: [u32; 272],
    /// A bit for each solid section, from the window's lowest.
    heights: [u32; 272],
    len: usize,
}

impl Columns {
    pub const EMPTY: Self = Self { places: [0; _], heights: [0; _], len: 0 };

    #[inline(always)]
    fn append<S: Simd>(&mut self, places: u32x16<S>, heights: u32x16<S>) {
        let (wanted, next) = (heights.simd_ne(0), self.len..self.len + 16);
        places.compress(wanted).store_slice(&mut self.places[next.clone()]);
        heights.compress(wanted).store_slice(&mut self.heights[next]);
        self.len += wanted.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (i32, i32, u32)> {
        let columns = self.places[..self.len].iter().zip(&self.heights);
        columns.map(|(&place, &heights)| (place as i32 >> 4, place as i32 & 15, heights))
    }
}

impl Window {
    const UNREAD: Self =
        Self { unread: [[u32::MAX; _]; _], solid: [[0; _]; _], top: [[i32::MIN; _]; _] };

    /// Lists the columns of `range` with boxes that may reach `bottom`, in grid units. Returns
    /// whether all of the range has been read.
    #[inline(always)]
    pub fn survey<S: Simd>(
        &self,
        simd: S,
        range: &SectionRange,
        bottom: i32,
        columns: &mut Columns,
    ) -> bool {
        let [x, y, z] = range.first.map(|first| first as usize % STRIDE as usize);
        let further = |axis: usize| (range.last[axis] - range.first[axis]) as u32;
        let zero = u32x16::splat(simd, 0);
        let heights = u32x16::splat(simd, ((2 << further(1)) - 1) << y);
        let heights = lane_indices(simd).simd_le(further(2)).select(heights, zero);
        let last_row = x + further(0) as usize % 16;
        let (mut unread, mut any_wanted) = (zero, zero);
        // Four at a time, the last repeated, so that the loop's end is easy to predict.
        let mut first_row = x;
        loop {
            for row in [0, 1, 2, 3].map(|next| (first_row + next).min(last_row) % SIDE) {
                unread |= u32x16::from_slice(simd, &self.unread[row][z..z + 16]);
                any_wanted |= self.solid_above(simd, row, z, bottom);
            }
            first_row += 4;
            if first_row > last_row {
                break;
            }
        }
        columns.len = 0;
        if (any_wanted & heights).simd_ne(0).any_true() {
            for row in x..last_row + 1 {
                let solid = self.solid_above(simd, row, z, bottom) & heights;
                columns.append(lane_indices(simd) | ((row - x) as u32) << 4, solid);
            }
        }
        (unread & heights).simd_eq(0).all_true()
    }

    /// The solid sections of sixteen columns, or none for a column that stays under `bottom`.
    #[inline(always)]
    fn solid_above<S: Simd>(&self, simd: S, x: usize, z: usize, bottom: i32) -> u32x16<S> {
        let reaches = i32x16::from_slice(simd, &self.top[x][z..z + 16]).simd_ge(bottom);
        reaches.select(u32x16::from_slice(simd, &self.solid[x][z..z + 16]), u32x16::splat(simd, 0))
    }

    /// `place` counts sections from the window's start.
    pub fn is_unread(&self, [x, y, z]: [usize; 3]) -> bool {
        self.unread[x][z] >> y & 1 == 1
    }

    /// `top` is that of the section's boxes, if it has any.
    pub fn mark_read(&mut self, [x, y, z]: [usize; 3], top: Option<i32>) {
        self.unread[x][z] &= !(1 << y);
        if let Some(top) = top {
            self.solid[x][z] |= 1 << y;
            self.top[x][z] = self.top[x][z].max(top);
        }
    }

    pub fn forget(&mut self, [x, y, z]: [usize; 3]) {
        self.unread[x][z] |= 1 << y;
        self.solid[x][z] &= !(1 << y);
    }
}
