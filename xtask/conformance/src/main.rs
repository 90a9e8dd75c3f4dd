//! Runs the case sets of a folder through the `keel` program, as an outside check would.

mod builds;
mod inside;
mod probe;
mod sweeps;
mod walking;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;

#[derive(Parser)]
struct Args {
    /// The program under test
    keel: PathBuf,
    /// The folder that holds the case sets, such as sweeps/ and builds/
    dir: PathBuf,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let keel = Keel::new(args.keel)?;
    let mut tally = Tally::default();
    let sets: [(_, CaseSet); _] = [
        ("sweeps", probe::run::<sweeps::Bounds>),
        ("inside", probe::run::<inside::Contacts>),
        ("walking", probe::run::<walking::Track>),
        ("builds", builds::run),
    ];
    for (set, run_set) in sets {
        let before = tally;
        if let Err(error) = run_set(&keel, &args.dir.join(set), &mut tally) {
            tally.record(set, Err(error));
        }
        let (passed, failed) = (tally.passed - before.passed, tally.failed - before.failed);
        println!("{set}/: {passed} of {} right", passed + failed);
    }
    println!("conformance: {} passed, {} failed", tally.passed, tally.failed);
    if tally.failed > 0 {
        // An error would be printed after the summary, which callers expect to come last.
        std::process::exit(1);
    }
    Ok(())
}

/// Records each case of the set in a folder. An error means that the set could not be run.
type CaseSet = fn(&Keel, &Path, &mut Tally) -> Result<()>;

#[derive(Clone, Copy, Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    fn record(&mut self, case: &str, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.passed += 1,
            Err(error) => {
                self.failed += 1;
                println!("FAIL {}: {error:#}", case.escape_debug());
            }
        }
    }
}

/// The program under test.
struct Keel {
    program: PathBuf,
    /// A folder for the files that it reads and writes, emptied for each run.
    scratch: PathBuf,
}

impl Keel {
    fn new(program: PathBuf) -> Result<Self> {
        let scratch = program.with_file_name("conformance");
        if scratch.exists() {
            fs::remove_dir_all(&scratch)?;
        }
        fs::create_dir(&scratch)?;
        Ok(Self { program, scratch })
    }

    /// The standard output of a run that succeeds.
    fn output(&self, arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<String> {
        let output = arguments(&mut Command::new(&self.program)).output()?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            bail!("keel ended with {}: {:?}", output.status, errors.trim());
        }
        Ok(String::from_utf8(output.stdout)?)
    }
}

fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn require_some<T>(cases: Vec<T>) -> Result<Vec<T>> {
    ensure!(!cases.is_empty(), "the set has no cases");
    Ok(cases)
}
