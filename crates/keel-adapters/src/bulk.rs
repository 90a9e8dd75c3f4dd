//! The moving of fluid and energy. A block with no capacity for one takes and gives none of it.
//! [`View::holdings`](crate::View::holdings) reads both.

use keel_voxel::BlockPos;

use crate::{Abilities, Fluid, Holdings, Level, LevelError};

impl Level<'_> {
    /// Pours in as much of `fluid` as fits, and tells how much that was. Fluids do not mix.
    pub fn insert_fluid(&mut self, pos: BlockPos, fluid: &Fluid) -> Result<u64, LevelError> {
        self.with_capacity(pos, fluid_capacity, |holdings, capacity| {
            let held = match &holdings.fluid {
                Some(held) if held.kind == fluid.kind || held.amount == 0 => held.amount,
                Some(_) => return 0,
                None => 0,
            };
            let poured = fluid.amount.min(capacity.saturating_sub(held));
            if poured > 0 {
                holdings.fluid = Some(Fluid { kind: fluid.kind.clone(), amount: held + poured });
            }
            poured
        })
    }

    /// Draws up to `most` of whichever fluid is there.
    pub fn extract_fluid(&mut self, pos: BlockPos, most: u64) -> Result<Option<Fluid>, LevelError> {
        self.with_capacity(pos, fluid_capacity, |holdings, _| {
            let held = holdings.fluid.as_mut().filter(|held| held.amount.min(most) > 0)?;
            let drawn = Fluid { kind: held.kind.clone(), amount: held.amount.min(most) };
            held.amount -= drawn.amount;
            holdings.fluid.take_if(|held| held.amount == 0);
            Some(drawn)
        })
    }

    /// Moves up to `most` fluid, and tells how much moved.
    pub fn move_fluid(
        &mut self,
        from: BlockPos,
        to: BlockPos,
        most: u64,
    ) -> Result<u64, LevelError> {
        self.transfer(from, to, |level| {
            let held = level.with_capacity(from, fluid_capacity, |held, _| held.fluid.clone())?;
            let Some(Fluid { kind, amount }) = held else { return Ok(0) };
            let moved = level.insert_fluid(to, &Fluid { kind, amount: amount.min(most) })?;
            level.extract_fluid(from, moved).map(|_| moved)
        })
    }

    /// Stores as much of `amount` as fits, and tells how much that was.
    pub fn insert_energy(&mut self, pos: BlockPos, amount: u64) -> Result<u64, LevelError> {
        self.with_capacity(pos, energy_capacity, |holdings, capacity| {
            let stored = amount.min(capacity.saturating_sub(holdings.energy));
            holdings.energy += stored;
            stored
        })
    }

    /// Draws up to `most` energy, and tells how much that was.
    pub fn extract_energy(&mut self, pos: BlockPos, most: u64) -> Result<u64, LevelError> {
        self.with_capacity(pos, energy_capacity, |holdings, _| {
            let drawn = holdings.energy.min(most);
            holdings.energy -= drawn;
            drawn
        })
    }

    /// Moves up to `most` energy, and tells how much moved.
    pub fn move_energy(
        &mut self,
        from: BlockPos,
        to: BlockPos,
        most: u64,
    ) -> Result<u64, LevelError> {
        self.transfer(from, to, |level| {
            let held = level.with_capacity(from, energy_capacity, |held, _| held.energy)?;
            let moved = level.insert_energy(to, held.min(most))?;
            level.extract_energy(from, moved)
        })
    }

    fn with_capacity<T: Default>(
        &mut self,
        pos: BlockPos,
        capacity: fn(&Abilities) -> u64,
        edit: impl FnOnce(&mut Holdings, u64) -> T,
    ) -> Result<T, LevelError> {
        match self.block(pos)?.map_or(0, |block| capacity(block.abilities)) {
            0 => Ok(T::default()),
            capacity => self.update(pos, |holdings| edit(holdings, capacity)),
        }
    }

    fn transfer(
        &mut self,
        from: BlockPos,
        to: BlockPos,
        work: impl FnOnce(&mut Self) -> Result<u64, LevelError>,
    ) -> Result<u64, LevelError> {
        self.transaction(|level| {
            let moved = if from == to { 0 } else { work(level)? };
            if moved > 0 {
                level.blocks.transferred(from, to);
            }
            Ok(moved)
        })
    }
}

fn fluid_capacity(abilities: &Abilities) -> u64 {
    abilities.fluid_capacity
}

fn energy_capacity(abilities: &Abilities) -> u64 {
    abilities.energy_capacity
}
