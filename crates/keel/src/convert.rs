//! `keel convert`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail};
use keel_builds::OutputFormat;

use crate::{build_file::BuildFile, output::replace};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .nbt, .schem, .litematic, .schematic or .mcstructure file
    input: PathBuf,
    /// The file to write or replace; its extension, .nbt or .schem, picks the format
    output: PathBuf,
}

pub(crate) fn run(Args { input, output }: &Args) -> Result<()> {
    let format = match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("nbt") => OutputFormat::Structure,
        Some("schem") => OutputFormat::Sponge,
        _ => bail!("cannot write {output:?}: the name must end in .nbt or .schem"),
    };
    let file = BuildFile::load(input)?;
    let write = || replace(output, &file.build.write(format, &file.table)?);
    write().with_context(|| format!("cannot write {output:?}"))?;
    io::stderr().write_all(file.notes().as_bytes())?;
    Ok(writeln!(io::stdout(), "Wrote {} cells to {output:?}", file.build.cells().len())?)
}
