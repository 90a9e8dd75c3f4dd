//! Structure files, and a table of vanilla block states with their shapes.
//!
//! [`Build::read`] takes the bytes of a structure `.nbt`, `.schem`, `.litematic`, `.schematic` or
//! `.mcstructure` file, and [`Build::write`] gives those of the first two. [`BlockTable`] numbers
//! their states and serves as a [`Registry`](keel_voxel::Registry) for hosts that have none.
//! [`Build::to_carrier`] makes a carrier of a build, and [`BlockEntity`] opens a cell's payload.
//!
//! Knows nothing of paths, motion or contact.
//!
//! ```
//! use keel_builds::voxel::{BlockPos, ShapeKind};
//! use keel_builds::{BlockTable, Build, Cell, OutputFormat};
//!
//! let mut table = BlockTable::vanilla();
//! let state = table.intern("oak_stairs[facing=east]")?;
//! let build = Build::new([Cell { pos: BlockPos::new(5, 64, 5), state, payload: None }], &table)?;
//! let file = build.write(OutputFormat::Sponge, &table)?;
//!
//! let (copy, report) = Build::read(&file, &mut table)?;
//! assert_eq!((copy.size(), report.format.name()), ([1, 1, 1], "sponge3"));
//! for cell in copy.cells() {
//!     assert_eq!(table.shape(cell.state, ShapeKind::Collision).boxes().len(), 2);
//! }
//! # Ok::<(), keel_builds::Error>(())
//! ```

mod block_entity;
mod build;
mod carrier;
mod draft;
mod error;
mod formats;
mod item;
mod nbt;
mod neighbours;
mod payload;
mod renames;
mod report;
mod spelling;
mod table;

pub use block_entity::BlockEntity;
pub use build::{Build, Cell};
pub use error::{Bound, Error};
pub use formats::{Format, OutputFormat};
pub use item::Item;
pub use keel_model as model;
pub use keel_voxel as voxel;
pub use report::{Omission, Report};
pub use table::BlockTable;

/// Keel's own three-master, as a structure file for [`Build::read`].
pub const OWN_SHIP: &[u8] = include_bytes!("../data/ship.nbt");
