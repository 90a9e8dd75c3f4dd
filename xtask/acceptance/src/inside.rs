//! The fixtures of inside-block shapes, each on every kind of entity, at block (0, 0, 0) of the
//! world and of a carrier.
//!
//! They are single ticks of the server's sweep, which no mode changes. What a client adds to them
//! is in [`predicted`].

mod failures;
mod predicted;
mod trial;

use anyhow::{Context, Result, ensure};
use keel_mod_host::ModSet;
use keel_sandbox::{Entity, Kind};
use keel_server::adapters::Stack;

use crate::{
    checks::expect,
    matrix::Scenario,
    puppet::{PUPPET, Strings},
    run::Run,
    world,
};
use trial::{BLOCK, CENTRE, Case, FLUID};

const DEFAULT: &str = "";
const UNIT_CUBE: &str = "1 0,0,0 1,1,1";
const HALF_BOX: &str = "1 0,0,0 1,0.5,1";

type Fixture = fn(Case) -> Result<()>;

pub(crate) fn scenarios() -> Vec<Scenario> {
    let fixtures: [(&str, Fixture); 19] = [
        ("empty", |it| it.touches("cobweb", "empty", CENTRE, &[])),
        ("full-block", |it| it.touches("cobweb", "full", CENTRE, &[BLOCK])),
        ("unit-cube", |it| it.touches("cobweb", UNIT_CUBE, CENTRE, &[BLOCK])),
        ("full-block-and-unit-cube", full_block_and_unit_cube),
        ("above-half-box", |it| it.touches("cobweb", HALF_BOX, [0.5, 0.6, 0.5], &[])),
        ("in-half-box", |it| it.touches("cobweb", HALF_BOX, CENTRE, &[BLOCK])),
        ("fluid-only", |it| it.touches("seagrass", "empty", CENTRE, &[FLUID])),
        ("block-and-fluid-once", |it| it.touches("seagrass", UNIT_CUBE, CENTRE, &[(true, true)])),
        ("fluid-on-second-segment", fluid_on_second_segment),
        ("reads", reads),
        ("invalid-shapes", failures::invalid_shapes),
        ("provider-traps", failures::provider_traps),
        ("listener-traps", failures::listener_traps),
        ("stale-decision", failures::stale_decision),
        ("root-abort", failures::root_abort),
        ("default-shapes", default_shapes),
        ("effects-and-empty", effects_and_empty),
        ("neighbour-not-asked", neighbour_not_asked),
        ("no-listener", no_listener),
    ];
    let apple = Stack::new("minecraft:apple".parse().expect("it is a key"), 1);
    let kinds = [
        ("player", Kind::Player),
        ("mob", Kind::Mob { wanders: false }),
        ("arrow", Kind::Arrow { stuck: false }),
        ("item", Kind::Item(apple)),
        ("snowball", Kind::Snowball),
    ];
    let mut scenarios = Vec::new();
    for (group, is_aboard) in [("inside", false), ("inside-aboard", true)] {
        for (fixture, play) in fixtures {
            scenarios.extend(kinds.clone().map(|(name, kind)| {
                let play = move |run: &Run| play(Case { run, kind: &kind, is_aboard });
                Scenario::new(format!("{group}/{fixture}/{name}"), play).with(PUPPET).direct()
            }));
        }
    }
    scenarios.push(Scenario::new("inside/unsupported", failures::unsupported).with(&[]).direct());
    scenarios.into_iter().chain(predicted::scenarios()).collect()
}

/// Both replace a smaller default shape, and agree wherever the body is in the cell.
fn full_block_and_unit_cube(case: Case) -> Result<()> {
    let mut trial = case.trial("tripwire", DEFAULT, CENTRE)?;
    for (shape, contacts) in [(DEFAULT, 0), ("full", 1), (UNIT_CUBE, 1)] {
        trial.answer(shape)?;
        for (y, contacts) in [(0.99, contacts), (1.01, 0)] {
            trial.put_at([0.5, y, 0.5])?;
            expect(trial.tick()?, vec![BLOCK; contacts]).context(shape)?;
        }
    }
    Ok(())
}

/// It starts its second tick in the cell but over the water, and falls in.
fn fluid_on_second_segment(case: Case) -> Result<()> {
    let mut trial = case.trial("seagrass", "empty", [0.5, 0.9, 0.5])?;
    expect([trial.tick()?, trial.tick()?], [vec![], vec![FLUID]])
}

