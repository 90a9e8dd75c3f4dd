//! Kills real processes that play at random in a real folder, with their threads on.
//!
//! After each step a child prints the number that is durable in each logbook.

use std::{
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use keel_sandbox::Options;
use keel_store::Folder;

use crate::{
    Fault, Report, Rules, Weakness,
    arena::{self, LOGBOOKS},
    ledger::{Ledger, miscounts},
    random,
    survey::{self, Survey},
    witness::{Process, is_disk_error},
};

/// Play wears a world down to drops, so each takes only so many kills.
const KILLS_PER_WORLD: u64 = 8;
/// Lets the writers keep roughly in step with the game, as they do at 20 ticks a second.
const STEP_PAUSE: Duration = Duration::from_micros(300);

/// Starts and kills `count` children in turn. `program` is this crate's binary.
pub fn kill_children(
    program: &Path,
    count: u64,
    seed: u64,
    weakness: Option<Weakness>,
    report: &mut Report,
) -> Result<()> {
    let rng = &mut Rng::with_seed(seed);
    let name = weakness.and_then(|weakness| weakness.to_possible_value());
    let weaken = name.map(|name| format!("--weaken={}", name.get_name()));
    for first in (0..count).step_by(KILLS_PER_WORLD as usize) {
        let world = tempfile::tempdir()?;
        let folder = Arc::new(Folder::existing(world.path())?);
        arena::build(folder.clone())?;
        let start = Survey::take(folder, arena::options())?;
        for number in first..count.min(first + KILLS_PER_WORLD) {
            let mut child = Command::new(program);
            child.arg("--child").arg(world.path()).arg(format!("--seed={}", rng.u64(..)));
            let durable = start_and_kill(child.args(&weaken), rng)?;
            let faults = match survey_a_copy(world.path(), weakness)? {
                Ok(found) => {
                    let pages = LOGBOOKS.iter().zip(found.pages.iter().zip(&durable));
                    let undone = pages.filter(|(_, (found, durable))| found < durable);
                    let undone = undone.map(|(logbook, _)| Fault::Undone(logbook.holder()));
                    miscounts(&start.tally, &found.tally).into_iter().chain(undone).collect()
                }
                Err(error) => vec![Fault::Refused(error.to_string())],
            };
            let is_sound = faults.is_empty();
            report.kills += 1;
            report.add(faults, || format!("kill {number}"));
            if !is_sound {
                break;
            }
        }
    }
    Ok(())
}

/// Leaves the recovery of the folder itself to the next child, which may be killed in it.
fn survey_a_copy(world: &Path, weakness: Option<Weakness>) -> Result<Result<Survey>> {
    let copy = tempfile::tempdir()?;
    for entry in world.read_dir()? {
        let entry = entry?;
        std::fs::copy(entry.path(), copy.path().join(entry.file_name()))?;
    }
    Ok(Survey::take(Arc::new(Folder::existing(copy.path())?), Rules::new(weakness).options()))
}

/// Gives the last numbers that the child printed.
fn start_and_kill(command: &mut Command, rng: &mut Rng) -> Result<Vec<u64>> {
    let mut child = command.stdout(Stdio::piped()).spawn().context("cannot start a child")?;
    let output = BufReader::new(child.stdout.take().expect("it is piped"));
    let mut lines = output.lines().map_while(Result::ok);
    // The first line comes just before the recovery.
    let steps = if rng.u8(..5) == 0 { 0 } else { rng.usize(..200) };
    let awaited = lines.nth(steps);
    thread::sleep(Duration::from_micros(rng.u64(..5000)));
    let ended = child.try_wait();
    child.kill()?;
    let status = child.wait()?;
    ensure!(ended?.is_none(), "a child ended by itself, with {status}");
    let last =
        lines.last().or(awaited).with_context(|| format!("a child fell silent: {status}"))?;
    Ok(serde_json::from_str(&last)?)
}

/// What a child does. It returns only with an error, as when its parent has gone.
pub fn play_until_killed(world: &Path, seed: u64, weakness: Option<Weakness>) -> Result<!> {
    let rng = &mut Rng::with_seed(seed);
    let autosave_ticks = random::pick(rng, [1, 3, 10]);
    let options = Options { threads: true, autosave_ticks, ..Rules::new(weakness).options() };
    // One write for each line, so that a kill cannot cut it short.
    let print = |pages: Vec<u64>| io::stdout().write_all(format!("{pages:?}\n").as_bytes());
    print(Vec::new())?;
    let mut process = Process::start(Arc::new(Folder::existing(world)?), options)?;
    let holders = survey::in_memory(&process.sandbox);
    let mut ledger = Ledger::new(Survey { holders, ..Survey::default() });
    loop {
        if let Some(error) = process.step(random::play(rng), &mut ledger)?.filter(is_disk_error) {
            return Err(error.into());
        }
        print(survey::pages(&process.sandbox, |holder| ledger.durable(holder)))?;
        thread::sleep(STEP_PAUSE);
    }
}
