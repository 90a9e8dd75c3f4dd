use std::borrow::Cow;

/// A block state, as the host's [`Registry`] numbers it. Ids are never saved: names are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(pub u32);

/// The host's block states.
///
/// A canonical name is `namespace:block`, followed for a block with properties by all of them in
/// name order, as in `minecraft:oak_slab[type=top,waterlogged=false]`.
///
/// A registry says nothing of shapes, since a shape may depend on more than the state. Whoever
/// needs one takes it from the host with the block's position.
pub trait Registry {
    /// The canonical name of `state`, or `None` if no state has this id.
    fn name(&self, state: StateId) -> Option<Cow<'_, str>>;

    /// The state with this canonical name, or `None` if the host does not know it.
    fn state(&self, name: &str) -> Option<StateId>;

    /// Whether `state` stands for the absence of a block. No cell holds such a state.
    fn is_air(&self, state: StateId) -> bool;
}
