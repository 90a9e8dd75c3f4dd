//! What ten times the cells, or ten times the carriers, cost in time and in peak memory.

use std::{fs, time::Duration};

use anyhow::{Result, ensure};
use keel_sandbox::Behaviour;
use keel_server::{Config, Server};
use keel_store::{FILE_NAME, Holder};

use super::{SUITE, new_folder, open, timed, yard::Yard};
use crate::{
    Subject, heap,
    report::{Growth, Report, Row},
    timing::race_parts,
};

/// Prepares and checks one step, and hands the step itself to be measured.
type Stage = fn(&mut Yard, Meter) -> Result<()>;
type Meter<'a> = &'a mut dyn FnMut(&mut dyn FnMut() -> Result<()>) -> Result<()>;

/// The size of a box and the number of boxes, for the small side and the large.
type Scale = [([i32; 3], i32); 2];
const CELLS: Scale = [([32, 25, 32], 1), ([80, 40, 80], 1)];
const CARRIERS: Scale = [([4; 3], 200), ([4; 3], 2000)];

pub(super) fn run(subject: &Subject, report: &mut Report) -> Result<()> {
    let cases: [(_, _, Stage); 8] = [
        ("cells-assemble", CELLS, assemble),
        ("cells-land", CELLS, disassemble),
        ("cells-commit", CELLS, commit),
        ("cells-open", CELLS, reopen),
        ("fleet-assemble", CARRIERS, assemble),
        ("fleet-land", CARRIERS, disassemble),
        ("fleet-commit", CARRIERS, commit),
        ("fleet-open", CARRIERS, reopen),
    ];
    for (case, scale, stage) in cases {
        report.case(case, |rounds| {
            let [small, large] =
                scale.map(|(size, boxes)| Yard::new(subject, Behaviour::Vanilla, size, boxes));
            let (small, large) = (&mut small?, &mut large?);
            let [small_ns, large_ns] =
                race_parts(rounds, [&mut || time(small, stage), &mut || time(large, stage)])?;
            let peak_bytes = peak(large, stage)?;
            let time_growth = large_ns / small_ns;
            let memory_growth = peak_bytes as f64 / peak(small, stage)? as f64;
            let (cells, boxes) = (large.block.cells().len(), large.corners.len());
            let note = format!(
                "{boxes} × {cells} cells: {time_growth:.1}× the time and {memory_growth:.1}× the \
                 memory of a tenth; peak {:.1} MB",
                peak_bytes as f64 / 1e6
            );
            let growth = Some(Growth { time_growth, memory_growth, peak_bytes });
            Ok(Row { growth, note, ..Row::alone(SUITE, case, large_ns) })
        })?;
    }
    Ok(())
}

fn time(yard: &mut Yard, stage: Stage) -> Result<Duration> {
    let mut time = Duration::ZERO;
    stage(yard, &mut |step| timed(step).map(|((), taken)| time = taken))?;
    Ok(time)
}

fn peak(yard: &mut Yard, stage: Stage) -> Result<isize> {
    let mut peak = 0;
    stage(yard, &mut |step| {
        let (result, usage) = heap::measure(step);
        peak = usage.peak;
        result
    })?;
    Ok(peak)
}

fn assemble(yard: &mut Yard, measure: Meter) -> Result<()> {
    let mut ids = Vec::new();
    measure(&mut || yard.assemble().map(|new| ids = new))?;
    yard.settle()?;
    yard.check_cleared()?;
    yard.disassemble(&ids)?;
    yard.settle()
}

fn disassemble(yard: &mut Yard, measure: Meter) -> Result<()> {
    let ids = yard.assemble()?;
    yard.settle()?;
    measure(&mut || yard.disassemble(&ids))?;
    yard.settle()?;
    ensure!(yard.sandbox.server.store().carriers().len() == 0, "a carrier is left");
    Ok(())
}

/// Every carrier is written whole.
fn commit(yard: &mut Yard, measure: Meter) -> Result<()> {
    if yard.sandbox.server.carriers().is_empty() {
        yard.assemble()?;
        yard.settle()?;
    }
    let ids = yard.sandbox.server.carriers();
    ids.iter().for_each(|id| yard.sandbox.server.store_mut().link(Holder::Carrier(id.uuid)));
    measure(&mut || yard.settle())?;
    ensure!(yard.sandbox.server.store().carriers().len() == ids.len(), "a carrier is missing");
    Ok(())
}

/// Opens and verifies the file as a crash leaves it, decodes every carrier, and starts a server.
fn reopen(yard: &mut Yard, measure: Meter) -> Result<()> {
    if yard.sandbox.server.carriers().is_empty() {
        yard.assemble()?;
        yard.sandbox.save()?;
    }
    let (folder, catalog) = (new_folder()?, yard.sandbox.game.catalog());
    let copy = folder.path().join(FILE_NAME);
    fs::copy(yard.folder.path().join(FILE_NAME), &copy)?;
    fs::File::options().write(true).open(copy)?.sync_all()?;
    let mut opened = None;
    measure(&mut || {
        let store = open(folder.path())?;
        let carriers = store.carriers().map(|it| store.load_carrier(it.uuid(), catalog, &|_| true));
        let carriers = carriers.collect::<Result<Vec<_>, _>>()?;
        opened = Some((carriers, Server::new(store, Config::default(), catalog)?));
        Ok(())
    })?;
    let cells: usize = opened.iter().flat_map(|it| &it.0).map(|it| it.cell_count()).sum();
    ensure!(cells == yard.corners.len() * yard.block.cells().len(), "{cells} cells were loaded");
    Ok(())
}
