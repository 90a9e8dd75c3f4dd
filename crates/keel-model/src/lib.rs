//! Model.

mod limits;
mod pose;
mod rotation;

pub use limits::{Limit, Limits, OverLimit};
pub use pose::{MotionError, Pose, Step};
pub use rotation::{Quat, Rotation};

/// A point or direction, in blocks.
pub type Vec3 = nalgebra::Vector3<f64>;
/// A rotation matrix.
pub type Mat3 = nalgebra::Matrix3<f64>;
