//! Merges the open sides of solid cells into rectangles.
//!
//! Like faces in a row form a run, and a run joins the next row's if that has the same ends and
//! paint. Both are decided for a whole plane at once, so work is spent on each rectangle and none
//! on each face.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u16x32};
use keel_voxel::Direction;

use super::bits::{self, Columns, Plane, Planes, swap_layers_and_columns, swap_layers_and_rows};
use crate::{
    Rect,
    cells::{Cells, UNPAINTED},
};

/// How far a cell's index is from the next along X, Y and Z.
const STRIDES: [usize; 3] = [256, 16, 1];

/// A list with room written ahead, so that a plane's rectangles are added without checks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rects {
    room: Vec<Rect>,
    len: usize,
}

impl Rects {
    pub fn as_slice(&self) -> &[Rect] {
        &self.room[..self.len]
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    fn room_for_a_plane(&mut self) -> &mut [Rect] {
        if self.room.len() < self.len + 256 {
            self.room.resize(self.len + 512, Rect::zeroed());
        }
        &mut self.room[self.len..][..256]
    }
}

#[inline(always)]
pub(super) fn merge<S: Simd>(
    simd: S,
    cells: &Cells,
    open: &[Planes<S>; 6],
    exposed: &Planes<S>,
    rects: &mut Rects,
) {
    let Some([same_x, same_y, same_z]) = same_as_next(simd, cells, exposed) else { return };
    for side in [Direction::West, Direction::East] {
        merge_side::<S, 0, 1, 2>(cells, side, &open[side as usize], [&same_y, &same_z], rects);
    }
    let (same_x, same_z) = (swap_layers_and_rows(same_x), swap_layers_and_rows(same_z));
    for side in [Direction::Down, Direction::Up] {
        let faces = swap_layers_and_rows(open[side as usize]);
        merge_side::<S, 1, 0, 2>(cells, side, &faces, [&same_x, &same_z], rects);
    }
    let same_x = swap_layers_and_columns(same_x);
    let same_y = swap_layers_and_columns(swap_layers_and_rows(same_y));
    for side in [Direction::North, Direction::South] {
        let faces = swap_layers_and_columns(swap_layers_and_rows(open[side as usize]));
        merge_side::<S, 2, 0, 1>(cells, side, &faces, [&same_x, &same_y], rects);
    }
    if cells.has_unpainted {
        rects.room.truncate(rects.len);
        rects.room.retain(|rect| rect.surface != UNPAINTED);
        rects.len = rects.room.len();
    }
}

/// For each axis, the cells with the same palette entry as the next. `None` if none is exposed.
#[inline(always)]
fn same_as_next<S: Simd>(simd: S, cells: &Cells, exposed: &Planes<S>) -> Option<[Planes<S>; 3]> {
    let mut rows = [[[0; 16]; 16]; 3];
    let mut is_any_exposed = false;
    for x in 0..16 {
        let occupied = bits::occupied_rows(exposed[x]);
        if occupied == 0 {
            continue;
        }
        is_any_exposed = true;
        let entries = &cells.entries[256 * x..][..512];
        for pair in occupied.trailing_zeros() / 2..occupied.ilog2() / 2 + 1 {
            let y = pair as usize % 8 * 2;
            let own = u16x32::from_slice(simd, &entries[16 * y..][..32]);
            for axis in 0..3 {
                let next = u16x32::from_slice(simd, &entries[16 * y + STRIDES[axis]..][..32]);
                let two_rows = own.simd_eq(next).to_bitmask();
                rows[axis][x][y..y + 2]
                    .copy_from_slice(&[two_rows as u16, (two_rows >> 16) as u16]);
            }
        }
    }
    if !is_any_exposed {
        return None;
    }
    // Loading a plane straight after its rows are stored would stall.
    let mut same = [*exposed; 3];
    for (planes, rows) in same.iter_mut().zip(&rows) {
        for (plane, rows) in planes.iter_mut().zip(rows) {
            *plane = bits::load(simd, rows);
        }
    }
    Some(same)
}

/// The constants say along which axes the planes' layers, rows and columns lie.
#[inline(always)]
fn merge_side<S: Simd, const LAYER: usize, const ROW: usize, const COLUMN: usize>(
    cells: &Cells,
    side: Direction,
    faces: &Planes<S>,
    [same_row, same_column]: [&Planes<S>; 2],
    rects: &mut Rects,
) {
    let [x, y, z] = Rect::SIZE_SHIFTS;
    let one_face = (side as u32) << Rect::SIDE_SHIFT | 1 << x | 1 << y | 1 << z;
    // What one more column adds to a rectangle that is anchored at its last.
    let wider = (1 << Rect::SIZE_SHIFTS[COLUMN]) - STRIDES[COLUMN] as u32;
    let paints = &cells.paints[side as usize][..];
    let offsets = &const { offsets(STRIDES[ROW], STRIDES[COLUMN]) };
    let mut layers = 0u32;
    for (layer, &faces) in faces.iter().enumerate() {
        layers |= u32::from(faces.simd_ne(0).any_true()) << layer;
    }
    while let Some(layer) = layers.lowest_one() {
        layers &= layers - 1;
        let layer = layer as usize % 16;
        let faces = faces[layer];
        let index = |at: usize| layer * STRIDES[LAYER] + usize::from(offsets[at]);
        let (beside, below) = (faces & faces >> 1, faces & faces.shift_elements_left::<1>(0));
        let (mut joins, mut stacks) = (beside & same_column[layer], below & same_row[layer]);
        if cells.has_alike[side as usize] {
            joins |= painted_alike(cells, side, beside & !joins, index, STRIDES[COLUMN]);
            stacks |= painted_alike(cells, side, below & !stacks, index, STRIDES[ROW]);
        }
        let (starts, ends) = (faces & !(joins << 1), faces & !joins);
        let differs = (starts ^ starts.shift_elements_left::<1>(0))
            | (ends ^ ends.shift_elements_left::<1>(0));
        let stacks = stacks & !differs;
        // A one added at a run's start carries as far as its end only if all between stacks.
        let continues = ((stacks & joins) + (stacks & starts)) & stacks & ends;
        let first_ends = ends & !continues.shift_elements_right::<1>(0);

        let (starts, stops) = (bits::words(starts), Columns::of(!continues));
        let (room, mut count) = (rects.room_for_a_plane(), 0);
        for (word, mut ends) in bits::words(first_ends).into_iter().enumerate() {
            while ends != 0 {
                let bit = ends.trailing_zeros();
                ends &= ends - 1;
                let at = 64 * word + bit as usize;
                let more_columns = (starts[word] << (63 - bit)).leading_zeros();
                let more_rows = stops.rows_to_next(at);
                let size = more_columns * wider + (more_rows << Rect::SIZE_SHIFTS[ROW]);
                let (place, surface) =
                    (one_face + index(at) as u32 + size, paints[cells.entry(index(at))]);
                room[count % 256] = Rect { place, section: 0, surface };
                count += 1;
            }
        }
        rects.len += count;
    }
}

/// How far each cell of a plane is from its first, in the section's order.
const fn offsets(row_stride: usize, column_stride: usize) -> [u16; 256] {
    let (mut offsets, mut at) = ([0; 256], 0);
    while at < 256 {
        offsets[at] = (at / 16 * row_stride + at % 16 * column_stride) as u16;
        at += 1;
    }
    offsets
}

/// Which of these faces have the paint of the face `stride` further on, although their models differ.
#[inline(always)]
fn painted_alike<S: Simd>(
    cells: &Cells,
    side: Direction,
    faces: Plane<S>,
    index: impl Fn(usize) -> usize,
    stride: usize,
) -> Plane<S> {
    let mut alike = [0; 16];
    bits::for_each(faces, |at| {
        let paint = |cell| cells.paints[side as usize][cells.entry(cell)];
        let (own, next) = (paint(index(at)), paint(index(at) + stride));
        alike[at >> 4 & 15] |= u16::from(own == next) << (at & 15);
    });
    bits::load(faces.simd, &alike)
}
