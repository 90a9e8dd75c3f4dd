use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{self, Path, PathBuf},
};

use redb::{StorageBackend, backends::FileBackend};

use super::{Disk, DiskFile, Lock, check_name};

/// A real folder.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    writable: bool,
}

impl Folder {
    /// The folder at `path`, which is durably created if it is missing.
    pub fn new(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path::absolute(path)?;
        let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
        fs::create_dir_all(&path)?;
        path.ancestors().skip(1).take(missing).try_for_each(sync_folder)?;
        Ok(Self { path, writable: true })
    }

    /// The folder at `path`, which must exist.
    pub fn existing(path: impl AsRef<Path>) -> io::Result<Self> {
        fs::read_dir(&path)?;
        Ok(Self { path: path::absolute(path)?, writable: true })
    }

    /// The folder at `path`, for [`Store::inspect`](crate::Store::inspect). It refuses every write
    /// and creates no lock file, so it suits a write-protected backup. Its locks keep out writers
    /// only.
    pub fn read_only(path: impl AsRef<Path>) -> io::Result<Self> {
        Ok(Self { writable: false, ..Self::existing(path)? })
    }

    fn path(&self, name: &str) -> io::Result<PathBuf> {
        check_name(name).map(|()| self.path.join(name))
    }

    fn path_to_change(&self, name: &str) -> io::Result<PathBuf> {
        if self.writable { self.path(name) } else { Err(ErrorKind::ReadOnlyFilesystem.into()) }
    }
}

impl Disk for Folder {
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        let file = File::options().read(true).write(self.writable).open(self.path(name)?)?;
        Ok(Box::new(RealFile(FileBackend::new(file))))
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        let path = self.path_to_change(name)?;
        let file = File::options().read(true).write(true).create(true).truncate(true).open(path)?;
        Ok(Box::new(RealFile(FileBackend::new(file))))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path_to_change(from)?, self.path(to)?)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path_to_change(name)?)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                names.extend(entry.file_name().into_string());
            }
        }
        names.sort_unstable();
        Ok(names)
    }

    fn sync(&self) -> io::Result<()> {
        sync_folder(&self.path)
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        let mut options = File::options();
        options.read(true).write(self.writable).create(self.writable);
        let file = match options.open(self.path(name)?) {
            // Nobody holds a lock that has no file.
            Err(error) if !self.writable && error.kind() == ErrorKind::NotFound => {
                return Ok(Box::new(()));
            }
            opened => opened?,
        };
        if self.writable { file.try_lock() } else { file.try_lock_shared() }?;
        Ok(Box::new(Locked(file)))
    }
}

/// Only Unix can open a folder to sync it.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) }
}

struct Locked(File);

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting shares the handle.
        _ = self.0.unlock();
    }
}

/// redb already has positioned reads and writes for every system.
struct RealFile(FileBackend);

impl DiskFile for RealFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.len()?)
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        Ok(self.0.read(offset, out)?)
    }

    fn write_at(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        Ok(self.0.write(offset, data)?)
    }

    fn set_len(&self, size: u64) -> io::Result<()> {
        Ok(self.0.set_len(size)?)
    }

    fn sync(&self) -> io::Result<()> {
        Ok(self.0.sync_data()?)
    }
}
