//! The crate through its public API.

mod carriages;
mod carts;
mod collisions;
mod edits;
mod events;
mod motion;
mod networks;
mod placement;
mod properties;
mod saving;
mod scene;
