//! `keel convert`.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use keel_builds::OutputFormat;

use crate::build_file::BuildFile;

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

/// Leaves `path` either as it was or with all of `bytes`.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // Writes through a symbolic link, and not over it.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().context("it is not a file")?;
    // Unlike the library's own files, one made this way has a new file's usual permissions.
    let mut staged = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
    if let Ok(old) = fs::metadata(&path) {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(bytes)?;
    staged.as_file().sync_all()?;
    staged.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
