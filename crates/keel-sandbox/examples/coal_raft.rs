//! Lifts a raft with a chest of coal, sails it east, loses power, and sets it down where it was
//! last saved.

use std::sync::Arc;

use keel_adapters::{Holdings, Stack};
use keel_model::{Cell, Limits, Step, Vec3};
use keel_residency::ChunkStatus;
use keel_sandbox::{Flat, Options, Sandbox, overworld};
use keel_server::{Assembly, Caller, Selection};
use keel_store::SimulatedDisk;
use keel_voxel::BlockPos;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A real world takes a `keel_store::Folder`, and keeps its threads.
    let disk = SimulatedDisk::new(1);
    let options = Options { threads: false, ..Options::with_terrain(Flat { surface: 64 }) };
    let mut sandbox = Sandbox::open(Arc::new(disk.clone()), options.clone())?;

    let (deck, chest) = (BlockPos::new(8, 70, 8), BlockPos::new(8, 71, 8));
    sandbox.force(&overworld(), deck.chunk().into(), ChunkStatus::Ticking)?;
    let [planks, wood] = [sandbox.state("oak_planks")?, sandbox.state("chest")?];
    let coal = Stack::new("minecraft:coal".parse()?, 64);
    let holdings = Holdings { items: [(0, coal)].into(), ..Holdings::default() };
    let payload = Some(sandbox.game.catalog().payload(wood, &holdings)?);
    sandbox.set_block(&overworld(), deck, Some(Cell::new(planks)))?;
    sandbox.set_block(&overworld(), chest, Some(Cell { payload, ..Cell::new(wood) }))?;

    let assembly = Assembly::new(overworld(), Selection::Box(deck, chest));
    let raft = sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly)?;
    let east = Step::new(Vec3::x(), Vec3::zeros(), &Limits::DEFAULT)?;
    for _ in 0..150 {
        sandbox.server.drive(&sandbox.game, Caller::Game, raft, east)?;
        sandbox.tick()?;
    }
    println!("the power fails at x = {}", sandbox.server.carrier(raft)?.pose().translation().x);

    let mut sandbox = Sandbox::open(Arc::new(disk.power_cut()), options)?;
    // It starts dormant, and it and its chunks arrive in the next ticks.
    sandbox.server.wake(raft);
    for _ in 0..3 {
        sandbox.tick()?;
    }
    let landing = sandbox.server.disassemble(&mut sandbox.game, Caller::Game, raft)?;
    let (place, items) = (landing.block(BlockPos::new(0, 0, 0)), sandbox.census()?.total());
    println!("the raft lands at {place}, and the world has {items} items");
    assert_eq!(items, 64);
    Ok(sandbox.close()?)
}
