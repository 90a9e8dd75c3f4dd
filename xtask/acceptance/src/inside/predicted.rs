//! A real client walks through a cobweb, whose shape the puppet chooses by the floor under it.

use anyhow::{Result, ensure};
use keel_mod_host::ModSet;
use keel_server::store::SimulatedDisk;

use crate::{
    checks::expect,
    matrix::Scenario,
    puppet::PUPPET,
    run::Run,
    stage::{PIER, Role, Stage},
};

pub(super) fn scenarios() -> Vec<Scenario> {
    let cases = [
        ("default-shape", "stone", true, 0.2..1.0),
        ("custom-empty", "iron_block", true, 3.0..9.0),
        ("custom-box", "gold_block", true, 1.0..2.0),
        // A client that does not know a block's rules predicts no effect, and the server decides.
        ("deferred-empty", "iron_block", false, 3.0..9.0),
        ("deferred-box", "gold_block", false, 1.0..2.0),
    ];
    let modded = cases.map(|(name, floor, knows, blocks)| {
        let play = move |run: &Run| {
            let mut run = run.clone();
            if !knows {
                run.client_mods = ModSet::default();
            }
            let (walked, is_foreseen) = walk(&run, floor)?;
            ensure!(blocks.contains(&walked), "it walked {walked} blocks");
            expect(is_foreseen, knows || floor == "iron_block")
        };
        Scenario::new(format!("inside/{name}/client"), play).with(PUPPET)
    });
    let plain = Scenario::new("inside/no-mod/client", |run| {
        let (walked, is_foreseen) = walk(run, "gold_block")?;
        ensure!(is_foreseen && (0.2..1.0).contains(&walked), "it walked {walked} blocks");
        Ok(())
    });
    modded.into_iter().chain([plain]).collect()
}

/// How far the player came, and whether the server agreed with its every stride.
fn walk(run: &Run, floor: &str) -> Result<(f64, bool)> {
    let mut stage = Stage::open(run, SimulatedDisk::new(1))?;
    (8..16).try_for_each(|z| stage.set([-8, 64, z], floor))?;
    stage.set([-8, 65, 9], "cobweb")?;
    stage.gather()?;
    stage.seat(Role::Captain)?.controls.forward = 1;
    stage.run(20)?;
    stage.seat(Role::Captain)?.controls.forward = 0;
    stage.run(20)?;
    stage.agree()?;
    let walked = stage.seat(Role::Captain)?.client.eye().map_or(0.0, |eye| eye.z - PIER[2]);
    Ok((walked, stage.hub().members().all(|member| member.disputes == 0)))
}
