//! Crash-safe ownership. A game saves its chunks and players when it likes; the [`Store`] keeps
//! the carriers, and a journal of whatever took part in a transfer. After a crash at any point,
//! each block and item has exactly one owner. `docs/store.md` gives the protocol.
//!
//! Knows nothing of what is in a chunk, of ticks, or of why something moved.
//!
//! ```
//! use std::sync::Arc;
//! use keel_model::{Carrier, Uuid};
//! use keel_store::{Gate, Holder, Image, Loaded, Options, SimulatedDisk, Source, Store};
//!
//! struct Game;
//! impl Source for Game {
//!     fn image(&mut self, _player: &Holder) -> Option<Image> {
//!         Some(b"3 apples".to_vec().into())
//!     }
//!     fn carrier(&self, _: Uuid) -> Option<(&Carrier, &dyn keel_voxel::Registry)> {
//!         None
//!     }
//! }
//!
//! let disk = SimulatedDisk::new(1);
//! let mut store = Store::open(Arc::new(disk.clone()), Options::default())?;
//! let player = Holder::Player(Uuid::from_u128(7));
//! store.link(player.clone());
//! assert_eq!(store.gate(&player), Gate::Shut);
//! store.flush(&mut Game)?;
//!
//! let mut store = Store::open(Arc::new(disk.power_cut()), Options::default())?;
//! let loaded = store.load(&player, None)?;
//! assert!(matches!(loaded, Loaded::Journal { image, .. } if image == "3 apples"));
//! # Ok::<(), keel_store::Error>(())
//! ```

mod batch;
mod disk;
mod error;
mod file;
mod holder;
mod listing;
mod palette;
mod record;
mod source;
mod store;
mod writer;

pub use disk::{Disk, DiskFile, Folder, Lock, SimulatedDisk};
pub use error::{Error, Problem, Quarantine};
pub use file::FILE_NAME;
pub use holder::{Holder, Stamp};
pub use listing::{Bounds, CarrierSummary, Listing};
pub use record::SCHEMA_VERSION;
pub use source::{Image, Source};
pub use store::{Commit, Gate, Loaded, Options, RailKey, Store};
pub use writer::Writer;
