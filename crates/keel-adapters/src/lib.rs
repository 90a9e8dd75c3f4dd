//! What blocks do aboard a moving structure, and what they become when it is set down turned.
//!
//! [`Adapters`] opts kinds of block into ticking, scheduled work, menus and neighbour updates, and
//! says which may [board](Adapters::support). [`Machinery`] runs them on any [`Blocks`]: a carrier
//! ([`Aboard`]) or the host's own world. A [`View`] reads such a level, and a [`Level`] changes it
//! and moves items, fluid and energy under one transaction. [`VanillaRotation`] turns states.
//!
//! Knows nothing of poses, shapes, players, files, or the format of a payload, which the host
//! lends as [`Contents`].

mod aboard;
mod adapter;
mod agenda;
mod blocks;
mod bulk;
mod contents;
mod error;
mod holdings;
mod inventory;
mod items;
mod level;
mod machinery;
mod power;
mod rotation;
mod rules;
mod state_map;
mod state_name;
mod table;
mod vanilla;
mod view;

pub use aboard::Aboard;
pub use adapter::{Abilities, Activity, Adapter, Passive, Signal};
pub use blocks::{Blocks, Cells};
pub use contents::{Contents, Fuel, Oven};
pub use error::{LevelError, PayloadError, Unsupported};
pub use holdings::{Fluid, Holdings, Stack};
pub use items::{Menu, Reach};
pub use level::Level;
pub use machinery::{Fault, Machinery};
pub use rotation::{RotationRefusal, StateRotation, VanillaRotation, rotate_or_register};
pub use rules::{Block, Rules};
pub use state_name::StateName;
pub use table::{Adapters, Boarding};
pub use view::View;
