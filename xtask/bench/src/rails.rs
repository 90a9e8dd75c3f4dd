//! A tick of many carts, beside the plain stepper that the tests use as oracle.

mod railway;

use std::time::Duration;

use anyhow::{Result, ensure};
use keel_model::{Uuid, Vec3};
use keel_rails::{NoHook, Rails};

use super::{
    heap,
    report::{Growth, Report, Row, Verdict},
    timing::race,
};
use railway::Railway;

const SUITE: &str = "rails";
const CARTS: usize = 10_000;
const TICK: Duration = Duration::from_millis(50);
/// Ticks that take every cart round its circuit, and spread the carts over their phases.
const FIRST_LAP: u32 = 1600;

pub(super) fn run(seed: u64, report: &mut Report) -> Result<()> {
    for (case, moving) in [("carts", true), ("carts-still", false)] {
        report.case(case, |rounds| {
            beside_stepper(case, &Railway::new(seed, CARTS, moving), rounds)
        })?;
    }
    report.case("carts-tenfold", |rounds| {
        let [(small, small_heap), (large, large_heap)] = [CARTS, 10 * CARTS].map(|carts| {
            let railway = Railway::new(seed, carts, true);
            heap::measure(|| Running::new(&railway))
        });
        let (mut small, mut large) = (small?, large?);
        // Hundreds of ticks at a time, or the smaller would be timed on the larger's caches.
        let ticks = |running: &mut Running| (0..200).for_each(|_| running.tick());
        let [small_ns, large_ns] = race(rounds, 200, [&mut || ticks(&mut small), &mut || ticks(&mut large)]);
        ensure!(small.mishaps + large.mishaps == 0, "carts met or derailed");
        let (time_growth, peak_bytes) = (large_ns / small_ns, large_heap.peak);
        let memory_growth = peak_bytes as f64 / small_heap.peak as f64;
        let note = format!(
            "{time_growth:.1}× the time and {memory_growth:.1}× the memory of a tenth; {:.0} MB held",
            large_heap.held as f64 / 1e6
        );
        let growth = Some(Growth { time_growth, memory_growth, peak_bytes });
        Ok(Row { growth, note, ..Row::alone(SUITE, "carts-tenfold", large_ns) })
    })
}

struct Running {
    rails: Rails,
    ticks: u32,
    signals: usize,
    mishaps: usize,
}

impl Running {
    fn new(railway: &Railway) -> Result<Self> {
        let mut running = Self { rails: railway.for_keel()?, ticks: 0, signals: 0, mishaps: 0 };
        (0..FIRST_LAP).for_each(|_| running.tick());
        Ok(running)
    }

    fn tick(&mut self) {
        self.rails.advance(TICK, &mut NoHook);
        for event in self.rails.take_events(|_| true) {
            *if event.kind.block().is_some() { &mut self.signals } else { &mut self.mishaps } += 1;
        }
        self.ticks += 1;
    }
}

fn beside_stepper(case: &'static str, railway: &Railway, rounds: u32) -> Result<Row> {
    let (mut keel, mut plain) = (Running::new(railway)?, railway.for_stepper());
    let mut signals = 0;
    let mut plain_tick = || {
        plain.tick(TICK.as_secs_f64());
        signals += plain.signals.drain(..).count();
    };
    (0..FIRST_LAP).for_each(|_| plain_tick());
    // The faster side gets through more ticks in the race, so the answers are those of a copy.
    let (mut judged, mut plain_ticks) = (Running { rails: keel.rails.clone(), ..keel }, FIRST_LAP);
    let [keel_ns, plain_ns] = race(
        rounds,
        1,
        [&mut || keel.tick(), &mut || {
            plain_tick();
            plain_ticks += 1;
        }],
    );
    while judged.ticks < plain_ticks {
        judged.tick();
    }
    ensure!(keel.mishaps + plain.meetings == 0, "carts met or derailed");
    ensure!(judged.signals == signals, "{} signals, not {signals}", judged.signals);
    let wrong = (0..).map(Uuid::from_u128).zip(&plain.carts).filter(|&(cart, expected)| {
        let off = judged
            .rails
            .cart(cart)
            .map(|state| state.place.position - Vec3::from(expected.position()));
        !off.is_some_and(|off| off.norm() <= 1e-6)
    });
    Ok(Row {
        verdict: Some(Verdict { judged: CARTS, keel_wrong: wrong.count(), peer_wrong: 0 }),
        note: format!("a tick of {CARTS} carts on {} rails", railway.rail_count()),
        ..Row::alone(SUITE, case, keel_ns).beside("plain stepper", plain_ns)
    })
}
