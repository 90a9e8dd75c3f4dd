//! Stage 2: the server lifts planks out of the world, sails them, and sets them down turned. The
//! power is cut on the way, and there are still nine planks.

use std::sync::Arc;

use anyhow::Result;
use keel_server::model::{Limits, Step, Vec3};
use keel_server::store::SimulatedDisk;
use keel_server::{Caller, End, docking_step};
use punt::{game::Game, pond::Tile, saves};

fn main() -> Result<()> {
    // A real game opens `Folder::new(path)`.
    let disk = SimulatedDisk::new(1);
    let (mut game, mut server) = Game::open(Arc::new(disk.clone()))?;
    let raft = game.launch_raft(&mut server)?;

    let east = Step::new(Vec3::new(0.375, 0.0, 0.0), Vec3::zeros(), &Limits::DEFAULT)?;
    let hit = loop {
        server.drive(&game, Caller::Game, raft, east)?;
        match game.tick(&mut server)?.motions.remove(0).end {
            End::Clear => {}
            End::Blocked(hit) => break hit,
            end => anyhow::bail!("the raft stopped: {end:?}"),
        }
    };
    let sailor = game.pond.sailors[0].walker.feet;
    println!("The raft meets {:?}, with its sailor at x = {}.", hit.obstacle_cell, sailor.x);
    assert_eq!(sailor, Vec3::new(18.5, 2.0, 8.5));

    // The store has the raft. No chunk has reached its file.
    server.save(&mut game)?;
    let disk = disk.power_cut();
    let (mut game, mut server) = Game::open(Arc::new(disk.clone()))?;
    assert_eq!((server.carriers(), game.pond.count(Tile::Plank)), (vec![raft], 0));

    // Carriers start dormant, and a tick loads those that are watched.
    game.tick(&mut server)?;

    // Back off while turning by 80°, and let docking find the nearest quarter turn.
    let turn = Vec3::y() * 5_f64.to_radians();
    let astern = Step::new(Vec3::new(-0.3, 0.0, 0.0), turn, &Limits::DEFAULT)?;
    for _ in 0..16 {
        server.drive(&game, Caller::Game, raft, astern)?;
        game.tick(&mut server)?;
    }
    while let Some(step) = docking_step(server.carrier(raft)?, &Limits::DEFAULT)? {
        server.drive(&game, Caller::Game, raft, step)?;
        game.tick(&mut server)?;
    }
    server.disassemble(&mut game, Caller::Game, raft)?;

    server.save(&mut game)?;
    saves::save(&mut game, server.store_mut())?;
    let (game, server) = Game::open(Arc::new(disk.power_cut()))?;
    println!("After two power cuts, the pond has {} planks.", game.pond.count(Tile::Plank));
    assert_eq!((server.carriers(), game.pond.count(Tile::Plank)), (vec![], 9));
    Ok(())
}
