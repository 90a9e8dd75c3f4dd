//! Model.

mod attachment;
mod border;
mod carrier;
mod cell;
mod codec;
mod edit;
mod error;
mod limits;
mod pose;
mod rotation;
mod schedule;
mod section;
mod size;
mod sorted;

pub use attachment::Attachment;
pub use bytes::Bytes;
pub use carrier::{Carrier, Identity};
pub use cell::{Cell, CellRef, Epoch};
pub use codec::{DecodeError, EncodeError, FORMAT_VERSION, Summary};
pub use edit::Holder;
pub use error::CarrierError;
pub use limits::{Limit, Limits, OverLimit};
pub use nalgebra;
pub use pose::{MotionError, Pose, Step};
pub use rotation::{Quat, Rotation};
pub use schedule::{Priority, ScheduledTick};
pub use uuid::Uuid;

/// A point or direction, in blocks.
pub type Vec3 = nalgebra::Vector3<f64>;
/// A rotation matrix.
pub type Mat3 = nalgebra::Matrix3<f64>;
