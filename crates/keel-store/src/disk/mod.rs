//! A flat file system, small enough to simulate.

mod folder;
mod simulated;

use std::{
    any::Any,
    io::{self, ErrorKind},
};

pub use self::{folder::Folder, simulated::SimulatedDisk};

/// Holds a [`Disk::lock`] until it is dropped.
pub type Lock = Box<dyn Any + Send + Sync>;

/// One folder of files. Nothing is durable until it is synced: a file's contents by
/// [`DiskFile::sync`], and its name by [`Disk::sync`].
///
/// A name is one plain path component. The store's names start with `keel.`, and the host may keep
/// its own files beside them.
pub trait Disk: Send + Sync {
    /// Opens a file, or fails with [`ErrorKind::NotFound`].
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>>;

    /// Creates an empty file, or empties the one that has this name.
    fn create(&self, name: &str) -> io::Result<Box<dyn DiskFile>>;

    /// Renames a file, replacing any that is named `to`, in one atomic step.
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, name: &str) -> io::Result<()>;

    /// The names of the files, in order.
    fn list(&self) -> io::Result<Vec<String>>;

    /// Makes every creation, renaming and removal so far durable.
    fn sync(&self) -> io::Result<()>;

    /// Takes the exclusive lock with this name, or fails with [`ErrorKind::WouldBlock`]. A lock
    /// ends with its process.
    fn lock(&self, name: &str) -> io::Result<Lock>;

    /// All of a file, or `None` if there is none. Refuses one of more than `max_bytes`.
    fn read(&self, name: &str, max_bytes: usize) -> io::Result<Option<Vec<u8>>> {
        let file = match self.open(name) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let size = file.size()?;
        if size > max_bytes as u64 {
            let message = format!("{name} has {size} bytes, over the limit of {max_bytes}");
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        let mut bytes = vec![0; size as usize];
        file.read_at(0, &mut bytes)?;
        Ok(Some(bytes))
    }

    /// Replaces a file by way of a synced `NAME.new`, so that a crash leaves the old contents or
    /// the new. The new are certain only after the next [`sync`](Self::sync).
    fn replace(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let draft = format!("{name}.new");
        let file = self.create(&draft)?;
        file.write_at(0, bytes)?;
        file.sync()?;
        self.rename(&draft, name)
    }
}

/// An open file of a [`Disk`].
pub trait DiskFile: Send + Sync {
    /// Its length in bytes.
    fn size(&self) -> io::Result<u64>;

    /// Fills all of `out`, or fails with [`ErrorKind::UnexpectedEof`].
    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<()>;

    /// Writes all of `data`, and lengthens the file if it must.
    fn write_at(&self, offset: u64, data: &[u8]) -> io::Result<()>;

    /// Cuts the file short, or lengthens it with zeros.
    fn set_len(&self, size: u64) -> io::Result<()>;

    /// Makes its contents and length durable.
    fn sync(&self) -> io::Result<()>;
}

/// Refuses a name that would lead out of the folder on some system.
fn check_name(name: &str) -> io::Result<()> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '\\', ':', '\0']) {
        let message = format!("{name:?} is not a plain file name");
        return Err(io::Error::new(ErrorKind::InvalidFilename, message));
    }
    Ok(())
}
