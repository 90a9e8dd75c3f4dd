//! Fuses the boxes of many cells at once.

use keel_voxel::{BlockPos, Shape};

use super::{
    piece::{Entry, GRID, MERGE_AXES, Palette},
    tree::Tree,
};

/// Cell coordinates packed so that keys order as positions do, and a neighbour is a subtraction.
const KEY_SHIFTS: [u32; 3] = [32, 16, 0];
const KEY_BIAS: i32 = 1 << 15;

struct Run {
    /// The key of the piece's first cell.
    key: u64,
    piece: Entry,
    /// During a pass, the run that has absorbed this one, or its own index.
    leader: u32,
}

/// Collects cells and builds their tree.
#[derive(Default)]
pub(crate) struct Merger {
    runs: Vec<Run>,
    palette: Palette,
    /// The key at which a cube would lengthen the last run.
    next_cube: u64,
}

impl Merger {
    /// The order in which cells must be added. Coordinates must fit in 15 bits and a sign.
    #[inline]
    pub fn key(cell: BlockPos) -> u64 {
        let field = |coordinate: i32, axis: usize| {
            u64::from((coordinate + KEY_BIAS) as u16) << KEY_SHIFTS[axis]
        };
        field(cell.x, 0) | field(cell.y, 1) | field(cell.z, 2)
    }

    #[inline]
    pub fn cell(key: u64) -> BlockPos {
        let field = |axis: usize| i32::from((key >> KEY_SHIFTS[axis]) as u16) - KEY_BIAS;
        BlockPos::new(field(0), field(1), field(2))
    }

    /// Adds the cell with this key. Position order is fastest, and no cell may come twice.
    #[inline(always)]
    pub fn add(&mut self, key: u64, shape: &Shape) {
        // Most blocks are cubes in a row, and never need a run of their own.
        match self.runs.last_mut() {
            Some(run) if key == self.next_cube && shape.is_cube() => {
                run.piece.hi[2] += GRID;
                self.next_cube += 1;
            }
            _ => self.add_runs(key, shape),
        }
    }

    fn add_runs(&mut self, key: u64, shape: &Shape) {
        let run = |piece: Entry| Run {
            key,
            piece: piece.moved_to(Self::cell(key).to_array()),
            leader: 0,
        };
        if shape.is_cube() {
            self.runs.push(run(Palette::CUBE));
            self.next_cube = key + 1;
        } else {
            self.runs
                .extend(shape.boxes().iter().map(|block_box| run(self.palette.entry(block_box))));
            self.next_cube = 0;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn finish(mut self) -> Tree {
        self.runs.sort_by_key(|run| run.key);
        self.fuse_rows();
        self.fuse_along::<{ MERGE_AXES[1] }>();
        self.fuse_along::<{ MERGE_AXES[2] }>();
        Tree::pack(self.runs.into_iter().map(|run| run.piece), self.palette)
    }

    /// Fuses along Z, where a run may already be several cells long.
    fn fuse_rows(&mut self) {
        let mut kept = 0;
        // The runs before this one end too early to be lengthened.
        let mut open = 0;
        let end_key = |run: &Run| run.key + ((run.piece.hi[2] - run.piece.lo[2]) / GRID) as u64;
        for index in 0..self.runs.len() {
            let Run { key, piece, .. } = self.runs[index];
            while open < kept && end_key(&self.runs[open]) < key {
                open += 1;
            }
            let earlier = self.runs[open..kept].iter_mut().rev().find(|run| {
                piece.link.spans(2) && end_key(run) == key && alike::<2>(&run.piece, &piece)
            });
            if let Some(run) = earlier {
                run.piece.hi[2] = piece.hi[2];
            } else {
                self.runs[kept] = Run { key, piece, leader: 0 };
                kept += 1;
            }
        }
        self.runs.truncate(kept);
    }

    /// Fuses along an axis on which every run is still one cell thick.
    fn fuse_along<const AXIS: usize>(&mut self) {
        let runs = &mut self.runs[..];
        // The first run whose cell is not before the current run's neighbour.
        let mut behind = 0;
        for index in 0..runs.len() {
            let Run { key, piece, .. } = runs[index];
            runs[index].leader = index as u32;
            if !piece.link.spans(AXIS) {
                continue;
            }
            let neighbour = key - (1 << KEY_SHIFTS[AXIS]);
            while runs[behind].key < neighbour {
                behind += 1;
            }
            let mut there = runs[behind..].iter().take_while(|run| run.key == neighbour);
            if let Some(&Run { leader, .. }) = there.find(|run| alike::<AXIS>(&run.piece, &piece)) {
                runs[leader as usize].piece.hi[AXIS] = piece.hi[AXIS];
                runs[index].leader = leader;
            }
        }
        let mut indices = 0..;
        self.runs.retain(|run| indices.next() == Some(run.leader));
    }
}

/// Whether two pieces are of one kind and have the same cross-section.
#[inline]
fn alike<const AXIS: usize>(first: &Entry, second: &Entry) -> bool {
    (first.link == second.link)
        & first.same_extent(second, (AXIS + 1) % 3)
        & first.same_extent(second, (AXIS + 2) % 3)
}
