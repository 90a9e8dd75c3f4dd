//! Swept steps.

use std::hint::black_box;

use anyhow::Result;
use fastrand::Rng;
use keel_contact::{Body, Collider, Scene, Sweep};
use keel_oracle::{Placement, Tolerance, judge, judge_within};

use super::{
    INPUTS, JUDGED, SUITE, Ship,
    land::{GROUND, Land, ROUGHNESS},
    parry,
    scenes::Dice,
};
use crate::{
    heap,
    report::{Report, Row, Verdict},
    timing::race,
};

/// parry stops within 1.25 slops of a contact, and its turns are not quite steady.
pub(super) const PEER_TOLERANCE: Tolerance = Tolerance { depth: 1e-3, gap: 2.0 * parry::SLOP };

type Draw<'a> = &'a dyn Fn(&mut Dice<'a>, &Scene) -> Result<Option<Body<'a>>>;

pub(super) fn run(ship: &Ship, seed: u64, report: &mut Report) -> Result<()> {
    let (canyon, plain) = (Land::canyon(ship, &mut Rng::with_seed(seed)), Land::plain(ship));
    let cases: [(_, _, Draw); _] = [
        ("open", &canyon, &|dice, _| dice.open()),
        ("open-sky", &plain, &|dice, _| dice.open()),
        ("skim", &canyon, &|dice, scene| dice.skim(false, scene)),
        ("skim-turn", &canyon, &|dice, scene| dice.skim(true, scene)),
        ("wall", &canyon, &|dice, scene| dice.wall(false, false, scene)),
        ("wall-turn", &canyon, &|dice, scene| dice.wall(true, false, scene)),
        ("wall-turn-tilted", &canyon, &|dice, scene| dice.wall(true, true, scene)),
        ("flush-slide", &plain, &|dice, _| dice.flush(false)),
        ("flush-turn", &plain, &|dice, _| dice.flush(true)),
    ];
    for (case, land, draw) in cases {
        report.case(case, |rounds| {
            let steps = Dice::new(ship, seed)
                .inputs(|dice| draw(dice, &Scene::of_terrain(&land.terrain)))?;
            Ok(against_land(case, ship, &steps, land, rounds))
        })?;
    }
    report.case("pair", |rounds| {
        Ok(against_copy(ship, &Dice::new(ship, seed).inputs(Dice::pair)?, rounds))
    })?;

    let scene = Scene::of_terrain(&canyon.terrain);
    report.case("voyage", |rounds| {
        let mut dice = Dice::new(ship, seed);
        let mut body = dice.roaming((GROUND + ROUGHNESS).into())?;
        let steps = dice.inputs(|dice| dice.voyage(&mut body, &scene))?;
        Ok(against_land("voyage", ship, &steps, &canyon, rounds))
    })?;
    report.case("cold-terrain", |rounds| {
        let steps = &Dice::new(ship, seed).inputs(|dice| dice.wall(true, false, &scene))?[..16];
        let pass = &mut || {
            steps
                .iter()
                .for_each(|body| _ = black_box(Collider::with_simd(ship.simd).sweep(body, &scene)))
        };
        let [keel] = race(rounds, steps.len(), [pass]);
        Ok(Row {
            note: "wall-turn with nothing cached".into(),
            ..Row::alone(SUITE, "cold-terrain", keel)
        })
    })
}

fn against_land(case: &'static str, ship: &Ship, steps: &[Body], land: &Land, rounds: u32) -> Row {
    let motions =
        Vec::from_iter(steps.iter().map(|body| parry::Motion::new(&body.pose, &body.step)));
    let (mut collider, scene) = (Collider::with_simd(ship.simd), Scene::of_terrain(&land.terrain));
    compare(
        case,
        rounds,
        |input| collider.sweep(&steps[input], &scene),
        |input| ship.peer.sweep(&motions[input], &land.peer),
        |input, fractions| {
            let blocks = steps[input]
                .swept_bounds()
                .map_or_else(Vec::new, |bounds| land.blocks_near(&bounds));
            let terrain = keel_oracle::Body { blocks: &blocks, placement: Placement::WORLD };
            wrong(ship.for_oracle(&steps[input]), terrain, fractions)
        },
    )
}

fn against_copy(ship: &Ship, pairs: &[[Body; 2]], rounds: u32) -> Row {
    let motions = Vec::from_iter(pairs.iter().map(|[body, still]| {
        (parry::Motion::new(&body.pose, &body.step), parry::pose(&still.pose))
    }));
    let mut collider = Collider::with_simd(ship.simd);
    compare(
        "pair",
        rounds,
        |input| collider.sweep(&pairs[input][0], &Scene::of_bodies(&pairs[input][1..])),
        |input| ship.peer.sweep(&motions[input].0.seen_from(&motions[input].1), &ship.peer),
        |input, fractions| {
            wrong(ship.for_oracle(&pairs[input][0]), ship.for_oracle(&pairs[input][1]), fractions)
        },
    )
}

/// Whether Keel's fraction is wrong, and whether the peer's is.
pub(super) fn wrong(
    mover: keel_oracle::Body,
    obstacle: keel_oracle::Body,
    [keel, peer]: [f64; 2],
) -> [bool; 2] {
    [
        judge(mover, &[obstacle], keel).is_err(),
        judge_within(mover, &[obstacle], peer, PEER_TOLERANCE).is_err(),
    ]
}

/// An answer that the other side's can be compared with.
pub(super) trait Answer {
    fn value(&self) -> f64;
}

impl Answer for f64 {
    fn value(&self) -> f64 {
        *self
    }
}

impl<Cell> Answer for Sweep<Cell> {
    fn value(&self) -> f64 {
        self.fraction()
    }
}

/// Times both sides on every input, counts Keel's allocations, and has the oracle judge a sample.
pub(super) fn compare<K: Answer, P: Answer>(
    case: &'static str,
    rounds: u32,
    mut keel: impl FnMut(usize) -> K,
    peer: impl Fn(usize) -> P,
    wrong: impl Fn(usize, [f64; 2]) -> [bool; 2],
) -> Row {
    let answers =
        Vec::from_iter((0..INPUTS).map(|input| [keel(input).value(), peer(input).value()]));
    let mut keel_pass = || (0..INPUTS).for_each(|input| _ = black_box(keel(input)));
    let ((), usage) = heap::measure(&mut keel_pass);
    let peer_pass = &mut || (0..INPUTS).for_each(|input| _ = black_box(peer(input)));
    let [keel_ns, peer_ns] = race(rounds, INPUTS, [&mut keel_pass, peer_pass]);

    let mut sample = Vec::from_iter(0..INPUTS);
    sample.sort_by_key(|&input| (answers[input][0] - answers[input][1]).abs() < 0.05);
    let mut verdict = Verdict { judged: JUDGED, ..Verdict::default() };
    for &input in &sample[..JUDGED] {
        let [keel, peer] = wrong(input, answers[input]);
        verdict.keel_wrong += usize::from(keel);
        verdict.peer_wrong += usize::from(peer);
    }
    let hits = answers.iter().filter(|[keel, _]| *keel < 1.0).count();
    Row {
        verdict: Some(verdict),
        keel_allocations: Some(usage.allocations),
        note: format!("{}% hit", hits * 100 / INPUTS),
        ..Row::alone(SUITE, case, keel_ns).beside(parry::NAME, peer_ns)
    }
}
