//! A report as an account for people.

use std::fmt;

use keel_voxel::BlockPos;

use super::{Contact, Cost, Landed, Report};
use crate::sail::riders::{Muster, Roll};

/// The text lists this many contacts. The JSON has them all.
const CONTACTS_SHOWN: usize = 5;

impl Report<'_> {
    fn write_voyage(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cells, size: [x, y, z], ticks, blocked_ticks, overlap_checks, .. } = self;
        let Self { distance, progress, turned_degrees, pose_hash, .. } = self;
        let Self { items_before, items_after, cells_after, .. } = self;
        writeln!(f, "Ship      {cells} cells and {items_before} items, {x} x {y} x {z}")?;
        let Roll { boarded, aboard, put_ashore, cargo_items } = self.riders;
        match boarded.total() {
            0 => writeln!(f, "Riders    none; the build has nowhere to stand")?,
            _ => writeln!(f, "Riders    {boarded}")?,
        }
        writeln!(
            f,
            "Voyage    {distance:.0} blocks in {ticks} ticks, ending {progress:.0} to the east"
        )?;
        writeln!(f, "Turns     {turned_degrees:.0}° in all")?;
        let contacts = self.contacts.len();
        writeln!(f, "Contacts  {contacts}")?;
        for contact in self.contacts.iter().take(CONTACTS_SHOWN) {
            writeln!(f, "  {contact}")?;
        }
        if contacts > CONTACTS_SHOWN {
            writeln!(f, "  and {} more", contacts - CONTACTS_SHOWN)?;
        }
        if *blocked_ticks > contacts {
            writeln!(f, "Stops     {}, so as not to crush a rider", blocked_ticks - contacts)?;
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
        if boarded.total() > 0 {
            writeln!(f, "Aboard    {aboard}")?;
        }
        if *put_ashore > 0 {
            writeln!(f, "Ashore    {put_ashore}, for being in the ship's way")?;
        }
        writeln!(f, "Counted   {cells_after} cells, {items_after} items and {cargo_items} of cargo")
    }

    fn write_costs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<23}{:>7}{:>11}{:>11}{:>11}{:>11}",
            "Cost", "ticks", "median µs", "p99 µs", "max µs", "total ms"
        )?;
        for (label, cost) in [
            ("Every tick", self.all),
            ("  over known terrain", self.steady),
            ("    moving the ship", self.steady_sweep),
            ("  reaching new terrain", self.reading),
            ("Generating terrain", self.generation),
        ] {
            writeln!(f, "{label:<23}{cost}")?;
        }
        let sections = self.sections_read;
        writeln!(f, "\nA tick is all that the game does, but for generating terrain: steering,")?;
        writeln!(f, "moving the ship with its riders, their own moves, and keeping chunks.")?;
        writeln!(f, "Reaching new terrain includes indexing {sections} sections.")?;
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

impl fmt::Display for Muster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { players, mobs, cargo } = self;
        write!(f, "{} (players {players}, mobs {mobs}, stacks of cargo {cargo})", self.total())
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
