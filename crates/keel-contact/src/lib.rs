//! Exact contact between moving block structures, terrain, actors' boxes and rays.
//!
//! Knows nothing of block types, ticks or who may move what. It works on the real boxes of every
//! block, overhangs included, at any rotation and anywhere inside the world border, and equal
//! inputs give equal bits on every CPU.
//!
//! Index a carrier's cells as a [`Hull`], place it as a [`Body`], and ask a [`Collider`] about it
//! in a [`Scene`]:
//!
//! | Query | Asks |
//! |---|---|
//! | [`Collider::sweep`] | How much of its step a carrier can take |
//! | [`Collider::sweep_box`] | How far an actor's box can move |
//! | [`Collider::cast_ray`] | Which cell a ray meets first |
//! | [`Collider::overlaps`], [`Collider::box_overlaps`] | Which cells overlap now |
//! | [`Collider::cells_within`] | Which cells a blast reaches |
//! | [`Collider::move_box`], [`Walker::tick`] | Where an actor's own move ends, with sliding and stepping |
//! | [`Collider::carry_box`] | Where moving carriers take or push an actor |
//! | [`Collider::support`] | What an actor stands on |
//!
//! ```
//! use keel_contact::model::{Limits, Pose, Step, Uuid, Vec3};
//! use keel_contact::voxel::{BlockPos, MemoryTerrain, Shape};
//! use keel_contact::{Body, Collider, Hull, Scene, Sweep};
//!
//! let hull = Hull::new([0, 1].map(|x| (BlockPos::new(x, 0, 0), Shape::CUBE)))?;
//! let wall = MemoryTerrain::from_iter([(BlockPos::new(13, 64, 10), Shape::CUBE)]);
//! let pose = Pose::at(Vec3::new(10.75, 64.0, 10.0))?;
//! let step = Step::new(Vec3::x(), Vec3::zeros(), &Limits::DEFAULT)?;
//!
//! let body = Body::new(Uuid::from_u128(1), &hull, pose).stepping(step);
//! let Sweep::Blocked(hit) = Collider::new().sweep(&body, &Scene::of_terrain(&wall)) else {
//!     panic!("the wall is in the way");
//! };
//! assert_eq!((hit.fraction, hit.cell, hit.normal), (0.25, BlockPos::new(1, 0, 0), -Vec3::x()));
//! assert_eq!(pose.advanced(&step, hit.fraction)?.translation().x, 11.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod actor;
mod budget;
mod collider;
mod hull;
mod index;
mod kernel;
mod lanes;
mod query;
mod scene;
mod terrain;

pub use actor::{
    Carried, Carry, Crush, Gait, Moved, Stepping, Support, WalkError, WalkInput, Walker,
};
pub use budget::{Halt, Work};
pub use collider::Collider;
pub use fearless_simd::Level as SimdLevel;
pub use hull::{Hull, HullError};
pub use keel_model as model;
pub use keel_voxel as voxel;
pub use query::{Hit, NearCell, Overlap, Ray, RayHit, Sweep};
pub use scene::{Aabb, Body, GeometryError, MAX_LENGTH, MovingBox, Obstacle, Scene};
