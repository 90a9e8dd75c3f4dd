//! `keel sail`: steers a build through a generated canyon, and reports what that cost.

mod canyon;
mod course;
mod noise;
mod pilot;
mod plot;
mod report;
mod ship;
mod silhouette;
#[cfg(test)]
mod tests;
mod voyage;

use std::{
    fs::File,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{build_file::BuildFile, output};
use canyon::Canyon;
use course::Course;
use report::Report;
use ship::Ship;
use voyage::Voyage;

const OWN_SHIP: &[u8] = include_bytes!("../../../fixtures/ship.nbt");

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .nbt, .schem, .litematic, .schematic or .mcstructure file [default: Keel's own ship]
    build: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Draw the voyage from above, as a PNG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// How long to sail, up to 100000; a game runs 20 ticks a second
    #[arg(long, value_name = "N", default_value_t = 2400)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    ticks: u32,
    /// Picks the canyon
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let file = args.build.as_deref().map_or_else(|| BuildFile::parse(OWN_SHIP), BuildFile::load)?;
    io::stderr().write_all(file.notes().as_bytes())?;
    let mut ship = Ship::new(&file.build, &file.table).context("cannot sail this build")?;
    let cannot_plot = |path| format!("cannot write {path:?}");
    if let Some(path) = &args.plot {
        // Finds a bad path now, and leaves an old plot as it is until there is a new one.
        File::options().create(true).append(true).open(path).with_context(|| cannot_plot(path))?;
    }

    let course = Course::new(&ship.plan, args.seed);
    let canyon = Canyon::new(course, &file.table)?;
    let mut voyage = Voyage::launch(&mut ship, course, &canyon)?;
    let progress = ProgressBar::new(args.ticks.into())
        .with_style(ProgressStyle::with_template("Sailing {wide_bar} {pos}/{len} ticks")?)
        .with_finish(ProgressFinish::AndClear);
    let log = voyage.sail(progress.wrap_iter(0..args.ticks))?;
    drop(progress);

    if let Some(path) = &args.plot {
        let picture = plot::draw(&log, &ship, &canyon, &file.table)?;
        output::replace(path, &picture).with_context(|| cannot_plot(path))?;
    }
    let report = Report::new(&log, &ship, &canyon, &file);
    let text = if args.json { serde_json::to_string(&report)? + "\n" } else { report.to_string() };
    Ok(io::stdout().write_all(text.as_bytes())?)
}
