//! Mods that do much in good faith, or that change between runs.

use anyhow::{Context, Result, ensure};
use keel_mod_host::{
    ModSet, Package,
    api::{Mod, Registrar},
};
use keel_sandbox::{Sandbox, overworld};
use keel_server::{
    Assembly, Caller, CarrierId, CartOrder, Endpoint, NewCart, Refusal, Selection,
    adapters::{Contents, Reach, Stack},
    model::Attachment,
    rails::Side,
    store::SimulatedDisk,
    voxel::{BlockPos, Registry},
};

use crate::{checks::expect, matrix::Scenario, run::Run, world};

pub(crate) fn scenarios() -> Vec<Scenario> {
    let busy =
        |name, play: fn(&Run) -> Result<()>| Scenario::new(name, play).with(&["busy"]).direct();
    vec![
        busy("workloads/turns-at-fuel", turns_at_fuel).wasm_only(),
        busy("workloads/largest-review", largest_review),
        busy("workloads/machine-ashore", machine_ashore),
        busy("workloads/drops-are-rationed", drops_are_rationed),
        Scenario::new("workloads/updated-mod", updated_mod).direct(),
        Scenario::new("samples/depot", depot).with(&["depot"]).direct(),
    ]
}

fn open(run: &Run) -> Result<Sandbox> {
    world::open(run, &SimulatedDisk::new(1))
}

fn assemble(sandbox: &mut Sandbox, min: [i32; 3], max: [i32; 3]) -> Result<CarrierId, Refusal> {
    let assembly = Assembly::new(overworld(), Selection::Box(min.into(), max.into()));
    sandbox.server.assemble(&mut sandbox.game, Caller::Game, &assembly)
}

fn launch(sandbox: &mut Sandbox, pos: [i32; 3], state: &str) -> Result<CarrierId> {
    world::set(sandbox, pos, state)?;
    Ok(assemble(sandbox, pos, pos)?)
}

fn tick(run: &Run, sandbox: &mut Sandbox, ticks: usize) -> Result<()> {
    (0..ticks).try_for_each(|_| Ok(sandbox.tick().map(|report| run.watch(sandbox, &report))?))
}

/// A tick's fuel is enough for a few of them, and none has more than one turn over another.
fn turns_at_fuel(run: &Run) -> Result<()> {
    let mut sandbox = open(run)?;
    let ships = (0..12).map(|y| launch(&mut sandbox, [0, 2 * y, 0], "busy:scanner"));
    let ships = ships.collect::<Result<Vec<_>>>()?;
    (0..12).try_for_each(|y| world::set(&mut sandbox, [8, y, 8], "busy:scanner"))?;
    tick(run, &mut sandbox, 20)?;
    run.expect_warning("burned a whole tick's fuel")?;

    let turns = |attachments: &[Attachment]| attachments.first().map_or(0, |it| it.data[0]);
    let (mut steps, mut ticks) = (Vec::new(), Vec::new());
    for (y, id) in (0..).zip(ships) {
        let ashore = sandbox.block(&overworld(), BlockPos::new(8, y, 8))?.context("it is gone")?;
        let ship = sandbox.server.carrier(id)?;
        steps.push(turns(ship.attachments()));
        ticks.extend(
            ship.cells().map(|cell| turns(cell.attachments)).chain([turns(&ashore.attachments)]),
        );
    }
    for mut counts in [steps, ticks] {
        counts.sort();
        let (least, most) = (counts[0], counts[counts.len() - 1]);
        ensure!(least > 0 && most < 20 && most - least <= 1, "the turns were {counts:?}");
    }
    Ok(())
}

/// It reads each of 4,096 blocks and goes on judging, and lets nothing by once it has failed.
fn largest_review(run: &Run) -> Result<()> {
    let mut sandbox = open(run)?;
    (0..4096)
        .try_for_each(|at| world::set(&mut sandbox, [at / 256, at / 16 % 16, at % 16], "stone"))?;
    assemble(&mut sandbox, [0; 3], [15; 3])?;
    let mut refusal =
        |y, state| launch(&mut sandbox, [0, y, 0], state).err().map(|it| it.to_string());
    expect(refusal(20, "gold_block"), Some("vetoed: busy: it is claimed".into()))?;
    expect(refusal(22, "dirt"), None)?;
    ensure!(refusal(24, "tnt").is_some_and(|it| it.contains("bang")), "TNT was let by");
    ensure!(refusal(26, "dirt").is_some_and(|it| it.contains("disabled")), "it failed open");
    tick(run, &mut sandbox, 1)?;
    run.expect_warning("`review_assembly` is disabled")
}

