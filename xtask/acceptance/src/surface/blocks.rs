//! What a mod's blocks hold and do.

use anyhow::{Result, ensure};
use keel_sandbox::{net::Reply, overworld};
use keel_server::model::centre;

use crate::{
    checks::expect,
    dock::{Dock, SHED},
    puppet::{Strings, handle},
    run::Run,
    stage::{Role, Stage},
};

pub(super) const LOAD: &str =
    "move-items SHED HOLD 3; move-fluid SHED HOLD 100; move-energy SHED HOLD 50";

/// They cross to a ship under way, from its own cell's callback.
pub(super) fn goods(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    let (held, left) =
        ("items HOLD; fluid HOLD; energy HOLD", "items SHED; fluid SHED; energy SHED");
    dock.on("step", &format!("{LOAD}; answer 0,0.25,0 0,0.05,0"))?;
    dock.stage.run(2)?;
    dock.check(held, "[minecraft:apple*6]; 200; 100")?;
    dock.check(left, "[minecraft:apple*4]; 700; 300")?;
    dock.stage.run(10)?;
    dock.check(held, "[minecraft:apple*10]; 900; 400")?;
    dock.check(left, "[]; 0; 0")?;
    dock.on("step", "")?;

    dock.check("pour HOLD minecraft:lava 50; pour HOLD minecraft:water 500", "0; 100")?;
    dock.check("charge ship@1,0,0 5; move-energy HOLD ship@1,0,0 5", "0; 0")?;
    dock.check("move-items HOLD CAPTAIN 4; take HOLD minecraft:apple 1", "4; 1")?;
    dock.stage.agree()?;
    dock.stage.tick()?;
    let pockets = dock.stage.seat(Role::Captain)?.client.inventory().iter().flatten();
    expect(pockets.map(|it| it.count).sum::<u32>(), 4)?;
    expect(dock.stage.sandbox().census()?.total(), 9)?;

    dock.order("transfer ship 10,64,10 0,0,0 1,0,0,0; disassemble ship")?;
    dock.check(&held.replace("HOLD", "10,64,10"), "[minecraft:apple*5]; 1000; 400")
}

pub(super) fn bridge(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.stage.set([12, 66, 10], "keel:bridge")?;
    let expect_power = |dock: &mut Dock, aboard_and_ashore| {
        dock.stage.run(3)?;
        dock.check("power ship 2,0,1; power level 12,67,10", aboard_and_ashore)
    };
    expect_power(&mut dock, "0; 0")?;
    dock.stage.set([12, 63, 10], "redstone_block")?;
    expect_power(&mut dock, "15; 0")?;
    dock.on("bridge", "answer 7")?;
    expect_power(&mut dock, "7; 0")?;
    dock.on("bridge", "")?;
    dock.stage.clear([12, 63, 10])?;
    expect_power(&mut dock, "0; 0")?;
    dock.order("place ship 3,0,0 minecraft:redstone_block")?;
    expect_power(&mut dock, "0; 15")?;
    dock.order("mine ship@3,0,0")?;
    expect_power(&mut dock, "0; 0")
}

/// A quarter turn to the left takes north to west.
pub(super) fn turning(run: &Run) -> Result<()> {
    let mut stage = Stage::new(run)?;
    let cells = [0, 1, 2].map(|y| [10, 64 + y, 10]);
    cells.into_iter().try_for_each(|pos| stage.set(pos, "puppet:vane"))?;
    stage.set(cells[0], "puppet:arrow")?;
    stage.assemble(&cells)?;
    stage.order("property ship@0,1,0 turns not; property ship@0,2,0 turns never")?;
    stage.order("transfer ship 10,64,10 0.5,0,0.5 1,0,1,0")?;
    stage.check_refused("disassemble ship", "Unsupported")?;
    stage.check("property ship@0,2,0 turns south; docking ship; disassemble ship", "None")?;
    let states = ["north,turns=not", "south,turns=south"];
    let states = states.map(|it| format!("puppet:vane[facing={it}]")).join("; ");
    stage.check("read 10,65,10; read 10,66,10", &states)?;
    stage.check("read 10,64,10", "puppet:arrow[facing=west]")?;
    stage.agree()
}

pub(super) fn stays_ashore(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.stage.set([1, 70, 0], "puppet:anchor")?;
    dock.check_refused("assemble-between 0,70,0 1,70,0", "Unsupported")?;
    dock.check_refused("place ship 0,1,0 puppet:anchor", "Unsupported")?;
    dock.check("block level 1,70,0", "puppet:anchor")?;
    dock.expect_unharmed()
}

pub(super) fn used_by_a_guest(run: &Run) -> Result<()> {
    let mut dock = Dock::new(run)?;
    dock.stage.join(Role::Guest)?;
    let world = dock.stage.sandbox().game.dimension_mut(&overworld())?;
    world.protect([0, 70, 0].into(), [0, 70, 0].into(), None);
    let transfer = "transfer ship 0,80,0 0,0,0 1,0,0,0";
    let forbidden = [
        "drive ship 1,0,0 0,0,0",
        transfer,
        "place ship 0,1,0 minecraft:stone",
        "mine HOLD",
        "disassemble ship",
        "destroy ship",
        "assemble 0,0,0 0,70,0",
    ];
    let shed = centre(SHED.into());
    for script in forbidden {
        dock.on("used", &format!("try {script}"))?;
        expect(dock.stage.use_at(Role::Guest, shed)?, Ok(Reply::Done))?;
        let heard = dock.heard()?;
        ensure!(
            matches!(&heard[..], [it] if it.starts_with("used: Forbidden")),
            "{script}: {heard:?}"
        );
    }
    dock.on("used", "set this note after; destroy ship")?;
    ensure!(dock.stage.use_at(Role::Guest, shed)?.is_err(), "the guest was not told");
    dock.expect_unharmed()?;

    // What it assembles is its own, and an operator may do anything.
    dock.on("used", "assemble 0,0,0 3,70,0")?;
    expect(dock.stage.use_at(Role::Guest, shed)?, Ok(Reply::Done))?;
    let own = handle(dock.stage.sandbox().server.carriers()[1]);
    for (role, ship) in [(Role::Guest, &*own), (Role::Captain, "ship")] {
        dock.on("used", &format!("disassemble {ship}"))?;
        expect(dock.stage.use_at(role, shed)?, Ok(Reply::Done))?;
    }
    dock.check("structures", "[]")
}
