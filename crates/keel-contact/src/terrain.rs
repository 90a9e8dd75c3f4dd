//! Terrain as trees of merged boxes, one per section, read when a query first comes near.

mod cache;
mod range;
mod window;

pub(crate) use cache::{Found, TerrainCache};
pub(crate) use range::{SectionRange, block_bounds, reach_of};
