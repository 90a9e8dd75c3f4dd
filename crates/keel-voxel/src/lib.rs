//! The vocabulary that a game shares with Keel: block positions, states, shapes and names, and
//! the traits through which it lends its [`Registry`] and its [`Terrain`].
//!
//! Knows nothing of carriers, motion or any particular block.
//!
//! ```
//! use keel_voxel::{BlockBox, BlockPos, MemoryTerrain, Shape};
//!
//! let slab = Shape::new([BlockBox::new([0.0; 3], [1.0, 0.5, 1.0])?])?;
//! let mut terrain = MemoryTerrain::new();
//! terrain.set(BlockPos::new(3, 64, -7), &slab);
//! assert_eq!(terrain.get(BlockPos::new(3, 64, -7)), Ok(&slab));
//! # Ok::<(), keel_voxel::ShapeError>(())
//! ```

mod changes;
mod chunk;
mod direction;
mod key;
mod memory_terrain;
mod position;
mod registry;
mod shape;
mod terrain;

pub use changes::{ChangeCursor, ChangeLog, Forgotten};
pub use chunk::{ChunkArea, ChunkPos};
pub use direction::{CubeRotation, Direction};
pub use key::{Key, KeyError};
pub use memory_terrain::MemoryTerrain;
pub use position::{BlockPos, SectionPos, WORLD_BORDER};
pub use registry::{Registry, StateId};
pub use shape::{BlockBox, Shape, ShapeError, ShapeKind};
pub use terrain::{Terrain, Unavailable};
