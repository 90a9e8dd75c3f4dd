//! Merges the open sides of solid cells into rectangles.
//!
//! Like faces in a row form a run, and a run joins the next row's if that has the same ends and
//! paint. Both are decided for a whole plane at once, so work is spent on each rectangle and none
//! on each face.

use fearless_simd::{prelude::*, u16x32};
use keel_voxel::Direction;

use super::bits::{self, Plane, Planes, swap_layers_and_columns, swap_layers_and_rows};
use crate::{Rect, cells::Cells};

/// How far a cell's index is from the next along X, Y and Z.
const STRIDES: [usize; 3] = [256, 16, 1];

#[inline(always)]
pub(super) fn merge<S: Simd>(
    simd: S,
    cells: &Cells,
    open: &[Planes<S>; 6],
    exposed: &Planes<S>,
    rects: &mut Vec<Rect>,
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
}

/// For each axis, the cells with the same palette entry as the next. `None` if none is exposed.
#[inline(always)]
fn same_as_next<S: Simd>(simd: S, cells: &Cells, exposed: &Planes<S>) -> Option<[Planes<S>; 3]> {
    let mut same = [[Plane::splat(simd, 0); 16]; 3];
    let mut is_any_exposed = false;
    for x in 0..16 {
        if bits::occupied_rows(exposed[x]) == 0 {
            continue;
        }
        is_any_exposed = true;
        let entries = &cells.entries[256 * x..][..512];
        let mut rows = [[0; 16]; 3];
        for y in (0..16).step_by(2) {
            let own = u16x32::from_slice(simd, &entries[16 * y..][..32]);
            for axis in 0..3 {
                let next = u16x32::from_slice(simd, &entries[16 * y + STRIDES[axis]..][..32]);
                let two_rows = own.simd_eq(next).to_bitmask();
                (rows[axis][y], rows[axis][y + 1]) = (two_rows as u16, (two_rows >> 16) as u16);
            }
        }
        for axis in 0..3 {
            same[axis][x] = bits::load(simd, &rows[axis]);
        }
    }
    is_any_exposed.then_some(same)
}

/// The constants say along which axes the planes' layers, rows and columns lie.
#[inline(always)]
fn merge_side<S: Simd, const LAYER: usize, const ROW: usize, const COLUMN: usize>(
    cells: &Cells,
    side: Direction,
    faces: &Planes<S>,
    [same_row, same_column]: [&Planes<S>; 2],
    rects: &mut Vec<Rect>,
) {
    let fixed_bits = (side as u32) << Rect::SIDE_SHIFT | 1 << Rect::SIZE_SHIFTS[LAYER];
    for layer in 0..16 {
        let faces = faces[layer];
        if bits::occupied_rows(faces) == 0 {
            continue;
        }
        let index =
            |row, column| layer * STRIDES[LAYER] + row * STRIDES[ROW] + column * STRIDES[COLUMN];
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

        let starts = starts.to_array();
        bits::for_each(
            first_ends,
            #[inline(always)]
            |at| {
                let (row, end) = (at >> 4 & 15, at & 15);
                let width = (starts[row] << (15 - end)).leading_zeros() + 1;
                let height =
                    (bits::occupied_rows(continues & 1u16 << end) >> row).trailing_ones() + 1;
                let cell = index(row, end + 1 - width as usize);
                let size = height << Rect::SIZE_SHIFTS[ROW] | width << Rect::SIZE_SHIFTS[COLUMN];
                if let Some(surface) = cells.entry(index(row, end)).cube[side as usize] {
                    rects.push(Rect {
                        place: cell as u32 | size | fixed_bits,
                        section: 0,
                        surface,
                    });
                }
            },
        );
    }
}

/// Which of these faces have the paint of the face `stride` further on, although their models differ.
#[inline(always)]
fn painted_alike<S: Simd>(
    cells: &Cells,
    side: Direction,
    faces: Plane<S>,
    index: impl Fn(usize, usize) -> usize,
    stride: usize,
) -> Plane<S> {
    let mut alike = [0; 16];
    bits::for_each(faces, |at| {
        let cell = index(at >> 4, at & 15);
        let [own, next] = [cell, cell + stride].map(|cell| cells.entry(cell).cube[side as usize]);
        alike[at >> 4 & 15] |= u16::from(own == next) << (at & 15);
    });
    bits::load(faces.simd, &alike)
}
