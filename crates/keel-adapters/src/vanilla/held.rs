//! Redstone parts that do not run here. Each goes on giving the signal that its state shows, so
//! that a neighbour update leaves the wire and lamps of a finished circuit as they were.

use keel_voxel::Direction;

use crate::{Abilities, Adapter, Block, Signal, StateName, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    Torch,
    Repeater,
    Comparator,
    Observer,
    /// It powers all its neighbours, and strongly the one that it is fixed to.
    Sensor,
}

impl Adapter for Held {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { emits: true, ..Abilities::NONE }
    }

    fn signal(&self, view: View, block: Block, towards: Direction) -> Signal {
        let name = block.name();
        let behind = towards == name.facing().map_or(Direction::Down, Direction::opposite);
        let full = if name.is("lit") || name.is("powered") { Signal::FULL_POWER } else { 0 };
        match self {
            Self::Torch if !behind => Signal { power: full, strong: towards == Direction::Up },
            Self::Repeater | Self::Observer if behind => Signal { power: full, strong: true },
            Self::Comparator if behind => {
                let saved = view.holdings(block.pos).map_or(0, |held| held.signal);
                Signal { power: if saved > 0 { saved } else { full }, strong: true }
            }
            Self::Sensor => Signal { power: name.power().unwrap_or(full), strong: behind },
            _ => Signal::NONE,
        }
    }

    fn joins_wire(&self, block: Block, towards: Direction) -> bool {
        let facing = block.name().facing();
        match self {
            Self::Repeater => facing == Some(towards) || facing == Some(towards.opposite()),
            Self::Observer => facing == Some(towards.opposite()),
            _ => true,
        }
    }
}