fn machine_ashore(run: &Run) -> Result<()> {
    let (mut sandbox, pos) = (open(run)?, [0, 64, 0]);
    world::set(&mut sandbox, pos, "busy:dynamo")?;
    sandbox.save()?;
    for _ in 0..10 {
        tick(run, &mut sandbox, 1)?;
        ensure!(!sandbox.server.store().has_work(), "its work has forced a commit");
    }
    let dynamo = sandbox.block(&overworld(), pos.into())?.context("it is gone")?;
    expect(
        sandbox.game.catalog().read(dynamo.state, &dynamo.payload.unwrap_or_default())?.energy,
        10,
    )
}

fn drops_are_rationed(run: &Run) -> Result<()> {
    let mut sandbox = open(run)?;
    let ship = launch(&mut sandbox, [0, 64, 0], "stone")?.generation.to_string();
    let quarried = (0..100).take_while(|_| sandbox.mod_command("busy:quarry", &[&ship]).is_ok());
    expect(quarried.count() * 64, 4096)?;
    tick(run, &mut sandbox, 1)
}

/// A block gains a property, the mod is absent, and the block loses one.
fn updated_mod(run: &Run) -> Result<()> {
    fn engine(registrar: &mut Registrar, properties: &[&str]) -> keel_mod_host::api::Result<()> {
        properties
            .iter()
            .fold(registrar.block("engine"), |it, name| it.property(name, &["no", "yes"]));
        Ok(())
    }
    let version = |register| Package::native(Mod { name: "works", register });
    let (disk, first) = (SimulatedDisk::new(1), version(|it| engine(it, &["hot"]))?);
    let open = |package: Option<Package>| {
        world::open(&Run::new(run.mode, run.target, ModSet::new(package)?), &disk)
    };
    let mut sandbox = open(Some(first))?;
    let ship = launch(&mut sandbox, [0, 64, 0], "works:engine[hot=yes]")?;
    sandbox.close()?;

    let later = [
        (Some(version(|it| engine(it, &["hot", "lit"]))?), "works:engine[hot=yes,lit=no]"),
        (None, "works:engine[hot=yes]"),
        (Some(version(|it| engine(it, &[]))?), "works:engine"),
    ];
    for (package, expected) in later {
        let mut sandbox = open(package)?;
        tick(run, &mut sandbox, 3)?;
        let state =
            sandbox.server.carrier(ship)?.state(BlockPos::default()).context("it is gone")?;
        expect(sandbox.game.catalog().name(state).as_deref(), Some(expected))?;
        sandbox.close()?;
    }
    Ok(())
}

/// A wagon stops on the unloader, and its 54 stacks fill the chest below as far as they fit.
fn depot(run: &Run) -> Result<()> {
    let mut sandbox = open(run)?;
    (0..12).try_for_each(|x| world::set(&mut sandbox, [x, 64, 0], "rail[shape=east_west]"))?;
    world::set(&mut sandbox, [6, 63, 0], "barrel")?;
    world::set(&mut sandbox, [6, 64, 0], "depot:unloader_rail[powered=false,shape=east_west]")?;
    let barrel = sandbox.game.block_id(&overworld(), BlockPos::new(6, 63, 0))?;
    let Sandbox { server, game, .. } = &mut sandbox;
    let wagon =
        NewCart::new(overworld(), BlockPos::new(0, 64, 0), "depot:wagon".parse()?, Side::East);
    let wagon = server.add_cart(game, Caller::Game, &wagon)?;
    let ends = [Endpoint::Cart(wagon, Reach::All), Endpoint::Block(barrel, Reach::All)];
    let coal = Stack::new("minecraft:coal".parse()?, 5000);
    expect(server.insert_items(game, Caller::Game, &ends[0], &coal)?, 54 * 64)?;
    server.order_cart(game, Caller::Game, wagon, CartOrder::Speed(5.0))?;
    tick(run, &mut sandbox, 60)?;

    let Sandbox { server, game, .. } = &mut sandbox;
    let state = server.cart(wagon)?.state;
    expect((state.rail, state.speed), (Some(BlockPos::new(6, 64, 0)), 0.0))?;
    ends.iter().try_for_each(|end| {
        let slots = server.items(game, Caller::Game, end)?;
        expect(slots.iter().flatten().map(|stack| stack.count).sum::<u32>(), 27 * 64)
    })
}
