//! Plays the specification's scenes in the sandbox, and soaks it in random motion.

mod inside;
mod matrix;
mod scene;
pub mod soak;
mod stage;

pub use matrix::{Line, Mode, play_matrix};
