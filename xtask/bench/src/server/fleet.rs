//! Whole ticks of a fleet that circles over rough ground, with riders walking on every deck.

mod harbour;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use keel_contact::Gait;
use keel_model::{Pose, Vec3};
use keel_server::Counters;

use super::SUITE;
use crate::{
    parry::{self, Boxes, Motion},
    rapier::{Character, Deck},
    report::{Report, Row},
    timing::race_parts,
};
use harbour::{Harbour, RIDERS, step_of, wish_of};

const CARRIERS: usize = 1000;
/// The carriers have been right round their circles by then, so the terrain is cached.
const WARMING_TICKS: usize = 130;
const COMPARED_TICKS: usize = 20;

pub(super) fn run(report: &mut Report) -> Result<()> {
    report.case("fleet", beside_peer)?;
    report.case("fleet-threads", |rounds| {
        let (mut one, mut two) = (warm(CARRIERS, 1)?, warm(CARRIERS, 2)?);
        ensure!(
            one.poses()? == two.poses()? && one.feet()? == two.feet()?,
            "the threads changed the result"
        );
        let [one_ns, two_ns] =
            race_parts(rounds, [&mut || timed(&mut one), &mut || timed(&mut two)])?;
        Ok(Row::alone(SUITE, "fleet-threads", two_ns).beside("Keel on one thread", one_ns))
    })?;
    report.case("fleet-growth", |rounds| {
        let (mut small, mut large) = (warm(CARRIERS, 1)?, warm(10 * CARRIERS, 1)?);
        let [small_ns, large_ns] =
            race_parts(rounds, [&mut || timed(&mut small), &mut || timed(&mut large)])?;
        let fit = 50e6 / large_ns * (10 * CARRIERS) as f64;
        let note = format!(
            "ten times the carriers cost {:.1}×; {fit:.0} fit in 50 ms",
            large_ns / small_ns
        );
        Ok(Row { note, ..Row::alone(SUITE, "fleet-growth", large_ns) })
    })?;
    report.case("parked", |rounds| {
        let mut harbour = Harbour::new(10 * CARRIERS, 1)?;
        let mut tick = || {
            let (start, sandbox) = (Instant::now(), &mut harbour.sandbox);
            let counters = sandbox.server.tick(&mut sandbox.game)?.counters;
            ensure!(counters == Counters::default(), "parked carriers cost {counters:?}");
            Ok(start.elapsed())
        };
        let [ns] = race_parts(rounds, [&mut tick])?;
        Ok(Row {
            note: "10,000 resident carriers, and none visited".into(),
            ..Row::alone(SUITE, "parked", ns)
        })
    })
}

fn warm(carriers: usize, threads: usize) -> Result<Harbour> {
    let mut harbour = Harbour::new(carriers, threads)?;
    (0..WARMING_TICKS).try_for_each(|_| harbour.tick())?;
    Ok(harbour)
}

fn timed(harbour: &mut Harbour) -> Result<Duration> {
    let start = Instant::now();
    harbour.tick().map(|()| start.elapsed())
}

fn beside_peer(rounds: u32) -> Result<Row> {
    let mut harbour = warm(CARRIERS, 1)?;
    let mut peer = Peer::new(&harbour)?;
    for _ in 0..COMPARED_TICKS {
        harbour.tick()?;
        peer.tick()?;
    }
    ensure!(harbour.poses()? == peer.poses, "the two sides' carriers end in different places");
    let together = harbour
        .feet()?
        .iter()
        .zip(&peer.feet)
        .filter(|(own, other)| (*own - *other).norm() < 0.1)
        .count();
    let [keel_ns, peer_ns] =
        race_parts(rounds, [&mut || timed(&mut harbour), &mut || peer.tick()])?;
    let aboard = harbour.riders()?.iter().filter(|rider| rider.actor.berth.is_some()).count();
    ensure!(aboard == CARRIERS * RIDERS, "only {aboard} riders are still aboard");
    let note = format!(
        "{} cells each; {}% of riders end together",
        harbour.cells.len(),
        together * 100 / aboard
    );
    Ok(Row {
        note,
        ..Row::alone(SUITE, "fleet", keel_ns).beside("tuned parry and rapier's controller", peer_ns)
    })
}

/// It shares one shape among all the carriers, and is spared the tests between carriers and those
/// of riders against the terrain, which Keel makes.
struct Peer {
    boat: Boxes,
    terrain: Boxes,
    deck: Deck,
    character: Character,
    poses: Vec<Pose>,
    feet: Vec<Vec3>,
    ticks: usize,
}

impl Peer {
    fn new(harbour: &Harbour) -> Result<Self> {
        let strategy = parry3d_f64::partitioning::BvhBuildStrategy::Binned;
        let boat = Boxes::of_carrier(&harbour.shapes(), strategy);
        Ok(Self {
            deck: Deck::new(&boat),
            boat,
            terrain: Boxes::of_terrain(&harbour.ground()),
            character: Character::new(&Gait::PLAYER),
            poses: harbour.poses()?,
            feet: harbour.feet()?,
            ticks: harbour.ticks,
        })
    }

    fn tick(&mut self) -> Result<Duration> {
        let start = Instant::now();
        for (index, (pose, crew)) in
            self.poses.iter_mut().zip(self.feet.chunks_mut(RIDERS)).enumerate()
        {
            let (before, step) = (*pose, step_of(index, pose)?);
            *pose = before
                .advanced(&step, self.boat.sweep(&Motion::new(&before, &step), &self.terrain))?;
            let (from, to) = (parry::pose(&before), parry::pose(pose));
            for (rider, feet) in (index * RIDERS..).zip(crew) {
                let carried =
                    to.transform_point(from.inverse_transform_point(parry::vector(*feet)));
                let wish = parry::vector(wish_of(rider, self.ticks));
                *feet = self.character.walk(&self.deck, &to, carried, wish).to_array().into();
            }
        }
        self.ticks += 1;
        Ok(start.elapsed())
    }
}
