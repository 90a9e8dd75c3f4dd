//! Decides which carriers are in memory, and keeps the chunks under them loaded.
//!
//! Knows nothing of cells, saves or geometry: to it a carrier is a UUID over an area of chunks.
//!
//! A carrier is [`State::Dormant`] until a watcher comes near or it is woken. It then waits its
//! turn under the [`Quotas`], and becomes resident. Before it moves or ticks, its owner asks
//! [`Residency::cover`] for the chunks that it will reach, and does nothing on a [`Pause`]. When
//! it is no longer wanted it is *leaving*, and keeps its tickets until [`Residency::saved`].

mod index;
mod quotas;
mod residency;
mod tickets;
mod turns;

pub use quotas::Quotas;
pub use residency::{Pause, Residency, State};
pub use tickets::{ChunkStatus, Place, Tickets};
pub use turns::Turnover;
pub use uuid::Uuid;
