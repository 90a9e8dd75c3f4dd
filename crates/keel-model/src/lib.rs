//! A moving block structure as data: the [`Carrier`] with its cells, its [`Pose`], the [`Step`]
//! that moves it, the [`Limits`] on all three, and a codec that treats saved bytes as untrusted.
//!
//! Knows nothing of shapes, collisions, chunks, files or what any block does.
//!
//! ```
//! use keel_model::{Carrier, Cell, Identity, Limits, Pose, Step, Uuid, Vec3};
//! use keel_voxel::{BlockPos, Registry, StateId};
//! # struct Blocks;
//! # impl Registry for Blocks {
//! #     fn name(&self, state: StateId) -> Option<std::borrow::Cow<'_, str>> {
//! #         (state.0 == 1).then_some("game:planks".into())
//! #     }
//! #     fn state(&self, name: &str) -> Option<StateId> {
//! #         (name == "game:planks").then_some(StateId(1))
//! #     }
//! #     fn is_air(&self, state: StateId) -> bool { state.0 == 0 }
//! # }
//!
//! // `Blocks` is the game's own `Registry`.
//! let (limits, planks) = (Limits::DEFAULT, Blocks.state("game:planks").unwrap());
//! let identity =
//!     Identity { uuid: Uuid::from_u128(7), generation: 1, dimension: "game:sea".parse()? };
//! let cells = (0..3).map(|x| (BlockPos::new(x, 0, 0), Cell::new(planks)));
//! let pose = Pose::at(Vec3::new(10.0, 64.0, 10.0))?;
//! let mut raft = Carrier::new(identity, pose, cells, &limits, &Blocks)?;
//!
//! raft.advance(&Step::new(Vec3::x(), Vec3::zeros(), &limits)?, 0.5)?;
//! assert_eq!(raft.pose().translation().x, 10.5);
//!
//! let saved = raft.encode(&Blocks)?;
//! assert_eq!(Carrier::decode(&saved, &limits, &Blocks)?, raft);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod attachment;
mod border;
mod carrier;
mod cell;
mod codec;
mod edit;
mod error;
mod grid;
mod limits;
mod pose;
mod rotation;
mod savepoint;
mod schedule;
mod section;
mod size;
mod sorted;

pub use attachment::Attachment;
pub use bytes::Bytes;
pub use carrier::{Carrier, Identity};
pub use cell::{Cell, CellRef, Epoch};
pub use codec::{DecodeError, EncodeError, FORMAT_VERSION, Summary};
pub use edit::Site;
pub use error::CarrierError;
pub use grid::{GridPose, centre};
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
