//! Arguments and answers that make no sense.

use anyhow::{Result, ensure};
use keel_mod_host::Severity;
use keel_server::CarrierId;

use crate::{
    checks::expect,
    dock::{Dock, LOOSE, WRITES},
    puppet::{Strings, handle},
    stage::Role,
};

const STILL: &str = "0,0,0 1,0,0,0";

/// Each script must be refused so, with each value in place of its `$`.
fn refuse_all(dock: &mut Dock, kind: &str, scripts: &[&str], values: &[&str]) -> Result<()> {
    let all = values.iter().flat_map(|value| scripts.iter().map(move |it| it.replace('$', value)));
    let faults = Vec::from_iter(all.filter_map(|it| dock.check_refused(&it, kind).err()));
    ensure!(faults.is_empty(), "{:#?}", Vec::from_iter(faults.iter().map(ToString::to_string)));
    Ok(())
}

pub(super) fn stale_handles(dock: &mut Dock) -> Result<()> {
    dock.stage.set([5, 70, 0], "puppet:box")?;
    let lifted = dock.order("handle 5,70,0")?;
    let gone = handle(dock.assemble(&[[5, 70, 0]])?);
    let landed = dock.order(&format!("handle {gone}@0,0,0; disassemble {gone}"))?;
    let replaced = dock.order("handle 5,70,0")?;
    dock.stage.set([5, 70, 0], "puppet:box")?;
    let mined = dock.order("place ship 0,0,1 puppet:box; handle ship@0,0,1; mine ship@0,0,1")?;
    dock.order("place ship 0,0,1 puppet:box")?;
    let older = handle(CarrierId { generation: dock.ship.generation + 1, ..dock.ship });

    let transfer = format!("transfer $ 0,80,0 {STILL}");
    let of_structures = [
        "motion $",
        "cells $",
        "riders $",
        "docking $",
        "block $ 0,0,0",
        "power $ 0,0,0",
        "get $ note",
        "set $ note after",
        "unset $ note",
        "drive $ 1,0,0 0,0,0",
        &transfer,
        "place $ 0,1,0 minecraft:stone",
        "disassemble $",
        "destroy $",
    ];
    refuse_all(dock, "Stale", &of_structures, &[&gone, &older, "0/0"])?;
    let of_blocks = [
        "read $",
        "get $ note",
        "set $ note after",
        "unset $ note",
        "items $",
        "fluid $",
        "energy $",
        "give $ minecraft:apple 1",
        "take $ minecraft:apple 1",
        "pour $ minecraft:water 1",
        "drain $ 1",
        "charge $ 1",
        "discharge $ 1",
        "move-items SHED $ 1",
        "move-items $ SHED 1",
        "move-fluid SHED $ 1",
        "move-energy SHED $ 1",
        "property $ facing east",
        "feed $ 1",
    ];
    refuse_all(dock, "Stale", &of_blocks, &[&lifted, &landed, &replaced, &mined])?;
    refuse_all(dock, "Stale", &["mine $"], &[&landed, &mined])?;

    dock.stage.join(Role::Guest)?;
    dock.stage.hang_up(Role::Guest)?;
    let of_entities = [
        "entity $",
        "tell $ hello",
        "push $ 0,1,0",
        "items $",
        "give $ minecraft:apple 1",
        "move-items SHED $ 1",
    ];
    refuse_all(dock, "Stale", &of_entities, &["0", &Role::Guest.uuid().as_u128().to_string()])?;
    let transfer = format!("level $; transfer {} 0,80,0 {STILL}", handle(dock.ship));
    let of_levels = [
        "level $; level-name",
        "level $; structures",
        "level $; block level 0,70,0",
        "level $; power level 0,70,0",
        "level $; assemble 0,0,0 0,70,0",
        &transfer,
    ];
    refuse_all(dock, "Stale", &of_levels, &["1", "4294967295"])?;
    dock.check("mine ship@0,0,1", "")
}

pub(super) fn bad_numbers(dock: &mut Dock) -> Result<()> {
    let everywhere = [
        "drive ship $,0,0 0,0,0",
        "drive ship 0,0,0 0,$,0",
        "transfer ship 0,$,0 0,0,0 1,0,0,0",
        "transfer ship 0,80,0 0,0,$ 1,0,0,0",
        "transfer ship 0,80,0 0,0,0 1,$,0,0",
        "assemble $,0,0 0,70,0",
        "push CAPTAIN 0,$,0",
    ];
    refuse_all(dock, "Invalid", &everywhere, &["NaN", "inf", "-inf"])?;
    let steps = ["drive ship $,0,0 0,0,0", "drive ship 0,0,0 0,$,0"];
    refuse_all(dock, "OverLimit", &steps, &["1.01", "-1e300"])?;
    let excesses = [
        "transfer ship 0,80,0 0,0,0 0,0,0,0",
        "transfer ship 1e300,80,0 0,0,0 1,0,0,0",
        "transfer ship 0,80,0 1e300,0,0 1,0,0,0",
        "assemble 1e300,0,0 0,70,0",
        "push CAPTAIN 0,4.01,0",
        "push CAPTAIN 1e300,1e300,0",
        "feed ship@2,0,0 16",
    ];
    refuse_all(dock, "Invalid", &excesses, &[""])?;
    refuse_all(dock, "OverLimit", &["set $ note *65537"], &["SHED", "HOLD", "ship"])?;

    // An amount is an upper bound, so the greatest is no error.
    let (most, all) = (u32::MAX, u64::MAX);
    let fill = format!(
        "give HOLD minecraft:apple {most}; pour HOLD minecraft:water {all}; charge HOLD {all}"
    );
    dock.check(&fill, "128; 1000; 500")?;
    dock.check(&format!("move-items SHED HOLD {most}; move-fluid SHED HOLD {all}"), "0; 0")?;
    dock.order(&format!("try move-items SHED SHED {most}; try move-energy SHED SHED {all}"))?;
    let empty = format!("take HOLD minecraft:apple {most}; drain HOLD {all}; discharge HOLD {all}");
    dock.check(&empty, "128; 1000; 500")?;

    let searches = ["NaN 1", "inf 1", "0 1", "129 1", "8 0", "8 1025"];
    for search in searches {
        dock.on("step", &format!("try find minecraft:stone {search}"))?;
        dock.stage.tick()?;
        expect(dock.heard()?, vec!["step: Invalid: the terrain query is not valid".into()])?;
    }
    Ok(())
}

