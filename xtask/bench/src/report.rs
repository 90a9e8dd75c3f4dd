use std::{io::Write, path::Path};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Args;

/// The cases whose geometric mean is the headline.
const HEADLINE: [&str; 5] = ["skim", "skim-turn", "wall", "wall-turn", "pair"];

#[derive(Default, Serialize)]
pub(super) struct Row {
    pub suite: &'static str,
    pub case: &'static str,
    pub keel_ns: f64,
    #[serde(flatten)]
    pub peer: Option<Peer>,
    #[serde(flatten)]
    pub verdict: Option<Verdict>,
    #[serde(flatten)]
    pub growth: Option<Growth>,
    /// In one warm pass over every input.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub keel_allocations: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_per_cell: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peer_bytes: Option<f64>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

#[derive(Serialize)]
pub(super) struct Peer {
    pub peer: &'static str,
    peer_ns: f64,
    pub ratio: f64,
}

/// How many answers the oracle was given, and how many of each side's it rejected.
#[derive(Default, Serialize)]
pub(super) struct Verdict {
    pub judged: usize,
    pub keel_wrong: usize,
    pub peer_wrong: usize,
}

/// A case's cost, as a multiple of the same case at a tenth of the size.
#[derive(Serialize)]
pub(super) struct Growth {
    pub time_growth: f64,
    pub memory_growth: f64,
    pub peak_bytes: isize,
}

impl Row {
    pub fn alone(suite: &'static str, case: &'static str, keel_ns: f64) -> Self {
        Self { suite, case, keel_ns, ..Self::default() }
    }

    pub fn beside(self, peer: &'static str, peer_ns: f64) -> Self {
        Self { peer: Some(Peer { peer, peer_ns, ratio: peer_ns / self.keel_ns }), ..self }
    }
}

/// Prints rows as they come, for one build.
pub(super) struct Report<'a> {
    args: &'a Args,
    build: String,
    rows: Vec<Row>,
}

impl<'a> Report<'a> {
    pub fn new(args: &'a Args, path: &Path) -> Self {
        let build = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { args, build, rows: Vec::new() }
    }

    /// Measures and prints a case, if it was asked for. `measure` gets the number of rounds.
    pub fn case(&mut self, name: &str, measure: impl FnOnce(u32) -> Result<Row>) -> Result<()> {
        if !self.args.cases.is_empty() && !self.args.cases.iter().any(|case| case == name) {
            return Ok(());
        }
        let row = measure(self.args.rounds)?;
        let mut out = std::io::stdout().lock();
        if self.args.json {
            let mut object = serde_json::to_value(&row)?;
            object["build"] = self.build.as_str().into();
            writeln!(out, "{object}")?;
        } else {
            if self.rows.is_empty() {
                writeln!(out, "\n{}", self.build.escape_debug())?;
                writeln!(
                    out,
                    "{}",
                    columns(["case", "Keel ns", "peer ns", "ratio", "wrong: Keel, peer"], "")
                )?;
            }
            writeln!(out, "{}", table_line(&row))?;
        }
        self.rows.push(row);
        Ok(())
    }

    /// Prints the headline, and fails if Keel gave a wrong answer or allocated in a steady step.
    pub fn finish(self) -> Result<()> {
        ensure!(!self.rows.is_empty(), "no case is named {:?}", self.args.cases);
        let headline = self.rows.iter().filter(|row| HEADLINE.contains(&row.case));
        let logs = Vec::from_iter(headline.filter_map(|row| Some(row.peer.as_ref()?.ratio.ln())));
        if !self.args.json && logs.len() == HEADLINE.len() {
            let mean = (logs.iter().sum::<f64>() / logs.len() as f64).exp();
            writeln!(std::io::stdout(), "geometric mean of {}: {mean:.1}×", HEADLINE.join(", "))?;
        }
        if let Some(path) = &self.args.chart {
            std::fs::write(path, crate::chart::draw(&self.rows)?)?;
        }
        for Row { case, verdict, keel_allocations, .. } in &self.rows {
            ensure!(
                verdict.as_ref().is_none_or(|verdict| verdict.keel_wrong == 0),
                "{case}: Keel gave wrong answers"
            );
            ensure!(
                keel_allocations.is_none_or(|count| count == 0),
                "{case}: Keel allocated in a steady step"
            );
        }
        Ok(())
    }
}

fn table_line(row: &Row) -> String {
    let (peer_ns, ratio) = row.peer.as_ref().map_or_else(Default::default, |peer| {
        (format!("{:.0}", peer.peer_ns), format!("{:.1}×", peer.ratio))
    });
    let wrong = row.verdict.as_ref().map_or_else(String::new, |verdict| {
        format!("{}, {} of {}", verdict.keel_wrong, verdict.peer_wrong, verdict.judged)
    });
    columns([row.case, &format!("{:.0}", row.keel_ns), &peer_ns, &ratio, &wrong], &row.note)
}

fn columns([case, keel, peer, ratio, wrong]: [&str; 5], note: &str) -> String {
    format!("{case:<16}{keel:>10}{peer:>11}{ratio:>10}{wrong:>20}  {note}").trim_end().to_owned()
}
