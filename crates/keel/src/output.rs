//! Writes the files that users ask for.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};

/// Leaves `path` either as it was or with all of `bytes`.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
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
