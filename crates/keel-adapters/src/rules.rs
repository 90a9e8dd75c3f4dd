use keel_model::Bytes;
use keel_voxel::{BlockPos, Key, Registry, StateId};

use crate::{
    Abilities, Adapter, Adapters, Cells, Contents, Holdings, LevelError, Passive, PayloadError,
    Stack, StateName, View,
};

/// All that the host lends for a call: what blocks are, what they do and what they hold.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// What blocks do.
    pub adapters: &'a Adapters,
    /// What they are called.
    pub registry: &'a dyn Registry,
    /// What they hold.
    pub contents: &'a dyn Contents,
}

/// A block as it was when it was read.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    /// In the level's own coordinates.
    pub pos: BlockPos,
    /// Its state.
    pub state: StateId,
    /// What it can do.
    pub abilities: &'a Abilities,
    name: &'a str,
    pub(crate) adapter: &'a dyn Adapter,
}

impl<'a> Block<'a> {
    /// Its name and properties.
    pub fn name(self) -> StateName<'a> {
        StateName::new(self.name)
    }

    /// A tick of any other kind, such as that of the water in the block, is not the adapter's.
    pub(crate) fn runs(self, kind: &Key) -> bool {
        self.abilities.timed && kind.as_str() == self.name().block()
    }
}

impl<'a> Rules<'a> {
    /// Reads `cells` by these rules.
    pub fn view(self, cells: &'a dyn Cells) -> View<'a> {
        View { rules: self, cells }
    }

    /// Every stack in a payload, within reach or not: what the block drops when it is broken.
    /// The block needs no adapter.
    pub fn stacks(self, state: StateId, payload: &[u8]) -> Result<Vec<Stack>, PayloadError> {
        let items = self.contents.read(state, payload)?.items.into_iter();
        Ok(items.map(|(_, stack)| stack).filter(|stack| stack.count > 0).collect())
    }

    /// The payload without its [`stacks`](Self::stacks), and with all else that it has.
    pub fn without_stacks(self, state: StateId, payload: &Bytes) -> Result<Bytes, PayloadError> {
        let holdings = self.contents.read(state, payload)?;
        if holdings.items.is_empty() {
            return Ok(payload.clone());
        }
        self.contents.write(state, Some(payload), &Holdings { items: Vec::new(), ..holdings })
    }

    pub(crate) fn block(
        self,
        cells: &dyn Cells,
        pos: BlockPos,
    ) -> Result<Option<Block<'a>>, LevelError> {
        Ok(cells.state_at(pos)?.map(|state| match self.adapters.resolve(state, self.registry) {
            Some(found) => {
                let adapter = found.adapter.as_deref().unwrap_or(&Passive);
                Block { pos, state, abilities: &found.abilities, name: &found.name, adapter }
            }
            None => Block { pos, state, abilities: &Abilities::NONE, name: "", adapter: &Passive },
        }))
    }
}
