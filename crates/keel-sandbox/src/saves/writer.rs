//! Takes saves to the disk in order, in two stages, on a thread of its own or on the caller's.

use std::{
    io, mem,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread::{self, JoinHandle},
};

use keel_model::Bytes;
use keel_store::{Disk, Holder, Image, Stamp};

use super::files::{self, WORLD_FILE};
use crate::{Error, Protocol, file_name};

/// One version of one file, on its way to the disk.
#[derive(Debug)]
pub struct Save {
    /// `None` for the world's own file.
    pub(super) holder: Option<Holder>,
    pub(super) stamp: Stamp,
    pub(super) image: Image,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// Each file is synced under a temporary name, and renamed.
    Write,
    /// The folder is synced.
    Sync,
}

/// What a stage has done, for each holder in the batch.
pub(super) type Progress = (Stage, Vec<(Holder, Stamp)>);

struct Batch {
    saves: Vec<Save>,
    stage: Stage,
}

type Outcome = (Batch, Result<(), Error>);

impl Batch {
    fn run(mut self, disk: &dyn Disk) -> Outcome {
        let result = match self.stage {
            Stage::Sync => disk.sync().map_err(|error| Error::io("the world's folder", &error)),
            Stage::Write => self.saves.iter_mut().try_for_each(|save| {
                // The bytes are kept, in case the batch must be written again.
                let image = mem::replace(&mut save.image, Bytes::new().into()).into_bytes();
                save.image = image.clone().into();
                let file = save.holder.as_ref().and_then(file_name);
                let file = file.as_deref().unwrap_or(WORLD_FILE);
                let written = disk.replace(file, &files::seal(save.stamp, &image));
                written.map_err(|error| Error::io(file, &error))
            }),
        };
        (self, result)
    }
}

pub(super) struct Writer {
    disk: Arc<dyn Disk>,
    pub queue: Vec<Save>,
    /// The batch whose stage is yet to start.
    waiting: Option<Batch>,
    thread: Option<Thread>,
}

struct Thread {
    batches: Sender<Batch>,
    outcomes: Receiver<Outcome>,
    is_busy: bool,
    handle: JoinHandle<()>,
}

impl Writer {
    pub fn new(disk: Arc<dyn Disk>, threaded: bool) -> io::Result<Self> {
        let thread = threaded.then(|| Thread::spawn(disk.clone())).transpose()?;
        Ok(Self { disk, queue: Vec::new(), waiting: None, thread })
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && !self.has_batch()
    }

    fn has_batch(&self) -> bool {
        self.waiting.is_some() || self.thread.as_ref().is_some_and(|thread| thread.is_busy)
    }

    /// Ends at most one stage. After an error, the whole batch is written again: a failed sync
    /// says nothing of what is on the disk.
    pub fn advance(
        &mut self,
        protocol: &dyn Protocol,
        block: bool,
    ) -> Result<Option<Progress>, Error> {
        if !self.has_batch() && !self.queue.is_empty() {
            protocol.order(&mut self.queue);
            self.waiting = Some(Batch { saves: mem::take(&mut self.queue), stage: Stage::Write });
        }
        let outcome = match &mut self.thread {
            Some(thread) => thread.exchange(self.waiting.take(), block),
            None => self.waiting.take().map(|batch| batch.run(&*self.disk)),
        };
        let Some((Batch { saves, stage }, result)) = outcome else { return Ok(None) };
        let holders = saves.iter().filter_map(|save| Some((save.holder.clone()?, save.stamp)));
        let progress = result.map(|()| Some((stage, holders.collect())));
        self.waiting = match (&progress, stage) {
            (Err(_), _) => Some(Batch { saves, stage: Stage::Write }),
            (Ok(_), Stage::Write) => Some(Batch { saves, stage: Stage::Sync }),
            (Ok(_), Stage::Sync) => None,
        };
        progress
    }
}

impl Thread {
    fn spawn(disk: Arc<dyn Disk>) -> io::Result<Self> {
        let ((batches, inbox), (outbox, outcomes)) = (mpsc::channel::<Batch>(), mpsc::channel());
        let work = move || inbox.into_iter().for_each(|batch| _ = outbox.send(batch.run(&*disk)));
        let handle = thread::Builder::new().name("sandbox-saves".into()).spawn(work)?;
        Ok(Self { batches, outcomes, is_busy: false, handle })
    }

    fn exchange(&mut self, batch: Option<Batch>, block: bool) -> Option<Outcome> {
        const ALIVE: &str = "the thread lasts as long as its channels";
        if let Some(batch) = batch {
            self.batches.send(batch).expect(ALIVE);
            self.is_busy = true;
        }
        let outcome = match block && self.is_busy {
            true => self.outcomes.recv().expect(ALIVE),
            false => self.outcomes.try_recv().ok()?,
        };
        self.is_busy = false;
        Some(outcome)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        if let Some(Thread { batches, handle, .. }) = self.thread.take() {
            drop(batches);
            _ = handle.join();
        }
    }
}
