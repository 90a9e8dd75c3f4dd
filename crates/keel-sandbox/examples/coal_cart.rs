//! Sends a chest cart of coal down a line that is not loaded, through a power cut, to a buffer.

use std::sync::Arc;

use keel_adapters::{Reach, Stack};
use keel_model::Cell;
use keel_sandbox::{Flat, Options, Sandbox, overworld};
use keel_server::{
    Caller, CartOrder, Endpoint, NewCart,
    rails::{RailKind, Side},
};
use keel_store::SimulatedDisk;
use keel_voxel::BlockPos;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (disk, world, caller) = (SimulatedDisk::new(1), overworld(), Caller::Game);
    let options = Options { threads: false, ..Options::with_terrain(Flat { surface: 64 }) };
    let mut sandbox = Sandbox::open(Arc::new(disk.clone()), options.clone())?;

    let (at, stone) = (|x| BlockPos::new(x, 65, 0), Cell::new(sandbox.state("stone")?));
    for x in 0..60 {
        sandbox.set_block(&world, at(x).moved([0, -1, 0]), Some(stone.clone()))?;
        let Sandbox { server, game, .. } = &mut sandbox;
        server.lay_rail(game, caller, &world, at(x), RailKind::Standard, Side::East)?;
    }
    sandbox.set_block(&world, at(60), Some(stone))?;

    let Sandbox { server, game, .. } = &mut sandbox;
    let new = NewCart::new(world.clone(), at(0), "minecraft:chest_minecart".parse()?, Side::East);
    let cart = server.add_cart(game, caller, &new)?;
    let coal = Stack::new("minecraft:coal".parse()?, 64);
    server.insert_items(game, caller, &Endpoint::Cart(cart, Reach::All), &coal)?;
    server.order_cart(game, caller, cart, CartOrder::Speed(8.0))?;
    (0..150).try_for_each(|_| sandbox.tick().map(drop))?;
    println!("the power fails at x = {:.1}", sandbox.server.cart(cart)?.position().x);

    let mut sandbox = Sandbox::open(Arc::new(disk.power_cut()), options)?;
    println!("the cart goes on from x = {:.1}", sandbox.server.cart(cart)?.position().x);
    (0..200).try_for_each(|_| sandbox.tick().map(drop))?;
    let (x, items) = (sandbox.server.cart(cart)?.position().x, sandbox.census()?.total());
    let chunks = sandbox.game.dimension(&world)?.loaded_chunks().len();
    println!("it stops at x = {x:.1} with {items} items, and {chunks} chunks are loaded");
    assert_eq!((x, items, chunks), (59.5, 64, 0));
    Ok(sandbox.close()?)
}
