//! A mod's data and events while carriers, the server and the mod itself come and go.

use anyhow::{Context, Result, ensure};
use keel_mod_host::ModSet;
use keel_sandbox::{
    net::{Helm, Reply, Request},
    overworld,
};
use keel_server::{
    Status,
    model::Vec3,
    residency::ChunkStatus,
    store::SimulatedDisk,
    voxel::{ChunkArea, ChunkPos},
};

use super::blocks::LOAD;
use crate::{
    checks::expect,
    dock::{Dock, LOOSE},
    puppet::{Strings, at, handle},
    run::Run,
    stage::Stage,
};

/// Cuts the power after each tick of one callback's way to the disk.
pub(super) fn goods_and_a_crash(run: &Run) -> Result<()> {
    let mut outcomes = Vec::new();
    for ticks in [0, 1, 2, 3, 6] {
        let mut dock = Dock::new(run)?;
        dock.stage.sandbox().save()?;
        let before = dock.survey()?;
        dock.order(&format!("{LOAD}; set SHED note after; set ship note after"))?;
        let after = dock.survey()?;
        dock.stage.run(ticks)?;
        let now = dock.resume(Stage::crash)?.survey()?;
        ensure!(now == before || now == after, "after {ticks} ticks, only {now:?} was kept");
        outcomes.push(now == after);
    }
    outcomes.dedup();
    expect(outcomes, vec![false, true])
}

pub(super) fn lifecycle(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.on("life", "event")?;
    let undone =
        "assemble 0,0,0 3,70,0; transfer ship 0,75,9 0,0,0 1,0,0,0; destroy ship; refuse no";
    ensure!(dock.command("do", &[undone]).is_err(), "it was not rolled back");
    let (ship, raft) = (handle(dock.ship), handle(dock.assemble(&[LOOSE[0]])?));
    dock.order(&format!("transfer {raft} 0,75,0 0,0,0 1,0,0,0; disassemble {raft}"))?;
    dock.stage.tick()?;
    dock.stage.sandbox().park(&overworld())?;
    dock.stage.run(5)?;
    dock.stage.sandbox().unpark(&overworld())?;
    dock.stage.run(10)?;
    dock.order("destroy ship")?;
    dock.stage.tick()?;
    let events = ["Assembled", "Transferred", "Removed"].map(|it| format!("life: {it} {raft}"));
    let later = ["Unloaded", "Loaded", "Removed"].map(|it| format!("life: {it} {ship}"));
    expect(dock.heard()?, [events, later].concat())
}

pub(super) fn attachments(run: &Run) -> Result<()> {
    let notes = "get SHED note; get HOLD note; get ship note; get ship@1,0,0 note";
    let mut dock = Dock::new(run)?;
    dock.order("set HOLD note one; set ship note two; set ship@1,0,0 note three")?;
    dock = dock.resume(|stage| stage.restart(run))?;
    dock.check(notes, "before; one; two; three")?;

    // Nothing asks for a save, which comes in due course.
    dock.order("set HOLD note four")?;
    dock.order("unset ship@1,0,0 note")?;
    dock.order("set SHED note five")?;
    dock.stage.run(620)?;
    dock = dock.resume(Stage::crash)?;
    dock.check(notes, "five; four; two; nothing")?;
    dock.check("disassemble ship; get 10,64,10 note", "four")
}

/// Of three carriers, one has the mod's blocks and a required attachment, and one a plain one.
pub(super) fn absent_mod(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    let (ship, rafts) = (dock.ship, [dock.assemble(&[LOOSE[0]])?, dock.assemble(&[LOOSE[1]])?]);
    let noted = format!("{}@0,0,0 note", handle(rafts[0]));
    dock.order(&format!("set {noted} kept; move-items SHED HOLD 3"))?;
    let disk = dock.stage.disk.clone();
    let sandbox = dock.stage.stop()?;
    let saved = sandbox.server.carrier(ship)?.clone();
    sandbox.close()?;

    let mut stage = Stage::open(&run.with(ModSet::default()), disk.power_cut())?;
    stage.gather()?;
    let helm = Helm { velocity: Vec3::z() * 0.125, in_world_axes: true, turn_degrees: 0.0 };
    for raft in rafts {
        expect(stage.ask(Request::Steer(raft, helm))?, Ok(Reply::Done))?;
        stage.run(49)?;
        expect(stage.sandbox().server.carrier(raft)?.pose().translation().z, 6.25)?;
    }
    ensure!(stage.ask(Request::Steer(ship, helm))?.is_err(), "it was steered without its mod");
    let status = stage.sandbox().server.status(ship.uuid);
    ensure!(matches!(status, Some(Status::Quarantined(_))), "{status:?}");

    let mut stage = stage.restart(run)?;
    let sandbox = stage.sandbox();
    expect(
        sandbox.server.store().load_carrier(ship.uuid, sandbox.game.catalog(), &|_| true)?,
        saved,
    )?;
    stage.gather()?;
    let count = stage.number("get ship@1,0,0 count")?;
    stage.tick()?;
    expect(stage.number("get ship@1,0,0 count")?, count + 1)?;
    let kept = format!("get {noted}; get -8,66,10 note; items -8,66,10; items ship@0,0,0");
    stage.check(&kept, "kept; before; [minecraft:apple*7]; [minecraft:apple*3]")?;
    stage.agree()
}

/// With no carrier, or only dormant ones, a tick calls no mod and reads no block.
pub(super) fn idle(run: &Run) -> Result<()> {
    let work = |stage: &mut Stage| -> Result<_> {
        let sandbox = stage.sandbox();
        let callbacks = sandbox.mods().standings().iter().map(|it| it.callbacks).sum::<u64>();
        Ok((callbacks, sandbox.game.dimension(&overworld())?.reads().cells))
    };
    let expect_rest = |stage: &mut Stage| {
        let before = work(stage)?;
        stage.run(1000)?;
        expect(work(stage)?, before)
    };
    let mut stage = Stage::open(run, SimulatedDisk::new(1))?;
    expect_rest(&mut stage)?;
    expect(work(&mut stage)?.0, 0)?;

    let far = ChunkArea { min: ChunkPos::new(9, 9), max: ChunkPos::new(11, 11) };
    stage.sandbox().force(&overworld(), far, ChunkStatus::Ticking)?;
    for pos in (0..20).map(|it| [168, 64 + 2 * it, 168]) {
        stage.set(pos, "puppet:counter")?;
        stage.order(&format!("assemble 0,0,0 {}", at(pos)))?;
    }
    stage.sandbox().force(&overworld(), far, ChunkStatus::Absent)?;
    stage.run(400)?;
    let first = *stage.sandbox().server.carriers().first().context("none was made")?;
    ensure!(stage.sandbox().server.carrier(first).is_err(), "they never fell dormant");
    expect_rest(&mut stage)
}
