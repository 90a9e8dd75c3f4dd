//! Crashes the sandbox, and judges what it recovers. Knows only the sandbox's public API.
//!
//! After every crash the world must open, hold each block and item exactly once, and give each
//! chunk, player and carrier contents that it really had, no older than its last durable save.
//! [`Simulator`] cuts the power at every disk operation of a [`History`], and [`kill_children`]
//! kills real processes.

mod action;
mod arena;
mod history;
mod kills;
mod ledger;
mod rails;
mod random;
mod report;
pub mod scripts;
mod simulator;
mod survey;
mod tap;
mod weakened;
mod witness;

pub use action::{Action, Spot};
pub use history::History;
pub use kills::{kill_children, play_until_killed};
pub use rails::RailAction;
pub use report::{Fault, Report};
pub use simulator::Simulator;
pub use weakened::{Rules, Weakness};
