//! Every formula keeps vanilla's order of operations, as results turn on the last bit.

use std::array::from_fn;

pub(crate) type Vector = [f64; 3];

/// A box in a block's own coordinates: the lowest corner, then the highest.
pub type LocalBox = [f64; 6];

/// The largest coordinate of a movement or a placement. Seen from any frame, such a point still
/// lies in a cell that `i32` can name.
pub const MAX_COORDINATE: f64 = (1 << 28) as f64;

/// How far a body is shrunk before its cells are listed.
pub(crate) const DEFLATION: f64 = 1e-5_f32 as f64;
/// How far a body must reach into a box to touch it.
pub(crate) const EPSILON: f64 = 1e-7;
/// A shorter squared length counts as no movement.
pub(crate) const STILL_LENGTH_SQUARED: f64 = (1e-5_f32 * 1e-5_f32) as f64;

/// Why numbers do not make a body, a movement or a placement.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum InputError {
    /// This width or height is out of range.
    #[error("a size must be over 0.00002 and at most {max}, not {0}", max = crate::Body::MAX_SIDE)]
    Size(f32),
    /// This coordinate is not finite, or is too large.
    #[error("a coordinate must be within ±{MAX_COORDINATE}, not {0:?}")]
    Coordinate(f64),
    /// The matrix stretches or shears.
    #[error("the matrix is not a rotation")]
    NotARotation,
}

#[inline]
pub(crate) fn checked(vector: Vector) -> Result<Vector, InputError> {
    match vector.into_iter().find(|value| !(-MAX_COORDINATE..=MAX_COORDINATE).contains(value)) {
        Some(value) => Err(InputError::Coordinate(value)),
        None => Ok(vector),
    }
}

#[inline]
pub(crate) fn add(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] + b[axis])
}

#[inline]
pub(crate) fn sub(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

#[inline]
pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `f64::floor` is a library call on baseline x86-64. Adding 1.5 · 2⁵² instead leaves the nearest
/// integer in the low bits.
#[inline]
pub(crate) fn floor(vector: Vector) -> [i32; 3] {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    vector.map(|value| {
        let shifted = value + SHIFT;
        shifted.to_bits() as i32 - i32::from(shifted - SHIFT > value)
    })
}

/// Y always comes first. Of the other two, the one with more motion comes next.
#[inline]
pub(crate) fn z_before_x(motion: Vector) -> bool {
    motion[0].abs() < motion[2].abs()
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The lowest corner.
    pub min: [f64; 3],
    /// The highest corner.
    pub max: [f64; 3],
}

impl Aabb {
    #[inline]
    pub(crate) fn of_cell(cell: [i32; 3]) -> Self {
        let min = cell.map(f64::from);
        Self { min, max: add(min, [1.0; 3]) }
    }

    #[inline]
    pub(crate) fn moved(&self, by: Vector) -> Self {
        Self { min: add(self.min, by), max: add(self.max, by) }
    }

    #[inline]
    pub(crate) fn grown(&self, by: Vector) -> Self {
        Self { min: sub(self.min, by), max: add(self.max, by) }
    }

    #[inline]
    pub(crate) fn size(&self) -> Vector {
        sub(self.max, self.min)
    }

    #[inline]
    pub(crate) fn centre(&self) -> Vector {
        add(self.min, self.size().map(|side| 0.5 * side))
    }

    #[inline]
    pub(crate) fn contains(&self, point: Vector) -> bool {
        (0..3).all(|axis| self.min[axis] <= point[axis] && point[axis] < self.max[axis])
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] < other.max[axis] && self.max[axis] > other.min[axis])
    }

    /// The fraction of `ray` at which it enters this box. A ray that starts inside or on a face,
    /// or ends on the face, does not enter.
    #[inline]
    pub(crate) fn entry(&self, start: Vector, ray: Vector) -> Option<f64> {
        let mut best = 1.0;
        for axis in 0..3 {
            if ray[axis].abs() <= EPSILON {
                continue;
            }
            let plane = if ray[axis] > 0.0 { self.min[axis] } else { self.max[axis] };
            let fraction = (plane - start[axis]) / ray[axis];
            let within = |other: usize| {
                let at = start[other] + fraction * ray[other];
                self.min[other] - EPSILON < at && at < self.max[other] + EPSILON
            };
            if 0.0 < fraction && fraction < best && within((axis + 1) % 3) && within((axis + 2) % 3)
            {
                best = fraction;
            }
        }
        (best < 1.0).then_some(best)
    }
}
