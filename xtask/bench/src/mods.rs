//! What it costs to call a mod, beside the same call without Keel.

mod bare;
mod fleet;
mod shapes;

use std::{hint::black_box, time::Instant};

use anyhow::{Result, ensure};
use keel_mod_host::{
    Limits, Package,
    api::{Step, StructureCellRef},
};

use self::{bare::Bare, fleet::Fleet};
use super::{
    report::{Report, Row},
    timing::{race, race_parts},
};

const SUITE: &str = "mods";
const CARRIERS: usize = 256;

/// A Part as a game without Keel would have it.
trait Rudder {
    fn step(&mut self, cell: StructureCellRef) -> Option<Step>;
}

struct Plain;

impl Rudder for Plain {
    fn step(&mut self, cell: StructureCellRef) -> Option<Step> {
        Some(timed_mod::course(cell))
    }
}

pub(super) fn run(report: &mut Report) -> Result<()> {
    let bytes = std::fs::read(keel_guests::wasm("timed")?)?;
    let (native, wasm) =
        (Package::native(timed_mod::MOD)?, Package::wasm(&bytes, Limits::DEFAULT)?);

    report.case("native", |rounds| steer("native", rounds, &native, "trait object", &mut Plain))?;
    report.case("wasm", |rounds| {
        steer("wasm", rounds, &wasm, "bare wasmtime", &mut Bare::new(&bytes)?)
    })?;
    report.case("no-mod", no_mod)?;
    for (case, package) in [("cells-native", &native), ("cells-wasm", &wasm)] {
        report.case(case, |rounds| read_cells(case, rounds, package))?;
    }
    shapes::run(&native, &wasm, report)?;
    report.case("fuel", |rounds| burn_fuel(rounds, &wasm))?;
    report.case("load", |rounds| {
        let mut load = || {
            let start = Instant::now();
            Package::wasm(&bytes, Limits::DEFAULT).map(|_| start.elapsed()).map_err(Into::into)
        };
        let [keel] = race_parts(rounds.min(3), [&mut load])?;
        Ok(Row {
            note: format!("{} bytes of wasm", bytes.len()),
            ..Row::alone(SUITE, "load", keel)
        })
    })
}

/// Each side asks one Part for each carrier's step, and hands that to the server.
fn steer(
    case: &'static str,
    rounds: u32,
    package: &Package,
    peer: &'static str,
    rudder: &mut dyn Rudder,
) -> Result<Row> {
    let (mut own, mut other) =
        (Fleet::of_rudders(package, CARRIERS)?, Fleet::of_rudders(package, CARRIERS)?);
    let [keel, plain] = race_parts(
        rounds,
        [&mut || own.time(Fleet::ask_mods), &mut || {
            other.time(|it| it.ask(black_box(&mut *rudder)))
        }],
    )?;
    // The peer again, with no server around it.
    let cells = other.cells();
    let mut calls = || cells.iter().for_each(|&it| _ = black_box(black_box(&mut *rudder).step(it)));
    let [alone] = race(rounds, CARRIERS, [&mut calls]);
    let note = format!("the peer's call alone takes {alone:.1} ns");
    Ok(Row {
        note,
        ..Row::alone(SUITE, case, keel / CARRIERS as f64).beside(peer, plain / CARRIERS as f64)
    })
}

fn no_mod(rounds: u32) -> Result<Row> {
    let mut fleet = Fleet::new(None)?;
    fleet.launch(&["stone"; 1], CARRIERS)?;
    let (report, mods) = (fleet.sandbox.tick()?, fleet.sandbox.mods().clone());
    let (server, game) = (&mut fleet.sandbox.server, &mut fleet.sandbox.game);
    let mut hooks = || {
        black_box(&mods).before_tick(server, game);
        black_box(&mods).after_tick(server, game, &report);
    };
    let [keel] = race(rounds, 1, [&mut || (0..1000).for_each(|_| hooks())]);
    let note = format!("both hooks of a tick, with {CARRIERS} carriers");
    Ok(Row { note, ..Row::alone(SUITE, "no-mod", keel / 1000.0) })
}

fn read_cells(case: &'static str, rounds: u32, package: &Package) -> Result<Row> {
    let mut fleet = Fleet::new(Some(package))?;
    let states = Vec::from_iter(
        (0..4096).map(|index| ["stone", "oak_planks", "glass", "dirt"][index * 7 / 5 % 4]),
    );
    let id = fleet.launch(&states, 1)?[0];
    let words = [id.uuid.as_u128().to_string(), id.generation.to_string()];
    let stone = states.iter().filter(|&&state| state == "stone").count().to_string();
    let [keel] = race_parts(
        rounds,
        [&mut || fleet.time_command("timed:weigh", &[&words[0], &words[1]], &stone)],
    )?;
    Ok(Row { note: "4,096 cells, in one call".into(), ..Row::alone(SUITE, case, keel) })
}

fn burn_fuel(rounds: u32, package: &Package) -> Result<Row> {
    let mut fleet = Fleet::new(Some(package))?;
    let answer = fleet.sandbox.mod_command("timed:spin", &["500000"])?.concat();
    let fuel = fleet.sandbox.mods().standings()[0].fuel;
    ensure!(fuel > 500_000, "the loop has been optimised away");
    let [keel] =
        race_parts(rounds, [&mut || fleet.time_command("timed:spin", &["500000"], &answer)])?;
    let per_call = keel / fuel as f64 * Limits::DEFAULT.fuel_per_call as f64;
    Ok(Row {
        note: "to burn one callback's fuel in arithmetic".into(),
        ..Row::alone(SUITE, "fuel", per_call)
    })
}
