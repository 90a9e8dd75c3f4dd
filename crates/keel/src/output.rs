//! Writes the files that users ask for.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, ensure};

/// Leaves `path` either as it was or with all of `bytes`. A device or a pipe is written to.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    // A rename asks nothing of the file that it replaces, and would put one in a device's place.
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        if !old.is_file() {
            return Ok(fs::write(path, bytes)?);
        }
        ensure!(!old.permissions().readonly(), "it is read-only");
    }
    // Writes through a symbolic link, and not over it.
    ensure!(old.is_some() || !path.is_symlink(), "it is a link that leads to no file");
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().context("it is not a file")?;
    // Unlike the library's own files, one made this way has a new file's usual permissions.
    let mut staged = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
    if let Some(old) = old {
        staged.as_file().set_permissions(old.permissions())?;
    }
    staged.write_all(bytes)?;
    staged.as_file().sync_all()?;
    staged.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// Keeps a slip of the hand from replacing a build with a picture.
pub(crate) fn check_png(path: &Path) -> Result<()> {
    let is_png = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"));
    ensure!(is_png, "the name of a picture must end in .png");
    Ok(())
}
