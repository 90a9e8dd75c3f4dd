//! What tracking costs in bytes, and in the server's time.

mod loopback;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use keel_builds::{BlockTable, OutputFormat};
use keel_model::{Carrier, Identity, Limits, Pose, Step, Uuid, Vec3};
use keel_tracking::{
    ClientConfig, ClientId, Config, POSE_TOLERANCE, Viewpoint,
    rig::{Conditions, Fleet, Rig, difference},
};
use keel_voxel::Registry;

use super::{
    Subject,
    report::{Report, Row},
};

const SUITE: &str = "tracking";
const POSE_TICKS: u32 = 2000;
const MAX_POSE_BYTES: f64 = 24.0;
const FLEET: u128 = 1000;
const TICKS_PER_ROUND: u32 = 8;

/// Carriers, and clients that see them all.
struct Harbour {
    fleet: Fleet<BlockTable>,
    rig: Rig,
    ticks: u32,
}

/// One tick of the tracker, reports included.
struct Cost {
    time: Duration,
    bytes: usize,
}

impl Harbour {
    /// A lone carrier is the build. Once a snapshot is out, cells cost nothing, so those of a fleet
    /// have just its first and last, which spares the clients' memory.
    fn new(Subject { build, table }: &Subject, carriers: u128, clients: u64) -> Result<Self> {
        let mut harbour = Self {
            fleet: Fleet::new(table.clone()),
            rig: Rig::new(Config { bytes_per_tick: 1 << 20, ..Config::default() }, 1)?,
            ticks: 0,
        };
        let dimension: keel_voxel::Key = "keel:bench".parse()?;
        let ends = [build.cells().next(), build.cells().skip(1).last()];
        let ends = ends.iter().flatten().map(|it| (it.pos, keel_model::Cell::new(it.state)));
        for n in 0..carriers {
            let uuid = Uuid::from_u128(n);
            let identity = Identity { uuid, generation: 1, dimension: dimension.clone() };
            let pose = Pose::at(Vec3::new((n % 32) as f64 * 30.0, 64.0, (n / 32) as f64 * 30.0))?;
            harbour.fleet.insert(if carriers == 1 {
                build.to_carrier(identity, pose, table)?.0
            } else {
                Carrier::new(identity, pose, ends.clone(), &Limits::HARD_CAPS, table)?
            });
            harbour.rig.tracker.carrier_changed(uuid);
        }
        let at = Viewpoint { dimension, position: Vec3::zeros(), range_blocks: 4096.0 };
        for id in (0..clients).map(ClientId) {
            harbour.rig.connect(id, ClientConfig::default(), at.clone(), Conditions::default())?;
        }
        Ok(harbour)
    }

    /// Moves every carrier that has a step, and delivers all that comes of it.
    fn tick(&mut self, mut step: impl FnMut(f64) -> Result<Option<Step>>) -> Result<Cost> {
        let Self { fleet, rig: Rig { tracker, seats, .. }, ticks } = self;
        *ticks += 1;
        let mut moved = Vec::new();
        for (n, (&uuid, carrier)) in fleet.carriers.iter_mut().enumerate() {
            if let Some(step) = step(f64::from(*ticks) + 17.0 * n as f64)? {
                carrier.advance(&step, 1.0)?;
                moved.push(uuid);
            }
        }
        let replies = Vec::from_iter(seats.iter_mut().map(|(&id, seat)| (id, seat.client.tick())));

        let start = Instant::now();
        for (id, messages) in &replies {
            messages.iter().try_for_each(|message| tracker.receive(*id, message).map(drop))?;
        }
        moved.iter().for_each(|&uuid| tracker.carrier_changed(uuid));
        let messages = tracker.tick(fleet);
        let time = start.elapsed();

        for (id, message) in &messages {
            let seat = seats.get_mut(id).context("a message for no client")?;
            seat.client.receive(message, |name| fleet.registry.state(name))?;
        }
        Ok(Cost { time, bytes: messages.iter().map(|(_, message)| message.len()).sum() })
    }

    /// Stops every carrier, and checks that every client then has each one exactly.
    fn come_to_rest(&mut self) -> Result<()> {
        ensure!(self.rig.settle(&self.fleet, 1000)?, "the tracker never fell quiet");
        for seat in self.rig.seats.values() {
            ensure!(seat.client.carriers().count() == self.fleet.carriers.len(), "one is missing");
            if let Some(fault) = seat.client.carriers().find_map(|it| difference(it, &self.fleet)) {
                bail!(fault);
            }
        }
        Ok(())
    }

    /// How far the first client has the worst corner of the first carrier's bounds.
    fn error(&self, size: [i32; 3]) -> Result<f64> {
        let seen = self.rig.seats[&ClientId(0)].client.carrier(Uuid::nil()).context("not shown")?;
        let poses = [seen.pose(), self.fleet.carriers[&Uuid::nil()].pose()];
        let errors = (0..8).map(|bits| {
            let corner = Vec3::from_fn(|axis, _| f64::from(size[axis] * (bits >> axis & 1)));
            (poses[0].world_from_local(corner) - poses[1].world_from_local(corner)).norm()
        });
        Ok(errors.fold(0.0, f64::max))
    }
}

/// Changes speed and heading all the time, while it heaves, pitches and rolls.
fn sailing(tick: f64) -> Result<Option<Step>> {
    let wave = |period: f64| (tick * std::f64::consts::TAU / period).sin();
    let stride = Vec3::new(0.7 * wave(400.0), 0.05 * wave(60.0), 0.7 * wave(290.0));
    let degrees = Vec3::new(0.3 * wave(70.0), 2.0 * wave(170.0), 0.5 * wave(50.0));
    Ok(Some(Step::new(stride, degrees.map(f64::to_radians), &Limits::DEFAULT)?))
}

