//! A host assembles a raft and sails it in a circle, while a guest who joined over TCP walks on
//! its deck.

use std::sync::Arc;

use keel_model::{Cell, Vec3};
use keel_sandbox::{
    Flat, Options, Sandbox,
    net::{
        Client, ClientOptions, Connection, Controls, Event, Helm, Hub, HubOptions, Mode, Reply,
        Request, Secret, Service,
    },
    overworld,
};
use keel_server::Selection;
use keel_store::SimulatedDisk;
use keel_voxel::BlockPos;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let options = Options::with_terrain(Flat { surface: 64 });
    let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
    let planks = Cell::new(sandbox.state("oak_planks")?);
    for index in 0..17 * 17 {
        let pos = BlockPos::new(index / 17 - 8, 70, index % 17 - 8);
        sandbox.set_block(&overworld(), pos, Some(planks.clone()))?;
    }

    let hub = Hub::new(sandbox, HubOptions::default())?;
    let (mut service, local) = Service::start(hub, Mode::Lan("127.0.0.1:0".parse()?))?;
    let (mut local, address) = local.zip(service.address()).ok_or("a LAN has both")?;
    let mut remote = Connection::open(address)?;
    let mut host = Client::new(ClientOptions::new("Host", Secret::random()?))?;
    let mut guest = Client::new(ClientOptions::new("Guest", Secret::random()?))?;

    // A real game calls `Service::spawn`, and each client's `exchange` 20 times a second.
    for tick in 0..200 {
        if tick == 20 {
            let from = BlockPos::new(0, 70, 0);
            host.request(Request::assemble(Selection::Flood { from, diagonals: false }))?;
        }
        for event in host.exchange(&mut local, Controls::default())? {
            if let Event::Answer(_, answer) = event
                && let Reply::Assembled(raft) = answer?
            {
                let helm = Helm { velocity: Vec3::x(), turn_degrees: 2.0, ..Helm::default() };
                host.request(Request::Steer(raft, helm))?;
                guest.request(Request::Destroy(raft))?;
            }
        }
        let in_circles = Controls { forward: 1, turn_degrees: 9.0, ..Controls::default() };
        for event in guest.exchange(&mut remote, in_circles)? {
            if let Event::Answer(_, Err(refusal)) = event {
                println!("the guest may not destroy the raft: {refusal}");
            }
        }
        service.tick().report?;
    }

    let actor = guest.course().ok_or("the guest never joined")?.actor;
    let local = actor.berth.ok_or("the guest fell off")?.local;
    println!("the guest is at {:.2?}, which is {local:.2?} on the deck", actor.walker.feet);
    Ok(service.stop("the voyage is over").close()?)
}
