//! Bounded reads of the blocks around a point, for a caller that is not trusted, such as a mod.
//!
//! The caller asks a [`Reader`] for a [region](Reader::read_region) or for the
//! [nearest blocks](Reader::find_blocks) of some kinds. What it asks for becomes a subscription,
//! which the host [samples](Reader::sample) from its [`Source`] between callbacks, under a budget.
//! So a call never touches the world, and a new query has no answer until a later frame.
//!
//! Knows nothing of mods, players, carriers or any particular block.
//!
//! ```
//! use keel_terrain::{Frame, Grant, Limits, Reader, SparseCells};
//! use keel_voxel::{BlockPos, Registry, StateId};
//! # struct Blocks;
//! # impl Registry for Blocks {
//! #     fn name(&self, state: StateId) -> Option<std::borrow::Cow<'_, str>> {
//! #         ["game:air", "game:gold"].get(state.0 as usize).map(|&name| name.into())
//! #     }
//! #     fn state(&self, _: &str) -> Option<StateId> { None }
//! #     fn is_air(&self, state: StateId) -> bool { state.0 == 0 }
//! # }
//! # impl keel_terrain::BlockFacts for Blocks {}
//!
//! // `Blocks` is the game's own registry.
//! let (air, gold, nugget) = (StateId(0), StateId(1), BlockPos::new(3, -20, 7));
//! let mut world = SparseCells::new(air);
//! world.replace([(nugget, gold)]);
//! let mut reader = Reader::new(1, Grant::Granted, Limits::DEFAULT)?;
//!
//! for expected in [&[][..], &[nugget]] {
//!     reader.sample(&world, &Blocks, Frame::at([0.5, 0.0, 0.5]));
//!     assert_eq!(reader.find_blocks(&["game:gold"], 64.0, 10)?.positions, expected);
//!     reader.end_callback();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod error;
mod facts;
mod limits;
mod query;
mod reader;
mod region;
mod search;
mod source;
mod sparse;
mod subscriptions;

pub use error::ReadError;
pub use facts::{BlockFacts, Physics, PhysicsFlags, StateShape, SurfaceResponse};
pub use limits::{BadLimit, Limits};
pub use query::{Geometry, RegionQuery};
pub use reader::{Frame, Grant, ReadResult, Reader};
pub use region::{
    BlockState, ChunkRevision, Region, ResolvedShape, ShapeBinding, ShapeOverride, Stamp,
};
pub use search::Found;
pub use source::{Revision, Section, Source};
pub use sparse::SparseCells;
