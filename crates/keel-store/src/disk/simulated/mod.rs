mod contents;
mod volume;

use std::{
    fmt,
    io::{self, ErrorKind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytes::Bytes;
use fastrand::Rng;

use self::{
    contents::Change,
    volume::{FileId, Files, Naming, Volume},
};
use super::{Disk, DiskFile, Lock, check_name};

/// A disk in memory, for testing what a crash leaves. A power cut loses, reorders and tears
/// whatever was not synced, in a way that the seed decides.
///
/// A clone is another handle to the same disk; [`fork`](Self::fork) makes a separate one. An
/// *operation* is a write, a resize, a creation, a renaming, a removal or a sync. A file that has
/// durably lost its name is gone, even if it is open.
#[derive(Clone)]
pub struct SimulatedDisk(Arc<Mutex<Volume>>);

impl SimulatedDisk {
    /// An empty disk.
    pub fn new(seed: u64) -> Self {
        Self::with(Files::default(), Rng::with_seed(seed))
    }

    /// A separate disk with the same files, unsynced changes included, that shares their memory.
    /// It has no locks or planned faults, and has counted nothing.
    pub fn fork(&self, seed: u64) -> Self {
        Self::with(self.volume().files.clone(), Rng::with_seed(seed))
    }

    /// Ends this disk, and returns what a new process would find after this one was killed: all
    /// that was written, with what was unsynced still at the mercy of a power cut.
    #[must_use]
    pub fn kill(&self) -> Self {
        let mut volume = self.volume();
        volume.is_cut = true;
        Self::with(volume.files.clone(), volume.rng.fork())
    }

    /// Ends this disk, and returns what survives a power cut. Each call draws a new outcome.
    #[must_use]
    pub fn power_cut(&self) -> Self {
        let volume = &mut *self.volume();
        volume.is_cut = true;
        Self::with(volume.files.after_power_cut(&mut volume.rng), volume.rng.fork())
    }

    /// Lets `operations` more succeed, and then fails everything, reads included. Follow it with
    /// [`power_cut`](Self::power_cut) or [`kill`](Self::kill).
    pub fn cut_after(&self, operations: u64) {
        let mut volume = self.volume();
        volume.cut_at = volume.operations.checked_add(operations);
    }

    /// Whether the disk has been cut off or ended.
    pub fn is_cut(&self) -> bool {
        self.volume().is_cut
    }

    /// Lets `operations` more succeed, and fails the next one only. A failed write may land in
    /// part. A failed sync leaves some writes readable that will never be durable.
    pub fn fail_after(&self, operations: u64) {
        let mut volume = self.volume();
        volume.fail_at = volume.operations.checked_add(operations);
    }

    /// While the disk is full, creating, lengthening and writing fail with
    /// [`ErrorKind::StorageFull`]. So does overwriting, as on a copy-on-write file system.
    pub fn set_full(&self, full: bool) {
        self.volume().is_full = full;
    }

    /// How many operations have been tried, up to the one that met a cut.
    pub fn operations(&self) -> u64 {
        self.volume().operations
    }

    /// How many bytes have been written.
    pub fn bytes_written(&self) -> u64 {
        self.volume().bytes_written
    }

    fn with(files: Files, rng: Rng) -> Self {
        Self(Arc::new(Mutex::new(Volume::new(files, rng))))
    }

    fn volume(&self) -> MutexGuard<'_, Volume> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn powered(&self) -> io::Result<MutexGuard<'_, Volume>> {
        let volume = self.volume();
        volume.check_power().map(|()| volume)
    }

    fn operate(&self) -> io::Result<MutexGuard<'_, Volume>> {
        let mut volume = self.volume();
        volume.operate().map(|()| volume)
    }

    fn move_name(&self, from: &str, to: Option<&str>) -> io::Result<()> {
        let files = &mut self.operate()?.files;
        files.name(Naming {
            file: files.find(from)?,
            from: Some(from.into()),
            to: to.map(Arc::from),
        });
        Ok(())
    }
}

impl Disk for SimulatedDisk {
    fn open(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        check_name(name)?;
        let id = self.powered()?.files.find(name)?;
        Ok(Box::new(SimulatedFile { disk: self.clone(), id }))
    }

    fn create(&self, name: &str) -> io::Result<Box<dyn DiskFile>> {
        check_name(name)?;
        let mut volume = self.operate()?;
        volume.check_room()?;
        Ok(Box::new(SimulatedFile { disk: self.clone(), id: volume.files.create(name)? }))
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        check_name(to)?;
        self.move_name(from, Some(to))
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        self.move_name(name, None)
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.powered()?.files.names.keys().map(|name| name.to_string()).collect())
    }

    fn sync(&self) -> io::Result<()> {
        self.operate().map(|mut volume| volume.files.sync_names())
    }

    fn lock(&self, name: &str) -> io::Result<Lock> {
        if !self.powered()?.locks.insert(name.into()) {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(Box::new(SimulatedLock { disk: self.clone(), name: name.into() }))
    }
}

impl fmt::Debug for SimulatedDisk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SimulatedDisk")
            .field("operations", &self.operations())
            .finish_non_exhaustive()
    }
}

struct SimulatedLock {
    disk: SimulatedDisk,
    name: String,
}

impl Drop for SimulatedLock {
    fn drop(&mut self) {
        self.disk.volume().locks.remove(&self.name);
    }
}

struct SimulatedFile {
    disk: SimulatedDisk,
    id: FileId,
}

impl DiskFile for SimulatedFile {
    fn size(&self) -> io::Result<u64> {
        Ok(self.disk.powered()?.files.get(self.id)?.visible.size)
    }

    fn read_at(&self, offset: u64, out: &mut [u8]) -> io::Result<()> {
        let volume = self.disk.powered()?;
        let pages = &volume.files.get(self.id)?.visible;
        if offset.checked_add(out.len() as u64).is_none_or(|end| end > pages.size) {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        pages.read(offset, out);
        Ok(())
    }

    fn write_at(&self, offset: u64, data: &[u8]) -> io::Result<()> {
        offset.checked_add(data.len() as u64).ok_or(ErrorKind::FileTooLarge)?;
        let mut volume = self.disk.powered()?;
        let result = volume.operate();
        if volume.is_full {
            return result.and(volume.check_room());
        }
        let landed = if result.is_ok() { data.len() } else { volume.rng.usize(..=data.len()) };
        if landed > 0 {
            let change = Change::Write(offset, Bytes::copy_from_slice(&data[..landed]));
            volume.files.get_mut(self.id)?.change(change);
            volume.bytes_written += landed as u64;
        }
        result
    }

    fn set_len(&self, size: u64) -> io::Result<()> {
        let mut volume = self.disk.operate()?;
        if size > volume.files.get(self.id)?.visible.size {
            volume.check_room()?;
        }
        volume.files.get_mut(self.id).map(|contents| contents.change(Change::Resize(size)))
    }

    fn sync(&self) -> io::Result<()> {
        let volume = &mut *self.disk.powered()?;
        let result = volume.operate();
        let contents = volume.files.get_mut(self.id)?;
        match result {
            Ok(()) => contents.sync(),
            Err(_) if volume.is_cut => {}
            Err(_) => contents.fail_sync(&mut volume.rng),
        }
        result
    }
}
