//! Decodes a stored carrier without the registry of the game that saved it.

use std::{
    borrow::Cow,
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use keel_builds::BlockTable;
use keel_model::{Attachment, Carrier, Limits, Uuid};
use keel_store::{Quarantine, Store};
use keel_voxel::{Registry, StateId};

pub(super) struct Contents {
    pub carrier: Carrier,
    /// The saved name of each of the carrier's states, by id.
    pub names: Vec<String>,
}

impl Contents {
    /// As the game would load it, if it knew every block and attachment.
    pub fn load(store: &Store, uuid: Uuid) -> Result<Self, Quarantine> {
        Self::with_any_state(|registry| store.load_carrier(uuid, registry, &|_| true))
    }

    /// From its cells record alone, which has a checksum of its own.
    pub fn rescue(store: &Store, uuid: Uuid) -> Option<Self> {
        let bytes = store.carrier_bytes(uuid).ok()?;
        let decoded = Self::with_any_state(|it| Carrier::decode(&bytes, &Limits::HARD_CAPS, it));
        decoded.ok().filter(|contents| contents.carrier.identity().uuid == uuid)
    }

    /// The carrier's own, and its cells'.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let of_cells = self.carrier.cells().flat_map(|cell| cell.attachments);
        self.carrier.attachments().iter().chain(of_cells)
    }

    /// The blocks that have a state which is not vanilla's, without their properties.
    pub fn unknown_blocks(&self, vanilla: &BlockTable) -> BTreeSet<String> {
        let unknown = self.names.iter().filter(|name| vanilla.state(name).is_none());
        unknown.map(|name| name.split_once('[').map_or(&**name, |it| it.0).to_owned()).collect()
    }

    fn with_any_state<E>(decode: impl FnOnce(&AnyState) -> Result<Carrier, E>) -> Result<Self, E> {
        let registry = AnyState::default();
        let carrier = decode(&registry)?;
        let mut names = Vec::from_iter(registry.0.into_inner());
        names.sort_unstable_by_key(|(_, state)| state.0);
        Ok(Self { carrier, names: names.into_iter().map(|(name, _)| name).collect() })
    }
}

/// Numbers names as it meets them.
#[derive(Default)]
struct AnyState(RefCell<BTreeMap<String, StateId>>);

impl Registry for AnyState {
    fn name(&self, _: StateId) -> Option<Cow<'_, str>> {
        None
    }

    fn state(&self, name: &str) -> Option<StateId> {
        let mut states = self.0.borrow_mut();
        let next = StateId(states.len() as u32);
        Some(*states.entry(name.into()).or_insert(next))
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}
