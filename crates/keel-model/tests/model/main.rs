//! Claims about `keel-model`, through its public API.

mod carrier;
mod codec;
mod forge;
mod grid;
mod history;
mod memory;
mod motion;
mod refusals;
mod support;
