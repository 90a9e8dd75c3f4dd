use std::{ops::Range, sync::Arc};

use keel_voxel::{SectionPos, StateId};

const VOLUME: usize = SectionPos::VOLUME;

/// The states of 16 × 16 × 16 blocks. A clone shares them until one of the two is written to.
#[derive(Clone)]
pub(crate) enum Section {
    Uniform(StateId),
    Narrow(Arc<Narrow>),
    Wide(Arc<[StateId; VOLUME]>),
}

/// A byte for each block, which is enough until the section has had 256 states.
#[derive(Clone)]
pub(crate) struct Narrow {
    pub palette: Vec<StateId>,
    pub entries: [u8; VOLUME],
}

impl Narrow {
    #[inline]
    fn entry_for(&mut self, state: StateId) -> Option<u8> {
        let known = self.palette.iter().position(|&other| other == state);
        let entry = u8::try_from(known.unwrap_or(self.palette.len())).ok()?;
        if known.is_none() {
            self.palette.push(state);
        }
        Some(entry)
    }
}

impl Section {
    #[inline]
    pub fn get(&self, index: u16) -> StateId {
        let index = usize::from(index) % VOLUME;
        match self {
            Self::Uniform(state) => *state,
            Self::Narrow(narrow) => narrow.palette[usize::from(narrow.entries[index])],
            Self::Wide(states) => states[index],
        }
    }

    /// Gives one state to all the blocks at these indices.
    #[inline]
    pub fn set(&mut self, indices: impl IntoIterator<Item = u16>, state: StateId) {
        let indices = indices.into_iter().map(|index| usize::from(index) % VOLUME);
        if let Self::Uniform(old) = *self {
            if old == state {
                return;
            }
            *self = Self::Narrow(Arc::new(Narrow { palette: vec![old], entries: [0; VOLUME] }));
        }
        if let Self::Narrow(narrow) = self {
            let narrow = Arc::make_mut(narrow);
            if let Some(entry) = narrow.entry_for(state) {
                return indices.for_each(|index| narrow.entries[index] = entry);
            }
            self.widen();
        }
        if let Self::Wide(states) = self {
            let states = Arc::make_mut(states);
            indices.for_each(|index| states[index] = state);
        }
    }

    /// False only if none of its states is `wanted`.
    pub fn may_have(&self, wanted: impl Fn(StateId) -> bool) -> bool {
        match self {
            Self::Uniform(state) => wanted(*state),
            Self::Narrow(narrow) => narrow.palette.iter().copied().any(wanted),
            Self::Wide(_) => true,
        }
    }

    /// Whether the two are known to be equal without a look at their blocks.
    pub fn is_shared(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Uniform(own), Self::Uniform(other)) => own == other,
            (Self::Narrow(own), Self::Narrow(other)) => Arc::ptr_eq(own, other),
            (Self::Wide(own), Self::Wide(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// The most memory that it takes.
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Uniform(_) => 1,
                Self::Narrow(_) => size_of::<Narrow>() + 256 * size_of::<StateId>(),
                Self::Wide(_) => VOLUME * size_of::<StateId>(),
            }
    }

    #[cold]
    fn widen(&mut self) {
        *self = Self::Wide(Arc::new(std::array::from_fn(|index| self.get(index as u16))));
    }

    /// Visits each stretch of one state, in position order, with its indices.
    #[inline]
    pub fn for_each_run(&self, mut visit: impl FnMut(StateId, Range<u16>)) {
        let mut end = 0;
        let mut visit = |state, length: usize| {
            end += length as u16;
            visit(state, end - length as u16..end);
        };
        match self {
            Self::Uniform(state) => visit(*state, VOLUME),
            Self::Narrow(narrow) => (narrow.entries.chunk_by(u8::eq))
                .for_each(|run| visit(narrow.palette[usize::from(run[0])], run.len())),
            Self::Wide(states) => {
                states.chunk_by(StateId::eq).for_each(|run| visit(run[0], run.len()));
            }
        }
    }

    /// The section with runs of these lengths, unless they do not add up.
    pub fn from_runs(runs: &[(StateId, u16)]) -> Option<Self> {
        if runs.iter().map(|&(_, length)| usize::from(length)).sum::<usize>() != VOLUME {
            return None;
        }
        let (mut section, mut start) = (Self::Uniform(runs[0].0), 0);
        for &(state, length) in runs {
            section.set(start..start + length, state);
            start += length;
        }
        Some(section)
    }
}
