use keel_voxel::Direction;

use crate::{
    Abilities, Activity, Adapter, Block, Contents, Holdings, Level, LevelError, Oven, Stack,
    StateName, View,
};

const INPUT: usize = 0;
const FUEL: usize = 1;
const OUTPUT: usize = 2;
const COOK_TICKS: i32 = 200;

pub struct Furnace(pub Oven);

impl Adapter for Furnace {
    fn abilities(&self, _: StateName) -> Abilities {
        Abilities { ticks: true, ..Abilities::slots(3) }
    }

    fn tick(&self, level: &mut Level, block: Block) -> Result<Activity, LevelError> {
        let contents = level.rules.contents;
        let (was_lit, is_lit) = level.update(block.pos, |holdings| {
            let was_lit = holdings.burn_left > 0;
            self.burn(holdings, contents);
            (was_lit, holdings.burn_left > 0)
        })?;
        // One that was built lit, for show, stays so until it has had a fire.
        if was_lit || is_lit {
            level.set_flags(block.pos, &["lit"], is_lit)?;
        }
        Ok(Activity::Settled)
    }

    fn slots_on(&self, _: Block, face: Direction) -> Option<&[usize]> {
        Some(match face {
            Direction::Up => &[INPUT],
            Direction::Down => &[OUTPUT, FUEL],
            _ => &[FUEL],
        })
    }

    fn admits(&self, view: View, slot: usize, stack: &Stack) -> bool {
        slot == INPUT || (slot == FUEL && view.rules.contents.fuel(stack).is_some())
    }

    /// From below, the fuel slot gives up only what fuel has left behind.
    fn yields(&self, view: View, slot: usize, stack: &Stack, face: Direction) -> bool {
        slot != FUEL || face != Direction::Down || view.rules.contents.fuel(stack).is_none()
    }

    fn filling(&self, slot: usize, holdings: &mut Holdings) {
        if slot == INPUT {
            holdings.cooked = 0;
        }
    }
}

impl Furnace {
    fn burn(&self, holdings: &mut Holdings, contents: &dyn Contents) {
        let speed = if self.0 == Oven::Furnace { 1 } else { 2 };
        if holdings.burn_left > 0 {
            holdings.burn_left -= 1;
        }
        let stocked = holdings.slot(INPUT).is_some() && holdings.slot(FUEL).is_some();
        if holdings.burn_left <= 0 && !stocked {
            if holdings.cooked > 0 {
                holdings.cooked = (holdings.cooked - 2).max(0);
            }
            return;
        }
        let result = holdings.slot(INPUT).and_then(|input| contents.smelted(self.0, input));
        let result = result.filter(|result| {
            holdings.room(OUTPUT, result, contents.stack_limit(result)) >= result.count
        });
        if result.is_some() && holdings.burn_left <= 0 {
            light(holdings, contents, speed);
        }
        let Some(result) = result.filter(|_| holdings.burn_left > 0) else {
            holdings.cooked = 0;
            return;
        };
        holdings.cook_total = COOK_TICKS / speed;
        holdings.cooked = holdings.cooked.saturating_add(1);
        if holdings.cooked >= holdings.cook_total {
            holdings.cooked = 0;
            holdings.take(INPUT, 1);
            holdings.put(OUTPUT, result);
        }
    }
}

fn light(holdings: &mut Holdings, contents: &dyn Contents, speed: i32) {
    let Some(fuel) = holdings.slot(FUEL).and_then(|stack| contents.fuel(stack)) else { return };
    let ticks = i32::try_from(fuel.ticks).unwrap_or(i32::MAX) / speed;
    if ticks > 0 {
        (holdings.burn_left, holdings.burn_total) = (ticks, ticks);
        holdings.take(FUEL, 1);
        // As in vanilla, only the last of a stack has room to leave anything.
        if let Some(remainder) = fuel.remainder.filter(|_| holdings.slot(FUEL).is_none()) {
            holdings.put(FUEL, remainder);
        }
    }
}
