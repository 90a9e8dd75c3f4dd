use keel_voxel::Direction;

use crate::{Abilities, Activity, Adapter, Block, Holdings, Level, LevelError, Reach, StateName};

const SLOTS: u16 = 5;
const COOLDOWN: i32 = 8;

pub struct Hopper;

impl Adapter for Hopper {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { ticks: true, listens: true, ..Abilities::slots(SLOTS) }
    }

    fn neighbour_changed(&self, level: &mut Level, block: Block) -> Result<(), LevelError> {
        level.set_flags(block.pos, &["enabled"], level.view().power(block.pos)? == 0)
    }

    fn tick(&self, level: &mut Level, block: Block) -> Result<Activity, LevelError> {
        let (cooling, empty) = level.update(block.pos, |holdings| {
            if holdings.cooldown > 0 {
                holdings.cooldown -= 1;
            }
            (holdings.cooldown > 0, is_empty(holdings))
        })?;
        if cooling || block.name().get("enabled") == Some("false") {
            return Ok(Activity::Settled);
        }
        let pushed = if empty { Ok(0) } else { level.transaction(|level| push(level, block)) };
        let above = (block.pos.neighbour(Direction::Up), Reach::Face(Direction::Down));
        let pulled = level.move_items(above, (block.pos, Reach::All), 1);

        // Trouble at one end does not stop the other.
        let mut activity = Activity::Settled;
        for outcome in [pushed, pulled] {
            match outcome {
                Ok(0) | Err(LevelError::Payload(..)) => {}
                Ok(_) => level.update(block.pos, |holdings| holdings.cooldown = COOLDOWN)?,
                Err(_) => activity = Activity::Restless,
            }
        }
        Ok(activity)
    }
}

fn push(level: &mut Level, hopper: Block) -> Result<u32, LevelError> {
    let facing = hopper.name().facing().unwrap_or(Direction::Down);
    let Some(target) = level.block(hopper.pos.neighbour(facing))? else { return Ok(0) };
    let into_empty_hopper = target.name().block() == hopper.name().block()
        && is_empty(&level.view().holdings(target.pos)?);
    let to = (target.pos, Reach::Face(facing.opposite()));
    let moved = level.move_items((hopper.pos, Reach::All), to, 1)?;
    if moved > 0 && into_empty_hopper {
        // It passes the item on seven ticks from now, whether or not it has had this tick's turn.
        let cooldown = COOLDOWN - i32::from(target.pos < hopper.pos);
        level.update(target.pos, |holdings| holdings.cooldown = cooldown)?;
    }
    Ok(moved)
}

fn is_empty(holdings: &Holdings) -> bool {
    (0..usize::from(SLOTS)).all(|slot| holdings.slot(slot).is_none())
}
