//! The `keel` command, run as a user runs it.

mod builds;
mod endure;
mod probe;
mod probe_inside;
mod probe_walk;
mod sail;
mod serve;
mod slips;
mod store;
