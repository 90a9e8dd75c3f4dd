//! Stage 3: a client follows the raft, over a link that loses every third message.

use std::sync::Arc;

use anyhow::{Context, Result};
use keel_server::Caller;
use keel_server::store::SimulatedDisk;
use keel_tracking::model::{Limits, Step, Vec3};
use keel_tracking::voxel::Registry;
use keel_tracking::{Client, ClientConfig, ClientId, Config, Event, Tracker, Viewpoint};
use punt::{content::Tiles, feed, game::Game};

fn main() -> Result<()> {
    let (mut game, mut server) = Game::open(Arc::new(SimulatedDisk::new(1)))?;
    server.keep_changes(true)?;
    let (mut tracker, player) = (Tracker::new(Config::default())?, ClientId(1));
    tracker.connect(player);
    tracker.set_viewpoint(player, Some(Viewpoint::new(game.dimension.clone(), Vec3::zeros())))?;

    let (mut client, tiles) = (Client::new(ClientConfig::default())?, Tiles::default());
    let raft = game.launch_raft(&mut server)?;
    let east = Step::new(Vec3::new(0.125, 0.0, 0.0), Vec3::zeros(), &Limits::DEFAULT)?;
    let mut sent = 0;
    for tick in 0..100 {
        if tick < 60 {
            server.drive(&game, Caller::Game, raft, east)?;
        }
        game.tick(&mut server)?;

        for message in client.tick() {
            tracker.receive(player, &message)?;
        }
        for (_player, message) in feed::messages(&mut server, &*game.tiles, &mut tracker)? {
            sent += 1;
            if sent % 3 == 0 {
                continue; // Lost on the way.
            }
            for event in client.receive(&message, |name| tiles.state(name))? {
                if let Event::Shown(uuid) = event {
                    println!("The client sees {uuid} in tick {tick}.");
                }
            }
        }
    }

    let replica = client.carrier(raft.uuid).context("the raft never reached the client")?;
    println!("It has the raft at rest at x = {}.", replica.pose().translation().x);
    assert_eq!((replica.cell_count(), replica.pose()), (9, server.carrier(raft)?.pose()));
    assert_eq!(replica.pose().translation().x, 15.5);
    Ok(())
}
