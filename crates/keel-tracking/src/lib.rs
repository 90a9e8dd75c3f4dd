//! Keeps each client's copy of the carriers near it equal to the server's.
//!
//! The server owns a [`Tracker`], tells it what changed, and calls [`Tracker::tick`] once per
//! game tick. Each player's game owns a [`Client`], which holds a [`Replica`] of every carrier in
//! range. Both take and return messages as bytes, and tolerate a transport that loses, repeats
//! and reorders them. [`rig`] joins them in memory, for tests.
//!
//! Knows nothing of sockets, clocks, shapes, permissions or what any payload or record means.
//!
//! ```
//! use keel_tracking::{Client, ClientConfig, ClientId, Config, Tracker, Viewpoint, rig::Fleet};
//! use keel_tracking::model::{Identity, Pose, Uuid, Vec3};
//! # use keel_builds::{BlockTable, Build, Cell};
//! use keel_tracking::voxel::{Key, Registry};
//!
//! let (uuid, sea) = (Uuid::from_u128(7), Key::new("game:sea")?);
//! let identity = Identity { uuid, generation: 1, dimension: sea.clone() };
//! # let mut blocks = BlockTable::vanilla();
//! # let plank = Cell { pos: [0; 3].into(), state: blocks.intern("oak_planks")?, payload: None };
//! # let (raft, _) = Build::new([plank], &blocks)?.to_carrier(identity, Pose::IDENTITY, &blocks)?;
//! let mut fleet = Fleet::new(blocks); // Or the game's own `Source`.
//! fleet.insert(raft);
//!
//! let (mut tracker, id) = (Tracker::new(Config::default())?, ClientId(1));
//! let mut client = Client::new(ClientConfig::default())?;
//! tracker.connect(id);
//! tracker.set_viewpoint(id, Some(Viewpoint::new(sea, Vec3::zeros())))?;
//! tracker.carrier_changed(uuid);
//!
//! while client.carrier(uuid).is_none() {
//!     for message in client.tick() {
//!         tracker.receive(id, &message)?;
//!     }
//!     for (_, message) in tracker.tick(&fleet) {
//!         client.receive(&message, |name| fleet.registry.state(name))?;
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod channel;
mod client;
mod config;
mod error;
mod item;
mod motion;
pub mod rig;
mod snapshot;
mod terms;
mod tracker;
mod wire;

pub use client::{Client, Event, Replica, SeenRecord};
pub use config::{ClientConfig, Config, MessageSizes};
pub use error::{CarrierFault, Error, Malformed, Refusal};
pub use item::Exit;
pub use keel_model as model;
pub use keel_voxel as voxel;
pub use terms::{PROTOCOL_VERSION, Terms};
pub use tracker::{Backlog, ClientId, Heard, Record, Source, Tracker, Viewpoint};

/// No corner of any cell of a moving [`Replica`] is further than this from where it was on the
/// server, in blocks.
pub const POSE_TOLERANCE: f64 = 0.001;

/// A carrier that has not moved for this many ticks is sent its exact pose.
pub const SETTLE_TICKS: u64 = 4;
