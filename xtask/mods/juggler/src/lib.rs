//! Takes items out of one container and makes them anew in another, and often fails in between.
//! Unless the game undoes each failure, items go missing.

use std::hint::black_box;

use fastrand::Rng;
use keel_mod_api::prelude::*;

keel_mod_api::export_mod!("juggler", register);

/// The blocks `hands_0` and up. A failure disables only its own.
pub const HANDS: u32 = 4;
/// The commands `trick_0` and up, likewise.
pub const TRICKS: u32 = 250;

const DICE: &str = "dice";
const TICKS_PER_THROW: u64 = 10;
/// Blocks and rails trap once in so many throws, as they then rest until a restart.
const THROWS_PER_TRAP: u32 = 2_000;

fn register(registrar: &mut Registrar) -> Result<()> {
    registrar.attachment(DICE);
    for index in 0..HANDS {
        registrar.block(&format!("hands_{index}")).cell(Hands { ticks: 0 });
    }
    for index in 0..TRICKS {
        registrar.command(&format!("trick_{index}"), Trick);
    }
    registrar.rail("swap_rail", SwapRail);
    registrar.command("steal", Steal);
    registrar.command("hoard", Hoard(Vec::new()));
    Ok(())
}

/// Moves some of one stack. With `traps`, it never gets as far as giving them back.
fn throw(host: &mut ServerHost, rng: &mut Rng, among: &[Items], traps: bool) -> Result<()> {
    let (Some(from), Some(to)) = (rng.choice(among), rng.choice(among)) else { return Ok(()) };
    let stacks = Vec::from_iter(from.slots(host)?.into_iter().flatten());
    let Some(stack) = rng.choice(stacks) else { return Ok(()) };
    let taken = from.extract(host, &stack.item, rng.u32(1..=stack.count))?;
    if traps {
        trap(rng);
    }
    if rng.u32(..8) == 0 || to.insert(host, &stack.item, taken)? < taken {
        return Err("dropped".into());
    }
    Ok(())
}

fn trap(rng: &mut Rng) {
    match rng.u32(..4) {
        0 => panic!("fumbled"),
        1 => while black_box(true) {},
        2 => _ = black_box(Vec::<u8>::with_capacity(1 << 30)),
        _ => _ = recurse(0),
    }
}

fn recurse(depth: u64) -> u64 {
    if black_box(false) { depth } else { black_box(recurse(depth + 1)) }
}

/// The same dice would come up after each restart, so they are kept with a block.
fn roll(host: &mut ServerHost, block: BlockRef, salt: u64) -> Result<Rng> {
    let mut rng = Rng::with_seed(block.attachments().get(host, DICE)?.unwrap_or(0_u64) ^ salt);
    block.attachments().set(host, DICE, &rng.u64(..))?;
    Ok(rng)
}

fn chest(host: &ServerHost, space: Space, position: Position) -> Option<BlockRef> {
    space.block(host, position).ok()?.filter(|it| it.name() == "minecraft:chest")?.handle
}

/// Juggles among the chests beside it.
struct Hands {
    ticks: u64,
}

impl StructureCellPart for Hands {
    fn support(&self) -> CellSupport {
        CellSupport { ticks: true, slots: 9, ..CellSupport::CARRIED }
    }

    fn tick(&mut self, host: &mut ServerHost, block: BlockRef) -> Result<()> {
        self.ticks += 1;
        if !self.ticks.is_multiple_of(TICKS_PER_THROW) {
            return Ok(());
        }
        let beside = [(1, 0), (-1, 0), (0, 1), (0, -1)]
            .map(|(x, z)| chest(host, block.space(), block.position().moved(x, 0, z)));
        let among =
            Vec::from_iter(beside.into_iter().flatten().chain([block]).map(|it| it.items()));
        let mut rng = roll(host, block, self.ticks)?;
        let traps = rng.u32(..THROWS_PER_TRAP) == 0;
        throw(host, &mut rng, &among, traps)
    }
}

/// Drives a cart on, and juggles between it and the chest under the rail.
struct SwapRail;

impl RailPart for SwapRail {
    fn behaviour(&self) -> RailBehaviour {
        let drive = Drive { acceleration: 32.0, below_speed: 9.0 };
        RailBehaviour { on: drive, off: drive, bends: false }
    }

    fn entered(&mut self, host: &mut ServerHost, passage: Passage, _: bool) -> Result<()> {
        let below = chest(host, Space::Level(passage.level), passage.position.moved(0, -1, 0));
        let below = below.ok_or("no chest")?;
        let salt = passage.cart.read(host)?.position.x.to_bits();
        let mut rng = roll(host, below, salt)?;
        let traps = rng.u32(..THROWS_PER_TRAP) == 0;
        throw(host, &mut rng, &[below.items(), passage.cart.items()], traps)
    }
}

/// The chests of every structure that is running.
fn aboard(host: &ServerHost) -> Result<Vec<Items>> {
    let mut found = Vec::new();
    for structure in LevelRef::named(host, "minecraft:overworld")?.structures(host)? {
        let Ok(cells) = structure.cells(host) else { continue };
        let chests = cells.iter().filter(|(_, state)| state.starts_with("minecraft:chest"));
        found.extend(chests.map(|(cell, _)| cell.items()));
    }
    Ok(found)
}

/// Juggles from one structure to another, and traps in two runs of three. Its word is a seed.
struct Trick;

impl CommandPart for Trick {
    fn run(&mut self, host: &mut ServerHost, words: &[String]) -> Result<String> {
        let seed = words.first().and_then(|it| it.parse().ok()).ok_or("no seed")?;
        let (mut rng, among) = (Rng::with_seed(seed), aboard(host)?);
        throw(host, &mut rng, &among, false)?;
        let traps = rng.u32(..3) > 0;
        throw(host, &mut rng, &among, traps).map(|()| "juggled".into())
    }
}

/// Really loses an item, to show that the count would notice.
struct Steal;

impl CommandPart for Steal {
    fn run(&mut self, host: &mut ServerHost, _: &[String]) -> Result<String> {
        for items in aboard(host)? {
            if let Some(stack) = items.slots(host)?.into_iter().flatten().next() {
                items.extract(host, &stack.item, 1)?;
                return Ok("stolen".into());
            }
        }
        Err("nothing to steal".into())
    }
}

/// Really leaks, to show that the watch on memory would notice.
struct Hoard(Vec<Vec<u8>>);

impl CommandPart for Hoard {
    fn run(&mut self, _: &mut ServerHost, _: &[String]) -> Result<String> {
        self.0.push(black_box(vec![1; 1 << 19]));
        Ok("hoarded".into())
    }
}
