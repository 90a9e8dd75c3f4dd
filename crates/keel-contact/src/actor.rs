//! Actors: boxes that stay aligned with the world, among terrain and carriers at any rotation.
//!
//! The nearby boxes are gathered once, as [`solids`]: the sets of displacements that would put the
//! actor inside each. The actor is then a point, and terrain and decks differ only in how many
//! faces their solids have.

mod carry;
mod cast;
mod escape;
mod glide;
mod movement;
mod passage;
mod solids;
mod step_up;
mod support;
mod walker;

pub(crate) use carry::carry_box;
pub use carry::{Carried, Carry, Crush};
use keel_model::Vec3;
pub(crate) use movement::move_box;
pub use movement::{Moved, Stepping};
pub use support::Support;
pub(crate) use support::support;
pub use walker::{Gait, WalkError, WalkInput, Walker};

/// Vanilla's tolerance: boxes that overlap by no more than this only touch.
const EPSILON: f64 = 1e-7;
/// A box that an actor starts in by no more than this still blocks it.
const FORGIVEN: f64 = 1e-5;

/// The lists that actor queries reuse.
#[derive(Default)]
pub(crate) struct Memory {
    solids: solids::Solids,
    ledges: Vec<step_up::Ledge>,
    exits: Vec<escape::Exit>,
}

/// Whether a face is within 45° of up, with room for the rounding of exactly 45°.
#[inline]
fn supports(normal: Vec3) -> bool {
    normal.y >= std::f64::consts::FRAC_1_SQRT_2 - 1e-9
}

/// Orders faces that tie, the most level first, so that the order of a tree decides nothing.
#[inline]
fn face_rank(normal: Vec3) -> [f64; 3] {
    [-normal.y, normal.x, normal.z]
}
