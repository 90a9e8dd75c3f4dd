//! The whole dedicated server, with real clients on real sockets.

use std::{
    net::Ipv4Addr,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use keel_model::{Cell, Limits, Step, Uuid, Vec3};
use keel_residency::{ChunkStatus, Place};
use keel_sandbox::{
    Flat, Options, Sandbox,
    net::{Client, ClientOptions, Connection, Controls, Hub, HubOptions, Mode, Secret, Service},
    overworld,
};
use keel_server::{Assembly, Caller, CarrierId, End, Selection};
use keel_store::SimulatedDisk;
use keel_voxel::{BlockPos, ChunkArea};

use super::{FLEET, SUITE, TICKS_PER_ROUND, median_ns};
use crate::report::Row;

const CLIENTS: usize = 200;
/// Rafts of 5 by 5 blocks lie in rows of 32, so far apart.
const BERTH: i32 = 14;
const WALKING: Controls =
    Controls { forward: 1, strafe: 0, jump: false, sprint: false, turn_degrees: 18.0 };

struct Port {
    service: Service,
    carriers: Vec<CarrierId>,
}

struct Crowd(Vec<(Client, Connection)>);

impl Port {
    fn new() -> Result<(Self, Crowd)> {
        let (options, key) = (Options::with_terrain(Flat { surface: 64 }), overworld());
        let table = options.table.clone();
        let mut sandbox = Sandbox::open(Arc::new(SimulatedDisk::new(1)), options)?;
        let planks = Cell::new(sandbox.state("oak_planks")?);
        let [min, max] = [-16, 33 * BERTH].map(|it| BlockPos::new(it, 0, it).chunk());
        sandbox.force(&key, ChunkArea { min, max }, ChunkStatus::Ticking)?;
        let mut carriers = Vec::new();
        for index in 0..FLEET as i32 {
            let corner = BlockPos::new(index / 32 * BERTH, 65, index % 32 * BERTH);
            for cell in 0..25 {
                sandbox.set_block(
                    &key,
                    corner.moved([cell / 5, 0, cell % 5]),
                    Some(planks.clone()),
                )?;
            }
            let raft = Assembly::new(key.clone(), Selection::Box(corner, corner.moved([4, 0, 4])));
            carriers.push(sandbox.server.assemble(&mut sandbox.game, Caller::Game, &raft)?);
        }
        let place = Place { dimension: key.clone(), area: ChunkArea { min, max } };
        sandbox.server.watch(Uuid::nil(), Some(place));
        sandbox.save()?;

        let hub = Hub::new(sandbox, HubOptions { range_blocks: 1024.0, ..HubOptions::default() })?;
        let (service, _) = Service::start(hub, Mode::Dedicated((Ipv4Addr::LOCALHOST, 0).into()))?;
        let address = service.address().context("it does not listen")?;
        let (mut port, mut crowd) = (Self { service, carriers }, Crowd(Vec::new()));
        for index in 0..CLIENTS {
            let (secret, sandbox) = (Secret([index as u8; 32]), &mut port.service.hub.sandbox);
            let raft = sandbox.server.carrier(port.carriers[index * FLEET as usize / CLIENTS])?;
            sandbox.join(
                secret.player(),
                &key,
                raft.pose().world_from_local(Vec3::new(1.0, 1.0, 0.5)),
            )?;
            let options = ClientOptions::with_table(&index.to_string(), secret, table.clone());
            crowd.0.push((Client::new(options)?, Connection::open(address)?));
            port.service.receive();
        }
        port.settle(&mut crowd)?;
        Ok((port, crowd))
    }

    /// Asks each raft for a step on a circle of radius 2, and ticks.
    fn sail(&mut self) -> Result<Duration> {
        let (began, Sandbox { server, game, .. }) = (Instant::now(), &mut self.service.hub.sandbox);
        for (index, &id) in self.carriers.iter().enumerate() {
            let turn = (3.0 + (index % 5) as f64 * 0.5).to_radians();
            let ahead = server.carrier(id)?.pose().rotation().matrix() * Vec3::x() * (2.0 * turn);
            server.drive(
                game,
                Caller::Game,
                id,
                Step::new(ahead, Vec3::y() * turn, &Limits::DEFAULT)?,
            )?;
        }
        let round = self.service.tick();
        let (time, motions) = (began.elapsed(), round.report?.motions);
        ensure!(round.ended.is_empty(), "clients were dropped: {:?}", round.ended);
        let stopped = motions.iter().find(|motion| motion.end != End::Clear);
        ensure!(
            motions.len() == self.carriers.len() && stopped.is_none(),
            "one stopped: {stopped:?}"
        );
        Ok(time)
    }

    /// Ticks at rest until every client stands on a deck, and has every raft exactly.
    fn settle(&mut self, crowd: &mut Crowd) -> Result<()> {
        let is_settled = |port: &Self, client: &Client| {
            let is_exact = |&id: &CarrierId| {
                let real = port.service.hub.sandbox.server.carrier(id).ok();
                real.zip(client.tracking().carrier(id.uuid)).is_some_and(|(real, seen)| {
                    (real.revision(), real.pose(), real.cell_count())
                        == (seen.revision(), seen.pose(), seen.cell_count())
                })
            };
            client.is_ready()
                && client.course().is_some_and(|course| course.actor.berth.is_some())
                && port.carriers.iter().all(is_exact)
        };
        for _ in 0..40 {
            for _ in 0..10 {
                crowd.tick(Controls::default())?;
                self.service.tick().report?;
            }
            if crowd.0.iter().all(|(client, _)| is_settled(self, client)) {
                return Ok(());
            }
        }
        bail!("a client is off its deck, or differs from the server")
    }
}

impl Crowd {
    fn tick(&mut self, controls: Controls) -> Result<Duration> {
        let began = Instant::now();
        self.0
            .iter_mut()
            .try_for_each(|(client, link)| client.exchange(link, controls).map(drop))?;
        Ok(began.elapsed())
    }

    /// How many ticks old the stalest pose of any client is.
    fn staleness(&self) -> u64 {
        let ages = self.0.iter().flat_map(|(client, _)| {
            let now = client.tracking().server_tick();
            client.tracking().carriers().map(move |replica| now - replica.pose_tick())
        });
        ages.max().unwrap_or(u64::MAX)
    }
}

pub(super) fn run(rounds: u32) -> Result<Row> {
    let (mut port, mut crowd) = Port::new()?;
    let [mut alone, mut beside, mut clients] = [const { Vec::new() }; 3];
    for _ in 0..TICKS_PER_ROUND {
        crowd.tick(WALKING)?;
        port.sail()?;
    }
    for _ in 0..rounds {
        for _ in 0..TICKS_PER_ROUND {
            clients.push(crowd.tick(WALKING)?);
            alone.push(port.sail()?);
        }
        ensure!(crowd.staleness() <= 1, "a pose is {} ticks old", crowd.staleness());
        for _ in 0..TICKS_PER_ROUND {
            beside.push(thread::scope(|scope| {
                let clients = scope.spawn(|| crowd.tick(WALKING));
                let time = port.sail();
                clients.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(time)
            })?);
        }
    }
    port.settle(&mut crowd)?;
    let disputes: u64 = port.service.hub.members().map(|member| member.disputes).sum();
    alone.sort_unstable();
    let note = format!(
        "{FLEET} moving carriers and {CLIENTS} walking clients over TCP; 99th percentile {:.1} ms; \
         median {:.1} ms while the clients run, which takes them {:.1} ms; {disputes} disputes",
        alone[alone.len() * 99 / 100].as_secs_f64() * 1e3,
        median_ns(beside) / 1e6,
        median_ns(clients) / 1e6,
    );
    Ok(Row { note, ..Row::alone(SUITE, "loopback", median_ns(alone)) })
}
