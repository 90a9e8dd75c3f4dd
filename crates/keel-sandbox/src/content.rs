//! The game's blocks and items.

mod facts;
mod payloads;
mod recipes;

use std::{
    borrow::Cow,
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use keel_adapters::{
    Adapters, Contents, Fuel, Holdings, Oven, Passive, PayloadError, RotationRefusal, Stack,
    StateRotation, VanillaRotation, rotate_or_register,
};
use keel_builds::BlockTable;
use keel_mod_host::ModSet;
use keel_model::{Bytes, CellRef};
use keel_server::{BlockTraits, Content, RailContent};
use keel_voxel::{CubeRotation, Direction, Key, Registry, Shape, ShapeKind, StateId};

use crate::{
    Behaviour, Options,
    rails::{RailBlocks, register_switches},
};
use facts::Facts;
pub(crate) use facts::{Hazard, LAVA};

/// The first state of the vanilla table.
pub(crate) const AIR: StateId = StateId(0);

const OWN_BLOCKS: [&str; 4] = ["keel:battery", "keel:bridge", "keel:counter", "keel:tank"];

/// What the sandbox knows of blocks and items: vanilla's states, Keel's four devices, and every
/// other state that its world has met, as a passive cube.
#[derive(Clone)]
pub struct Catalog {
    table: BlockTable,
    adapters: Arc<Adapters>,
    pub(crate) rails: Arc<RailBlocks>,
    behaviour: Behaviour,
    pub(crate) mods: ModSet,
    removed_mods: Vec<String>,
    added: BTreeSet<StateId>,
    /// One for each state, worked out when it is first asked for.
    facts: Vec<OnceLock<Facts>>,
}

impl Catalog {
    pub(crate) fn new(options: &Options) -> Self {
        let mut adapters = match options.behaviour {
            Behaviour::Vanilla | Behaviour::Strict => Adapters::vanilla().carrying_unticked(),
            Behaviour::Passive => Adapters::passive(),
        };
        let mut rails = options.rails.clone();
        options.mods.register_rails(&mut rails);
        register_switches(&rails, &mut adapters);
        options.mods.register_adapters(&mut adapters);
        (options.more_adapters)(&mut adapters);
        if options.behaviour == Behaviour::Passive {
            adapters.register_matching(|_| true, Passive);
        }
        let is_present = |key: &&Key| !belongs_to(key.as_str(), &options.removed_mods);
        for key in options.attachments.iter().filter(is_present) {
            adapters.register_attachment(key.clone());
        }
        let mut catalog = Self {
            table: options.table.clone(),
            adapters: Arc::new(adapters),
            rails: Arc::default(),
            behaviour: options.behaviour,
            mods: options.mods.clone(),
            removed_mods: options.removed_mods.clone(),
            added: BTreeSet::new(),
            facts: Vec::new(),
        };
        for name in OWN_BLOCKS {
            catalog.register(name).expect("these names are well formed");
        }
        catalog.rails = Arc::new(RailBlocks::new(&rails, &mut catalog));
        catalog
    }

    /// The table that numbers the states.
    pub fn table(&self) -> &BlockTable {
        &self.table
    }

    /// The payload of a new block of `state` that holds these things.
    pub fn payload(&self, state: StateId, holdings: &Holdings) -> Result<Bytes, PayloadError> {
        self.write(state, None, holdings)
    }

    /// The item that a block of `state` drops, and is placed from.
    pub fn item(&self, state: StateId) -> Option<Key> {
        Key::new(&recipes::item_name(self.table.block_name(state)?)).ok()
    }

    /// What it costs to place a block: never less than it drops.
    pub(crate) fn price(&self, state: StateId) -> Option<Stack> {
        Some(Stack::new(self.item(state)?, self.facts(state).drop_count.max(1)))
    }

    /// Adds the state that `text` describes and all its turned states, where they are new.
    pub(crate) fn register(&mut self, text: &str) -> Result<StateId, keel_builds::Error> {
        let state = self.table.intern(text)?;
        if self.table.is_vanilla(state) {
            return Ok(state);
        }
        for rotation in CubeRotation::all() {
            let rules = VanillaRotation::new(|_| true);
            let add = |table: &mut BlockTable, name: &str| table.intern(name).ok();
            let turned = rotate_or_register(&rules, state, rotation, &mut self.table, add);
            self.added.insert(turned.unwrap_or(state));
        }
        self.added.insert(state);
        let count = self.added.last().map_or(0, |last| last.0 as usize + 1);
        self.facts.resize(count, OnceLock::new());
        Ok(state)
    }

    /// The state that `text` describes, if the world has it already.
    pub(crate) fn known_state(&self, text: &str) -> Option<StateId> {
        Registry::state(self, text)
            .or_else(|| self.table.clone().intern(text).ok())
            .filter(|&it| self.keeps(it))
    }

    /// Every state of the block with this name.
    pub(crate) fn states_of(&self, block: &str) -> Vec<StateId> {
        let is_its = |state: &StateId| self.table.block_name(*state) == Some(block);
        let Some(one) =
            self.table.clone().intern(block).ok().filter(|&it| self.table.is_vanilla(it))
        else {
            return self.added.iter().copied().filter(is_its).collect();
        };
        // The states of a vanilla block are numbered in a row.
        let first = (0..=one.0).rev().map(StateId).take_while(is_its).last().unwrap_or(one);
        (first.0..).map(StateId).take_while(is_its).collect()
    }

    /// The states that are not vanilla, which must be registered again after a restart.
    pub(crate) fn added(&self) -> &BTreeSet<StateId> {
        &self.added
    }

    /// Whether a state will be known after a restart.
    pub(crate) fn keeps(&self, state: StateId) -> bool {
        self.table.is_vanilla(state) || self.added.contains(&state)
    }

    pub(crate) fn is_passive(&self) -> bool {
        self.behaviour == Behaviour::Passive
    }

    /// Where the block is that this one hangs on or stands on, if it needs one.
    pub(crate) fn support(&self, state: StateId) -> Option<Direction> {
        self.facts(state).support
    }

    pub(crate) fn hazard(&self, state: StateId) -> Option<Hazard> {
        self.facts(state).hazard
    }

    #[inline]
    fn facts(&self, state: StateId) -> Facts {
        let known = self.facts.get(state.0 as usize);
        known.map_or_else(Facts::default, |it| *it.get_or_init(|| Facts::of(state, self)))
    }
}

fn belongs_to(name: &str, namespaces: &[String]) -> bool {
    name.split_once(':').is_some_and(|(own, _)| namespaces.iter().any(|other| other == own))
}

impl Registry for Catalog {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        self.table.name(state)
    }

    fn state(&self, name: &str) -> Option<StateId> {
        // A later version of a mod may have given its block other properties.
        let name = self.mods.complete(name).unwrap_or(name);
        self.table.state(name).filter(|_| !belongs_to(name, &self.removed_mods))
    }

    #[inline]
    fn is_air(&self, state: StateId) -> bool {
        self.table.is_air(state)
    }
}

