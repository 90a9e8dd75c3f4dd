//! One actor's inside-block sweep, beside the plain transcription that the tests use as oracle.

mod meadow;

use std::hint::black_box;

use anyhow::Result;
use keel_inside::{
    Actor, Budget, Capability, Contact, Fault, Frame, HostSide, InsideShape, LocalBox, Movement,
    NoProviders, Placement, ProviderId, Providers, Query, Reader, Shapes, Sweep,
};
use keel_oracle::inside as oracle;

use super::{
    heap,
    report::{Report, Row, Verdict},
    timing::race,
};
use meadow::{GRASS, Meadow, Trip};

const SUITE: &str = "inside";

pub(super) fn run(seed: u64, report: &mut Report) -> Result<()> {
    let meadow = Meadow::new(seed);
    let cases: [(_, fn(u64) -> _); _] =
        [("still", meadow::still), ("walking", meadow::walking), ("flying", meadow::flying)];
    for (case, trips) in cases {
        report.case(case, |rounds| beside_oracle(case, &meadow, &trips(seed), rounds))?;
    }

    let walkers = inputs(&meadow::walking(seed))?;
    report.case("walking-aboard", |rounds| {
        // Half a degree keeps the walkers on the meadow, and costs what any other angle does.
        let (sin, cos) = 0.5_f64.to_radians().sin_cos();
        let yaw = [[cos, 0.0, sin], [0.0, 1.0, 0.0], [-sin, 0.0, cos]];
        let [before, after] = [0.0, 0.5].map(|x| Placement::new(yaw, [x, 0.0, 0.0]));
        let frame = Frame { carrier: 1, before: before?, after: after? };
        let (mut sweep, mut shapes) = (Sweep::new(), Meadow::shapes()?);
        Ok(alone("walking-aboard", rounds, walkers.len(), || {
            for (actor, movements) in &walkers {
                let mut tick = sweep.begin(black_box(actor), black_box(movements));
                let outcome = tick.carrier(&frame, &meadow, &mut shapes, &mut NoProviders);
                _ = black_box((outcome, tick.contacts()));
            }
        }))
    })?;

    report.case("boxes-256", |rounds| {
        let (mut sweep, mut shapes) =
            (Sweep::new(), Shapes::new(HostSide::Server, Budget::UNLIMITED));
        shapes.register(Capability::SUPPORTED, &[GRASS])?;
        let mut out_of_reach = Fixed(vec![[0.0, 15.0, 0.0, 1.0, 16.0, 1.0]; 256]);
        let mut pass = |shapes: &mut Shapes| {
            for input in &walkers {
                black_box(contacts(&mut sweep, input, &meadow, shapes, &mut out_of_reach));
            }
        };
        pass(&mut shapes);
        let queries = shapes.next_tick().queries as usize;
        let note = "for each query, with every box checked and missed".into();
        Ok(Row { note, ..alone("boxes-256", rounds, queries, || pass(&mut shapes)) })
    })
}

type Input = (Actor, [Movement; 1]);

fn inputs(trips: &[Trip]) -> Result<Vec<Input>> {
    let input = |&Trip { size: [width, height], moves: [oracle::Move { from, to, by_axis }] }| {
        let movement = match by_axis {
            Some(requested) => Movement::by_axis(from, to, requested)?,
            None => Movement::straight(from, to)?,
        };
        Ok((Actor::new(1, keel_inside::Body::new(width, height)?), [movement]))
    };
    trips.iter().map(input).collect()
}

/// `None` if a cell could not be read.
#[inline]
fn contacts<'a>(
    sweep: &'a mut Sweep,
    (actor, movements): &'a Input,
    meadow: &Meadow,
    shapes: &mut Shapes,
    providers: &mut dyn Providers,
) -> Option<&'a [Contact]> {
    let mut tick = sweep.begin(actor, movements);
    tick.world(meadow, shapes, providers).ok()?;
    Some(tick.contacts())
}

fn beside_oracle(case: &'static str, meadow: &Meadow, trips: &[Trip], rounds: u32) -> Result<Row> {
    let (inputs, mut sweep, mut shapes) = (inputs(trips)?, Sweep::new(), Meadow::shapes()?);
    let plain = |trip: &Trip| oracle::sweep(trip.size, &trip.moves, |at| meadow.cell(at));

    let (mut verdict, mut count) = (Verdict { judged: trips.len(), ..Verdict::default() }, 0);
    for (input, trip) in inputs.iter().zip(trips) {
        let expected = plain(trip);
        let found = contacts(&mut sweep, input, meadow, &mut shapes, &mut NoProviders);
        let agrees = found.is_some_and(|it| it.iter().map(in_plain_terms).eq(expected.clone()));
        verdict.keel_wrong += usize::from(!agrees);
        count += expected.len();
    }

    let mut keel_pass = || {
        for input in &inputs {
            black_box(contacts(
                &mut sweep,
                black_box(input),
                meadow,
                &mut shapes,
                &mut NoProviders,
            ));
        }
    };
    let allocations = heap::measure(&mut keel_pass).1.allocations;
    let mut peer_pass = || trips.iter().for_each(|trip| drop(black_box(plain(black_box(trip)))));
    let [keel, peer] = race(rounds, trips.len(), [&mut keel_pass, &mut peer_pass]);
    Ok(Row {
        verdict: Some(verdict),
        keel_allocations: Some(allocations),
        note: format!("{:.1} contacts a tick", count as f64 / trips.len() as f64),
        ..Row::alone(SUITE, case, keel).beside("plain transcription", peer)
    })
}

fn alone(case: &'static str, rounds: u32, operations: usize, mut pass: impl FnMut()) -> Row {
    let [keel] = race(rounds, operations, [&mut pass]);
    Row {
        keel_allocations: Some(heap::measure(pass).1.allocations),
        ..Row::alone(SUITE, case, keel)
    }
}

fn in_plain_terms(contact: &Contact) -> oracle::Contact {
    oracle::Contact {
        at: contact.pos.to_array(),
        step: contact.step.into(),
        block: contact.block.is_some(),
        fluid: contact.fluid.is_some(),
        precise: contact.precise,
    }
}

struct Fixed(Vec<LocalBox>);

impl Providers for Fixed {
    fn shape(
        &mut self,
        _: ProviderId,
        _: &Query,
        _: &mut Reader,
    ) -> Result<InsideShape<'_>, Fault> {
        Ok(InsideShape::Boxes(&self.0))
    }
}
