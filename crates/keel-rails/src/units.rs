//! Lengths along the track and times are whole numbers. Their sums are then exact, so a cart is
//! never just short of a boundary, and no result depends on where a count began.

use std::time::Duration;

/// A length along the track, in 2⁻³² blocks.
pub type Length = i64;
/// A time or a span of it, in nanoseconds.
pub type Nanos = u64;

pub const BLOCK: Length = 1 << 32;
pub const HALF: Length = BLOCK / 2;
pub const SLOPE: Length = length(std::f64::consts::SQRT_2);
pub const DIAGONAL: Length = SLOPE / 2;
pub const NEVER: Nanos = Nanos::MAX;

/// Rounds a distance that is not negative.
pub const fn length(blocks: f64) -> Length {
    (blocks * BLOCK as f64 + 0.5) as Length
}

pub fn blocks(length: Length) -> f64 {
    length as f64 / BLOCK as f64
}

pub fn nanos(seconds: f64) -> Nanos {
    (seconds * 1e9 + 0.5) as Nanos
}

pub fn seconds(nanos: Nanos) -> f64 {
    nanos as f64 / 1e9
}

pub fn nanos_of(duration: Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap_or(NEVER)
}
