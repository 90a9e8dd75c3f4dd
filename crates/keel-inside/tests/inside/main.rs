//! The sweep, through its public API.

mod candidates;
mod carriers;
mod collector;
mod defaults;
mod fixtures;
mod movements;
mod providers;
mod random;
mod reference;
mod scene;
mod turned;
