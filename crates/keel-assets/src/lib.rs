//! Turns the name of a block state into faces to draw, and collects their sprites in an atlas.
//!
//! [`Assets`] reads a stack of Java resource [`Pack`]s on demand. A block that no pack has a model
//! for comes from Keel's own generated pack, so an empty stack draws everything. Loading a state
//! never fails: a broken resource gives the missing model and a [`Problem`].
//!
//! Knows nothing of carriers, neighbouring blocks or GPUs.
//!
//! ```
//! use keel_assets::Assets;
//! use keel_assets::voxel::{BlockPos, Shape};
//!
//! let mut assets = Assets::default(); // Or `Assets::new([Pack::open("client.jar")?])`.
//! let mut look = assets.look("minecraft:oak_log[axis=x]", Shape::CUBE);
//! assert!(look.model_at(BlockPos::new(0, 64, 0)).is_solid());
//! assert!(assets.take_problems().is_empty());
//! ```

mod assets;
mod atlas;
mod bake;
mod blockstate;
mod cover;
mod face;
mod look;
mod model;
mod model_file;
mod own;
mod pack;
mod resources;
mod sprite;
mod state;
mod tint;

pub use assets::Assets;
pub use atlas::{Atlas, AtlasChanges, Sprite, Tile};
pub use face::{Face, Pass, Rgba, Surface, face_axes, face_corners};
pub use keel_voxel as voxel;
pub use look::{Look, position_seed};
pub use model::{Fluid, FluidKind, Model};
pub use pack::{Pack, PackError};
pub use resources::Problem;