fn median_ns(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_nanos() as f64
}

fn one_voyage(
    subject: &Subject,
    case: &'static str,
    mut step: impl FnMut(f64) -> Result<Option<Step>>,
) -> Result<Row> {
    let mut harbour = Harbour::new(subject, 1, 1)?;
    harbour.come_to_rest()?;
    let (mut times, mut bytes, mut most, mut worst) = (Vec::new(), 0, 0, 0f64);
    for _ in 0..POSE_TICKS {
        let cost = harbour.tick(&mut step)?;
        times.push(cost.time);
        (bytes, most) = (bytes + cost.bytes, most.max(cost.bytes));
        worst = worst.max(harbour.error(subject.build.size())?);
    }
    harbour.come_to_rest()?;
    let bytes = bytes as f64 / f64::from(POSE_TICKS);
    ensure!(worst <= POSE_TOLERANCE, "{case}: a corner was {worst} blocks off");
    ensure!(bytes <= MAX_POSE_BYTES, "{case}: {bytes} bytes a tick");
    let note = format!("{bytes:.1} bytes a tick, at most {most}; within {worst:.5} blocks");
    Ok(Row { bytes: Some(bytes), note, ..Row::alone(SUITE, case, median_ns(times)) })
}

/// The median tick of a moving fleet with each number of clients. They take turns.
fn crowds<const N: usize>(subject: &Subject, clients: [u64; N], rounds: u32) -> Result<[f64; N]> {
    let mut crowds = Vec::new();
    for clients in clients {
        let mut harbour = Harbour::new(subject, FLEET, clients)?;
        harbour.come_to_rest()?;
        crowds.push((harbour, Vec::new()));
    }
    for _ in 0..rounds {
        for (harbour, times) in &mut crowds {
            for _ in 0..TICKS_PER_ROUND {
                times.push(harbour.tick(sailing)?.time);
                let now = harbour.rig.tracker.now();
                let seats = harbour.rig.seats.values();
                let mut last = seats.map(|seat| seat.client.carrier(Uuid::from_u128(FLEET - 1)));
                ensure!(last.all(|it| it.is_some_and(|it| it.pose_tick() == now)), "one is behind");
            }
        }
    }
    crowds.iter_mut().try_for_each(|(harbour, _)| harbour.come_to_rest())?;
    Ok(std::array::from_fn(|at| median_ns(crowds[at].1.clone())))
}

pub(super) fn run(subject: &Subject, seed: u64, report: &mut Report) -> Result<()> {
    report.case("pose", |_| one_voyage(subject, "pose", sailing))?;

    report.case("pose-erratic", |_| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut direction = || Vec3::from_fn(|_, _| random.f64() - 0.5).normalize();
        one_voyage(subject, "pose-erratic", |_| {
            Ok(Some(Step::new(direction(), direction() * 5f64.to_radians(), &Limits::DEFAULT)?))
        })
    })?;

    report.case("parked", |rounds| {
        let mut harbour = Harbour::new(subject, FLEET, 1)?;
        harbour.tick(sailing)?;
        harbour.come_to_rest()?;
        let costs = (0..rounds * TICKS_PER_ROUND).map(|_| harbour.tick(|_| Ok(None)));
        let costs = costs.collect::<Result<Vec<_>>>()?;
        let bytes: usize = costs.iter().map(|cost| cost.bytes).sum();
        ensure!(bytes == 0, "parked carriers cost {bytes} bytes");
        let time = median_ns(costs.iter().map(|cost| cost.time).collect());
        let note = format!("{FLEET} carriers, {bytes} bytes");
        Ok(Row { bytes: Some(bytes as f64), note, ..Row::alone(SUITE, "parked", time) })
    })?;

    report.case("snapshot", |rounds| {
        let (mut times, mut bytes) = (Vec::new(), 0);
        for _ in 0..rounds {
            let mut harbour = Harbour::new(subject, 1, 1)?;
            let cost = harbour.tick(|_| Ok(None))?;
            harbour.come_to_rest()?;
            times.push(cost.time);
            bytes = cost.bytes + harbour.rig.seats[&ClientId(0)].down.bytes_sent;
        }
        let schem = subject.build.write(OutputFormat::Sponge, &subject.table)?.len();
        let bare = subject.build.cells().map(|cell| keel_builds::Cell { payload: None, ..cell });
        let bare = keel_builds::Build::new(bare, &subject.table)?;
        let bare = bare.write(OutputFormat::Sponge, &subject.table)?.len();
        let note =
            format!("{bytes} bytes to join; its .schem has {schem}, or {bare} without payloads");
        let (bytes, peer_bytes) = (Some(bytes as f64), Some(bare as f64));
        Ok(Row { bytes, peer_bytes, note, ..Row::alone(SUITE, "snapshot", median_ns(times)) })
    })?;

    report.case("clients", |rounds| {
        let [one, hundred] = crowds(subject, [1, 100], rounds)?;
        let note = format!("{FLEET} moving carriers; 100 clients cost {:.1}× one", hundred / one);
        Ok(Row { note, ..Row::alone(SUITE, "clients", hundred).beside("one client", one) })
    })?;

    report.case("crowd", |rounds| {
        let [time] = crowds(subject, [200], rounds)?;
        let note = format!("{FLEET} moving carriers and 200 clients, without sockets");
        Ok(Row { note, ..Row::alone(SUITE, "crowd", time) })
    })?;

    report.case("loopback", loopback::run)
}
