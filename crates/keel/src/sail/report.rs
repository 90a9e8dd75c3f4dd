//! The figures of a voyage. They serialise as its JSON.

mod text;

use std::{collections::BTreeMap, time::Duration};

use keel_model::{Pose, Quat};
use keel_voxel::{BlockPos, CubeRotation, StateId};
use serde::Serialize;

use super::{
    Outcome,
    canyon::Canyon,
    riders::Roll,
    ship::{Ship, position},
    voyage::Tick,
};
use crate::build_file::BuildFile;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    cells: usize,
    size: [i32; 3],
    unknown_blocks: &'a BTreeMap<String, usize>,
    ticks: usize,
    blocked_ticks: usize,
    paused_ticks: usize,
    restarts: usize,
    items_before: i64,
    items_after: i64,
    cells_after: usize,
    riders_boarded: usize,
    riders_aboard: usize,
    riders: &'a Roll,
    landing: Option<Landed<'a>>,
    distance: f64,
    /// How far east the ship got.
    progress: f64,
    turned_degrees: f64,
    overlap_checks: usize,
    pose_hash: String,
    tick_median_us: f64,
    tick_p99_us: f64,
    tick_max_us: f64,
    /// The ticks that read no terrain.
    steady: Cost,
    /// The server's part of those.
    steady_sweep: Cost,
    /// The others.
    reading: Cost,
    /// The generation of terrain, which no other figure includes.
    generation: Cost,
    sections_read: u64,
    contacts: Vec<Contact<'a>>,
    #[serde(skip)]
    all: Cost,
    #[serde(skip)]
    restart_ticks: &'a [usize],
}

#[derive(Serialize)]
struct Landed<'a> {
    min: [i32; 3],
    max: [i32; 3],
    turned_degrees: u32,
    unturned_because: Option<&'a str>,
}

#[derive(Clone, Copy, Serialize)]
struct Cost {
    ticks: usize,
    median_us: f64,
    p99_us: f64,
    max_us: f64,
    total_ms: f64,
}

#[derive(Serialize)]
struct Contact<'a> {
    tick: usize,
    fraction: f64,
    cell: [i32; 3],
    block: &'a str,
    terrain_cell: [i32; 3],
    terrain_block: &'a str,
}

impl<'a> Report<'a> {
    pub fn new(outcome: &'a Outcome, ship: &Ship, canyon: &Canyon, file: &'a BuildFile) -> Self {
        let Outcome { log, landing, before, after, roll } = outcome;
        let name = |state: Option<StateId>| {
            let name = state.and_then(|state| file.table.block_name(state));
            name.expect("a contact is between two blocks of the table")
        };
        let contacts = log.ticks.iter().enumerate().filter_map(|(tick, Tick { passage, .. })| {
            passage.hit.map(|hit| Contact {
                tick,
                fraction: hit.fraction,
                cell: hit.cell.to_array(),
                block: name(ship.state(hit.cell)),
                terrain_cell: hit.obstacle_cell.to_array(),
                terrain_block: name(canyon.state(hit.obstacle_cell)),
            })
        });
        let contacts: Vec<_> = contacts.collect();
        let taken = |amount: fn(&Tick) -> f64| -> f64 {
            log.ticks.iter().map(|tick| amount(tick) * tick.passage.fraction).sum()
        };
        let (steady, reading): (Vec<_>, Vec<_>) =
            log.ticks.iter().partition(|tick| tick.sections_read == 0);
        let time =
            |tick: &Tick| tick.pilot_time + tick.passage.server_time + tick.passage.sandbox_time;
        let all = Cost::of(log.ticks.iter().map(time));
        let landing = landing.as_ref().map(|landing| {
            let [min, max] = landing.corners(ship.size).map(BlockPos::to_array);
            let quarters = (0..4).position(|it| CubeRotation::yaw(it) == landing.grid.rotation);
            let turned_degrees = 90 * quarters.expect("the ship stays level") as u32;
            Landed {
                min,
                max,
                turned_degrees,
                unturned_because: landing.unturned_because.as_deref(),
            }
        });
        Self {
            cells: before.cells,
            size: ship.size,
            unknown_blocks: &file.report.unknown_blocks,
            ticks: log.ticks.len(),
            blocked_ticks: log.ticks.iter().filter(|tick| tick.passage.is_blocked()).count(),
            paused_ticks: log.ticks.iter().map(|tick| tick.passage.paused_ticks).sum(),
            restarts: log.restarts.len(),
            items_before: before.items.total(),
            items_after: after.items.total(),
            cells_after: after.cells,
            riders_boarded: roll.boarded.total(),
            riders_aboard: roll.aboard.total(),
            riders: roll,
            landing,
            distance: taken(|tick| tick.step.translation().norm()),
            progress: position(&log.end).x,
            turned_degrees: taken(|tick| tick.step.turn().norm()).to_degrees(),
            overlap_checks: log.overlap_checks,
            pose_hash: hash(&log.end),
            tick_median_us: all.median_us,
            tick_p99_us: all.p99_us,
            tick_max_us: all.max_us,
            steady: Cost::of(steady.iter().copied().map(time)),
            steady_sweep: Cost::of(steady.iter().map(|tick| tick.passage.server_time)),
            reading: Cost::of(reading.iter().copied().map(time)),
            generation: Cost::of(log.ticks.iter().map(|tick| tick.passage.generation_time)),
            sections_read: reading.iter().map(|tick| tick.sections_read).sum(),
            contacts,
            all,
            restart_ticks: &log.restarts,
        }
    }
}

impl Cost {
    /// Percentiles go by nearest rank. With no times, every figure is zero.
    fn of(times: impl Iterator<Item = Duration>) -> Self {
        let mut nanos: Vec<_> = times.map(|time| time.as_nanos()).collect();
        nanos.sort_unstable();
        let micros_at = |percent: usize| {
            let index = (nanos.len() * percent).div_ceil(100).checked_sub(1);
            index.map_or(0.0, |index| nanos[index] as f64 / 1e3)
        };
        Self {
            ticks: nanos.len(),
            median_us: micros_at(50),
            p99_us: micros_at(99),
            max_us: micros_at(100),
            total_ms: nanos.iter().sum::<u128>() as f64 / 1e6,
        }
    }
}

fn hash(pose: &Pose) -> String {
    let Quat { w, x, y, z } = pose.rotation().quat();
    let parts: [[f64; 3]; 3] = [pose.translation().into(), pose.pivot().into(), [x, y, z]];
    let bytes: Vec<_> =
        parts.as_flattened().iter().chain(&[w]).flat_map(|it| it.to_le_bytes()).collect();
    format!("{:08x}", crc32fast::hash(&bytes))
}
