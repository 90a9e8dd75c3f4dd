//! A small block game that embeds Keel as any game would, through public APIs only.
//!
//! A [`Sandbox`] is a [`Server`](keel_server::Server) and the [`Game`] that hosts it: dimensions
//! of generated terrain, hoppers and furnaces, players with inventories and menus, mobs, items
//! and arrows, and its own
//! files, which it writes apart from Keel's store by the rules of [`Protocol`]. [`net`] lets
//! clients play in it.
//!
//! ```
//! use std::sync::Arc;
//! use keel_model::Cell;
//! use keel_residency::ChunkStatus;
//! use keel_sandbox::{Options, Sandbox, overworld};
//! use keel_server::{Assembly, Caller, Selection};
//! use keel_store::SimulatedDisk;
//! use keel_voxel::BlockPos;
//!
//! let disk = SimulatedDisk::new(1);
//! let mut sandbox = Sandbox::open(Arc::new(disk.clone()), Options::default())?;
//! let (pos, planks) = (BlockPos::new(8, 100, 8), sandbox.state("oak_planks")?);
//! sandbox.force(&overworld(), pos.chunk().into(), ChunkStatus::Ticking)?;
//! sandbox.set_block(&overworld(), pos, Some(Cell::new(planks)))?;
//!
//! let raft = Assembly::new(overworld(), Selection::Box(pos, pos));
//! let raft = sandbox.server.assemble(&mut sandbox.game, Caller::Game, &raft)?;
//! sandbox.close()?;
//!
//! let mut sandbox = Sandbox::open(Arc::new(disk.power_cut()), Options::default())?;
//! assert_eq!(sandbox.server.carriers(), [raft]);
//! assert_eq!(sandbox.block(&overworld(), pos)?, None);
//! # Ok::<(), keel_sandbox::Error>(())
//! ```

mod building;
mod census;
mod content;
mod editing;
mod entities;
mod error;
mod game;
mod interactions;
pub mod light;
mod loading;
mod menus;
mod mods;
pub mod net;
mod options;
mod players;
mod rails;
mod sandbox;
mod saves;
mod terrain_reads;
mod world;

pub use census::Census;
pub use content::Catalog;
pub use entities::{Entity, Inside, Kind};
pub use error::Error;
pub use game::{Game, Review};
pub use interactions::Interaction;
pub use options::{Behaviour, DimensionOptions, Options, overworld};
pub use players::Player;
pub use rails::RailHandler;
pub use sandbox::Sandbox;
pub use saves::{FORMAT_VERSION, Faithful, Protocol, Save, file_name};
pub use terrain_reads::TerrainReads;
pub use world::{Canvas, Dimension, Dropped, Flat, Generator, Hills, Reads, Void};
