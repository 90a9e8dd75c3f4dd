//! Block entities, which a game or a mod draws through one context for each cell.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use keel_model::{Bytes, Epoch};
use keel_voxel::{BlockPos, SectionPos, StateId};

use crate::{Block, Body, DrawContext, DrawError, looks::Known};

/// Names one cell's context, from [`Renderer::open`] to [`Renderer::close`]. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContextId(pub u64);

/// A cell that a [`Renderer`] draws.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockEntity {
    /// The same through changes of state and payload, until the cell is replaced.
    pub context: ContextId,
    /// What it is part of.
    pub body: Body,
    /// In that body's coordinates.
    pub pos: BlockPos,
    /// Its state.
    pub state: StateId,
    /// That state's canonical name.
    pub name: Arc<str>,
    /// What the server chose to show of its data.
    pub payload: Option<Bytes>,
    /// Which placement of a block this is.
    pub epoch: Epoch,
}

/// When a drawing goes stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redraw {
    /// When the cell's state or payload changes. Until then it costs a frame nothing.
    OnChange,
    /// At once. It is drawn anew in each frame whose camera is within 64 blocks.
    EveryFrame,
}

/// Draws on top of the models of some blocks. It sees cells, and cannot change them.
pub trait Renderer: Send {
    /// Whether it draws the state with this canonical name. The first renderer that does gets it.
    fn draws(&self, name: &str) -> bool;

    /// A cell has come into view. Keep whatever it needs under its [`ContextId`].
    fn open(&mut self, _cell: &BlockEntity) {}

    /// Records the cell's drawing, in the cell's own coordinates. After an error, or a drawing
    /// that is refused, the cell shows only its model until it changes.
    fn draw(&mut self, cell: &BlockEntity, out: &mut DrawContext) -> Result<Redraw, DrawError>;

    /// The cell is gone, or resources were reloaded. Each context is closed exactly once.
    fn close(&mut self, _context: ContextId) {}
}

/// Sorts a body's cells together, and a section's within them.
pub(crate) type Address = (Body, SectionPos, u16);

pub(crate) fn address(body: Body, pos: BlockPos) -> Address {
    (body, pos.section(), pos.index_in_section())
}

#[derive(Default)]
pub(crate) struct Contexts {
    pub renderers: Vec<Box<dyn Renderer>>,
    /// Each with the index of its renderer.
    pub open: BTreeMap<Address, (usize, BlockEntity)>,
    /// To be drawn in the next frame, and whether that is only because they are animated.
    pub due: BTreeMap<Address, bool>,
    /// Those closed since their faces were last removed.
    pub closed: BTreeSet<Address>,
    opened: u64,
}

impl Contexts {
    /// Opens, updates or closes the context of a cell that has been set.
    pub fn set(&mut self, body: Body, block: &Block, known: Option<&mut Known>) {
        let at = address(body, block.pos);
        let wanted = known.zip(block.state).and_then(|(known, state)| {
            let first = || self.renderers.iter().position(|it| it.draws(&known.name));
            Some(((*known.renderer.get_or_insert_with(first))?, state, &known.name))
        });
        let Some((renderer, state, name)) = wanted else { return self.close(at) };
        let cell = |context| {
            let (pos, payload, epoch) = (block.pos, block.payload.cloned(), block.epoch);
            BlockEntity { context, body, pos, state, name: name.clone(), payload, epoch }
        };
        match self.open.get_mut(&at) {
            Some((its, old)) if *its == renderer && old.epoch == block.epoch => {
                if old.state == state && old.payload.as_ref() == block.payload {
                    return;
                }
                *old = cell(old.context);
            }
            _ => {
                self.close(at);
                self.opened += 1;
                let cell = cell(ContextId(self.opened));
                self.renderers[renderer].open(&cell);
                self.open.insert(at, (renderer, cell));
            }
        }
        self.due.insert(at, false);
    }

    /// Closes those of one section, or of all from the first to the last.
    pub fn close_sections(&mut self, body: Body, [first, last]: [SectionPos; 2]) {
        while let Some((&at, _)) = self.open.range((body, first, 0)..=(body, last, u16::MAX)).next()
        {
            self.close(at);
        }
    }

    fn close(&mut self, at: Address) {
        if let Some((renderer, cell)) = self.open.remove(&at) {
            self.renderers[renderer].close(cell.context);
            self.due.remove(&at);
            self.closed.insert(at);
        }
    }
}

impl Drop for Contexts {
    fn drop(&mut self) {
        for (renderer, cell) in self.open.values() {
            self.renderers[*renderer].close(cell.context);
        }
    }
}
