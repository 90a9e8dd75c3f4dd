use keel_voxel::BlockPos;

use crate::{Abilities, Adapter, Block, Level, LevelError, StateName};

/// A door, trapdoor or fence gate. The halves of a door move together, and a lone half by itself.
pub struct Door;

impl Adapter for Door {
    fn abilities(&self, state: StateName) -> Abilities {
        let usable = !state.block().starts_with("minecraft:iron_");
        Abilities { listens: true, usable, ..Abilities::NONE }
    }

    fn used(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let open = !block.name().is("open");
        halves(level, block)?.try_for_each(|half| level.set_flags(half, &["open"], open))
    }

    /// Only a change of power moves a door, so one that was moved by hand stays as it was left.
    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let mut halves = halves(level, block)?;
        let mut powered = false;
        for half in halves.clone() {
            powered |= level.view().power(half)? > 0;
        }
        if powered == block.name().is("powered") {
            return Ok(());
        }
        halves.try_for_each(|half| level.set_flags(half, &["open", "powered"], powered))
    }
}

fn halves(
    level: &Level,
    block: Block,
) -> Result<impl Iterator<Item = BlockPos> + Clone + use<>, LevelError> {
    Ok(level.view().other_half(block.pos)?.into_iter().chain([block.pos]))
}