/// A shape is shown loaded blocks and its entity, and refused all else.
fn reads(case: Case) -> Result<()> {
    let mut trial = case.trial("cobweb", DEFAULT, CENTRE)?;
    trial.on("shape", "nearby 0,0,0; nearby 5,0,0; try nearby 900,0,0; try structures; event")?;
    expect(trial.tick()?, vec![BLOCK])?;
    let given = Vec::from_iter(trial.queries[0].split("; ").map(|it| it.split(": ").next()));
    // A carrier's grid is all in memory.
    let far = if case.is_aboard { "air" } else { "NotReady" };
    expect(&given[..4], &["minecraft:cobweb", "air", far, "Unavailable"].map(Some)[..])?;
    let facts = [format!("kind: {},", case.kind.number()), format!("carried: {}", case.is_aboard)];
    ensure!(facts.iter().all(|it| trial.queries[0].contains(it)), "{:?}", trial.queries);
    Ok(())
}

/// A mod that answers `Default` changes nothing.
fn default_shapes(case: Case) -> Result<()> {
    let tops = [
        ("end_portal", 0.75),
        ("tripwire[attached=true]", 2.5 / 16.0),
        ("tripwire[attached=false]", 0.5),
        ("lava_cauldron", 15.0 / 16.0),
    ];
    for run in [case.run, &case.run.with(ModSet::default())] {
        // A portal cannot board.
        for (block, top) in tops.into_iter().skip(case.is_aboard.into()) {
            let mut trial = Case { run, ..case }.trial(block, DEFAULT, [0.5, top - 0.01, 0.5])?;
            expect(trial.tick()?, vec![BLOCK]).context(block)?;
            // A turned body's corners reach a cauldron's rim.
            trial.put_at([0.5, top + if case.is_aboard { 0.07 } else { 0.01 }, 0.5])?;
            expect(trial.tick()?, vec![]).context(block)?;
        }
    }
    Ok(())
}

fn condition(it: &Entity) -> (f32, u32, u32, bool) {
    (it.damage, it.fire_ticks, it.frozen_ticks, it.slowed.is_some())
}

fn effects_and_empty(case: Case) -> Result<()> {
    let effects = [
        ("fire", 0.25, (1.0, 160, 0, false)),
        ("cactus", 0.95, (1.0, 0, 0, false)),
        ("lava_cauldron", 0.5, (4.0, 300, 0, false)),
        ("cobweb", 0.25, (0.0, 0, 0, true)),
        ("powder_snow", 0.25, (0.0, 0, 1, true)),
    ];
    for (block, y, effect) in effects {
        let mut trial = case.trial(block, "empty", [0.5, y, 0.5])?;
        for expected in [(0.0, 0, 0, false), effect] {
            trial.tick()?;
            expect(condition(trial.entity()?), expected).context(block)?;
            trial.answer(DEFAULT)?;
            trial.put_at([0.5, y, 0.5])?;
        }
    }
    // Neither fluids nor a fire that already burns depend on a block's shape.
    let mut trial = case.trial("powder_snow", "empty", CENTRE)?;
    world::set(&mut trial.sandbox, [4, 0, 0], "lava")?;
    world::set(&mut trial.sandbox, [8, 0, 0], "water")?;
    for (x, fire_ticks) in [(Some(4.5), 300), (None, 299), (Some(8.5), 0)] {
        match x {
            Some(x) => trial.put_in_world([x, 0.25, 0.5].into())?,
            None => trial.put_at(CENTRE)?,
        }
        trial.tick()?;
        expect(trial.entity()?.fire_ticks, fire_ticks)?;
    }
    Ok(())
}

fn neighbour_not_asked(case: Case) -> Result<()> {
    let mut trial = case.trial("cobweb", "1 -1,0,0 0,1,1", [-0.5, 0.25, 0.5])?;
    expect((trial.tick()?, trial.queries.len()), (vec![], 0))?;
    trial.put_at([-0.02, 0.25, 0.5])?;
    ensure!(trial.tick()? == [BLOCK], "a body that reaches into the cell misses its shape");
    Ok(())
}

/// Nothing listens to fire, and yet its shape says who burns.
fn no_listener(case: Case) -> Result<()> {
    let mut trial = case.trial("fire", HALF_BOX, [0.5, 0.6, 0.5])?;
    expect((trial.tick()?, trial.entity()?.fire_ticks), (vec![], 0))?;
    trial.put_at(CENTRE)?;
    expect((trial.tick()?, trial.entity()?.fire_ticks), (vec![BLOCK], 160))
}
