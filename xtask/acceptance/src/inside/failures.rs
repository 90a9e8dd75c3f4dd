//! The fixtures in which a mod, or the world around it, goes wrong.

use anyhow::{Context, Result, ensure};
use keel_mod_host::Severity;
use keel_sandbox::Sandbox;
use keel_server::{
    inside::{self, Block, BlockView, Capability, HostSide, Movement, Shapes, Stale, Sweep},
    voxel::{BlockPos, StateId, Unavailable},
};

use super::trial::{BLOCK, CENTRE, Case, Trial};
use crate::{checks::expect, mods, puppet::Strings, run::Run, world};

/// A block that has the note "before", and its handle.
fn noted(trial: &mut Trial) -> Result<String> {
    world::set(&mut trial.sandbox, [-9, 0, 0], "puppet:box")?;
    trial.order("set -9,0,0 note before; handle -9,0,0")
}

pub(super) fn invalid_shapes(case: Case) -> Result<()> {
    let far = |count: u32| format!("{count} 5,5,5 6,6,6");
    let mut trial = case.trial("cobweb", &far(256), CENTRE)?;
    expect(trial.tick()?, vec![])?;
    let bad = ["NaN", "inf", "4", "5", "16.5"].map(|y| format!("{} 1 5,5,5 6,{y},6", far(1)));
    for shape in [far(257), far(100_000)].iter().chain(&bad) {
        trial.answer(shape)?;
        trial.put_at(CENTRE)?;
        expect(trial.tick()?, vec![BLOCK]).with_context(|| shape.clone())?;
    }
    case.run.expect_warning("257 boxes")?;
    trial.answer(&far(256))?;
    expect(trial.tick()?, vec![])
}

pub(super) fn provider_traps(case: Case) -> Result<()> {
    let mut trial = case.trial("cobweb", "empty", CENTRE)?;
    let block = noted(&mut trial)?;
    trial.on("shape", &format!("smuggle {block}; answer empty; panic"))?;
    // The new instance has no script for its listener.
    trial.is_heard = false;
    expect(trial.tick()?, vec![BLOCK])?;
    expect(case.run.take_log(Severity::Info), vec!["Err(Unavailable)".into()])?;
    trial.check(&format!("get {block} note"), "before")?;

    trial.is_heard = true;
    trial.on("inside", "event")?;
    trial.answer("empty")?;
    expect((trial.tick()?, trial.queries.len()), (vec![BLOCK], 0))?;
    case.run.expect_warning("the inside shape of minecraft:cobweb is disabled")
}

pub(super) fn listener_traps(case: Case) -> Result<()> {
    let mut trial = case.trial("cobweb", "full", CENTRE)?;
    let block = noted(&mut trial)?;
    let writes = format!("set {block} note after; tell who hello; push who 0,3,0");
    trial.on("inside", &format!("{writes}; panic"))?;
    trial.is_heard = false;
    expect((trial.tick()?, trial.entity()?.slowed.is_some()), (vec![BLOCK], true))?;
    ensure!(trial.entity()?.actor.walker.velocity.y <= 0.0, "the push was not rolled back");

    trial.on("inside", &writes)?;
    trial.answer("full")?;
    expect((trial.tick()?, trial.queries.len()), (vec![BLOCK], 1))?;
    expect(trial.sandbox.take_tidings(), vec![])?;
    trial.check(&format!("get {block} note"), "before")?;
    case.run.expect_warning("`entity_inside` of minecraft:cobweb is disabled")
}

