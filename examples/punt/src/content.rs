//! What the server needs to know of the game's tiles, wherever they are.

use std::borrow::Cow;

use keel_server::adapters::{Adapters, Contents};
use keel_server::model::CellRef;
use keel_server::voxel::{Registry, Shape, ShapeKind, StateId};
use keel_server::{BlockTraits, Content};

use crate::pond::Tile;

/// The game's table of tiles. A tile's number is its state.
#[derive(Default)]
pub struct Tiles {
    adapters: Adapters,
}

/// Saves and messages hold these, and never the numbers.
const NAMES: [&str; 3] = ["punt:air", "punt:rock", "punt:plank"];

impl Registry for Tiles {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        NAMES.get(state.0 as usize).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        NAMES.iter().position(|&it| it == name).map(|at| StateId(at as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state.0 == Tile::Air as u32
    }
}

// No tile holds anything.
impl Contents for Tiles {}

impl Content for Tiles {
    fn adapters(&self) -> &Adapters {
        &self.adapters
    }

    fn shape(&self, _: CellRef<'_>, _: ShapeKind) -> Cow<'_, Shape> {
        Cow::Borrowed(Shape::CUBE)
    }

    fn traits(&self, state: StateId) -> BlockTraits {
        BlockTraits { fixed: state.0 == Tile::Rock as u32, ..BlockTraits::default() }
    }
}
