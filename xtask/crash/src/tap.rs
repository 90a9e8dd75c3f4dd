//! A simulated disk that keeps a copy of itself from before each operation, so that one run of a
//! history yields every moment at which it could have crashed.

use std::{
    io, mem,
    sync::{Arc, Mutex, MutexGuard},
};

use keel_store::{Disk, DiskFile, Lock, SimulatedDisk};

/// The syncs that are left out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Skips {
    pub folder: bool,
    pub files: bool,
}

#[derive(Clone)]
pub(crate) struct Tap {
    pub disk: SimulatedDisk,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    moments: Vec<SimulatedDisk>,
    skips: Skips,
}

impl Tap {
    pub fn new(disk: SimulatedDisk) -> Self {
        Self { disk, state: Arc::default() }
    }

    pub fn skip(&self, skips: Skips) {
        self.state().skips = skips;
    }

    /// The disk before each operation since the last call.
    pub fn take_moments(&self) -> Vec<SimulatedDisk> {
        mem::take(&mut self.state().moments)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics while it holds the lock")
    }

    fn operate<T>(&self, operation: impl FnOnce() -> T) -> T {
        self.state().moments.push(self.disk.fork(0));
        operation()
    }

    fn wrap(&self, file: Box<dyn DiskFile>) -> Box<dyn DiskFile> {
        Box::new(TappedFile { tap: self.clone(), file })
    }
}

impl Disk for Tap {
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        Ok(self.wrap(self.disk.open(name)?))
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        Ok(self.wrap(self.operate(|| self.disk.create(name))?))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.operate(|| self.disk.rename(from, to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.operate(|| self.disk.remove(name))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        self.disk.list()
    }

    fn sync(&self) -> io::Result<()> {
        if self.state().skips.folder { Ok(()) } else { self.operate(|| self.disk.sync()) }
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        self.disk.lock(name)
    }
}

struct TappedFile {
    tap: Tap,
    file: Box<dyn DiskFile>,
}

impl DiskFile for TappedFile {
    fn size(&self) -> io::Result<u64> {
        self.file.size()
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        self.file.read_at(offset, out)
    }

    fn write_at(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        self.tap.operate(|| self.file.write_at(offset, data))
    }

    fn set_len(&self, size: u64) -> io::Result<()> {
        self.tap.operate(|| self.file.set_len(size))
    }

    fn sync(&self) -> io::Result<()> {
        if self.tap.state().skips.files { Ok(()) } else { self.tap.operate(|| self.file.sync()) }
    }
}
