//! Small helpers for vector lanes.
//!
//! Whatever takes a SIMD token is `#[inline(always)]`, or wraps its body in `vectorize`: only then
//! is it compiled for the token's instruction set. No fused or approximate operation is used, so
//! every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x16, f64x4, f64x8, mask32x16, mask64x8, prelude::*, u32x16};
use keel_model::{Mat3, Vec3};

use crate::Aabb;

/// [`fearless_simd::dispatch`] without a copy for SSE4.2, which would add a third to the build
/// time for the sake of CPUs from before 2013.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $op:expr) => {
        cfg_select! {
            target_arch = "x86_64" => {{
                match $level {
                    Level::Avx512($simd) => dispatch!(@with $simd, $op),
                    Level::Avx2($simd) => dispatch!(@with $simd, $op),
                    _ => {
                        let $simd = Level::baseline().as_sse2().expect("x86-64 includes SSE2");
                        dispatch!(@with $simd, $op)
                    }
                }
            }}
            _ => fearless_simd::dispatch!($level, $simd => $op),
        }
    };
    (@with $simd:ident, $op:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $op,
        )
    };
}
pub(crate) use dispatch;

/// The indices of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.lowest_one()?;
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

#[inline(always)]
pub(crate) fn lane_indices<S: Simd>(simd: S) -> u32x16<S> {
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].simd_into(simd)
}

/// Of the lanes in `among`, the one with about the least value. Values must not be negative.
#[inline(always)]
pub(crate) fn least_lane<S: Simd>(values: f32x16<S>, among: u64) -> Option<usize> {
    if among & among.wrapping_sub(1) == 0 {
        return among.lowest_one().map(|lane| lane as usize);
    }
    // Such floats order as their bits do, so the last four bits can carry the lane.
    let simd = values.simd;
    let keys = values.to_bits() & 0x7fff_fff0 | lane_indices(simd);
    let keys = mask32x16::from_bitmask(simd, among).select(keys, u32x16::splat(simd, u32::MAX));
    Some(keys.reduce_min() as usize & 15)
}

/// The coordinates of `vector` from axis `first` round, and a spare lane.
#[inline(always)]
pub(crate) fn cycled<S: Simd>(simd: S, vector: Vec3, first: usize) -> f64x4<S> {
    [vector[first], vector[(first + 1) % 3], vector[(first + 2) % 3], 0.0].simd_into(simd)
}

/// An [`Aabb`] with each corner in one vector.
#[derive(Clone, Copy)]
pub(crate) struct WideBounds<S: Simd> {
    pub min: f64x4<S>,
    pub max: f64x4<S>,
}

impl<S: Simd> WideBounds<S> {
    #[inline(always)]
    pub fn between(simd: S, first: Vec3, second: Vec3) -> Self {
        let (first, second) = (cycled(simd, first, 0), cycled(simd, second, 0));
        Self { min: first.min(second), max: first.max(second) }
    }

    #[inline(always)]
    pub fn to_aabb(self) -> Aabb {
        let corner = |lanes: [f64; 4]| Vec3::new(lanes[0], lanes[1], lanes[2]);
        Aabb { min: corner(*self.min), max: corner(*self.max) }
    }

    #[inline(always)]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Whether the boxes overlap or touch.
    #[inline(always)]
    pub fn intersects(self, other: Self) -> bool {
        (self.min.simd_le(other.max) & other.min.simd_le(self.max)).to_bitmask() & 0b111 == 0b111
    }
}

/// Eight vectors, laid out by coordinate.
#[derive(Clone, Copy)]
pub(crate) struct Vec3x8<S: Simd>(pub [f64x8<S>; 3]);

impl<S: Simd> Vec3x8<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: [[f64; 8]; 3]) -> Self {
        Self([x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)])
    }

    #[inline(always)]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self([vector.x.simd_into(simd), vector.y.simd_into(simd), vector.z.simd_into(simd)])
    }

    #[inline(always)]
    pub fn simd(&self) -> S {
        self.0[0].simd
    }

    #[inline(always)]
    pub fn select(mask: mask64x8<S>, Self([x, y, z]): Self, Self([u, v, w]): Self) -> Self {
        Self([mask.select(x, u), mask.select(y, v), mask.select(z, w)])
    }

    /// The product, coordinate by coordinate.
    #[inline(always)]
    pub fn scaled(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] * x, self.0[1] * y, self.0[2] * z])
    }

    /// Adds the lanes in an order that is the same for every instruction set.
    #[inline(always)]
    pub fn sum(self) -> Vec3 {
        let mut sum = Vec3::zeros();
        for axis in 0..3 {
            let (low, high) = self.0[axis].split();
            let (low, high) = (low + high).split();
            let pair = low + high;
            sum[axis] = pair[0] + pair[1];
        }
        sum
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub fn dot(self, vector: Vec3) -> f64x8<S> {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    #[inline(always)]
    pub fn cross(self, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[inline(always)]
    pub fn norm(self) -> f64x8<S> {
        let [x, y, z] = self.0;
        (x * x + y * y + z * z).sqrt()
    }

    /// Each vector multiplied by the transpose of `rotation`.
    #[inline(always)]
    pub fn unrotated(self, rotation: &Mat3) -> Self {
        let [x, y, z] = rotation.data.0;
        Self([self.dot(x.into()), self.dot(y.into()), self.dot(z.into())])
    }
}

impl<S: Simd> Add for Vec3x8<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Sub for Vec3x8<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Mul<f64x8<S>> for Vec3x8<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64x8<S>) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// The nearest whole number, for values under 2^31. Adding 1.5 · 2^52 leaves it in the low bits,
/// which is much quicker than the saturating `as`.
#[inline(always)]
pub(crate) fn nearest_whole(value: f64) -> i32 {
    (value + 6_755_399_441_055_744.0).to_bits() as i32
}

/// Rounds down, for values under 2^31.
#[inline(always)]
pub(crate) fn floor_whole(value: f64) -> i32 {
    let nearest = nearest_whole(value);
    nearest - i32::from(f64::from(nearest) > value)
}
