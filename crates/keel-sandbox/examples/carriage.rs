//! Puts a deck on two carts, and drives it and a passenger round a corner until a block stops it.

use std::sync::Arc;

use keel_model::{Cell, Vec3};
use keel_residency::ChunkStatus;
use keel_sandbox::{Flat, Kind, Options, Sandbox, overworld};
use keel_server::{
    Assembly, Caller, CartOrder, End, NewCart, Selection,
    rails::{Control, RailKind, Side},
};
use keel_store::SimulatedDisk;
use keel_voxel::BlockPos;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = Options { threads: false, ..Options::with_terrain(Flat { surface: 65 }) };
    let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
    let (world, caller, at) = (overworld(), Caller::Game, BlockPos::new);
    sandbox.force(&world, at(0, 0, 0).chunk().into(), ChunkStatus::Ticking)?;

    let planks = Cell::new(sandbox.state("oak_planks")?);
    let deck = (2..=6).flat_map(|x| (1..=3).map(move |z| at(x, 66, z)));
    for pos in deck.chain([at(13, 66, 14)]) {
        sandbox.set_block(&world, pos, Some(planks.clone()))?;
    }
    let Sandbox { server, game, .. } = &mut sandbox;
    let east = (1..12).map(|x| (at(x, 65, 2), Side::East));
    let south = (3..16).map(|z| (at(12, 65, z), Side::South));
    // The rail between the two lines comes last, and so becomes a corner.
    for (pos, facing) in east.chain(south).chain([(at(12, 65, 2), Side::East)]) {
        server.lay_rail(game, caller, &world, pos, RailKind::Standard, facing)?;
    }
    for x in [3, 5] {
        let cart =
            NewCart::new(overworld(), at(x, 65, 2), "minecraft:minecart".parse()?, Side::East);
        server.add_cart(game, caller, &cart)?;
    }

    let deck = Assembly::new(overworld(), Selection::Box(at(2, 66, 1), at(6, 66, 3)));
    let carrier = server.assemble(game, caller, &deck)?;
    let bogies = server.carts_under(carrier)?;
    server.mount(game, caller, carrier, &bogies)?;
    server.order_cart(game, caller, bogies[0], CartOrder::Control(Control::Forward))?;
    let (mob, feet) = (Kind::Mob { wanders: false }, Vec3::new(4.5, 67.0, 2.5));
    let passenger = game.spawn(&world, mob, feet, Vec3::zeros())?;

    for tick in 1..=400 {
        if let Some(End::Blocked(hit)) = sandbox.tick()?.motions.pop().map(|motion| motion.end) {
            let feet = sandbox.game.entity(passenger).ok_or("the passenger is gone")?.1.feet();
            println!("the block at {} stops the carriage in tick {tick}", hit.obstacle_cell);
            println!("the passenger has ridden to ({:.1}, {:.1}, {:.1})", feet.x, feet.y, feet.z);
            return Ok(sandbox.close()?);
        }
    }
    Err("the carriage never reached the block".into())
}
