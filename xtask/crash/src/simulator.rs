//! Plays histories on a simulated disk, and cuts its power at every operation.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use keel_sandbox::Options;
use keel_store::SimulatedDisk;

use crate::{
    Action, Fault, History, Report, Rules, arena,
    ledger::{Floors, Ledger},
    survey::Survey,
    tap::{Skips, Tap},
    witness::{Process, is_refusal},
};

/// Plays each history in a fresh copy of one arena.
pub struct Simulator {
    rules: Rules,
    arena: SimulatedDisk,
    start: Survey,
    /// Decides what each power cut leaves.
    rng: Rng,
    /// Of all the histories so far.
    pub report: Report,
}

/// The disk before each operation of one step, and what was durable before the first.
struct Moments {
    disks: Vec<SimulatedDisk>,
    floors: Floors,
}

impl Simulator {
    /// Equal seeds give equal reports.
    pub fn new(rules: Rules, seed: u64) -> Result<Self> {
        let arena = SimulatedDisk::new(seed);
        arena::build(Arc::new(arena.clone()))?;
        let start = Survey::take(Arc::new(arena.fork(seed)), arena::options())?;
        Ok(Self { rules, arena, start, rng: Rng::with_seed(seed), report: Report::default() })
    }

    /// Cuts the power before each write, resize, renaming and sync, and after the last. A fault
    /// goes into the report; an error means that the history could not be played.
    pub fn play(&mut self, history: &History) -> Result<()> {
        let mut ledger = Ledger::new(self.start.clone());
        let (mut tap, mut process) = self.start(self.arena.fork(0), history, Skips::default())?;
        // Every history opens the same arena, so recoveries are cut only after a crash.
        tap.take_moments();
        let mut last = Moments { disks: Vec::new(), floors: ledger.floors.clone() };

        for (number, &action) in history.actions.iter().enumerate() {
            let step = || format!("{}, step {number} ({action:?})", history.name);
            if let Action::Kill(back) | Action::PowerCut(back) = action {
                let is_cut = matches!(action, Action::PowerCut(_));
                let disk = self.crash(last.rewind(back, &tap, &mut ledger), is_cut);
                let Some(found) = self.audit(&disk, &ledger, &ledger.floors, step) else {
                    return Ok(());
                };
                ledger.record(found.holders, |_| false);
                if is_cut {
                    ledger.raise_all();
                }
                (tap, process) =
                    self.start(disk, history, self.rules.skips_on_open).with_context(step)?;
            } else if let Action::Fail(operations) = action {
                tap.disk.fail_after(operations);
            }

            let floors = ledger.floors.clone();
            match process.step(action, &mut ledger).with_context(step)? {
                None => *self.report.steps.entry(action.kind()).or_default() += 1,
                Some(error) if history.is_scripted && is_refusal(&error) => {
                    bail!("{} is refused: {error}", step())
                }
                Some(_) => {}
            }
            last = Moments { disks: tap.take_moments(), floors };
            for (operation, disk) in last.disks.iter().enumerate() {
                let disk = self.crash(disk, true);
                self.audit(&disk, &ledger, &last.floors, || {
                    format!("{}, operation {operation}", step())
                });
            }
        }
        let disk = self.crash(&tap.disk, true);
        self.audit(&disk, &ledger, &ledger.floors, || format!("the end of {}", history.name));
        Ok(())
    }

    fn start(
        &self,
        disk: SimulatedDisk,
        history: &History,
        skips: Skips,
    ) -> Result<(Tap, Process)> {
        let tap = Tap::new(disk);
        let options = Options { autosave_ticks: history.autosave_ticks, ..self.rules.options() };
        tap.skip(skips);
        let process = Process::start(Arc::new(tap.clone()), options)?;
        tap.skip(Skips::default());
        Ok((tap, process))
    }

    /// What a power cut leaves of a disk, or else a kill. The disk itself runs on.
    fn crash(&mut self, disk: &SimulatedDisk, is_cut: bool) -> SimulatedDisk {
        let copy = disk.fork(self.rng.u64(..));
        self.report.cuts += u64::from(is_cut);
        if is_cut { copy.power_cut() } else { copy }
    }

    /// Judges a copy of the disk, and gives its world if that is sound.
    fn audit(
        &mut self,
        disk: &SimulatedDisk,
        ledger: &Ledger,
        floors: &Floors,
        crash: impl FnOnce() -> String,
    ) -> Option<Survey> {
        let found = Survey::take(Arc::new(disk.fork(0)), self.rules.options());
        let faults = match &found {
            Ok(found) => ledger.judge(found, floors),
            Err(error) => vec![Fault::Refused(error.to_string())],
        };
        let sound = found.ok().filter(|_| faults.is_empty());
        self.report.add(faults, crash);
        sound
    }
}

impl Moments {
    /// The disk as it was `back` operations ago, or at the start of the step if that is later.
    fn rewind<'a>(&'a self, back: usize, now: &'a Tap, ledger: &mut Ledger) -> &'a SimulatedDisk {
        let earlier = self.disks.get(self.disks.len().saturating_sub(back));
        earlier.inspect(|_| ledger.floors = self.floors.clone()).unwrap_or(&now.disk)
    }
}
