//! Lends a [`DiskFile`] to redb.

use std::{
    fmt,
    io::{self, ErrorKind},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use redb::{BackendError, StorageBackend};

use crate::DiskFile;

pub struct Backend {
    pub file: Box<dyn DiskFile>,
    /// Once set, everything fails.
    pub withdrawn: Arc<AtomicBool>,
}

impl Backend {
    fn file(&self) -> io::Result<&dyn DiskFile> {
        if self.withdrawn.load(Ordering::Relaxed) {
            Err(ErrorKind::Other.into())
        } else {
            Ok(&*self.file)
        }
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Backend")
    }
}

impl StorageBackend for Backend {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.file()?.size()?)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        Ok(self.file()?.read_at(offset, out)?)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        Ok(self.file()?.set_len(len)?)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(self.file()?.sync()?)
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        Ok(self.file()?.write_at(offset, data)?)
    }
}

/// Keeps writes in memory. redb writes when it opens a file, recovers it and closes it; through
/// this, it can do all three and leave the file as it was.
pub struct Overlay {
    file: Box<dyn DiskFile>,
    changes: Mutex<Changes>,
}

struct Changes {
    size: u64,
    /// How much of the file has never been cut off.
    file_size: u64,
    /// Oldest first. There are only ever a few.
    writes: Vec<(u64, Vec<u8>)>,
}

impl Overlay {
    pub fn new(file: Box<dyn DiskFile>) -> io::Result<Self> {
        let size = file.size()?;
        Ok(Self {
            file,
            changes: Mutex::new(Changes { size, file_size: size, writes: Vec::new() }),
        })
    }

    fn changes(&self) -> MutexGuard<'_, Changes> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl DiskFile for Overlay {
    fn size(&self) -> io::Result<u64> {
        Ok(self.changes().size)
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        let changes = self.changes();
        let end = offset.checked_add(out.len() as u64).filter(|&end| end <= changes.size);
        let end = end.ok_or(ErrorKind::UnexpectedEof)?;
        let in_file = end.min(changes.file_size).saturating_sub(offset) as usize;
        if in_file > 0 {
            self.file.read_at(offset, &mut out[..in_file])?;
        }
        out[in_file..].fill(0);
        for (start, data) in &changes.writes {
            let (from, to) = (offset.max(*start), end.min(start + data.len() as u64));
            if from < to {
                let within = |base: u64| (from - base) as usize..(to - base) as usize;
                out[within(offset)].copy_from_slice(&data[within(*start)]);
            }
        }
        Ok(())
    }

    fn write_at(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        let mut changes = self.changes();
        changes.size = changes.size.max(offset + data.len() as u64);
        changes.writes.push((offset, data.into()));
        Ok(())
    }

    fn set_len(&self, size: u64) -> io::Result<()> {
        let mut changes = self.changes();
        (changes.size, changes.file_size) = (size, changes.file_size.min(size));
        for (start, data) in &mut changes.writes {
            data.truncate(size.saturating_sub(*start).try_into().unwrap_or(usize::MAX));
        }
        Ok(())
    }

    fn sync(&self) -> io::Result<()> {
        Ok(())
    }
}
