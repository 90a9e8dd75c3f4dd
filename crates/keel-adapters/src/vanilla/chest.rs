use keel_voxel::{BlockPos, CubeRotation, Direction};

use crate::{Abilities, Adapter, Block, Level, LevelError, Stack, StateName, View};

/// Each half of a double chest keeps its own 27 slots in its own payload.
pub struct Chest;

impl Adapter for Chest {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { listens: true, ..Abilities::slots(27) }
    }

    fn inventory(&self, view: View, block: Block) -> Result<Vec<BlockPos>, LevelError> {
        let half = block.name().get("type").unwrap_or("single");
        Ok(match (half, beside(view, block, half)?) {
            ("right", Some((left, "left"))) => vec![block.pos, left],
            ("left", Some((right, "right"))) => vec![right, block.pos],
            _ => vec![block.pos],
        })
    }

    /// A half waits for a single chest to join it, and is single itself with nothing to join.
    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        let (own, mut new) = (block.name().get("type"), "single");
        for (half, other) in [("left", "right"), ("right", "left")] {
            let joins = |found| found == other || (found == "single" && own == Some(half));
            if (own == Some(half) || own == Some("single"))
                && beside(level.view(), block, half)?.is_some_and(|(_, found)| joins(found))
            {
                new = half;
            }
        }
        level.set_properties(block.pos, &[("type", new)])
    }
}

/// The position and `type` of the like chest that `block` would be joined to as this half.
fn beside<'a>(
    view: View<'a>,
    block: Block,
    half: &str,
) -> Result<Option<(BlockPos, &'a str)>, LevelError> {
    let name = block.name();
    let side: Direction = match (half, name.facing()) {
        ("left", Some(facing)) => CubeRotation::yaw(-1) * facing,
        ("right", Some(facing)) => CubeRotation::yaw(1) * facing,
        _ => return Ok(None),
    };
    let pos = block.pos.neighbour(side);
    let other = view.block(pos)?.map(Block::name).filter(|other| {
        let blocks = [name.block(), other.block()];
        let alike = blocks[0] == blocks[1] || blocks.iter().all(|b| b.ends_with("copper_chest"));
        alike && other.facing() == name.facing()
    });
    Ok(other.and_then(|other| Some((pos, other.get("type")?))))
}

pub struct ShulkerBox;

impl Adapter for ShulkerBox {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities::slots(27)
    }

    fn admits(&self, _: View, _: usize, stack: &Stack) -> bool {
        !stack.item.as_str().ends_with("shulker_box")
    }
}
