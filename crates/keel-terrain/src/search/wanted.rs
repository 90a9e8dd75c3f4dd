use foldhash::HashMap;
use keel_voxel::{Registry, StateId};

use crate::facts::identifier;

/// The identifiers of a search, and which of the states met so far have one of them.
pub(super) struct Wanted {
    identifiers: Vec<Box<str>>,
    verdicts: HashMap<StateId, bool>,
}

impl Wanted {
    pub fn new<'a>(identifiers: impl Iterator<Item = &'a str>) -> Self {
        Self { identifiers: identifiers.map(Into::into).collect(), verdicts: HashMap::default() }
    }

    /// Order and repeats make no difference.
    pub fn is<'a>(&self, identifiers: impl Iterator<Item = &'a str> + Clone) -> bool {
        identifiers.clone().all(|name| names(&self.identifiers, name))
            && self.identifiers.iter().all(|own| identifiers.clone().any(|name| name == &**own))
    }

    pub fn forget(&mut self) {
        self.verdicts.clear();
    }

    #[inline]
    pub fn has(&mut self, state: StateId, registry: &(impl Registry + ?Sized)) -> bool {
        *self.verdicts.entry(state).or_insert_with(|| {
            registry.name(state).is_some_and(|name| names(&self.identifiers, identifier(&name)))
        })
    }
}

fn names(identifiers: &[Box<str>], name: &str) -> bool {
    identifiers.iter().any(|own| &**own == name)
}
