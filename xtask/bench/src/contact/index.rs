//! Building a ship's index, and changing one cell of it.

use std::hint::black_box;

use anyhow::{Result, ensure};
use fastrand::Rng;
use keel_contact::Hull;
use keel_voxel::Shape;
use parry3d_f64::partitioning::BvhBuildStrategy;

use super::{SUITE, Ship, parry};
use crate::{
    report::{Report, Row},
    timing::race,
};

pub(super) fn run(ship: &Ship, seed: u64, report: &mut Report) -> Result<()> {
    report.case("build", |rounds| {
        let mut build = || drop(black_box(Hull::new(black_box(&ship.cells).iter().copied())));
        let note = format!(
            "{} cells; {} boxes, against {}",
            ship.cells.len(),
            ship.hull.box_count(),
            ship.peer.len()
        );
        Ok(Row { note, ..beside_a_rebuild("build", ship, rounds, 1, &mut build) })
    })?;

    report.case("edit", |rounds| {
        let mut solid = Vec::from_iter(ship.cells.iter().filter(|(_, shape)| !shape.is_empty()));
        Rng::with_seed(seed).shuffle(&mut solid);
        solid.truncate(super::INPUTS);
        let (mut hull, mut refused) = (ship.hull.clone(), false);
        // Eight cells are mined and then placed again, so the ship stays the same ship.
        let mut edit = || {
            for cells in solid.chunks(8) {
                let mined = cells.iter().map(|&&(pos, _)| (pos, Shape::EMPTY));
                for (pos, shape) in mined.chain(cells.iter().map(|&&cell| cell)) {
                    refused |= hull.set_cell(pos, shape).is_err();
                }
            }
        };
        let row = beside_a_rebuild("edit", ship, rounds, 2 * solid.len(), &mut edit);
        ensure!(
            !refused && hull.box_count() == ship.hull.box_count(),
            "the edits did not restore the ship"
        );
        Ok(row)
    })
}

/// The peer gets the faster of its two ways to build a tree.
fn beside_a_rebuild(
    case: &'static str,
    ship: &Ship,
    rounds: u32,
    operations: usize,
    keel: &mut dyn FnMut(),
) -> Row {
    let rebuild =
        |strategy| drop(black_box(parry::Boxes::of_carrier(black_box(&ship.cells), strategy)));
    let [keel, binned, ploc] = race(
        rounds,
        1,
        [keel, &mut || rebuild(BvhBuildStrategy::Binned), &mut || rebuild(BvhBuildStrategy::Ploc)],
    );
    Row::alone(SUITE, case, keel / operations as f64).beside(parry::NAME, binned.min(ploc))
}
