//! A report as an account for people.

use std::fmt;

use keel_voxel::BlockPos;

use super::{Contact, Cost, Landed, Report};

/// The text lists this many contacts. The JSON has them all.
const CONTACTS_SHOWN: usize = 5;

impl Report<'_> {
    fn write_voyage(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cells, size: [x, y, z], ticks, blocked_ticks, overlap_checks, .. } = self;
        let Self { distance, progress, turned_degrees, pose_hash, .. } = self;
        let Self { items_before, items_after, cells_after, .. } = self;
        writeln!(f, "Ship      {cells} cells and {items_before} items, {x} x {y} x {z}")?;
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
        for tick in self.restart_ticks {
            writeln!(f, "Restart   from disk at tick {tick}")?;
        }
        writeln!(f, "End pose  {pose_hash}")?;
        match &self.landing {
            Some(landing) => writeln!(f, "Landing   {landing}")?,
            None => writeln!(f, "Landing   none; the ship is still a carrier")?,
        }
        writeln!(f, "Counted   {cells_after} cells and {items_after} items")
    }

    fn write_costs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<23}{:>7}{:>11}{:>11}{:>11}{:>11}",
            "Cost", "ticks", "median µs", "p99 µs", "max µs", "total ms"
        )?;
        for (label, cost) in [
            ("Keel, every tick", self.all),
            ("  over known terrain", self.steady),
            ("    the server alone", self.steady_sweep),
            ("  reaching new terrain", self.reading),
            ("The sandbox", self.sandbox),
        ] {
            writeln!(f, "{label:<23}{cost}")?;
        }
        let sections = self.sections_read;
        writeln!(f, "\nKeel's tick is the pilot's soundings and steering, and the server's tick.")?;
        writeln!(f, "Reaching new terrain includes indexing {sections} sections.")?;
        writeln!(f, "The sandbox's own time is mostly for generating chunks.")?;
        if cfg!(debug_assertions) {
            writeln!(f, "This is a debug build. Build with --release to see the real cost.")?;
        }
        Ok(())
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_voyage(f)?;
        writeln!(f)?;
        self.write_costs(f)
    }
}

impl fmt::Display for Landed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [min, max] = [self.min, self.max].map(BlockPos::from);
        write!(f, "as blocks from {min} to {max}, ")?;
        match self.unturned_because {
            Some(cause) => write!(f, "unturned because {}", cause.escape_debug()),
            None => write!(f, "turned by {}°", self.turned_degrees),
        }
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
