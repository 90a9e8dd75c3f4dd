//! Track, carts and trains. Motion is solved in closed form from one event to the next, so it is
//! the same for any timestep, a still cart costs nothing, and travel loads no terrain.
//!
//! Knows nothing of block states, entities, items, carriers' cells or files. The host tells one
//! [`Rails`] for each dimension about its rails, their power and the solid blocks at their ends.
//!
//! | To | Call |
//! |---|---|
//! | Lay track | [`Rails::placement`], [`Rails::set_rail`], [`Rails::remove_rail`], [`Rails::set_power`], [`Rails::set_solid`] |
//! | Run carts | [`Rails::add_cart`], [`Rails::advance`], [`Rails::take_events`], [`Rails::take_kept`] |
//! | Show them | [`Rails::cart`], [`Rails::carts_near`], [`Rails::respawn`] |
//! | Make trains | [`Rails::couple`], [`Rails::add_coupled`], [`Rails::uncouple`] |
//! | Move a derailed cart | [`Rules::fall`], [`Rails::move_derailed`], [`Rails::rejoin`] |
//! | Step a carriage | [`Rails::set_pace`], [`Rails::stride`], [`Rails::preview`], [`Rails::commit`] |
//! | Save | [`Rails::take_changes`], [`Rails::load`] |
//!
//! ```
//! use std::time::Duration;
//!
//! use keel_model::Uuid;
//! use keel_rails::{CartType, Catalog, NoHook, RailKind, Rails, Rules, Side};
//! use keel_voxel::{BlockPos, Key};
//!
//! let (minecart, cart) = (Key::new("game:minecart")?, Uuid::from_u128(1));
//! let mut catalog = Catalog::default();
//! catalog.add_cart_type(minecart.clone(), CartType::PLAIN)?;
//! let mut rails = Rails::new(Rules::DEFAULT, catalog)?;
//! for x in 0..100 {
//!     rails.place_rail(BlockPos::new(x, 64, 0), RailKind::Standard, Side::East, |_| false)?;
//! }
//! rails.add_cart(cart, &minecart, BlockPos::new(0, 64, 0), Side::East)?;
//! rails.set_speed(cart, 8.0)?;
//! rails.advance(Duration::from_secs(5), &mut NoHook);
//! assert_eq!(rails.cart(cart).unwrap().place.position.x, 35.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agenda;
mod arena;
mod carts;
mod catalog;
mod collision;
mod controls;
mod coupling;
mod derailed;
mod edits;
mod error;
mod events;
mod hook;
mod links;
mod motion;
mod query;
mod rail;
mod rails;
mod relay;
mod routes;
mod rules;
mod save;
mod side;
mod stepped;
mod track;
mod train;
mod units;

pub use carts::{Cart, MAX_PAYLOAD_BYTES};
pub use catalog::{CartType, Catalog, RailBehaviour};
pub use controls::{Control, MAX_FUEL};
pub use coupling::{CartEnd, MAX_CARS, MAX_OVERHANG, MAX_SPACING, Spacing};
pub use error::RailError;
pub use events::{Event, EventKind, KEPT_PER_CHUNK};
pub use hook::{Approach, NoHook, RailHook};
pub use query::{CartState, Place};
pub use rail::{Rail, RailKind, RailShape};
pub use rails::Rails;
pub use rules::{Drive, Rules};
pub use save::{Change, Damage, DecodeError, FORMAT_VERSION, Loaded, RecordKey};
pub use side::Side;
pub use stepped::{Obstacle, Pace, Stride};
