//! Takes commits to the disk, on a thread of its own or on the caller's.

use std::{
    io,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
};

use crate::{
    Error, Holder,
    batch::{Batch, Capture},
    file::StoreFile,
};

/// Who encodes and writes commits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Writer {
    /// A thread that the store owns, so that no tick waits for the disk.
    #[default]
    Thread,
    /// Whoever calls [`poll`](crate::Store::poll) or [`wait`](crate::Store::wait). The store
    /// starts no thread, and equal calls make equal writes.
    Caller,
}

pub(crate) enum Job {
    First(Capture),
    Repeat(Batch),
}

pub(crate) enum Outcome {
    /// With the holders whose images it dropped.
    Durable(Batch, Vec<Holder>),
    /// It may or may not have landed.
    Failed(Batch, Error),
    /// It could not be encoded, so none of it was written.
    Abandoned(Error),
}

impl Job {
    fn run(self, file: &StoreFile) -> Outcome {
        let batch = match self {
            Self::First(capture) => capture.encode(),
            Self::Repeat(batch) => Ok(batch),
        };
        match batch {
            Ok(batch) => match file.commit(&batch) {
                Ok(dropped) => Outcome::Durable(batch, dropped),
                Err(error) => Outcome::Failed(batch, error),
            },
            Err(error) => Outcome::Abandoned(error),
        }
    }
}

pub(crate) struct Worker {
    file: Arc<StoreFile>,
    /// What the next call to [`Worker::outcome`] starts.
    waiting: Option<Job>,
    thread: Option<Thread>,
}

struct Thread {
    jobs: Sender<Job>,
    outcomes: Receiver<Outcome>,
    handle: JoinHandle<()>,
}

impl Worker {
    pub fn new(writer: Writer, file: Arc<StoreFile>) -> io::Result<Self> {
        let thread = (writer == Writer::Thread).then(|| Thread::spawn(file.clone())).transpose()?;
        Ok(Self { file, waiting: None, thread })
    }

    pub fn start(&mut self, job: Job) {
        match &self.thread {
            // If the thread is gone, `outcome` says so.
            Some(thread) => _ = thread.jobs.send(job),
            None => self.waiting = Some(job),
        }
    }

    /// How the one unfinished job ended, or `None` if it has not and `block` is false.
    pub fn outcome(&mut self, block: bool) -> Result<Option<Outcome>, Error> {
        let waiting = self.waiting.take();
        let Some(Thread { jobs, outcomes, .. }) = &self.thread else {
            return Ok(waiting.map(|job| job.run(&self.file)));
        };
        if let Some(job) = waiting {
            _ = jobs.send(job);
        }
        match if block { outcomes.recv().map_err(Into::into) } else { outcomes.try_recv() } {
            Ok(outcome) => Ok(Some(outcome)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(io::Error::other("the writer stopped").into()),
        }
    }

    /// Waits for the host to ask again, so that a full disk is not tried in a tight loop.
    pub fn repeat_later(&mut self, batch: Batch) {
        self.waiting = Some(Job::Repeat(batch));
    }
}

impl Thread {
    fn spawn(file: Arc<StoreFile>) -> io::Result<Self> {
        let ((jobs, inbox), (outbox, outcomes)) = (mpsc::channel::<Job>(), mpsc::channel());
        let work = move || inbox.into_iter().for_each(|job| _ = outbox.send(job.run(&file)));
        let handle = thread::Builder::new().name("keel-store".into()).spawn(work)?;
        Ok(Self { jobs, outcomes, handle })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(Thread { jobs, handle, .. }) = self.thread.take() {
            drop(jobs);
            _ = handle.join();
        }
    }
}
