//! Callbacks that write, and then do not return as they should.

use anyhow::{Result, ensure};
use keel_mod_host::Standing;
use keel_sandbox::overworld;
use keel_server::{Caller, model::centre};

use super::reviews::ask_to_assemble;
use crate::{
    checks::expect,
    dock::{Dock, LOOSE, SHED, WRITES},
    puppet::Strings,
    run::Run,
    stage::Role,
};

const CUES: [&str; 8] = ["tick", "step", "bridge", "inside", "life", "used", "review", "risk"];

/// Has a callback run a script, and gives what its asker is told, if one waits for it.
fn provoke(dock: &mut Dock, cue: &str, script: &str) -> Result<Option<String>> {
    dock.on(cue, script)?;
    let stage = &mut dock.stage;
    let told = match cue {
        "risk" => dock.command("risk", &[script]).err(),
        "used" => stage.use_at(Role::Captain, centre(SHED.into()))?.err(),
        "review" => ask_to_assemble(stage, LOOSE[1])?.err(),
        "inside" => {
            stage.set([-8, 66, 8], "cobweb")?;
            stage.run(2)?;
            stage.clear([-8, 66, 8]).map(|()| None)?
        }
        "life" => {
            let sandbox = stage.sandbox();
            let pose = *sandbox.server.carrier(dock.ship)?.pose();
            sandbox.server.transfer(
                &mut sandbox.game,
                Caller::Game,
                dock.ship,
                &overworld(),
                pose,
            )?;
            None
        }
        _ => None,
    };
    dock.stage.run(2)?;
    Ok(told)
}

fn standing(dock: &mut Dock) -> Standing {
    dock.stage.sandbox().mods().standings().swap_remove(0)
}

/// The writes do stand if nothing goes wrong, so the other scenarios would see them.
pub(super) fn none(run: &Run) -> Result<()> {
    for cue in CUES {
        let mut dock = Dock::new(run)?;
        expect(provoke(&mut dock, cue, &format!("once; {WRITES}"))?, None)?;
        expect((cue, dock.changes()?), (cue, (0, 14)))?;
        expect(dock.stage.notices(Role::Captain)?, vec!["hello".into()])?;
    }
    Ok(())
}

/// `cause` is that of a failure. An error has none, and disables nothing.
pub(super) fn in_every_callback(dock: &mut Dock, ending: &str, cause: Option<&str>) -> Result<()> {
    for (earlier, cue) in CUES.into_iter().enumerate() {
        let told = provoke(dock, cue, &format!("{WRITES}; {ending}"))?;
        let is_awaited = matches!(cue, "used" | "review" | "risk");
        let is_told = told.as_ref().is_some_and(|it| it.contains(cause.unwrap_or("no")));
        ensure!(is_told == is_awaited, "{cue}: its asker was told {told:?}");
        match cause {
            Some(cause) => {
                dock.stage.run.expect_warning(&format!("until a restart, as {cause}"))?
            }
            None if is_awaited => {}
            None => dock.stage.run.expect_warning("was rolled back")?,
        }
        expect(standing(dock).disabled.len(), cause.map_or(0, |_| earlier + 1))?;
        // What is disabled is never called again, whatever it would do.
        if cause.is_some() && cue != "review" {
            provoke(dock, cue, WRITES)?;
        }
        dock.expect_unharmed()?;
        dock.on(cue, "")?;
    }
    Ok(())
}

pub(super) fn fuel_of_a_tick(dock: &mut Dock) -> Result<()> {
    dock.stage.fill([0, 75, 0], [7, 75, 7], "puppet:box")?;
    dock.on("tick", "burn 400000")?;
    let limits = keel_mod_host::Limits::DEFAULT;
    for _ in 0..3 {
        let (before, count) = (standing(dock), dock.others_count()?);
        dock.stage.tick()?;
        let (now, least) = (standing(dock), limits.fuel_per_tick);
        let burned = now.fuel - before.fuel;
        ensure!((least..least + limits.fuel_per_call).contains(&burned), "it burned {burned}");
        ensure!(now.callbacks - before.callbacks < 64, "every block ticked");
        expect((now.disabled, dock.others_count()?), (vec![], count + 1))?;
        dock.check("echo still here", "still here")?;
    }
    dock.on("tick", "")?;
    dock.stage.run.expect_warning("a whole tick's fuel")
}

/// A failure loses the mod's memory and none of its attachments, and a restart forgives it.
pub(super) fn fresh_state(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.on("tick", "echo remembered")?;
    dock.stage.tick()?;
    expect(dock.heard()?.len(), 2)?;
    dock.stage.tick()?;
    ensure!(dock.command("risk", &["panic"]).is_err(), "it did not panic");
    run.expect_warning("the command risk is disabled")?;
    dock.expect_unharmed()?;
    expect(dock.heard()?, vec![])?;
    ensure!(dock.command("risk", &["echo back"]).is_err(), "it is not disabled");

    let mut stage = dock.stage.restart(run)?;
    expect(stage.command("risk", &["echo back"]), Ok(vec!["back".into()]))
}
