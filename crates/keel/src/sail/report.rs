//! The figures of a voyage, as JSON or as text.

use std::{collections::BTreeMap, fmt, time::Duration};

use keel_model::{Pose, Quat};
use keel_voxel::{BlockPos, StateId};
use serde::Serialize;

use super::{
    canyon::Canyon,
    ship::{Ship, position},
    voyage::{Log, Tick},
};
use crate::build_file::BuildFile;

/// The text lists this many contacts. The JSON has them all.
const CONTACTS_SHOWN: usize = 5;

#[derive(Serialize)]
pub(super) struct Report<'a> {
    cells: usize,
    size: [i32; 3],
    unknown_blocks: &'a BTreeMap<String, usize>,
    ticks: usize,
    blocked_ticks: usize,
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
    steady_sweep: Cost,
    /// The others.
    reading: Cost,
    sections_read: usize,
    contacts: Vec<Contact<'a>>,
    #[serde(skip)]
    all: Cost,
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
    pub fn new(log: &Log, ship: &Ship, canyon: &Canyon, file: &'a BuildFile) -> Self {
        let name = |state: Option<StateId>| {
            let name = state.and_then(|state| file.table.block_name(state));
            name.expect("a contact is between two blocks of the table")
        };
        let contacts = log.ticks.iter().enumerate().filter_map(|(tick, Tick { hit, .. })| {
            hit.map(|hit| Contact {
                tick,
                fraction: hit.fraction,
                cell: hit.cell.to_array(),
                block: name(ship.carrier.state(hit.cell)),
                terrain_cell: hit.obstacle_cell.to_array(),
                terrain_block: name(canyon.state(hit.obstacle_cell)),
            })
        });
        let contacts: Vec<_> = contacts.collect();
        let taken = |amount: fn(&Tick) -> f64| -> f64 {
            log.ticks.iter().map(|tick| amount(tick) * tick.fraction()).sum()
        };
        let (steady, reading): (Vec<_>, Vec<_>) =
            log.ticks.iter().partition(|tick| tick.sections_read == 0);
        let all = Cost::of(log.ticks.iter().map(|tick| tick.time));
        Self {
            cells: ship.carrier.cell_count(),
            size: file.build.size(),
            unknown_blocks: &file.report.unknown_blocks,
            ticks: log.ticks.len(),
            blocked_ticks: contacts.len(),
            distance: taken(|tick| tick.step.translation().norm()),
            progress: position(ship.carrier.pose()).x,
            turned_degrees: taken(|tick| tick.step.turn().norm()).to_degrees(),
            overlap_checks: log.overlap_checks,
            pose_hash: hash(ship.carrier.pose()),
            tick_median_us: all.median_us,
            tick_p99_us: all.p99_us,
            tick_max_us: all.max_us,
            steady: Cost::of(steady.iter().map(|tick| tick.time)),
            steady_sweep: Cost::of(steady.iter().map(|tick| tick.sweep_time)),
            reading: Cost::of(reading.iter().map(|tick| tick.time)),
            sections_read: reading.iter().map(|tick| tick.sections_read).sum(),
            contacts,
            all,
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

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cells, size: [x, y, z], ticks, blocked_ticks, overlap_checks, .. } = self;
        let Self { distance, progress, turned_degrees, pose_hash, sections_read, .. } = self;
        writeln!(f, "Ship      {cells} cells, {x} x {y} x {z}")?;
        writeln!(
            f,
            "Voyage    {distance:.0} blocks in {ticks} ticks, ending {progress:.0} to the east"
        )?;
        writeln!(f, "Turns     {turned_degrees:.0}° in all")?;
        writeln!(f, "Contacts  {blocked_ticks}")?;
        for contact in self.contacts.iter().take(CONTACTS_SHOWN) {
            writeln!(f, "  {contact}")?;
        }
        if *blocked_ticks > CONTACTS_SHOWN {
            writeln!(f, "  and {} more", blocked_ticks - CONTACTS_SHOWN)?;
        }
        writeln!(f, "Overlaps  none in {overlap_checks} checks")?;
        writeln!(f, "End pose  {pose_hash}\n")?;

        writeln!(
            f,
            "{:<23}{:>7}{:>11}{:>11}{:>11}{:>11}",
            "Cost", "ticks", "median µs", "p99 µs", "max µs", "total ms"
        )?;
        writeln!(f, "{:<23}{}", "Every tick", self.all)?;
        writeln!(f, "{:<23}{}", "  over known terrain", self.steady)?;
        writeln!(f, "{:<23}{}", "    the sweep alone", self.steady_sweep)?;
        writeln!(f, "{:<23}{}", "  reaching new terrain", self.reading)?;
        writeln!(
            f,
            "\nA tick is the depth soundings, the steering, one exact sweep and the move."
        )?;
        writeln!(
            f,
            "Reaching new terrain includes generating and indexing {sections_read} sections."
        )?;
        if cfg!(debug_assertions) {
            writeln!(f, "This is a debug build. Build with --release to see the real cost.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks, median_us, p99_us, max_us, total_ms } = self;
        write!(f, "{ticks:>7}{median_us:>11.2}{p99_us:>11.2}{max_us:>11.2}{total_ms:>11.2}")
    }
}

impl fmt::Display for Contact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [block, terrain_block] = [self.block, self.terrain_block]
            .map(|it| it.strip_prefix("minecraft:").unwrap_or(it).escape_debug());
        let (tick, place, percent) =
            (self.tick, BlockPos::from(self.terrain_cell), self.fraction * 100.0);
        write!(
            f,
            "tick {tick:>4}: {block} hit {terrain_block} at {place}, {percent:.0}% into the step"
        )
    }
}
