//! Reviews that refuse an assembly, meddle with it, or call for another.

use anyhow::{Result, ensure};
use keel_sandbox::net::{Answer, Reply, Request};
use keel_server::Selection;

use crate::{
    checks::expect,
    dock::{Dock, LOOSE, SHED, WRITES},
    puppet::{Strings, at, handle},
    stage::{Role, Stage},
};

pub(super) fn ask_to_assemble(stage: &mut Stage, pos: [i32; 3]) -> Result<Answer> {
    // A player may not ask for many in a row.
    stage.run(20)?;
    stage.ask(Request::assemble(Selection::List(vec![pos.into()])))
}

/// An assembly that is approved, and taken back.
fn expect_approval(dock: &mut Dock, pos: [i32; 3]) -> Result<()> {
    let answer = ask_to_assemble(&mut dock.stage, pos)?;
    let Ok(Reply::Assembled(made)) = answer else { anyhow::bail!("{answer:?}") };
    dock.check(&format!("disassemble {}", handle(made)), "")
}

pub(super) fn veto(dock: &mut Dock) -> Result<()> {
    dock.on("review", &format!("{WRITES}; answer not^today"))?;
    let answer = ask_to_assemble(&mut dock.stage, LOOSE[1])?;
    expect(answer, Err("vetoed: puppet: not     today".into()))?;
    dock.expect_unharmed()?;

    dock.heard()?;
    dock.on("review", "event; set SHED cue seen")?;
    expect_approval(dock, LOOSE[1])?;
    expect(dock.heard()?, vec![format!("review: (1, Some({}))", Role::Captain.uuid().as_u128())])?;
    dock.check("get SHED cue", "seen")
}

pub(super) fn edits_selection(dock: &mut Dock) -> Result<()> {
    let changed = "the blocks changed during the review";
    let edits = [
        ("set SHED note after", changed),
        ("take SHED minecraft:apple 1", changed),
        ("assemble 0,0,0 SHED", "nothing is selected"),
    ];
    for (edit, refusal) in edits {
        dock.on("review", &format!("set ship note after; {edit}"))?;
        let answer = ask_to_assemble(&mut dock.stage, SHED)?;
        expect((edit, answer), (edit, Err(refusal.into())))?;
        dock.expect_unharmed()?;
    }
    Ok(())
}

/// The rival answers the puppet's assembly with one of its own, which the puppet would review.
pub(super) fn re_entry(dock: &mut Dock) -> Result<()> {
    let ([x, y, z], assemble) = (LOOSE[0], format!("assemble 0,0,0 {}", at(LOOSE[0])));
    dock.stage.set([x, y + 2, z], "stone")?;
    dock.on("review", &format!("set SHED note after; {assemble}"))?;
    let by_mod = dock.command("do", &[&assemble]).err();
    for refusal in [by_mod, ask_to_assemble(&mut dock.stage, LOOSE[1])?.err()] {
        let is_busy = refusal.as_ref().is_some_and(|it| it.contains("middle of another callback"));
        ensure!(is_busy, "{refusal:?}");
    }
    dock.expect_unharmed()?;

    // When the puppet is not in a callback, one assembly within another is sound.
    dock.on("review", "")?;
    expect_approval(dock, LOOSE[0])?;
    let rivals = dock.stage.sandbox().server.carriers();
    expect(rivals.len(), 2)?;
    dock.check(&format!("disassemble {}", handle(rivals[1])), "")
}
