use std::borrow::Cow;

use keel_adapters::{
    Adapters, Contents, PayloadError, Rules, Stack, StateRotation, VanillaRotation,
};
use keel_model::{Bytes, CellRef};
use keel_voxel::{Registry, Shape, ShapeKind, StateId};

use crate::RailContent;

/// All that the game knows of its blocks and items, wherever they are.
pub trait Content: Registry + Contents + Send + Sync {
    /// What blocks do aboard, and which may board.
    fn adapters(&self) -> &Adapters;

    /// How states turn at disassembly. The default is a [`VanillaRotation`] that takes no block for
    /// a cube, and so refuses most tilts.
    fn rotation(&self) -> &dyn StateRotation {
        const BY_PROPERTIES: VanillaRotation<fn(StateId) -> bool> = VanillaRotation::new(|_| false);
        &BY_PROPERTIES
    }

    /// What kind of block a state is. By default all are plain.
    fn traits(&self, _state: StateId) -> BlockTraits {
        BlockTraits::default()
    }

    /// The boxes of a carried cell.
    fn shape(&self, cell: CellRef, kind: ShapeKind) -> Cow<'_, Shape>;

    /// How far any carried shape reaches outside its cell. The default covers vanilla.
    fn reach(&self) -> f64 {
        0.5
    }

    /// The fluid that a block is or is soaked in, with its height when there is none above it.
    fn fluid(&self, _state: StateId) -> Option<keel_inside::Fluid> {
        None
    }

    /// How slippery a block is: 0.6 for nearly all, and 0.98 for ice.
    fn friction(&self, _state: StateId) -> f32 {
        keel_contact::Walker::USUAL_FRICTION
    }

    /// Its rails and carts, if it has any.
    fn rails(&self) -> Option<&dyn RailContent> {
        None
    }

    /// The items that a block becomes when it is broken: itself, and all that it holds. An error,
    /// which is the default, refuses to break it.
    fn drops(&self, _state: StateId, _payload: Option<&Bytes>) -> Result<Vec<Stack>, PayloadError> {
        Err(PayloadError("the game does not implement `Content::drops`".into()))
    }
}

impl dyn Content + '_ {
    /// This content, as the adapters take it.
    pub fn rules(&self) -> Rules<'_> {
        Rules { adapters: self.adapters(), registry: self, contents: self }
    }
}

/// What kind of block a state is. The default is a plain one, such as stone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BlockTraits {
    /// It has a block entity.
    pub block_entity: bool,
    /// The host ticks it in the world.
    pub ticks: bool,
    /// It never boards, like bedrock.
    pub fixed: bool,
    /// A flood fill passes it by, and a landing carrier replaces it, like water or tall grass.
    pub yielding: bool,
    /// Its shapes depend on nothing but its state, so other changes need not rebuild them.
    pub shape_follows_state: bool,
}

/// The friction of a block, or the usual one where there is none.
#[inline]
pub(crate) fn friction(content: &dyn Content, state: Option<StateId>) -> f32 {
    state.map_or(keel_contact::Walker::USUAL_FRICTION, |state| content.friction(state))
}
