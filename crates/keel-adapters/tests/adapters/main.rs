//! The local level and state rotation, through the public API.

mod boarding;
mod histories;
mod host;
mod machines;
mod redstone;
mod rotation;
mod scene;
mod schedule;
mod storage;
mod world;
