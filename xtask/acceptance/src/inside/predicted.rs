//! A real client walks through a cobweb.

use anyhow::{Result, ensure};
use keel_server::store::SimulatedDisk;

use super::{Answer, provide};
use crate::{
    Mode,
    checks::expect,
    matrix::Scenario,
    stage::{PIER, Role, Stage},
};

pub(super) fn scenarios() -> [Scenario; 3] {
    [
        ("default-shape", Answer::Default, true, true),
        // A client that does not know a block's rules predicts no effect, and the server decides.
        ("custom-empty", Answer::Empty, false, true),
        ("custom-full-block", Answer::FullBlock, true, false),
    ]
    .map(|(name, answer, slows, is_foreseen)| {
        let play = move |mode| expect(walk(mode, answer.clone())?, (slows, is_foreseen));
        Scenario::new(format!("inside/{name}/client"), play)
    })
}

/// Whether the web slowed the player, and whether the server agreed with its every stride.
fn walk(mode: Mode, answer: Answer) -> Result<(bool, bool)> {
    let mut stage = Stage::open(mode, SimulatedDisk::new(1))?;
    (8..16).try_for_each(|z| stage.set([-8, 64, z], "stone"))?;
    stage.set([-8, 65, 9], "cobweb")?;
    provide(stage.sandbox(), "cobweb", answer)?;
    stage.gather()?;

    stage.seat(Role::Captain)?.controls.forward = 1;
    stage.run(20)?;
    stage.seat(Role::Captain)?.controls.forward = 0;
    stage.run(20)?;
    stage.agree()?;
    let walked = stage.seat(Role::Captain)?.client.eye().map_or(0.0, |eye| eye.z - PIER[2]);
    ensure!(walked > 0.2, "it never reached the web");
    Ok((walked < 2.0, stage.hub().members().all(|member| member.disputes == 0)))
}