/// The same contact is heard twice within a savepoint: one that is rolled back, and one that is kept.
pub(super) fn root_abort(case: Case) -> Result<()> {
    let mut trial = case.trial("cobweb", "full", CENTRE)?;
    let block = noted(&mut trial)?;
    world::set(&mut trial.sandbox, [-9, 4, 0], "puppet:counter")?;
    let ship = trial.assemble(&[[-9, 4, 0]])?;
    expect(trial.tick()?, vec![BLOCK])?;
    let handle = crate::puppet::handle(ship);
    trial.on("inside", &format!("set {block} note after; tell who hello; destroy {handle}"))?;
    trial.on("life", "event")?;
    for is_kept in [false, true] {
        trial.sandbox.save()?;
        let savepoint = trial.sandbox.server.begin()?;
        let callbacks = |it: &Sandbox| it.mods().standings()[0].callbacks;
        let before = callbacks(&trial.sandbox);
        ensure!(trial.sandbox.tick().is_err(), "it ticked within a savepoint");
        expect(callbacks(&trial.sandbox), before)?;

        let mods = trial.sandbox.mods().clone();
        let Sandbox { server, game, inside, .. } = &mut trial.sandbox;
        mods.entities_inside(server, game, inside.contacts(), &inside.shapes);
        trial.check(&format!("get {block} note"), "after")?;
        ensure!(trial.sandbox.save().is_err(), "it saved within a savepoint");
        expect(trial.sandbox.take_tidings(), vec![])?;

        let Sandbox { server, game, .. } = &mut trial.sandbox;
        if is_kept {
            server.keep(game, savepoint)
        } else {
            server.roll_back(game, savepoint)
        }
        expect(server.carrier(ship).is_err(), is_kept)?;
        trial.check(&format!("get {block} note"), if is_kept { "after" } else { "before" })?;
        expect(trial.sandbox.take_tidings().len(), is_kept.into())?;
    }
    trial.on("inside", "")?;
    trial.sandbox.tick()?;
    let lives = trial.heard()?.into_iter().filter(|it| it.starts_with("life"));
    expect(Vec::from_iter(lives), vec![format!("life: Removed {handle}")])
}

struct OneBlock(StateId, u64);

impl BlockView for OneBlock {
    fn block(&self, pos: BlockPos) -> Result<Option<Block>, Unavailable> {
        Ok((pos == BlockPos::default()).then_some(Block::dry(self.0)))
    }

    fn revision(&self) -> u64 {
        self.1
    }
}

/// The sandbox lets nothing change during a sweep, so this drives one by hand, with the kind's body
/// and the mod's shape.
pub(super) fn stale_decision(case: Case) -> Result<()> {
    let mut trial = case.trial("cobweb", "full", CENTRE)?;
    let (gait, web) = (trial.entity()?.actor.walker.gait, trial.sandbox.state("cobweb")?);
    let actor = inside::Actor::new(1, inside::Body::new(gait.width, gait.height)?);
    let mut shapes = Shapes::new(HostSide::Server, Default::default());
    shapes.register(Capability::SUPPORTED, &[web])?;
    let (before, still) = (OneBlock(web, 0), [Movement::straight(CENTRE, CENTRE)?]);
    let changes = [
        (None, OneBlock(web, 0), Some(Stale::Actor)),
        (Some(&actor), OneBlock(StateId(1), 0), Some(Stale::Block)),
        (Some(&actor), OneBlock(web, 1), Some(Stale::Revision)),
        (Some(&actor), OneBlock(web, 0), None),
    ];
    for (now, after, stale) in changes {
        let providers = &mut trial.sandbox.mods().shapes(trial.sandbox.game.catalog());
        let (mut sweep, contacts) = (Sweep::new(), usize::from(stale.is_none()));
        let mut tick = sweep.begin(&actor, &still);
        let mut candidates = tick.candidates(None);
        let candidate = candidates.next(&actor, &before)?.context("the block was not offered")?;
        let decision = candidate.decide(&before, &mut shapes, providers);
        expect(candidates.apply(decision, now, &after).err(), stale)?;
        expect(tick.contacts().len(), contacts)?;
    }
    expect(trial.heard()?.len(), 4)
}

pub(super) fn unsupported(run: &Run) -> Result<()> {
    let refusals = [
        ("greedy", "UnsupportedInsideContactShapeCapability: 257 boxes"),
        ("nosy", "UnsupportedCapability: \"network\""),
    ];
    for (name, expected) in refusals {
        let refusal = mods::load(name, run.target).err().context("it was loaded")?.to_string();
        ensure!(refusal.starts_with(expected), "{refusal}");
        run.note(refusal);
    }
    Ok(())
}
