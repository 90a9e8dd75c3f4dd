//! Which sixteenths of a block's sides its faces cover.

use keel_voxel::Direction;

use crate::face::{axis_of, face_corners, is_positive};

/// Far above the rounding of a turned corner, and below any offset that a model uses on purpose.
const TOLERANCE: f32 = 1e-5;

/// A grid over one side. Opposite sides share their coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cover([u16; 16]);

/// A rectangle of that grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Patch {
    rows: [u8; 2],
    columns: u16,
}

impl Cover {
    pub fn add(&mut self, Patch { rows: [first, end], columns }: Patch) {
        (first..end).for_each(|row| self.0[usize::from(row)] |= columns);
    }

    #[inline]
    pub fn contains(&self, Patch { rows: [first, end], columns }: Patch) -> bool {
        // With no early exit, this is a few vector instructions.
        let gaps = |(row, covered): (u8, &u16)| {
            if (first..end).contains(&row) { columns & !covered } else { 0 }
        };
        (0..16).zip(&self.0).map(gaps).fold(0, |all, gaps| all | gaps) == 0
    }
}

impl Patch {
    pub const WHOLE: Self = Self { rows: [0, 16], columns: u16::MAX };

    /// The squares that a face touches, if it lies flat on `side`.
    pub fn touched(corners: &[[f32; 3]; 4], side: Direction) -> Option<Self> {
        let (min, max) = bounds(corners);
        let axis = axis_of(side);
        let plane = f32::from(is_positive(side));
        let is_flat = is_near(min[axis], plane) && is_near(max[axis], plane);
        is_flat.then(|| Self::between(side, min, max, f32::floor, f32::ceil, TOLERANCE))
    }

    /// The squares that a face fills, if it is an upright rectangle that looks out of `side`.
    pub fn filled(corners: &[[f32; 3]; 4], side: Direction) -> Option<Self> {
        Self::touched(corners, side)?;
        let (min, max) = bounds(corners);
        let upright = face_corners(side, min, max);
        let is_same = |a: [f32; 3], b: [f32; 3]| (0..3).all(|axis| is_near(a[axis], b[axis]));
        let fits = |shift| (0..4).all(|at| is_same(corners[at], upright[(at + shift) % 4]));
        (0..4).any(fits).then(|| Self::between(side, min, max, f32::ceil, f32::floor, -TOLERANCE))
    }

    fn between(
        side: Direction,
        min: [f32; 3],
        max: [f32; 3],
        round_min: fn(f32) -> f32,
        round_max: fn(f32) -> f32,
        inset: f32,
    ) -> Self {
        let [rows, [first, end]] = [1, 2].map(|offset| {
            let axis = (axis_of(side) + offset) % 3;
            [round_min((min[axis] + inset) * 16.0), round_max((max[axis] - inset) * 16.0)]
                .map(|line| line.clamp(0.0, 16.0) as u8)
        });
        Self { rows, columns: (first..end).fold(0, |bits, column| bits | 1 << column) }
    }
}

pub(crate) fn is_near(a: f32, b: f32) -> bool {
    (a - b).abs() <= TOLERANCE
}

fn bounds(corners: &[[f32; 3]; 4]) -> ([f32; 3], [f32; 3]) {
    let extreme = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|axis| corners.iter().map(|it| it[axis]).fold(corners[0][axis], pick))
    };
    (extreme(f32::min), extreme(f32::max))
}
