//! The store through its public API.

mod carriers;
mod crashes;
mod damage;
mod disk;
mod game;
mod golden;
mod opening;
mod protocol;
mod rails;
mod support;
