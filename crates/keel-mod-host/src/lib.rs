//! Runs mods that are written against `keel-mod-api`, natively or as wasm components. Both go
//! through the same checks, and a mod that fails harms nothing but its own callback.
//!
//! | To | Use |
//! |---|---|
//! | Load a mod | [`Package::native`], or `Package::wasm` with the `wasm` feature |
//! | Learn which blocks and attachments mods add | [`ModSet`] |
//! | Run them beside a [`Server`](keel_server::Server) | [`ServerMods`], with a [`ModHost`] |
//! | Run them on a client | [`ClientMods`], with a [`ClientWorld`] |
//!
//! Knows nothing of files, networks or any particular game. `keel-sandbox` is a host to copy from.

mod client;
mod convert;
mod error;
mod guest;
mod instance;
mod log;
mod package;
mod refusals;
mod server;
mod set;
mod shapes;
mod shown;
mod terrain;
#[cfg(feature = "wasm")]
mod wasm;

pub use client::{ClientMods, ClientWorld, Viewer};
pub use error::LoadError;
pub use guest::Standing;
pub use keel_mod_api as api;
pub use log::{LogLine, Severity};
pub use package::{Limits, Package};
pub use server::{Effect, ModHost, ServerMods, Used};
pub use set::ModSet;
pub use terrain::Terrain;
