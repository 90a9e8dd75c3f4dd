//! Terrain reads, from a carried block on the server and around the player on a client.

use anyhow::{Result, ensure};
use keel_mod_host::ModSet;

use crate::{checks::expect, dock::Dock, mods, puppet::Strings, run::Run, stage::Role};

#[derive(Clone, Copy)]
pub(super) enum Side {
    Server,
    Client,
}

const STONE: &str = "region 0,70,0 1,71,1";

/// The different things that a script gives in the next ticks, in order.
fn answers(dock: &mut Dock, side: Side, script: Option<&str>) -> Result<Vec<String>> {
    match (side, script) {
        (Side::Server, Some(script)) => dock.on("step", &format!("try {script}"))?,
        (Side::Client, Some(script)) => {
            dock.order(&format!("set HOLD cue try {script}"))?;
            dock.stage.tick()?;
        }
        (_, None) => {}
    }
    let mut answers = Vec::new();
    for _ in 0..12 {
        dock.stage.tick()?;
        answers.push(match side {
            Side::Server => dock.heard()?.concat().replace("step: ", ""),
            Side::Client => dock.stage.seat(Role::Captain)?.client.mod_lines().concat(),
        });
    }
    answers.dedup();
    Ok(answers)
}

pub(super) fn reads(run: &Run, side: Side) -> Result<()> {
    let dock = &mut Dock::new(run)?;
    let cube = "minecraft:stone [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]";
    expect(answers(dock, side, Some(STONE))?.join("; "), format!("pending; {cube}; unchanged"))?;
    dock.stage.clear([0, 70, 0])?;
    let changed = answers(dock, side, None)?.join("; ");
    ensure!(
        changed.trim_start_matches("unchanged; ") == "minecraft:air []; unchanged",
        "{changed}"
    );

    let unloaded = answers(dock, side, Some("region 100,70,0 101,71,1"))?;
    expect(&*unloaded.join("; "), "pending; unknown []; unchanged")?;
    let refusals = [
        ("block level 100,70,0", "NotReady"),
        ("region 200,70,0 201,71,1", "OverLimit"),
        ("region 0,70,0 17,71,1", "Invalid"),
    ];
    for (script, kind) in refusals {
        let given = answers(dock, side, Some(script))?;
        ensure!(matches!(&given[..], [it] if it.starts_with(kind)), "{script}: {given:?}");
    }

    for pos in [[2, 66, 9], [2, 66, -8], [2, 66, 2], [2, 120, 9]] {
        dock.stage.set(pos, "gold_block")?;
    }
    let found = answers(dock, side, Some("find minecraft:gold_block 32 2"))?;
    expect([&*found[0], &found[found.len() - 1]], ["[]", "[2,66,9 2,66,2]"])?;
    dock.stage.clear([2, 66, 9])?;
    expect(answers(dock, side, None)?.pop(), Some("[2,66,2 2,66,-8]".into()))?;
    // A command has no place to read from.
    dock.check_refused(STONE, "Unavailable")
}

pub(super) fn denied(run: &Run) -> Result<()> {
    let ungranted = [mods::load("puppet", run.target)?, mods::load("counter", run.target)?];
    let dock = &mut Dock::new(&run.with(ModSet::new(ungranted)?))?;
    let search = "find minecraft:stone 32 2";
    let (server, client) = (Side::Server, Side::Client);
    let reads = [(server, STONE), (server, search), (client, STONE), (client, search)];
    for (side, script) in reads.into_iter().chain([(client, "block level 0,70,0")]) {
        let denied = "Forbidden: the mod lacks the terrain grant";
        expect(answers(dock, side, Some(script))?, vec![denied.into()])?;
    }
    Ok(())
}
