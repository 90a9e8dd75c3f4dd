//! Keel's own blocks.

use keel_voxel::Direction;

use crate::{Abilities, Activity, Adapter, Block, Level, LevelError, Signal, StateName, View};

pub struct Counter;

impl Adapter for Counter {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { ticks: true, ..Abilities::NONE }
    }

    fn tick(&self, level: &mut Level, block: Block) -> Result<Activity, LevelError> {
        level.update(block.pos, |holdings| holdings.count = holdings.count.saturating_add(1))?;
        Ok(Activity::Settled)
    }
}

/// What it is fed is kept in its payload, so that a save changes no signal.
pub struct Bridge;

impl Adapter for Bridge {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { emits: true, bridge: true, ..Abilities::NONE }
    }

    fn signal(&self, view: View, block: Block, _: Direction) -> Signal {
        Signal::fed(view, block)
    }
}
