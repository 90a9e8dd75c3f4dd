//! One playing of a scenario, and the trace that it leaves.

use std::{cell::RefCell, fmt::Debug, rc::Rc};

use anyhow::{Result, ensure};
use keel_mod_host::{LogLine, ModSet, Severity};
use keel_sandbox::{Sandbox, overworld};
use keel_server::TickReport;

use crate::{Mode, Target, checks::expect};

/// Clones share the trace, so a scenario can go on with other mods.
#[derive(Clone)]
pub(crate) struct Run {
    pub mode: Mode,
    pub target: Target,
    /// Those of each server that is started.
    pub mods: ModSet,
    /// Those of each client that connects.
    pub client_mods: ModSet,
    record: Rc<RefCell<Record>>,
}

#[derive(Default)]
struct Record {
    trace: Vec<String>,
    /// The lines that the scenario has yet to take.
    log: Vec<LogLine>,
}

impl Run {
    pub fn new(mode: Mode, target: Target, mods: ModSet) -> Self {
        Self { mode, target, client_mods: mods.clone(), mods, record: Rc::default() }
    }

    /// The same run, with these mods on both sides.
    pub fn with(&self, mods: ModSet) -> Self {
        Self { client_mods: mods.clone(), mods, ..self.clone() }
    }

    pub fn has_mods(&self) -> bool {
        !self.mods.packages().is_empty()
    }

    /// Adds to the trace. Two floats have one spelling only if they have the same bits, NaN apart.
    pub fn note(&self, entry: impl Debug) {
        self.record.borrow_mut().trace.push(format!("{entry:?}"));
    }

    pub fn note_log(&self, lines: Vec<LogLine>) {
        lines.iter().for_each(|line| self.note((&line.source, line.severity, &line.text)));
        self.record.borrow_mut().log.extend(lines);
    }

    /// Notes all that a tick has done on the server.
    pub fn watch(&self, sandbox: &Sandbox, report: &TickReport) {
        self.note((&report.motions, &report.paused, sandbox.inside.contacts()));
        for id in sandbox.server.carriers() {
            self.note((id, sandbox.server.carrier(id).map(|it| (it.revision(), it.pose()))));
        }
        self.note(sandbox.game.dimension(&overworld()).map(|it| it.entities()).ok());
        for standing in sandbox.mods().standings() {
            self.note((standing.callbacks, standing.disabled));
        }
        self.note_log(sandbox.mods().take_log());
    }

    /// What the hosts have said of their mods since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        self.take_log(Severity::Warning)
    }

    /// Checks that they have said one thing since, and with these words.
    pub fn expect_warning(&self, words: &str) -> Result<()> {
        let warnings = self.take_warnings();
        ensure!(
            matches!(&warnings[..], [it] if it.contains(words)),
            "{warnings:?} is not {words:?}"
        );
        Ok(())
    }

    pub fn take_log(&self, severity: Severity) -> Vec<String> {
        let log = &mut self.record.borrow_mut().log;
        log.extract_if(.., |line| line.severity == severity).map(|line| line.text).collect()
    }

    /// Gives the trace, unless there was a warning that the scenario did not look for.
    pub fn finish(self) -> Result<Vec<String>> {
        expect(self.take_warnings(), vec![])?;
        Ok(self.record.take().trace)
    }
}
