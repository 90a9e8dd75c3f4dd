//! A slow, plain reference for swept contact, against which the fast kernel is tested.
//!
//! Shares no code with the rest of Keel, and merges and caches nothing: every answer comes from
//! comparing one box with one box. It trusts its input to be finite.
//!
//! [`judge`] says whether a sweep's answer is right. [`first_overlap`], [`separation`],
//! [`cast_ray`] and [`distance_to_cell`] measure a scene. [`inside`] is the reference for the
//! inside-block sweep, and [`rails`] for carts.

mod body;
mod cuboid;
pub mod inside;
mod judge;
mod measure;
mod near;
pub mod rails;
mod sweep;

pub use body::{Block, Body, Placement};
pub use judge::{Fault, Tolerance, judge, judge_within};
pub use measure::{cast_ray, distance_to_cell, separation};
pub use sweep::first_overlap;

type Vector = nalgebra::Vector3<f64>;
