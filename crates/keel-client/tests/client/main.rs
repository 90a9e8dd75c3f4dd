//! A session driven by keys against a real server, with no window or GPU.

mod bridge;
mod mods;
mod playing;
mod rails;
