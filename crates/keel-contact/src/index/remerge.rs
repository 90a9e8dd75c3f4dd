//! Changes one cell, leaving exactly the pieces that a fresh merge would make.
//!
//! A *stage* is a place in [`MERGE_AXES`]. A piece at stage `n` is fused as far as it goes along
//! the first `n` axes, and is one cell thick along the others.

use fearless_simd::prelude::*;
use keel_voxel::Shape;

use super::{
    piece::{Entry, GRID, MERGE_AXES},
    tree::{Probe, Tree},
};

impl Tree {
    #[inline(always)]
    pub fn set_cell<S: Simd>(&mut self, simd: S, cell: [i32; 3], shape: &Shape) {
        let probe = self.probe_for_cells(cell, cell);
        let owned =
            |tree: &Self, piece: &Entry| tree.palette.brick(piece).within(cell, cell).is_some();
        while let Some(piece) = self.take(simd, &probe, &owned) {
            self.cut_down(simd, piece, cell.map(|coordinate| coordinate * GRID), 0);
        }
        for block_box in shape.boxes() {
            let piece = self.palette.entry(block_box).moved_to(cell);
            self.fuse(simd, piece, 0);
        }
    }

    /// Cuts a piece that has left the tree down to its layer at `corner`, which is at `stage`.
    /// The offcuts go back.
    fn cut_down<S: Simd>(
        &mut self,
        simd: S,
        mut piece: Entry,
        corner: [i32; 3],
        stage: usize,
    ) -> Entry {
        for cut_stage in (stage..3).rev() {
            let axis = MERGE_AXES[cut_stage];
            if !piece.link.spans(axis) {
                continue;
            }
            let (mut below, mut above) = (piece, piece);
            (piece.lo[axis], piece.hi[axis]) = (corner[axis], corner[axis] + GRID);
            (below.hi[axis], above.lo[axis]) = (piece.lo[axis], piece.hi[axis]);
            for offcut in [below, above] {
                if offcut.lo[axis] < offcut.hi[axis] {
                    self.fuse(simd, offcut, cut_stage + 1);
                }
            }
        }
        piece
    }

    /// Takes a piece from `stage` through the rest, and into the tree.
    fn fuse<S: Simd>(&mut self, simd: S, mut piece: Entry, stage: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                for (stage, axis) in MERGE_AXES.into_iter().enumerate().skip(stage) {
                    if !piece.link.spans(axis) {
                        continue;
                    }
                    for start in [piece.lo[axis] - GRID, piece.hi[axis]] {
                        if let Some(neighbour) = self.take_neighbour(simd, &piece, stage, start) {
                            let layer = self.cut_down(simd, neighbour, piece.lo, stage + 1);
                            piece.lo[axis] = piece.lo[axis].min(layer.lo[axis]);
                            piece.hi[axis] = piece.hi[axis].max(layer.hi[axis]);
                        }
                    }
                }
                self.insert(simd, piece);
            },
        );
    }

    /// Takes the piece with a layer that continues `piece` into the cell that begins at `start`.
    #[inline(always)]
    fn take_neighbour<S: Simd>(
        &mut self,
        simd: S,
        piece: &Entry,
        stage: usize,
        start: i32,
    ) -> Option<Entry> {
        let mut beside = *piece;
        (beside.lo[MERGE_AXES[stage]], beside.hi[MERGE_AXES[stage]]) = (start, start + GRID);
        let beside = beside.slot();
        let probe = Probe { lo_at_most: beside.lo, hi_at_least: beside.hi };
        self.take(simd, &probe, &|_, other| {
            other.link == piece.link
                && MERGE_AXES.into_iter().enumerate().all(|(other_stage, axis)| {
                    let may_be_longer = other_stage >= stage && piece.link.spans(axis);
                    may_be_longer || piece.same_extent(other, axis)
                })
        })
    }
}
