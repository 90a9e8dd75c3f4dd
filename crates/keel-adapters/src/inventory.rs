//! The decoded inventories of one operation. Each block is read once and written once, so the two
//! ends of a move may overlap.

use keel_voxel::{BlockPos, Direction};

use crate::{Block, Cells, Holdings, Level, LevelError, Reach, Rules, Stack};

pub(crate) struct Inventories<'a> {
    rules: Rules<'a>,
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    block: Block<'a>,
    holdings: Holdings,
    changed: bool,
}

/// A slot of an opened block, and the face through which it was reached.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    part: usize,
    index: usize,
    face: Option<Direction>,
}

impl Slot {
    pub fn is(self, other: Self) -> bool {
        (self.part, self.index) == (other.part, other.index)
    }
}

impl<'a> Inventories<'a> {
    pub fn new(rules: Rules<'a>) -> Self {
        Self { rules, parts: Vec::new() }
    }

    /// The slots within reach at a position, in order: none, if it has no inventory.
    pub fn open(
        &mut self,
        cells: &dyn Cells,
        pos: BlockPos,
        reach: Reach,
    ) -> Result<Vec<Slot>, LevelError> {
        let (rules, mut slots) = (self.rules, Vec::new());
        let container = |pos| -> Result<_, LevelError> {
            Ok(rules.block(cells, pos)?.filter(|block| block.abilities.slots > 0))
        };
        let Some(opened) = container(pos)? else { return Ok(slots) };
        let face = if let Reach::Face(face) = reach { Some(face) } else { None };
        for pos in opened.adapter.inventory(rules.view(cells), opened)? {
            let Some(block) = container(pos)? else { continue };
            let known = self.positions().position(|known| known == pos);
            let part = known.unwrap_or(self.parts.len());
            if known.is_none() {
                let holdings = rules.view(cells).holdings(pos)?;
                self.parts.push(Part { block, holdings, changed: false });
            }
            let all = 0..usize::from(block.abilities.slots);
            let slot = |index| Slot { part, index, face };
            match face.and_then(|face| block.adapter.slots_on(block, face)) {
                Some(some) => {
                    slots.extend(some.iter().copied().filter(|index| all.contains(index)).map(slot))
                }
                None => slots.extend(all.map(slot)),
            }
        }
        Ok(match reach {
            Reach::Slot(index) => Vec::from_iter(slots.get(index).copied()),
            _ => slots,
        })
    }

    /// The blocks opened so far.
    pub fn positions(&self) -> impl Iterator<Item = BlockPos> {
        self.parts.iter().map(|part| part.block.pos)
    }

    pub fn position(&self, slot: Slot) -> BlockPos {
        self.parts[slot.part].block.pos
    }

    pub fn stack(&self, slot: Slot) -> Option<&Stack> {
        self.parts[slot.part].holdings.slot(slot.index)
    }

    /// The stack in a slot, if it may be taken.
    pub fn offered(&self, cells: &dyn Cells, slot: Slot) -> Option<&Stack> {
        let (adapter, view) = (self.parts[slot.part].block.adapter, self.rules.view(cells));
        self.stack(slot).filter(|stack| {
            slot.face.is_none_or(|face| adapter.yields(view, slot.index, stack, face))
        })
    }

    pub fn take(&mut self, slot: Slot, most: u32) -> u32 {
        let part = &mut self.parts[slot.part];
        let taken = part.holdings.take(slot.index, most).map_or(0, |stack| stack.count);
        part.changed |= taken > 0;
        taken
    }

    /// Puts in up to `most` items like `stack`, and tells how many went in.
    pub fn put(&mut self, cells: &dyn Cells, slot: Slot, stack: &Stack, most: u32) -> u32 {
        let Part { block, holdings, changed } = &mut self.parts[slot.part];
        let count =
            holdings.room(slot.index, stack, self.rules.contents.stack_limit(stack)).min(most);
        if count == 0 || !block.adapter.admits(self.rules.view(cells), slot.index, stack) {
            return 0;
        }
        if holdings.slot(slot.index).is_none() {
            block.adapter.filling(slot.index, holdings);
        }
        holdings.put(slot.index, stack.with_count(count));
        *changed = true;
        count
    }

    /// Writes every block that has changed and reports the `moves` between them, or does neither.
    pub fn store(
        self,
        level: &mut Level,
        moves: &[(BlockPos, BlockPos)],
    ) -> Result<(), LevelError> {
        level.transaction(|level| {
            for part in self.parts.iter().filter(|part| part.changed) {
                level.store(part.block.pos, &part.holdings)?;
            }
            moves.iter().for_each(|&(from, to)| level.blocks.transferred(from, to));
            Ok(())
        })
    }
}
