//! Finds the adapter of a state: by name once, and by id from then on.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use keel_voxel::{Key, Registry, StateId};

use crate::{Abilities, Adapter, StateName, Unsupported, state_map::StateMap};

type Matcher = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// Which blocks have which [`Adapter`], and which attachments are known. The default is empty.
///
/// A table serves one registry, which may gain states but must not renumber them.
#[derive(Default)]
pub struct Adapters {
    by_name: HashMap<Box<str>, Arc<dyn Adapter>>,
    by_matcher: Vec<(Matcher, Arc<dyn Adapter>)>,
    attachments: HashSet<Key>,
    storage_only: bool,
    carries_unticked: bool,
    resolved: StateMap<Resolved>,
}

pub(crate) struct Resolved {
    pub name: Box<str>,
    pub adapter: Option<Arc<dyn Adapter>>,
    pub abilities: Abilities,
}

/// What the host knows of a block that is about to board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boarding {
    /// Its state.
    pub state: StateId,
    /// Whether it is a block entity.
    pub has_payload: bool,
    /// Whether the host ticks it in the world.
    pub ticks: bool,
}

impl Adapters {
    /// The blocks of [`Adapters::vanilla`], with every machine at rest: nothing ticks, reacts or
    /// can be switched, including what is registered later. Inventories can still be reached, and
    /// [every block that the host does not tick](Self::carrying_unticked) may board.
    pub fn passive() -> Self {
        Self { storage_only: true, ..Self::vanilla().carrying_unticked() }
    }

    /// Also lets every block entity that the host does not tick board with no adapter, to be
    /// carried as it is. That suits a host whose payloads never speak of world positions.
    #[must_use]
    pub fn carrying_unticked(self) -> Self {
        Self { carries_unticked: true, ..self }
    }

    /// Gives an adapter to the block with this name, such as `minecraft:hopper`, in place of any
    /// that it had.
    pub fn register(&mut self, block: &str, adapter: impl Adapter + 'static) {
        self.by_name.insert(block.into(), Arc::new(adapter));
        self.resolved = StateMap::default();
    }

    /// Gives an adapter to each block whose name `matches` and that has none otherwise. So
    /// `register_matching(|_| true, Passive)` lets all the remaining blocks board.
    pub fn register_matching(
        &mut self,
        matches: impl Fn(&str) -> bool + Send + Sync + 'static,
        adapter: impl Adapter + 'static,
    ) {
        self.by_matcher.push((Box::new(matches), Arc::new(adapter)));
        self.resolved = StateMap::default();
    }

    /// Records that something in the game understands attachments named `key`.
    pub fn register_attachment(&mut self, key: Key) {
        self.attachments.insert(key);
    }

    /// Whether `key` was registered. A carrier with an unknown required attachment must not run.
    pub fn knows_attachment(&self, key: &Key) -> bool {
        self.attachments.contains(key)
    }

    /// What a state can do.
    #[inline]
    pub fn abilities(&self, state: StateId, registry: &dyn Registry) -> Abilities {
        self.resolve(state, registry).map_or(Abilities::NONE, |resolved| resolved.abilities)
    }

    /// Whether a block may board a carrier. Its scheduled ticks never stand in the way: those
    /// that no adapter runs are held until it lands.
    #[inline]
    pub fn support(&self, block: Boarding, registry: &dyn Registry) -> Result<(), Unsupported> {
        let Resolved { name, adapter, abilities } =
            self.resolve(block.state, registry).ok_or(Unsupported::Unnamed(block.state))?;
        const MOVING_PISTON: &str = "minecraft:moving_piston";
        let block_name = || StateName::new(name).block();
        match adapter {
            _ if name.starts_with(MOVING_PISTON) && block_name() == MOVING_PISTON => {
                Err(Unsupported::MovingPiston)
            }
            _ if abilities.stays_ashore => Err(Unsupported::StaysAshore(block_name().into())),
            None if block.ticks => Err(Unsupported::Ticker(block_name().into())),
            None if block.has_payload && !self.carries_unticked => {
                Err(Unsupported::BlockEntity(block_name().into()))
            }
            _ => Ok(()),
        }
    }

    /// An id with no name is not remembered, as it may get one later.
    #[inline]
    pub(crate) fn resolve(&self, state: StateId, registry: &dyn Registry) -> Option<&Resolved> {
        let entry = self.resolved.entry(state);
        entry.get().or_else(|| {
            let name = registry.name(state)?;
            Some(entry.get_or_init(|| self.look_up(&name)))
        })
    }

    #[cold]
    fn look_up(&self, name: &str) -> Resolved {
        let state = StateName::new(name);
        let matching = || self.by_matcher.iter().find(|(matches, _)| matches(state.block()));
        let adapter = self.by_name.get(state.block()).or_else(|| Some(&matching()?.1)).cloned();
        let abilities = adapter.as_ref().map_or(Abilities::NONE, |found| found.abilities(state));
        let abilities = if self.storage_only { abilities.storage_only() } else { abilities };
        Resolved { name: name.into(), adapter, abilities }
    }
}
