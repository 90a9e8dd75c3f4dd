//! `keel store list`.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use anyhow::{Result, bail};
use keel_builds::BlockTable;
use keel_model::Quat;
use keel_store::{Bounds, CarrierSummary, Error, Listing, Quarantine, Store};
use serde::Serialize;
use serde_json::json;

use super::{contents::Contents, count, printable};

#[derive(Serialize)]
struct Row<'a> {
    uuid: String,
    #[serde(flatten)]
    summary: Option<Summary<'a>>,
    unknown_blocks: BTreeSet<String>,
    required_attachments: BTreeSet<String>,
    /// Why no game can load it.
    problem: Option<String>,
}

#[derive(Serialize)]
struct Summary<'a> {
    dimension: &'a str,
    /// Of its pivot.
    position: [f64; 3],
    rotation: serde_json::Value,
    cells: usize,
    size: [i32; 3],
    generation: u64,
    revision: u64,
}

pub(super) fn run(store: &Store, json: bool) -> Result<()> {
    let vanilla = BlockTable::vanilla();
    let rows = store.carriers().map(|listing| Row::of(listing, store, &vanilla));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let text = if json { serde_json::to_string(&rows)? + "\n" } else { table(&rows) };
    match store.faults().first() {
        // An empty list would read as an empty world.
        Some(fault) if rows.is_empty() => bail!(Error::Corrupt(printable(fault))),
        fault => {
            io::stdout().write_all(text.as_bytes())?;
            let Some(fault) = fault else { return Ok(()) };
            bail!("the list may be incomplete: {}", Error::Corrupt(printable(fault)))
        }
    }
}

impl<'a> Row<'a> {
    fn of(listing: &'a Listing, store: &Store, vanilla: &BlockTable) -> Result<Self, Error> {
        let (contents, problem) = match Contents::load(store, listing.uuid()) {
            Ok(contents) => (Some(contents), None),
            Err(Quarantine::Unavailable(error @ Error::Io { .. })) => return Err(error),
            Err(cause) => (None, Some(cause.to_string())),
        };
        let required = contents.iter().flat_map(Contents::attachments).filter(|it| it.required);
        Ok(Self {
            uuid: listing.uuid().to_string(),
            summary: listing.summary().map(Summary::of),
            required_attachments: required.map(|it| it.key.to_string()).collect(),
            unknown_blocks: contents.map_or_default(|it| it.unknown_blocks(vanilla)),
            problem,
        })
    }

    fn columns(&self) -> [String; 6] {
        let [dimension, position, cells, size] = self.summary.as_ref().map_or_default(|it| {
            let position = it.position.map(|coordinate| format!("{coordinate:.1}")).join(" ");
            let size = it.size.map(|side| side.to_string()).join(" x ");
            [it.dimension.to_owned(), position, it.cells.to_string(), size]
        });
        [self.uuid.clone(), dimension, position, cells, size, printable(&self.notes())]
    }

    fn notes(&self) -> String {
        const SHOWN: usize = 3;
        let needs = self.unknown_blocks.iter().chain(&self.required_attachments);
        let needs = Vec::from_iter(needs.map(String::as_str));
        match (&self.problem, needs.len()) {
            (Some(problem), _) => problem.clone(),
            (None, 0) => String::new(),
            (None, ..=SHOWN) => format!("needs {}", needs.join(", ")),
            (None, all) => format!("needs {} and {} more", needs[..SHOWN].join(", "), all - SHOWN),
        }
    }
}

impl<'a> Summary<'a> {
    fn of(stored: &'a CarrierSummary) -> Self {
        let Quat { w, x, y, z } = stored.pose.rotation().quat();
        let size = |Bounds { min, max }| [max.x - min.x + 1, max.y - min.y + 1, max.z - min.z + 1];
        Self {
            dimension: stored.dimension.as_str(),
            position: (stored.pose.translation() + stored.pose.pivot()).into(),
            rotation: json!({ "w": w, "x": x, "y": y, "z": z }),
            cells: stored.cell_count,
            size: stored.bounds.map_or_default(size),
            generation: stored.generation,
            revision: stored.revision,
        }
    }
}

fn table(rows: &[Row]) -> String {
    let total = count(rows.len(), "carrier") + "\n";
    if rows.is_empty() {
        return total;
    }
    let heading = ["UUID", "Dimension", "Position", "Cells", "Size", "Notes"].map(String::from);
    let lines = Vec::from_iter([heading].into_iter().chain(rows.iter().map(Row::columns)));
    let widths: [usize; 5] =
        std::array::from_fn(|column| lines.iter().map(|it| it[column].len()).fold(0, usize::max));
    let line = |[padded @ .., notes]: &[String; 6]| {
        let padded = padded.iter().zip(widths).map(|(text, width)| format!("{text:width$}  "));
        (String::from_iter(padded) + notes).trim_end().to_owned() + "\n"
    };
    String::from_iter(lines.iter().map(line)) + &total
}
