//! An islet with a loop of track to ride, south of a new world's ship.

use anyhow::Result;
use keel_builds::{BlockTable, Build, Cell};
use keel_client::Scenery;
use keel_sandbox::{Sandbox, overworld};
use keel_server::{Caller, NewCart, rails::Side};
use keel_voxel::BlockPos;

/// From above, with north at the top. The lever `L` sends a cart that goes anticlockwise down the
/// middle.
const PLAN: [&str; 11] = [
    "  ...........  ",
    " .......L..... ",
    "..┌/=\\──┬───┐..",
    "..│.....│...│..",
    "..│.....│...!..",
    "..│.....│...!..",
    "..│.....│...│..",
    "..│.....│...│..",
    "..└─────┴───┘..",
    " ............. ",
    "  ...........  ",
];
/// Of the plan's first column and row, at the height of the track.
const CORNER: BlockPos = BlockPos::new(-7, Scenery::LEVEL + 1, NORTH_SHORE);
/// The lowest Z of the islet. Keel's own ship, turning where it was launched, stays clear of it.
pub(super) const NORTH_SHORE: i32 = 34;
const DEPTH: i32 = 9;

/// What stands in a place of the plan, from the ground up.
fn column(sign: char) -> &'static [&'static str] {
    const GRASS: &str = "grass_block";
    const BED: &str = "stone";
    match sign {
        '.' => &[GRASS],
        'L' => &[BED, "lever[face=floor]"],
        '─' => &[BED, "rail[shape=east_west]"],
        '│' => &[BED, "rail[shape=north_south]"],
        '┌' => &[BED, "rail[shape=south_east]"],
        '┐' => &[BED, "rail[shape=south_west]"],
        '└' => &[BED, "rail[shape=north_east]"],
        '┘' => &[BED, "rail[shape=north_west]"],
        '/' => &[BED, "rail[shape=ascending_east]"],
        '=' => &[BED, BED, "rail[shape=east_west]"],
        '\\' => &[BED, "rail[shape=ascending_west]"],
        '!' => &["redstone_block", "powered_rail[shape=north_south,powered=true]"],
        '┬' => {
            &[BED, "keel:junction_rail[east=true,north=false,powered=false,south=true,west=true]"]
        }
        '┴' => {
            &[BED, "keel:junction_rail[east=true,north=true,powered=false,south=false,west=true]"]
        }
        _ => &[],
    }
}

pub(super) fn raise(sandbox: &mut Sandbox) -> Result<()> {
    let (mut table, mut cells) = (BlockTable::vanilla(), Vec::new());
    for (z, row) in (0..).zip(PLAN) {
        for (x, sign) in (0..).zip(row.chars()).filter(|&(_, sign)| sign != ' ') {
            let names = ["sandstone"; DEPTH as usize - 1].iter().chain(column(sign));
            for (y, name) in (0..).zip(names) {
                let (pos, state) = (BlockPos::new(x, y, z), table.intern(name)?);
                cells.push(Cell { pos, state, payload: None });
            }
        }
    }
    let build = Build::new(cells, &table)?;
    sandbox.paste(&build, &table, &overworld(), CORNER.moved([0, -DEPTH, 0]))?;
    let start = CORNER.moved([5, 0, 8]);
    let cart = NewCart::new(overworld(), start, "minecraft:minecart".parse()?, Side::East);
    sandbox.server.add_cart(&mut sandbox.game, Caller::Game, &cart)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use keel_sandbox::Options;
    use keel_server::CartOrder;
    use keel_store::SimulatedDisk;

    use super::*;

    #[test]
    fn the_cart_keeps_running_over_the_hump_until_the_lever_sends_it_the_short_way() {
        let scenery = Scenery { has_sea: true, clearing: 40.0 };
        let disk = Arc::new(SimulatedDisk::new(1));
        let mut sandbox = Sandbox::open(disk, Options::with_terrain(scenery)).unwrap();
        raise(&mut sandbox).unwrap();
        let (cart, lever) = (sandbox.server.carts()[0], CORNER.moved([8, 0, 1]));
        let push = CartOrder::Speed(3.0);
        sandbox.server.order_cart(&mut sandbox.game, Caller::Game, cart, push).unwrap();
        let climbs = |sandbox: &mut Sandbox, ticks| {
            let heights = (0..ticks).map(|_| {
                sandbox.tick().unwrap();
                let cart = sandbox.server.cart(cart).unwrap();
                assert!(cart.state.speed > 0.0, "{cart:?}");
                cart.state.rail.expect("it stays on the track").y
            });
            heights.max() > Some(CORNER.y)
        };
        assert!(climbs(&mut sandbox, 300) && climbs(&mut sandbox, 300));
        sandbox.block(&overworld(), lever).unwrap();
        assert_eq!(sandbox.game.use_block(&overworld(), lever), Ok(true));
        climbs(&mut sandbox, 100);
        assert!(!climbs(&mut sandbox, 300));
    }
}
