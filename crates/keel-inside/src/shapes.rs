use keel_voxel::{Registry, StateId};

use crate::{
    Actor, Block, BlockView, Budget, Capability, DefaultShape, Diagnostic, HostSide, InsideShape,
    Offer, ProviderId, Providers, Query, Space, Usage,
    contact::Hits,
    dispatch::{Dispatch, Standing},
};

/// Why a shape or a provider was not registered. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum RegisterError {
    /// The provider asks for more than [`Capability::SUPPORTED`].
    #[error(
        "UnsupportedInsideContactShapeCapability: {} boxes within ±{} were asked for, of {} within ±{}",
        .0.max_boxes, .0.max_coordinate,
        Capability::SUPPORTED.max_boxes, Capability::SUPPORTED.max_coordinate
    )]
    UnsupportedInsideContactShapeCapability(Capability),
    /// A state has one provider at most.
    #[error("state {} already has provider {}", .0.0, .1.0)]
    StateTaken(StateId, ProviderId),
    /// The id is too large for a dense table.
    #[error("state {} is not below {max}", .0.0, max = Shapes::MAX_STATES)]
    StateOutOfRange(StateId),
    /// Every provider id is in use.
    #[error("there are 65,536 providers already")]
    TooManyProviders,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    default: DefaultShape,
    provider: Option<ProviderId>,
}

/// Each state's inside shape and provider, and the providers' budget.
///
/// A state that it was told nothing of is a full block. A state without a provider costs one
/// look-up in a table.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    side: HostSide,
    entries: Vec<Entry>,
    dispatch: Dispatch,
}

impl Shapes {
    /// A state that is to have its own shape or a provider needs an id below this.
    pub const MAX_STATES: u32 = 1 << 24;

    /// Full blocks only.
    pub fn new(side: HostSide, budget: Budget) -> Self {
        Self { side, entries: Vec::new(), dispatch: Dispatch { budget, ..Dispatch::default() } }
    }

    /// Gives each of `states` the default shape that its name has in vanilla.
    pub fn with_vanilla(
        mut self,
        registry: &(impl Registry + ?Sized),
        states: impl IntoIterator<Item = StateId>,
    ) -> Result<Self, RegisterError> {
        for state in states {
            if let Some(name) = registry.name(state) {
                self.set_default(state, DefaultShape::of_vanilla(&name))?;
            }
        }
        Ok(self)
    }

    /// Sets the shape that `state` has unless a provider gives another.
    pub fn set_default(
        &mut self,
        state: StateId,
        shape: DefaultShape,
    ) -> Result<(), RegisterError> {
        if self.entry(state).default != shape {
            check_range(state)?;
            self.entry_mut(state).default = shape;
        }
        Ok(())
    }

    /// Adds a provider for `states`, which is then held to the `capability` that it asks for.
    pub fn register(
        &mut self,
        capability: Capability,
        states: &[StateId],
    ) -> Result<ProviderId, RegisterError> {
        let Capability { max_boxes, max_coordinate } = Capability::SUPPORTED;
        if capability.max_boxes > max_boxes
            || !(0.0..=max_coordinate).contains(&capability.max_coordinate)
        {
            return Err(RegisterError::UnsupportedInsideContactShapeCapability(capability));
        }
        for &state in states {
            check_range(state)?;
            if let Some(owner) = self.provider(state) {
                return Err(RegisterError::StateTaken(state, owner));
            }
        }
        let index = self.dispatch.standings.len().try_into();
        let provider = ProviderId(index.map_err(|_| RegisterError::TooManyProviders)?);
        self.dispatch.standings.push(Standing { capability, disabled: false, reported: 0 });
        states.iter().for_each(|&state| self.entry_mut(state).provider = Some(provider));
        Ok(provider)
    }

    /// The provider that was registered for `state`.
    pub fn provider(&self, state: StateId) -> Option<ProviderId> {
        self.entry(state).provider
    }

    /// Whether `provider` has failed, and so is no longer asked.
    pub fn is_disabled(&self, provider: ProviderId) -> bool {
        self.dispatch.standings.get(usize::from(provider.0)).is_some_and(|it| it.disabled)
    }

    /// What providers may use in a tick.
    pub fn budget(&self) -> Budget {
        self.dispatch.budget
    }

    /// Renews the budget, and returns what the last tick used. Call it once a game tick, not once
    /// for each actor.
    pub fn next_tick(&mut self) -> Usage {
        std::mem::take(&mut self.dispatch.usage)
    }

    /// Every diagnostic so far, at most four for a provider. Each was logged as a warning.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.dispatch.diagnostics
    }

    #[inline]
    pub(crate) fn query<'a>(
        &self,
        actor: &'a Actor,
        space: Space,
        Offer { segment, pos, .. }: Offer<'a>,
        block: Block,
    ) -> Query<'a> {
        Query { side: self.side, actor, space, segment, pos, block }
    }

    #[inline(always)]
    pub(crate) fn hits(
        &mut self,
        query: &Query,
        view: &dyn BlockView,
        providers: &mut dyn Providers,
    ) -> Hits {
        let Query { segment, pos, block: Block { state, fluid }, .. } = *query;
        let Entry { default, provider } = self.entry(state);
        // The copy keeps the query out of memory on the path without a provider.
        let provided = provider.map(|id| self.dispatch.ask(id, &{ *query }, view, providers));
        let boxes = match provided {
            None | Some(InsideShape::Default) => default.boxes(query.actor.fall_distance),
            Some(InsideShape::FullBlock) => None,
            Some(InsideShape::Empty) => Some(&[][..]),
            Some(InsideShape::Boxes(boxes)) => Some(boxes),
        };
        let in_block = match boxes {
            None => segment.touches_full_block(pos),
            Some(boxes) => segment.touches(pos, boxes),
        };
        let fluid =
            fluid.filter(|it| segment.touches(pos, &[[0.0, 0.0, 0.0, 1.0, it.height.into(), 1.0]]));
        Hits { block: in_block.then_some(state), fluid }
    }

    #[inline]
    fn entry(&self, state: StateId) -> Entry {
        self.entries.get(state.0 as usize).copied().unwrap_or_default()
    }

    fn entry_mut(&mut self, state: StateId) -> &mut Entry {
        let index = state.0 as usize;
        self.entries.resize(self.entries.len().max(index + 1), Entry::default());
        &mut self.entries[index]
    }
}

fn check_range(state: StateId) -> Result<(), RegisterError> {
    if state.0 < Shapes::MAX_STATES { Ok(()) } else { Err(RegisterError::StateOutOfRange(state)) }
}
