//! Punt is a tiny game that adopts Keel in three stages, each a program in `examples/`.
//! `docs/integrating.md` goes through it.
//!
//! | Stage | Adds | Depends on |
//! |---|---|---|
//! | | [`pond`]: the game's own world | |
//! | `contact` | `terrain.rs` | `keel-contact` |
//! | `server` | [`content`], `world.rs`, [`game`] and [`saves`] | `keel-server` |
//! | `tracking` | [`feed`] | `keel-tracking` |

pub mod content;
pub mod feed;
pub mod game;
pub mod pond;
pub mod saves;
mod terrain;
mod world;
