//! Geometry between two bodies: a *mover* and an *obstacle*. Exact work is done in the obstacle's
//! frame, near the origin, so the world border is as precise as anywhere else.

mod axes;
mod cull;
mod geometry;
mod impact;
mod motion;
mod patch;
mod tasks;
mod walk;
mod waves;

pub(crate) use geometry::{Geometry, Placed, bisect};
pub(crate) use impact::{Allowance, Impact, Meeting, Narrow, TOUCH_DEPTH};
pub(crate) use motion::{Frame, Motion};
pub(crate) use patch::Patch;
pub(crate) use walk::{PairVisitor, Scratch, Walk};
