//! Menus, and the reading and moving of items. A position with no inventory has no slots, so it
//! takes and gives nothing.

use keel_voxel::{BlockPos, Direction};

use crate::{Level, LevelError, Stack, View, inventory::Inventories};

/// Which slots of an inventory an operation may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Every slot of its [`Menu`], in order.
    All,
    /// The slot with this index in its [`Menu`].
    Slot(usize),
    /// The slots that automation reaches through this face of the block.
    Face(Direction),
}

/// What a player sees on opening a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Menu {
    /// The blocks that it covers, in slot order. An open menu is stale once this list, or the
    /// identity of a block in it, has changed.
    pub cells: Vec<BlockPos>,
    /// What each slot holds.
    pub slots: Vec<Option<Stack>>,
}

impl View<'_> {
    /// The menu at a position, if there is an inventory. Both halves of a double chest give the
    /// same one.
    pub fn menu(self, pos: BlockPos) -> Result<Option<Menu>, LevelError> {
        let menu = self.look(pos, Reach::All)?;
        Ok((!menu.slots.is_empty()).then_some(menu))
    }

    /// What each slot within reach holds.
    pub fn items(self, pos: BlockPos, reach: Reach) -> Result<Vec<Option<Stack>>, LevelError> {
        Ok(self.look(pos, reach)?.slots)
    }

    fn look(self, pos: BlockPos, reach: Reach) -> Result<Menu, LevelError> {
        let mut open = Inventories::new(self.rules);
        let slots = open.open(self.cells, pos, reach)?;
        let slots = slots.into_iter().map(|slot| open.stack(slot).cloned()).collect();
        Ok(Menu { cells: open.positions().collect(), slots })
    }
}

impl Level<'_> {
    /// Puts in as much of `stack` as fits, first slot first, and tells how many items went in.
    pub fn insert(
        &mut self,
        pos: BlockPos,
        reach: Reach,
        stack: &Stack,
    ) -> Result<u32, LevelError> {
        let (mut open, mut count) = (Inventories::new(self.rules), 0);
        for slot in open.open(self.blocks, pos, reach)? {
            count += open.put(self.blocks, slot, stack, stack.count - count);
        }
        open.store(self, &[]).map(|()| count)
    }

    /// Takes out up to `most` items like the first that is `wanted`.
    pub fn extract(
        &mut self,
        pos: BlockPos,
        reach: Reach,
        most: u32,
        wanted: impl Fn(&Stack) -> bool,
    ) -> Result<Option<Stack>, LevelError> {
        let mut open = Inventories::new(self.rules);
        let mut taken: Option<Stack> = None;
        for slot in open.open(self.blocks, pos, reach)? {
            let Some(stack) = open.offered(self.blocks, slot) else { continue };
            if taken.as_ref().map_or_else(|| wanted(stack), |taken| taken.merges_with(stack)) {
                let taken = taken.get_or_insert_with(|| stack.with_count(0));
                taken.count += open.take(slot, most - taken.count);
            }
        }
        open.store(self, &[]).map(|()| taken.filter(|taken| taken.count > 0))
    }

    /// Moves up to `most` items of any kinds, first slots first, and tells how many moved.
    pub fn move_items(
        &mut self,
        from: (BlockPos, Reach),
        to: (BlockPos, Reach),
        most: u32,
    ) -> Result<u32, LevelError> {
        let mut open = Inventories::new(self.rules);
        let sources = open.open(self.blocks, from.0, from.1)?;
        let mut targets = open.open(self.blocks, to.0, to.1)?;
        // Else items could go round and be counted twice.
        targets.retain(|target| !sources.iter().any(|source| source.is(*target)));
        let (mut count, mut moves) = (0, Vec::new());
        for source in sources {
            if count == most {
                break;
            }
            let Some(mut stack) = open.offered(self.blocks, source).cloned() else { continue };
            for &target in &targets {
                let wanted = stack.count.min(most - count);
                if wanted == 0 {
                    break;
                }
                let put = open.put(self.blocks, target, &stack, wanted);
                stack.count -= open.take(source, put);
                count += put;
                let ends = (open.position(source), open.position(target));
                if put > 0 && ends.0 != ends.1 && !moves.contains(&ends) {
                    moves.push(ends);
                }
            }
        }
        open.store(self, &moves).map(|()| count)
    }
}
