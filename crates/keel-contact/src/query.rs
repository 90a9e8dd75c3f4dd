//! The queries, each over a whole scene.

mod bricks;
mod overlap;
mod ray;
mod surroundings;
mod sweep;
mod within;

pub(crate) use bricks::Place;
pub use overlap::Overlap;
pub(crate) use overlap::overlaps;
pub(crate) use ray::cast_ray;
pub use ray::{Ray, RayHit};
pub(crate) use surroundings::{Mover, Source, Surroundings};
pub use sweep::{Hit, Sweep};
pub(crate) use sweep::{Tie, sweep};
pub use within::NearCell;
pub(crate) use within::cells_within;
