//! Plays the specification's scenes in the sandbox, and soaks it in random motion.

mod checks;
mod inside;
mod matrix;
mod scene;
pub mod soak;
mod stage;
mod world;

pub use matrix::{Line, Mode, play_matrix};
