//! `keel convert`.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use keel_builds::{Format, OutputFormat};

use crate::{build_file::BuildFile, output::replace};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A .nbt, .schem, .litematic, .schematic or .mcstructure file
    input: PathBuf,
    /// The file to write or replace; its extension, .nbt or .schem, picks the format
    output: PathBuf,
}

pub(crate) fn run(Args { input, output }: &Args) -> Result<()> {
    let format = output_format(output)?;
    let file = BuildFile::load(input)?;
    let write = || replace(output, &file.build.write(format, &file.table)?);
    write().with_context(|| format!("cannot write {output:?}"))?;
    io::stderr().write_all((file.notes() + &bedrock_warning(&file)).as_bytes())?;
    let cells = file.build.cells().len();
    let plural = if cells == 1 { "" } else { "s" };
    Ok(writeln!(io::stdout(), "Wrote {cells} cell{plural} to {output:?}")?)
}

pub(crate) fn output_format(output: &Path) -> Result<OutputFormat> {
    match output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("nbt") => Ok(OutputFormat::Structure),
        Some("schem") => Ok(OutputFormat::Sponge),
        _ => bail!("cannot write {output:?}: the name must end in .nbt or .schem"),
    }
}

/// Bedrock's chests and signs are copied tag for tag, so in Java Edition they would come up empty.
fn bedrock_warning(file: &BuildFile) -> String {
    if file.report.format != Format::McStructure {
        return String::new();
    }
    match file.build.cells().filter(|cell| cell.payload.is_some()).count() {
        0 => String::new(),
        count => format!("Block entities with Bedrock's tags, which Java does not read: {count}\n"),
    }
}
