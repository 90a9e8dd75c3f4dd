//! `keel store export`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, anyhow, bail};
use keel_builds::{BlockTable, Build, Cell};
use keel_model::Uuid;
use keel_store::{Error, Store};
use keel_voxel::Registry;

use super::{contents::Contents, count, printable};
use crate::{convert::output_format, output::replace};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that holds keel.redb
    world: PathBuf,
    /// The carrier, as `keel store list` shows it
    uuid: Uuid,
    /// The file to write or replace; its extension, .nbt or .schem, picks the format
    output: PathBuf,
    /// Leave out block entities' data, for a game whose payloads are not NBT
    #[arg(long)]
    blocks_only: bool,
}

pub(super) fn run(Args { world, uuid, output, blocks_only }: &Args) -> Result<()> {
    let format = output_format(output)?;
    let (mut notes, mut table) = (Vec::new(), BlockTable::vanilla());
    let contents = read(&super::open(world)?, *uuid, &mut notes)?;
    let mut write = || -> Result<usize> {
        let build = to_build(&contents, *blocks_only, &mut table, &mut notes)?;
        let bytes = build.write(format, &table).map_err(|error| {
            let blocks = to_build(&contents, true, &mut table, &mut Vec::new());
            match blocks.is_ok_and(|blocks| blocks.write(format, &table).is_ok()) {
                true => anyhow!("{error}; --blocks-only leaves the payloads out"),
                false => error.into(),
            }
        })?;
        replace(output, &bytes)?;
        Ok(build.cells().len())
    };
    let cells = write().with_context(|| format!("cannot write {output:?}"))?;
    notes.iter().try_for_each(|note| writeln!(io::stderr(), "{}", printable(note)))?;
    Ok(writeln!(io::stdout(), "Wrote {} to {output:?}", count(cells, "cell"))?)
}

fn read(store: &Store, uuid: Uuid, notes: &mut Vec<String>) -> Result<Contents> {
    let fault = store.faults().first().map(|fault| Error::Corrupt(printable(fault)));
    let cause = match (Contents::load(store, uuid), fault) {
        (Ok(contents), fault) => {
            notes.extend(fault.map(|fault| format!("This may not be its latest save: {fault}")));
            return Ok(contents);
        }
        (Err(_), Some(fault)) if store.carrier(uuid).is_none() => fault.to_string(),
        (Err(_), None) if store.carrier(uuid).is_none() => bail!(Error::NoCarrier(uuid)),
        (Err(cause), _) => printable(&cause.to_string()),
    };
    let rescued = Contents::rescue(store, uuid);
    notes.push(format!("Rescued from its cells record, though {cause}"));
    rescued.with_context(|| format!("cannot read carrier {uuid}: {cause}"))
}

fn to_build(
    contents: &Contents,
    blocks_only: bool,
    table: &mut BlockTable,
    notes: &mut Vec<String>,
) -> Result<Build> {
    let Contents { carrier, names } = contents;
    let mut states = Vec::with_capacity(names.len());
    for name in names {
        let state = table.intern(name).with_context(|| format!("it has the state {name:?}"))?;
        let written = table.name(state).filter(|written| written != name);
        notes.extend(written.map(|written| format!("{name} is written as {written}")));
        states.push(state);
    }
    let cells = carrier.cells().map(|cell| Cell {
        pos: cell.pos,
        state: states[cell.state.0 as usize],
        payload: cell.payload.filter(|_| !blocks_only).cloned(),
    });
    let build = Build::new(cells, table)?;

    let payloads = carrier.cells().filter(|cell| blocks_only && cell.payload.is_some());
    let left_out = [
        (carrier.cell_count() - build.cells().len(), "air cell"),
        (payloads.count(), "payload"),
        (contents.attachments().count(), "attachment"),
        (carrier.scheduled_ticks().len(), "scheduled tick"),
    ];
    let left_out = left_out.into_iter().filter(|&(number, _)| number > 0);
    notes.extend(left_out.map(|(number, noun)| format!("Left out: {}", count(number, noun))));
    Ok(build)
}
