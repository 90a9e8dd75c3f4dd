//! Small helpers for vector lanes.
//!
//! Whatever takes a SIMD token is `#[inline(always)]`, or wraps its body in `vectorize`: only then
//! is it compiled for the token's instruction set. No fused or approximate operation is used, so
//! every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};

use fearless_simd::{f32x16, f64x8, mask32x16, prelude::*, u32x16};
use keel_model::{Mat3, Vec3};

/// The indices of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = bits.lowest_one()?;
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

/// Of the lanes in `among`, the one with about the least value. Values must not be negative.
#[inline(always)]
pub(crate) fn least_lane<S: Simd>(values: f32x16<S>, among: u64) -> Option<usize> {
    if among & among.wrapping_sub(1) == 0 {
        return among.lowest_one().map(|lane| lane as usize);
    }
    // Such floats order as their bits do, so the last four bits can carry the lane.
    let simd = values.simd;
    let lanes: u32x16<S> = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15].simd_into(simd);
    let keys = values.to_bits() & 0x7fff_fff0 | lanes;
    let keys = mask32x16::from_bitmask(simd, among).select(keys, u32x16::splat(simd, u32::MAX));
    Some(keys.reduce_min() as usize & 15)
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
