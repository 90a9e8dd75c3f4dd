//! Reaches what a block does and holds, aboard or ashore, through a checked handle.

use keel_adapters::{Aboard, Level, LevelError, Machinery, View};
use keel_residency::Place;
use keel_voxel::BlockPos;

use crate::{
    Action, BlockId, Caller, CellId, Host, Refusal, Server, WorldLevel,
    host::world_mut,
    transaction::{Effect, Saving, Undo},
};

/// A block that holds things.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// On a carrier.
    Cell(CellId),
    /// In the world.
    Block(BlockId),
}

impl From<CellId> for Target {
    fn from(cell: CellId) -> Self {
        Self::Cell(cell)
    }
}

impl From<BlockId> for Target {
    fn from(block: BlockId) -> Self {
        Self::Block(block)
    }
}

impl Server {
    /// Runs `work` on the level that a block is in, with the block's position there. An error
    /// rolls it back. Whatever it changes is saved together with all other transfers of this tick.
    pub fn edit<T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        target: &Target,
        work: impl FnOnce(&mut Level, BlockPos) -> Result<T, LevelError>,
    ) -> Result<T, Refusal> {
        self.edit_saving(host, caller, target, Saving::WithTransfers, work)
    }

    /// As [`edit`](Self::edit), for work that stays within one carrier or chunk. It is saved in due
    /// course, as a machine's is. If anything changes hands after all, [link](keel_store::Store::link)
    /// the block's [holder](crate::Bearer::holder).
    pub fn work<T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        target: &Target,
        work: impl FnOnce(&mut Level, BlockPos) -> Result<T, LevelError>,
    ) -> Result<T, Refusal> {
        self.edit_saving(host, caller, target, Saving::InDueCourse, work)
    }

    fn edit_saving<T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        target: &Target,
        saving: Saving,
        work: impl FnOnce(&mut Level, BlockPos) -> Result<T, LevelError>,
    ) -> Result<T, Refusal> {
        self.transaction(host, |server, host| match target {
            Target::Cell(cell) => server.edit_cell(host, caller, *cell, saving, work),
            Target::Block(block) => server.edit_block(host, caller, block, saving, work),
        })
    }

    /// Reads the level that a block is in, with the checks of [`edit`](Self::edit). For what a
    /// player sees in a chest, pass `|view, pos| view.menu(pos)`.
    pub fn view<T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        target: &Target,
        read: impl FnOnce(View, BlockPos) -> Result<T, LevelError>,
    ) -> Result<T, Refusal> {
        self.edit(host, caller, target, |level, pos| read(level.view(), pos))
    }

    /// Uses a cell as a player would, and tells whether it is one that can be used, like a door.
    pub fn use_cell(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        cell: CellId,
    ) -> Result<bool, Refusal> {
        self.edit(host, caller, &cell.into(), |level, pos| level.use_block(pos))
    }

    fn edit_cell<T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        cell: CellId,
        saving: Saving,
        work: impl FnOnce(&mut Level, BlockPos) -> Result<T, LevelError>,
    ) -> Result<T, Refusal> {
        cell.find(&self.active(host, caller, Action::Use, cell.carrier)?.carrier)?;
        let content = &*host.content();
        self.change_saving(cell.carrier.uuid, content, saving, |vessel, limits| {
            let mut aboard = Aboard { carrier: &mut vessel.carrier, limits, registry: content };
            Ok(vessel
                .machinery
                .edit(&mut aboard, content.rules(), |level| work(level, cell.pos))?)
        })
    }

    fn edit_block<T>(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        block: &BlockId,
        saving: Saving,
        work: impl FnOnce(&mut Level, BlockPos) -> Result<T, LevelError>,
    ) -> Result<T, Refusal> {
        let &BlockId { ref dimension, pos, .. } = block;
        block.find(host)?;
        Place { dimension: dimension.clone(), area: pos.chunk().into() }.check_ticking(host)?;
        let content = host.content();
        let world = world_mut(host, dimension)?;
        if !world.may_edit(caller, pos) {
            return Err(Refusal::Protected(pos));
        }
        let mut level = WorldLevel::new(world);
        let value = Machinery::default().edit(&mut level, content.rules(), |it| work(it, pos))?;
        let (written, writes) = (Vec::from_iter(level.written()), level.writes);
        match saving {
            Saving::InDueCourse if written.iter().all(|it| it.chunk() == pos.chunk()) => {
                self.log.undo.push(Undo::World(dimension.clone(), writes))
            }
            _ => self.log_world(dimension, writes),
        }
        // The other half of a chest may lie across the edge of a claim.
        if let Some(&pos) = written.iter().find(|&&pos| !world.may_edit(caller, pos)) {
            return Err(Refusal::Protected(pos));
        }
        if !written.is_empty() {
            self.log.effects.push(Effect::ContentsChanged(dimension.clone(), written));
        }
        Ok(value)
    }
}