pub(super) fn absurd_positions(dock: &mut Dock) -> Result<()> {
    let scripts = [
        "block level $",
        "block ship $",
        "power level $",
        "power ship $",
        "assemble 0,0,0 $",
        "assemble-between 0,70,0 $",
        "assemble-joined $",
        "place ship $ minecraft:stone",
        "set $#1 note after",
        "items $#1",
    ];
    let (least, most) = (i32::MIN, i32::MAX);
    let corners = [format!("{most},{most},{most}"), format!("0,{least},0")];
    refuse_all(dock, "Invalid", &scripts, &[&corners[0], &corners[1]])?;
    refuse_all(
        dock,
        "Stale",
        &["mine ship@$#0", "items ship@$#0", "feed ship@$#0 1"],
        &[&corners[0], &corners[1]],
    )?;
    let far = "268435456,64,-268435456";
    refuse_all(dock, "NotReady", &[scripts[0], scripts[2], scripts[4], scripts[6]], &[far])?;
    refuse_all(dock, "OverLimit", &[scripts[5], scripts[7]], &[far])?;
    dock.check(
        &format!("block ship {far}; power ship {far}; block level 0,268435456,0"),
        "air; 0; air",
    )?;

    dock.on(
        "step",
        &format!("try region {least},0,0 {most},1,1; try region {},0,0 {most},1,1", most - 1),
    )?;
    dock.stage.tick()?;
    let refusals = "Invalid: the terrain query is not valid; OverLimit: the region is too far away";
    expect(dock.heard()?, vec![format!("step: {refusals}")])?;
    dock.on("step", "")
}

pub(super) fn bad_names(dock: &mut Dock) -> Result<()> {
    let scripts = [
        "level-named $",
        "place ship 0,1,0 $",
        "give HOLD $ 1",
        "pour HOLD $ 1",
        "get SHED $",
        "set SHED $ after",
        "property HOLD $ east",
    ];
    refuse_all(dock, "Invalid", &scripts, &["No:Such:Thing", "é"])?;
    refuse_all(dock, "OverLimit", &scripts[..2], &["*100000"])?;
    // Another mod's attachment has a name that this one cannot spell.
    refuse_all(
        dock,
        "Invalid",
        &["get -9,70,0 counter:count", "place ship 0,1,0 minecraft:air"],
        &[""],
    )?;
    dock.check("get -9,70,0 count", "nothing")?;
    dock.stage.set(LOOSE[1], "puppet:vane")?;
    refuse_all(dock, "Invalid", &["property 3,70,0 turns $"], &["often", "not,facing=east"])?;
    dock.check("read 3,70,0", "puppet:vane[facing=north,turns=vanilla]")
}

pub(super) fn bad_answers(dock: &mut Dock) -> Result<()> {
    let answers: [(&str, &[&str]); 2] = [
        ("step", &["NaN,0,0 0,0,0", "0,0,0 inf,0,0", "0,1.01,0 0,0,0", "0,0,0 0,0.09,0"]),
        ("bridge", &["16", "255"]),
    ];
    for (cue, answers) in answers {
        for answer in answers {
            dock.on(cue, &format!("{WRITES}; answer {answer}"))?;
            dock.stage.run(2)?;
            expect((answer, dock.changes()?.1), (answer, 0))?;
        }
        dock.on(cue, "")?;
        dock.stage.run.expect_warning("was rolled back")?;
    }
    Ok(())
}

pub(super) fn floods(dock: &mut Dock) -> Result<()> {
    let is_tame = |line: &String, most_bytes| {
        line.len() <= most_bytes && line.chars().all(|it| it == ' ' || it.is_ascii_graphic())
    };
    dock.on("step", "log 1000 ^mod^ *1000")?;
    dock.stage.run(10)?;
    dock.on("step", "")?;
    let said = dock.stage.run.take_log(Severity::Info);
    ensure!(said.len() == 64 + 9 && said.iter().all(|it| is_tame(it, 512)), "{said:?}");

    let answer = dock.command("do", &["echo ^ *100000"]).map_err(anyhow::Error::msg)?;
    let error = dock.command("do", &["refuse ^ *100000"]).err();
    ensure!(answer.iter().chain(&error).all(|it| is_tame(it, 16 << 10)), "an answer is not tame");

    dock.order("tell CAPTAIN ^ *100000")?;
    dock.stage.tick()?;
    let told = dock.stage.notices(Role::Captain)?;
    ensure!(matches!(&told[..], [it] if is_tame(it, 256)), "{told:?}");
    dock.check_refused(&["tell CAPTAIN hello"; 257].join("; "), "OverLimit")?;
    dock.stage.tick()?;
    expect(dock.stage.notices(Role::Captain)?.len(), 256)
}
