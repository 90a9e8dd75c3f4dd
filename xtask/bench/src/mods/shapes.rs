//! One query of a mod's inside shape, from the sweep to its checked and tested boxes.

use std::time::Instant;

use anyhow::{Result, ensure};
use keel_inside::{Actor, Block, BlockView, Body, Movement, Sweep};
use keel_mod_host::Package;
use keel_voxel::{BlockPos, StateId, Unavailable};

use super::{SUITE, fleet::Fleet};
use crate::{
    report::{Report, Row},
    timing::race_parts,
};

/// They fit in a tick's budget.
const QUERIES: usize = 128;

struct Everywhere(StateId);

impl BlockView for Everywhere {
    fn block(&self, _: BlockPos) -> Result<Option<Block>, Unavailable> {
        Ok(Some(Block::dry(self.0)))
    }

    fn revision(&self) -> u64 {
        0
    }
}

pub(super) fn run(native: &Package, wasm: &Package, report: &mut Report) -> Result<()> {
    let cases = [
        ("box-native", native, "vine"),
        ("box-wasm", wasm, "vine"),
        ("boxes-256-native", native, "cobweb"),
        ("boxes-256-wasm", wasm, "cobweb"),
        ("reads-64-native", native, "fern"),
        ("reads-64-wasm", wasm, "fern"),
    ];
    cases.into_iter().try_for_each(|(case, package, block)| {
        report.case(case, |rounds| query(case, rounds, package, block))
    })
}

fn query(case: &'static str, rounds: u32, package: &Package, block: &str) -> Result<Row> {
    let mut fleet = Fleet::new(Some(package))?;
    let (view, mut sweep) = (Everywhere(fleet.sandbox.state(block)?), Sweep::new());
    let (item, still) =
        (Actor::new(1, Body::new(0.25, 0.25)?), [Movement::straight([0.5; 3], [0.5; 3])?]);
    let (mods, mut passes) = (fleet.sandbox.mods().clone(), 0);
    let mut pass = || {
        fleet.ask_mods()?;
        let (shapes, providers) =
            (&mut fleet.sandbox.inside.shapes, &mut mods.shapes(fleet.sandbox.game.catalog()));
        let start = Instant::now();
        for _ in 0..QUERIES {
            let mut tick = sweep.begin(&item, &still);
            tick.world(&view, shapes, providers)?;
            ensure!(tick.contacts().len() == 1, "the last box was missed");
        }
        let (time, usage) = (start.elapsed(), shapes.next_tick());
        ensure!(usage.queries == QUERIES as u64 && shapes.diagnostics().is_empty(), "{usage:?}");
        passes += 1;
        Ok(time)
    };
    let [keel] = race_parts(rounds, [&mut pass])?;
    let standing = &mods.standings()[0];
    ensure!(standing.callbacks == passes * QUERIES as u64, "the mod was not always asked");
    let note = format!("{} fuel", standing.fuel / standing.callbacks);
    Ok(Row { note, ..Row::alone(SUITE, case, keel / QUERIES as f64) })
}
