mod role;
mod selection;
mod vanilla;

use std::{borrow::Cow, fmt, sync::Arc};

use foldhash::HashMap;
use keel_voxel::{Registry, Shape, ShapeKind, StateId};

use crate::{Error, renames, spelling::Spelling};
use role::Role;
use vanilla::Vanilla;

/// Every block state of Java Edition 26.1, under the game's own ids, with its shapes.
///
/// Other blocks join the table when [`BlockTable::intern`] or [`Build::read`](crate::Build::read)
/// meets them. They keep their names and properties, and count as cubes, or as rails if their
/// names end in `_rail`.
#[derive(Clone)]
pub struct BlockTable {
    vanilla: Arc<Vanilla>,
    /// Their ids follow the vanilla ones.
    unknown: Vec<Spelling>,
    unknown_ids: HashMap<Box<str>, StateId>,
}

impl BlockTable {
    /// Loads the embedded table. A clone shares it.
    pub fn vanilla() -> Self {
        Self {
            vanilla: Arc::new(Vanilla::load()),
            unknown: Vec::new(),
            unknown_ids: HashMap::default(),
        }
    }

    /// The state that `text` describes, read as leniently as a file is.
    ///
    /// The namespace is optional, old names are renamed, missing properties take their defaults
    /// and those that a vanilla block lacks are ignored. Any other block is added to the table.
    /// [`Registry::state`] is the strict and fast look-up.
    pub fn intern(&mut self, text: &str) -> Result<StateId, Error> {
        Ok(self.intern_spelling(Spelling::parse(text)?, |_| {}))
    }

    pub(crate) fn intern_spelling(
        &mut self,
        spelling: Spelling,
        mut ignored: impl FnMut(String),
    ) -> StateId {
        if let Some((mut state, modern)) = self.find_vanilla(&spelling) {
            for (name, value) in modern.properties() {
                match self.with_property(state, name, value) {
                    Some(changed) => state = changed,
                    None => ignored(format!("{}[{name}={value}]", modern.block)),
                }
            }
            return state;
        }
        *self.unknown_ids.entry(spelling.to_string().into()).or_insert_with(|| {
            self.unknown.push(spelling);
            StateId((self.vanilla.state_count() + self.unknown.len() - 1) as u32)
        })
    }

    /// The default state of the vanilla block that `spelling` means, and today's spelling.
    pub(crate) fn find_vanilla(&self, spelling: &Spelling) -> Option<(StateId, Spelling)> {
        let mut modern = spelling.clone();
        renames::modernise(&mut modern);
        Some((self.vanilla.default_state(&modern.block)?, modern))
    }

    /// The boxes of `state`. Whatever is not vanilla is a cube or a rail.
    #[inline]
    pub fn shape(&self, state: StateId, kind: ShapeKind) -> &Shape {
        self.vanilla.shape(state, kind).unwrap_or_else(|| self.unknown_shape(state, kind))
    }

    #[cold]
    fn unknown_shape(&self, state: StateId, kind: ShapeKind) -> &Shape {
        let like_rail =
            self.unknown(state).filter(|it| it.block.ends_with("_rail")).and_then(|_| {
                let flat = self.vanilla.default_state("minecraft:rail")?;
                let shaped = |shape| self.vanilla.with_property(flat, "shape", shape);
                self.vanilla
                    .shape(self.property(state, "shape").and_then(shaped).unwrap_or(flat), kind)
            });
        like_rail.unwrap_or(Shape::CUBE)
    }

    /// Whether `state` is one of the game's own.
    pub fn is_vanilla(&self, state: StateId) -> bool {
        (state.0 as usize) < self.vanilla.state_count()
    }

    /// Whether the game gives this block a block entity. False of whatever is not vanilla.
    #[inline]
    pub fn has_block_entity(&self, state: StateId) -> bool {
        !matches!(self.vanilla.role(state), Role::Plain | Role::Fluid)
    }

    /// Whether the game's server ticks this block's block entity, as it does a furnace's.
    ///
    /// Signs, bells and shulker boxes do not count: their tickers only finish what a player has
    /// begun, and change nothing that is saved.
    #[inline]
    pub fn ticks(&self, state: StateId) -> bool {
        match self.vanilla.role(state) {
            Role::TickerUnless(name, idle) => self.property(state, name) != Some(idle),
            role => matches!(role, Role::Ticker),
        }
    }

    /// Whether `state` is water, lava or a bubble column. A waterlogged block is not.
    #[inline]
    pub fn is_fluid(&self, state: StateId) -> bool {
        matches!(self.vanilla.role(state), Role::Fluid)
    }

    /// The name of the block, with its namespace and without properties.
    pub fn block_name(&self, state: StateId) -> Option<&str> {
        self.vanilla.block_name(state).or_else(|| Some(&self.unknown(state)?.block))
    }

    /// The names and values of the properties of `state`, in name order.
    pub fn properties(&self, state: StateId) -> impl Iterator<Item = (&str, &str)> {
        let unknown = self.unknown(state).into_iter().flat_map(Spelling::properties);
        self.vanilla.properties(state).chain(unknown)
    }

    /// The value of one property, if the block has it.
    pub fn property(&self, state: StateId, name: &str) -> Option<&str> {
        self.properties(state).find(|&(known, _)| known == name).map(|(_, value)| value)
    }

    /// The state that differs from `state` in this one property, if the table has such a state.
    pub fn with_property(&self, state: StateId, name: &str, value: &str) -> Option<StateId> {
        let Some(unknown) = self.unknown(state) else {
            return self.vanilla.with_property(state, name, value);
        };
        let mut changed = unknown.clone();
        changed.set(name, value);
        self.state(&changed.to_string())
    }

    pub(crate) fn data_version(&self) -> i32 {
        self.vanilla.data_version
    }

    fn unknown(&self, state: StateId) -> Option<&Spelling> {
        self.unknown.get((state.0 as usize).checked_sub(self.vanilla.state_count())?)
    }
}

impl Registry for BlockTable {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        self.vanilla.name(state).or_else(|| Some(self.unknown(state)?.to_string().into()))
    }

    #[inline]
    fn state(&self, name: &str) -> Option<StateId> {
        self.vanilla.state(name).or_else(|| self.unknown_ids.get(name).copied())
    }

    /// True of the three airs and of `structure_void`.
    #[inline]
    fn is_air(&self, state: StateId) -> bool {
        self.vanilla.airs.contains(&state.0)
    }
}

impl fmt::Debug for BlockTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockTable").field("unknown", &self.unknown).finish_non_exhaustive()
    }
}
