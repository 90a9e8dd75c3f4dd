//! The sources of a redstone signal, and the lamp that shows one.

use keel_model::Priority;
use keel_voxel::Direction;

use crate::{Abilities, Adapter, Block, Level, LevelError, Signal, StateName, View};

const SWITCH: Abilities = Abilities { usable: true, emits: true, ..Abilities::NONE };

/// A switch powers all its neighbours, and strongly the one that it is fixed to.
fn switch_signal(name: StateName, towards: Direction) -> Signal {
    let support = match name.get("face") {
        Some("floor") => Some(Direction::Down),
        Some("ceiling") => Some(Direction::Up),
        _ => name.facing().map(Direction::opposite),
    };
    let power = if name.is("powered") { Signal::FULL_POWER } else { 0 };
    Signal { power, strong: support == Some(towards) }
}

pub struct Lever;

impl Adapter for Lever {
    fn abilities(&self, _: StateName) -> Abilities {
        SWITCH
    }

    fn used(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        level.set_flags(block.pos, &["powered"], !block.name().is("powered"))
    }

    fn signal(&self, _: View, block: Block, towards: Direction) -> Signal {
        switch_signal(block.name(), towards)
    }
}

pub struct Button;

impl Adapter for Button {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { timed: true, ..SWITCH }
    }

    fn used(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let delay = if block.name().block().ends_with("stone_button") { 20 } else { 30 };
        level.set_flags(block.pos, &["powered"], true)?;
        level.schedule(block.pos, delay, Priority::default())
    }

    fn scheduled_tick(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        level.set_flags(block.pos, &["powered"], false)
    }

    fn signal(&self, _: View, block: Block, towards: Direction) -> Signal {
        switch_signal(block.name(), towards)
    }
}

pub struct RedstoneBlock;

impl Adapter for RedstoneBlock {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { emits: true, ..Abilities::NONE }
    }

    fn signal(&self, _: View, _: Block, _: Direction) -> Signal {
        Signal { power: Signal::FULL_POWER, strong: false }
    }
}

pub struct Lamp;

impl Adapter for Lamp {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { listens: true, timed: true, ..Abilities::NONE }
    }

    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        match (level.view().power(block.pos)? > 0, block.name().is("lit")) {
            (true, false) => level.set_flags(block.pos, &["lit"], true),
            (false, true) => level.schedule(block.pos, 4, Priority::default()),
            _ => Ok(()),
        }
    }

    fn scheduled_tick(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        level.set_flags(block.pos, &["lit"], level.view().power(block.pos)? > 0)
    }
}
