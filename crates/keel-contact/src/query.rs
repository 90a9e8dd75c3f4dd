//! The queries, each over a whole scene.

mod overlap;
mod ray;
mod surroundings;
mod sweep;

pub use overlap::Overlap;
pub(crate) use overlap::overlaps;
pub(crate) use ray::cast_ray;
pub use ray::{Ray, RayHit};
pub(crate) use surroundings::{Mover, Surroundings};
pub use sweep::{Hit, Sweep};
pub(crate) use sweep::{Tie, sweep};
