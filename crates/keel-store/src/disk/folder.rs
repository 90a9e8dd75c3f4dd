use std::{
    fs::{self, File},
    io::{self, ErrorKind},
    path::{self, Path, PathBuf},
};

use redb::{StorageBackend, backends::FileBackend};

use super::{Disk, DiskFile, Lock, check_name};

/// A real folder.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at `path`, which is durably created if it is missing.
    pub fn new(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path::absolute(path)?;
        let missing = path.ancestors().take_while(|folder| !folder.exists()).count();
        fs::create_dir_all(&path)?;
        path.ancestors().skip(1).take(missing).try_for_each(sync_folder)?;
        Ok(Self(path))
    }

    /// The folder at `path`, which must exist.
    pub fn existing(path: impl AsRef<Path>) -> io::Result<Self> {
        fs::read_dir(&path)?;
        path::absolute(path).map(Self)
    }

    fn path(&self, name: &str) -> io::Result<PathBuf> {
        check_name(name).map(|()| self.0.join(name))
    }

    /// Falls back to reading only, so that a write-protected backup can be inspected.
    fn open_file(&self, name: &str, create: bool) -> io::Result<File> {
        let path = self.path(name)?;
        let opened = File::options().read(true).write(true).create(create).open(&path);
        opened.or_else(|error| match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                File::open(&path).map_err(|_| error)
            }
            _ => Err(error),
        })
    }
}

impl Disk for Folder {
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        Ok(Box::new(RealFile(FileBackend::new(self.open_file(name, false)?))))
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        let path = self.path(name)?;
        let file = File::options().read(true).write(true).create(true).truncate(true).open(path)?;
        Ok(Box::new(RealFile(FileBackend::new(file))))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path(from)?, self.path(to)?)
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        fs::remove_file(self.path(name)?)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.0)? {
            let entry = entry?;
            if !entry.file_type()?.is_dir() {
                names.extend(entry.file_name().into_string());
            }
        }
        names.sort_unstable();
        Ok(names)
    }

    fn sync(&self) -> io::Result<()> {
        sync_folder(&self.0)
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        let file = self.open_file(name, true)?;
        file.try_lock()?;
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