impl StateRotation for Catalog {
    fn rotate(
        &self,
        state: StateId,
        rotation: CubeRotation,
        registry: &dyn Registry,
    ) -> Result<StateId, RotationRefusal> {
        let is_cube = |state| self.table.shape(state, ShapeKind::Collision).is_cube();
        self.mods.rotate(state, rotation, registry, &VanillaRotation::new(is_cube))
    }
}

impl Contents for Catalog {
    fn read(&self, _: StateId, payload: &[u8]) -> Result<Holdings, PayloadError> {
        payloads::read(payload)
    }

    fn write(
        &self,
        state: StateId,
        old: Option<&[u8]>,
        holdings: &Holdings,
    ) -> Result<Bytes, PayloadError> {
        payloads::write(self.table.block_name(state).unwrap_or_default(), old, holdings)
    }

    fn stack_limit(&self, stack: &Stack) -> u32 {
        recipes::stack_limit(stack)
    }

    fn fuel(&self, stack: &Stack) -> Option<Fuel> {
        recipes::fuel(stack)
    }

    fn smelted(&self, oven: Oven, stack: &Stack) -> Option<Stack> {
        recipes::smelted(oven, stack)
    }

    fn conducts(&self, state: StateId) -> bool {
        self.facts(state).conducts
    }
}

impl Content for Catalog {
    fn adapters(&self) -> &Adapters {
        &self.adapters
    }

    fn rotation(&self) -> &dyn StateRotation {
        self
    }

    fn traits(&self, state: StateId) -> BlockTraits {
        self.facts(state).traits
    }

    fn shape(&self, cell: CellRef, kind: ShapeKind) -> Cow<'_, Shape> {
        Cow::Borrowed(self.table.shape(cell.state, kind))
    }

    fn fluid(&self, state: StateId) -> Option<keel_server::inside::Fluid> {
        self.facts(state).fluid
    }

    fn friction(&self, state: StateId) -> f32 {
        if self.facts(state).is_slippery { 0.98 } else { 0.6 }
    }

    fn rails(&self) -> Option<&dyn RailContent> {
        Some(self)
    }

    fn drops(&self, state: StateId, payload: Option<&Bytes>) -> Result<Vec<Stack>, PayloadError> {
        let count = self.facts(state).drop_count;
        let own = self.item(state).filter(|_| count > 0).map(|item| Stack::new(item, count));
        let held = payload.map(|payload| payloads::all_stacks(payload)).transpose()?;
        Ok(own.into_iter().chain(held.unwrap_or_default()).collect())
    }
}
