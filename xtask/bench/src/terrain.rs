//! Terrain reads, beside a scan that asks the world for each cell.

mod mine;

use std::hint::black_box;

use anyhow::{Result, bail, ensure};
use keel_terrain::{Frame, Geometry, Grant, Limits, ReadResult, Reader, RegionQuery, Source};
use keel_voxel::{BlockPos, StateId};

use super::{
    report::{Report, Row},
    timing::race,
};
use mine::{CellsOnly, DIAMOND, Mine, Rocks, STONE};

const SUITE: &str = "terrain";
const ORIGIN: [f64; 3] = [8.3, 64.0, 7.6];
const RANGE: f32 = 64.0;
const LIMIT: u32 = 1024;
const WANTED: [&str; 1] = ["mine:diamond_ore"];

pub(super) fn run(seed: u64, report: &mut Report) -> Result<()> {
    let mine = Mine::new(seed);
    searches(&mine, report)?;
    report.case("region", |rounds| region(&mine, Mine::new(seed), rounds))
}

fn searches(mine: &Mine, report: &mut Report) -> Result<()> {
    let by_cell = || scan(|x, z| move |y| mine.state(BlockPos::new(x, y, z), 0).ok());
    let by_column = || scan(|x, z| mine.column(x, z));
    type Search<'a> = &'a dyn Fn() -> Result<(Reader, Vec<BlockPos>, usize)>;
    type Scan<'a> = &'a dyn Fn() -> Vec<BlockPos>;
    let cases: [(_, Search, _, Scan); 3] = [
        ("search", &|| search(mine), "cell-by-cell scan", &by_cell),
        ("search-columns", &|| search(mine), "scan with hoisted look-ups", &by_column),
        ("search-opaque", &|| search(&CellsOnly(mine)), "cell-by-cell scan", &by_cell),
    ];
    for (case, search, name, scan) in cases {
        report.case(case, |rounds| {
            let (_, found, frames) = search()?;
            ensure!(found == scan(), "the search and the scan disagree");
            ensure!((1..LIMIT as usize).contains(&found.len()), "the search could stop early");
            let [keel, peer] = race(
                rounds,
                1,
                [&mut || drop(black_box(search())), &mut || drop(black_box(scan()))],
            );
            let note = format!("{} blocks in {frames} frames", found.len());
            Ok(Row { note, ..Row::alone(SUITE, case, keel).beside(name, peer) })
        })?;
    }
    for (case, stride) in [("search-still", 0.0), ("search-walking", 0.2)] {
        report.case(case, |rounds| {
            let (mut reader, ..) = search(mine)?;
            let mut is_finished = true;
            let mut there_and_back = || {
                for step in (0..100).chain((0..100).rev()) {
                    let origin = [ORIGIN[0] + f64::from(step) * stride, ORIGIN[1], ORIGIN[2]];
                    reader.sample(black_box(mine), &Rocks, Frame::at(origin));
                    let found = reader.find_blocks(&WANTED, RANGE, LIMIT);
                    is_finished &= black_box(found).is_ok_and(|found| found.finished);
                    reader.end_callback();
                }
            };
            let [keel] = race(rounds, 200, [&mut there_and_back]);
            ensure!(is_finished, "the search fell behind");
            Ok(Row { note: "one frame".into(), ..Row::alone(SUITE, case, keel) })
        })?;
    }
    Ok(())
}

/// A whole search, from a new reader through every frame and call that it takes.
fn search(source: &impl Source) -> Result<(Reader, Vec<BlockPos>, usize)> {
    let mut reader = Reader::new(1, Grant::Granted, Limits::DEFAULT)?;
    for frames in 0..1000 {
        reader.sample(black_box(source), &Rocks, Frame::at(black_box(ORIGIN)));
        let found = reader.find_blocks(&WANTED, RANGE, LIMIT)?;
        let positions = found.finished.then(|| found.positions.to_vec());
        reader.end_callback();
        if let Some(positions) = positions {
            return Ok((reader, positions, frames));
        }
    }
    bail!("the search does not finish")
}

/// Visits only the cells inside the sphere, and compares ids, not names.
fn scan<C: Fn(i32) -> Option<StateId>>(column: impl Fn(i32, i32) -> C) -> Vec<BlockPos> {
    let origin = black_box(ORIGIN);
    let span = |axis: usize, squared: f64| {
        let (middle, reach) = (origin[axis] - 0.5, squared.sqrt());
        (middle - reach).ceil() as i32..(middle + reach).floor() as i32 + 1
    };
    let squared = |axis: usize, at: i32| (f64::from(at) + 0.5 - origin[axis]).powi(2);
    let (range_squared, mut found) = (f64::from(RANGE * RANGE), Vec::new());
    for x in span(0, range_squared) {
        for z in span(2, range_squared - squared(0, x)) {
            let state = column(x, z);
            for y in span(1, range_squared - squared(0, x) - squared(2, z)) {
                if state(y) == Some(DIAMOND) {
                    let distance = squared(0, x) + squared(1, y) + squared(2, z);
                    found.push((distance.to_bits(), BlockPos::new(x, y, z)));
                }
            }
        }
    }
    found.sort_unstable();
    found.into_iter().take(LIMIT as usize).map(|(_, pos)| pos).collect()
}

/// Whole frames of a caller that follows 16³ cells, with their shapes, across four columns.
fn region(still: &Mine, mut edited: Mine, rounds: u32) -> Result<Row> {
    let min = BlockPos::new(-8, 52, -8);
    let query = RegionQuery { min, max: min.moved([16; 3]), geometry: Geometry::ALL };
    let follower = || {
        let (mut reader, mut after) = (Reader::new(1, Grant::Granted, Limits::DEFAULT)?, None);
        anyhow::Ok(move |mine: &Mine| {
            reader.sample(black_box(mine), &Rocks, Frame::at(black_box(ORIGIN)));
            let answer = reader.read_region(black_box(query), after);
            reader.end_callback();
            if let Ok(ReadResult::Changed(region)) = &answer {
                after = Some(region.stamp);
            }
            answer
        })
    };
    let (mut follow_still, mut follow_edited) = (follower()?, follower()?);
    for _ in 0..2 {
        follow_still(still)?;
        follow_edited(&edited)?;
    }
    let (mut all_unchanged, mut all_changed) = (true, true);
    let mut unchanged = || {
        for _ in 0..256 {
            all_unchanged &= matches!(follow_still(still), Ok(ReadResult::Unchanged(_)));
        }
    };
    let mut changed = || {
        for _ in 0..256 {
            let state = if edited.state(min, 0) == Ok(STONE) { DIAMOND } else { STONE };
            edited.set(min, state);
            all_changed &= matches!(follow_edited(&edited), Ok(ReadResult::Changed(region))
                if region.state(0, 0).is_some_and(|it| it.runtime_id == state));
        }
    };
    let [keel, peer] = race(rounds, 256, [&mut unchanged, &mut changed]);
    ensure!(all_unchanged && all_changed, "a region gave a wrong answer");
    Ok(Row::alone(SUITE, "region", keel).beside("a changed region", peer))
}
