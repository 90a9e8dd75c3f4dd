//! Plays with no window: a script presses the keys that assemble a plank and set it under way.
//! To play by hand, give the session to `keel_client::play`.

use std::sync::Arc;

use keel_client::{Input, KeyCode, Scenery, Session, Settings};
use keel_model::Cell;
use keel_sandbox::{
    Options, Sandbox,
    net::{Client, ClientOptions, Hub, HubOptions, Mode, Secret, Service, TICK},
    overworld,
};
use keel_store::SimulatedDisk;
use keel_voxel::BlockPos;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sea = Options::with_terrain(Scenery { has_sea: true, clearing: 64.0 });
    let mut sandbox =
        Sandbox::open(Arc::new(SimulatedDisk::new(1)), Options { view_chunks: 1, ..sea })?;
    let (pos, plank) = (BlockPos::new(0, Scenery::LEVEL, 0), sandbox.state("oak_planks")?);
    sandbox.set_block(&overworld(), pos, Some(Cell::new(plank)))?;
    let hub = Hub::new(sandbox, HubOptions::default())?;
    let (mut service, connection) = Service::start(hub, Mode::Integrated)?;

    let client = Client::new(ClientOptions::new("Deckhand", Secret::random()?))?;
    let settings = Settings { radius_chunks: 1, corners: Some([pos; 2]), ..Settings::default() };
    let mut session = Session::new(client, connection.ok_or("a host has a connection")?, settings)?;
    for key in [KeyCode::F3, KeyCode::KeyR, KeyCode::KeyH, KeyCode::KeyW, KeyCode::KeyA] {
        session.input(Input::Press(key));
        session.input(Input::Release(key));
        for _ in 0..40 {
            session.advance(TICK)?;
            service.tick().report?;
        }
        println!("after {key:?}: {}", session.diagnostics().unwrap_or_default());
    }
    Ok(())
}
