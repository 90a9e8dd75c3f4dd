//! Cells as few large boxes under a wide tree.

mod edit;
mod merge;
mod node;
mod pack;
mod piece;
mod remerge;
mod tree;

pub(crate) use merge::Merger;
pub(crate) use node::{Lane, Link, Node, Slot, WIDTH};
pub(crate) use piece::{Brick, GRID};
pub(crate) use tree::{Probe, Tree};
