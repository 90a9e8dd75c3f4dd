//! The guide that quotes this game, and the defaults that the game relies on.

mod defaults;
mod guide;
