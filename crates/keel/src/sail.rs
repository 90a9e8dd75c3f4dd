//! `keel sail`: assembles a build in the sandbox, steers it and its riders through a canyon
//! across a restart, lands it, and reports what that cost.

mod canyon;
mod course;
mod deck;
mod dock;
mod manifest;
mod noise;
mod pilot;
mod plot;
mod report;
mod riders;
mod sailor;
mod ship;
mod silhouette;
mod slipway;
#[cfg(test)]
mod tests;
mod voyage;
mod world;

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub(crate) use keel_builds::OWN_SHIP;
use tempfile::TempDir;

use crate::{build_file::BuildFile, output};
use canyon::Canyon;
use course::Course;
use dock::Landing;
use manifest::Manifest;
use pilot::Pilot;
use report::Report;
use riders::{Riders, Roll};
use ship::Ship;
use slipway::Slipway;
use voyage::{Log, Voyage};
use world::World;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .nbt, .schem, .litematic, .schematic or .mcstructure file [default: Keel's own ship]
    build: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Draw the voyage from above, into a file whose name ends in .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// How long to sail, up to 100000; a game runs 20 ticks a second
    #[arg(long, value_name = "N", default_value_t = 2400)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    ticks: u32,
    /// Picks the canyon
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Keep the world in this folder, which must not hold one yet [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    world: Option<PathBuf>,
    /// Leave the ship as a carrier at the end, and do not land it
    #[arg(long)]
    afloat: bool,
}

/// All that a finished voyage has to tell.
struct Outcome {
    log: Log,
    landing: Option<Landing>,
    before: Manifest,
    after: Manifest,
    roll: Roll,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let file = args.build.as_deref().map_or_else(|| BuildFile::parse(OWN_SHIP), BuildFile::load)?;
    io::stderr().write_all(file.notes().as_bytes())?;
    let ship = Ship::new(&file.build, &file.table).context("cannot sail this build")?;
    let cannot_plot = |path| format!("cannot write {path:?}");
    if let Some(path) = &args.plot {
        check_plot(path, args.build.as_deref()).with_context(|| cannot_plot(path))?;
    }

    let canyon = Canyon::new(Course::new(&ship.plan, args.seed), &file.table)?;
    let outcome = match &args.world {
        Some(folder) => play(args, folder, &file, &ship, &canyon)?,
        None => {
            let folder = TempDir::with_prefix("keel-sail-").context("cannot create a world")?;
            play(args, folder.path(), &file, &ship, &canyon)?
        }
    };

    if let Some(path) = &args.plot {
        let picture = plot::draw(&outcome.log, &ship, &canyon, &file.table)?;
        output::replace(path, &picture).with_context(|| cannot_plot(path))?;
    }
    let report = Report::new(&outcome, &ship, &canyon, &file);
    let text = if args.json { serde_json::to_string(&report)? + "\n" } else { report.to_string() };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn play(
    args: &Args,
    folder: &Path,
    file: &BuildFile,
    ship: &Ship,
    canyon: &Canyon,
) -> Result<Outcome> {
    let mut world = World::create(folder, canyon.clone(), ship)
        .with_context(|| format!("cannot create a world in {folder:?}"))?;
    let slipway = Slipway::paste(&mut world, &file.build, &file.table)?;
    let before = Manifest::of_slipway(&mut world, slipway, file)?;
    let pilot = Pilot::new(ship, canyon.course);
    let id = slipway.launch(&mut world, &file.build, pilot.first_pose()?)?;
    let riders = Riders::board(&mut world, id, ship).context("the riders cannot board")?;
    let boarded = riders.muster(&world, |_| true)?;

    let progress = ProgressBar::new(args.ticks.into())
        .with_style(ProgressStyle::with_template("Sailing {wide_bar} {pos}/{len} ticks")?)
        .with_finish(ProgressFinish::AndClear);
    let mut numbers = progress.wrap_iter(0..args.ticks);
    let mut voyage = Voyage::new(world, id, pilot, riders)?;
    voyage.sail(numbers.by_ref().take(args.ticks as usize / 2))?;
    let mut voyage = voyage.restart().context("the restart failed")?;
    voyage.sail(numbers)?;

    manifest::check_empty(&mut voyage.world, slipway)?;
    let landing = (!args.afloat).then(|| dock::land(&mut voyage));
    let landing = landing.transpose().context("cannot land the ship")?;
    let (aboard, mut after) = match landing.as_ref().map(|landing| landing.corners(ship.size)) {
        Some(corners) => {
            (dock::settle(&mut voyage, corners)?, Manifest::of_blocks(&mut voyage.world, corners)?)
        }
        None => (
            voyage.riders.muster(&voyage.world, |rider| rider.actor.berth.is_some())?,
            Manifest::of_carrier(&mut voyage.world, id)?,
        ),
    };
    let Voyage { world, log, riders, .. } = voyage;
    world.sandbox.close()?;
    let cargo_items = after.set_apart(riders.cargo())?;
    before.check_same(&after)?;
    let roll = Roll { boarded, aboard, put_ashore: riders.put_ashore(), cargo_items };
    Ok(Outcome { log, landing, before, after, roll })
}

/// Finds a bad path before the voyage, and leaves an old plot as it is until there is a new one.
fn check_plot(path: &Path, build: Option<&Path>) -> Result<()> {
    output::check_png(path)?;
    File::options().create(true).append(true).open(path)?;
    let build = build.and_then(|build| build.canonicalize().ok());
    ensure!(build != Some(path.canonicalize()?), "it is the build");
    Ok(())
}
