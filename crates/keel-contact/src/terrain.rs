//! Terrain as trees of merged boxes, one per section, read when a query first comes near.

mod cache;
mod range;
mod window;

pub(crate) use cache::{Found, TerrainCache};
pub(crate) use range::{SectionRange, block_bounds};

/// Three coordinates as one number, which hashes in a single step.
type Key = u128;

#[inline(always)]
fn key([x, y, z]: [i32; 3]) -> Key {
    Key::from(x as u32) << 64 | Key::from(y as u32) << 32 | Key::from(z as u32)
}
