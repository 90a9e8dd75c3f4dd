//! Operations on one bit for each cell of a section, 256 at a time.
//!
//! All is inlined, and written as loops, so that it takes on its caller's instruction set.

#![expect(clippy::needless_range_loop, reason = "an iterator's closure may not be inlined")]

use fearless_simd::{i8x32, prelude::*, u16x16};

use super::neighbour_index;
use crate::cells::Mask;

const _: () = assert!(cfg!(target_endian = "little"), "planes are read as bytes and as words");

/// A square of cells. Lanes are its rows, and bits are its columns.
pub(super) type Plane<S> = u16x16<S>;
/// A section. Unless it has been transposed, layers are X, rows Y and columns Z.
pub(super) type Planes<S> = [Plane<S>; 16];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, rows: &[u16; 16]) -> Plane<S> {
    Plane::load_array_ref(simd, rows)
}

/// Bit N is set if row N has any bit.
#[inline(always)]
pub(super) fn occupied_rows<S: Simd>(plane: Plane<S>) -> u32 {
    plane.simd_ne(0).to_bitmask() as u32
}

/// For each of `Direction::ALL`, the cells of the middle mask whose neighbour there is not set.
#[inline(always)]
pub(super) fn open_sides<S: Simd>(simd: S, masks: &[&Mask; 27]) -> [Planes<S>; 6] {
    let mask = |offset| masks[neighbour_index(offset)];
    let middle = mask([0; 3]);
    let mut open = [[Plane::splat(simd, 0); 16]; 6];
    for x in 0..16 {
        let own = load(simd, &middle[x]);
        let neighbours = [
            load(simd, &mask([0, -1, 0])[x]).slide::<15>(own),
            own.slide::<1>(load(simd, &mask([0, 1, 0])[x])),
            own << 1 | load(simd, &mask([0, 0, -1])[x]) >> 15,
            own >> 1 | load(simd, &mask([0, 0, 1])[x]) << 15,
            load(simd, if x == 0 { &mask([-1, 0, 0])[15] } else { &middle[x - 1] }),
            load(simd, if x == 15 { &mask([1, 0, 0])[0] } else { &middle[x + 1] }),
        ];
        for side in 0..6 {
            open[side][x] = own & !neighbours[side];
        }
    }
    open
}

#[inline(always)]
pub(super) fn union<S: Simd>(sides: &[Planes<S>; 6]) -> Planes<S> {
    let mut all = sides[0];
    for x in 0..16 {
        for side in 1..6 {
            all[x] |= sides[side][x];
        }
    }
    all
}

/// Four perfect shuffles exchange the two halves of an 8-bit index.
#[inline(always)]
pub(super) fn swap_layers_and_rows<S: Simd>(mut planes: Planes<S>) -> Planes<S> {
    for _ in 0..4 {
        let old = planes;
        for at in 0..8 {
            (planes[2 * at], planes[2 * at + 1]) = old[at].interleave(old[at + 8]);
        }
    }
    planes
}

/// The block-swapping transpose of *Hacker's Delight*, section 7-3, in each lane at once.
#[inline(always)]
pub(super) fn swap_layers_and_columns<S: Simd>(mut planes: Planes<S>) -> Planes<S> {
    for (step, low) in [(8, 0x00ff), (4, 0x0f0f), (2, 0x3333), (1, 0x5555)] {
        for at in 0..16 {
            if at & step == 0 {
                let moved = (planes[at] >> step as u32 ^ planes[at + step]) & low;
                planes[at + step] ^= moved;
                planes[at] ^= moved << step as u32;
            }
        }
    }
    planes
}

/// Bit `16 * row + column` of the plane, in four words.
#[inline(always)]
pub(super) fn words<S: Simd>(plane: Plane<S>) -> [u64; 4] {
    bytemuck::cast(plane.to_array())
}

/// A plane that is read down its columns. Each word holds two of them, eight apart, interleaved.
pub(super) struct Columns([u32; 8]);

impl Columns {
    #[inline(always)]
    pub fn of<S: Simd>(mut plane: Plane<S>) -> Self {
        let mut columns = [0; 8];
        for column in (0..8).rev() {
            columns[column] = plane.bitcast::<i8x32<S>>().simd_lt(0).to_bitmask() as u32;
            plane += plane;
        }
        Self(columns)
    }

    /// How far down from `16 * row + column` the first set bit is.
    #[inline(always)]
    pub fn rows_to_next(&self, at: usize) -> u32 {
        (self.0[at % 8] >> (at / 8) & 0x5555_5555).trailing_zeros() / 2
    }
}

/// Visits `16 * row + column` for each set bit.
#[inline(always)]
pub(super) fn for_each<S: Simd>(plane: Plane<S>, mut visit: impl FnMut(usize)) {
    for (word, mut bits) in words(plane).into_iter().enumerate() {
        while bits != 0 {
            visit(64 * word + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// The middle mask, with a margin of one cell from those around it.
#[inline(always)]
pub(super) fn pad(masks: &[&Mask; 27], padded: &mut [[u32; 18]; 18]) {
    for (x, rows) in (-1i32..).zip(padded) {
        let row = |section_y: i32, y: usize| {
            let bits = |section_z| {
                let mask = masks[neighbour_index([x >> 4, section_y, section_z])];
                u32::from(mask[x as usize & 15][y])
            };
            bits(-1) >> 15 | bits(0) << 1 | (bits(1) & 1) << 17
        };
        let mut middle = [0; 16];
        for y in 0..16 {
            middle[y] = row(0, y);
        }
        rows[1..17].copy_from_slice(&middle);
        (rows[0], rows[17]) = (row(-1, 15), row(1, 0));
    }
}
