//! `keel inspect`.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use serde::Serialize;

use crate::build_file::BuildFile;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .nbt, .schem, .litematic, .schematic or .mcstructure file
    build: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Figures<'a> {
    format: &'a str,
    size: [i32; 3],
    cells: usize,
    distinct_states: usize,
    block_entities: usize,
    item_total: i64,
    entities: usize,
    unknown_blocks: &'a BTreeMap<String, usize>,
    ignored_properties: &'a BTreeSet<String>,
    left_out: BTreeMap<String, usize>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let file = BuildFile::load(&args.build)?;
    let BuildFile { build, report, .. } = &file;
    let figures = Figures {
        format: report.format.name(),
        size: build.size(),
        cells: build.cells().len(),
        distinct_states: report.distinct_states,
        block_entities: report.block_entities,
        item_total: report.item_total,
        entities: build.entity_count(),
        unknown_blocks: &report.unknown_blocks,
        ignored_properties: &report.ignored_properties,
        left_out: report.omissions.iter().map(|(what, &count)| (what.to_string(), count)).collect(),
    };
    let text = if args.json {
        serde_json::to_string(&figures)? + "\n"
    } else {
        table(&figures) + &file.notes()
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn table(figures: &Figures) -> String {
    let rows = [
        ("Format", figures.format.to_owned()),
        ("Size", figures.size.map(|side| side.to_string()).join(" x ")),
        ("Cells", figures.cells.to_string()),
        ("Distinct states", figures.distinct_states.to_string()),
        ("Block entities", figures.block_entities.to_string()),
        ("Items", figures.item_total.to_string()),
        ("Entities", figures.entities.to_string()),
    ];
    rows.map(|(label, value)| format!("{label:<17}{value}\n")).concat()
}
