//! What the host says of its blocks.

use keel_voxel::{BlockPos, ChunkPos};

use crate::{
    EventKind, Rail, RailError, RailKind, Rails, RecordKey, Side,
    error::in_world,
    track::{Cell, Track},
};

impl Rails {
    /// The rail at `pos`.
    pub fn rail(&self, pos: BlockPos) -> Option<&Rail> {
        self.track.cell(pos).map(|cell| &cell.rail)
    }

    /// The rails of a chunk, in position order.
    pub fn rails_in(&self, chunk: ChunkPos) -> impl Iterator<Item = (BlockPos, &Rail)> {
        self.track.cells_in(chunk).map(|(pos, cell)| (pos, &cell.rail))
    }

    /// The rail that a cart comes to when it leaves the one at `pos` by `side`.
    pub fn next_rail(&self, pos: BlockPos, side: Side) -> Option<BlockPos> {
        self.track.joined(pos, side)
    }

    /// What placing a rail would do, for a player who faces `facing`: first the new rail, without
    /// power, then any lower neighbours that become slopes. Changes nothing.
    pub fn placement(
        &self,
        pos: BlockPos,
        kind: RailKind,
        facing: Side,
    ) -> Result<Vec<(BlockPos, Rail)>, RailError> {
        in_world(pos.to_array().map(f64::from))?;
        if self.rail(pos).is_some() {
            return Err(RailError::RailExists(pos));
        }
        Ok(self.track.placement(pos, kind, facing))
    }

    /// Sets each rail of the [`placement`](Self::placement), and returns them for the host to
    /// write as blocks.
    pub fn place_rail(
        &mut self,
        pos: BlockPos,
        kind: RailKind,
        facing: Side,
        mut is_solid: impl FnMut(BlockPos) -> bool,
    ) -> Result<Vec<(BlockPos, Rail)>, RailError> {
        let edits = self.placement(pos, kind, facing)?;
        for (pos, rail) in &edits {
            self.set_rail(*pos, rail.clone(), &mut is_solid)?;
        }
        Ok(edits)
    }

    /// Sets or replaces a rail exactly as given, whatever its kind and neighbours. `is_solid` is
    /// asked about the block beyond each of its ends. Setting what is there already costs little.
    ///
    /// A cart on it derails if the new shape does not go its way.
    pub fn set_rail(
        &mut self,
        pos: BlockPos,
        rail: Rail,
        mut is_solid: impl FnMut(BlockPos) -> bool,
    ) -> Result<(), RailError> {
        in_world(pos.to_array().map(f64::from))?;
        let shape = rail.shape;
        let solid = Side::ALL
            .map(|side| shape.leads_to(side) && is_solid(side.beyond(pos, shape.height_at(side))));
        let old = self.track.cell(pos);
        let watched = old.is_some_and(|cell| cell.watched);
        if old.is_some_and(|cell| cell.rail.kind != rail.kind) {
            self.leave_all(pos);
        }
        self.set_cell(pos, Some(Cell { rail, watched, solid }));
        Ok(())
    }

    /// Removes the rail at `pos` and returns it. A cart on it derails, and a train over it parts.
    pub fn remove_rail(&mut self, pos: BlockPos) -> Option<Rail> {
        let rail = self.rail(pos)?.clone();
        self.set_cell(pos, None);
        Some(rail)
    }

    /// Switches a rail's power. A train that is on a tee keeps to the way that it took.
    pub fn set_power(&mut self, pos: BlockPos, powered: bool) -> Result<(), RailError> {
        self.edit_cell(pos, |cell| cell.rail.powered = powered)
    }

    /// Has a standard or powered rail report carts, as for a hopper beside it, until it is removed.
    pub fn set_watched(&mut self, pos: BlockPos, watched: bool) -> Result<(), RailError> {
        self.edit_cell(pos, |cell| cell.watched = watched)
    }

    /// Says that the block at `pos` now stops carts, or no longer does. It is remembered only at
    /// the ends of rails, so it can be called for every block that changes.
    pub fn set_solid(&mut self, pos: BlockPos, solid: bool) {
        for (side, height) in Side::ALL.into_iter().flat_map(|side| [(side, 0), (side, 1)]) {
            let from = side.opposite().beyond(pos, -height);
            if let Some(cell) = self.track.cell(from)
                && cell.rail.shape.leads_to(side)
                && cell.rail.shape.height_at(side) == height
            {
                let mut cell = cell.clone();
                cell.solid[side as usize] = solid;
                self.set_cell(from, Some(cell));
            }
        }
    }

    fn edit_cell(&mut self, pos: BlockPos, edit: impl FnOnce(&mut Cell)) -> Result<(), RailError> {
        let mut cell = self.track.cell(pos).ok_or(RailError::NoRail(pos))?.clone();
        edit(&mut cell);
        self.set_cell(pos, Some(cell));
        Ok(())
    }

    fn set_cell(&mut self, pos: BlockPos, cell: Option<Cell>) {
        let old = self.track.cell(pos);
        if old == cell.as_ref() {
            return;
        }
        self.changed.insert(RecordKey::Track(pos.chunk()));
        if let (Some(old), Some(new)) = (old, &cell)
            && old.moves_carts_like(new)
        {
            return self.track.switch(pos, new.rail.powered);
        }
        let layout = |cell: &Cell| (cell.rail.shape, cell.rail.is_junction());
        let reshaped = old.map(layout) != cell.as_ref().map(layout);
        let affected = Track::around(pos).filter(|&other| reshaped || other == pos);
        let segments = affected.filter_map(|pos| self.track.segment_at(pos)).collect();
        self.relay(segments, |track| track.set(pos, cell));
    }

    /// Has the carts on a rail leave it, so that they enter the rail that replaces it.
    fn leave_all(&mut self, pos: BlockPos) {
        for cart in self.carts_on(pos) {
            let Ok(id) = self.train_of(cart) else { continue };
            let index = self.trains[id].index_of(cart);
            if let Some(pos) = self.trains[id].cars[index].inside.take() {
                self.report(cart, EventKind::Left { pos });
            }
        }
    }
}
