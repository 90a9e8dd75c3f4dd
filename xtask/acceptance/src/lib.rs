//! Plays the specification's scenes in the sandbox, and soaks it in random motion.

mod checks;
mod dock;
mod faults;
mod inside;
mod matrix;
mod mods;
mod puppet;
mod run;
mod samples;
mod scene;
pub mod soak;
mod stage;
mod surface;
mod trains;
mod workloads;
mod world;

pub use matrix::{Filter, Line, Mode, Target, play_matrix};
