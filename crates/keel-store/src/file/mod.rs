//! The store's file. Only this module knows redb.

mod backend;
mod database;
mod open;
mod survey;

use std::sync::{Arc, PoisonError, RwLock};

use bytes::Bytes;

use self::database::{Access, Database};
pub(crate) use self::survey::Survey;
use crate::{
    Disk, Error, Holder, Lock,
    batch::Batch,
    record::{self, Subject},
};

/// The name of the store's file on its [`Disk`].
pub const FILE_NAME: &str = "keel.redb";

/// Shared by the tick thread, which reads, and the writer. Neither waits for the other, except
/// while the database is replaced or surveyed.
pub(crate) struct StoreFile {
    disk: Arc<dyn Disk>,
    database: RwLock<Result<Database, Error>>,
    /// Last, so that it outlives the database.
    _lock: Lock,
}

impl StoreFile {
    /// The body of a record, or `None` if it is missing or damaged.
    pub fn read(&self, subject: &Subject) -> Result<Option<Bytes>, Error> {
        let value = self.read_unchecked(subject)?;
        Ok(value.and_then(|value| record::unseal(&value).map(|body| value.slice_ref(body))))
    }

    pub fn read_unchecked(&self, subject: &Subject) -> Result<Option<Bytes>, Error> {
        self.with(|database| database.get(&subject.key()))
    }

    /// Makes `batch` durable, and returns the holders whose images are now gone.
    pub fn commit(&self, batch: &Batch) -> Result<Vec<Holder>, Error> {
        let writable = self.with(|database| Ok(database.access() == Access::Write));
        let reopened = if writable == Ok(true) { Ok(()) } else { self.reopen(Access::Write) };
        let result = reopened.and_then(|()| self.with(|database| write(database, batch)));
        if result.is_err() {
            // After a failed write redb refuses reads too, and the game still has to load.
            _ = self.reopen(Access::Read);
        }
        result
    }

    /// Reads the whole file again, past every cache.
    pub fn survey(&self) -> Result<Survey, Error> {
        let _no_writes = self.database.write().unwrap_or_else(PoisonError::into_inner);
        Survey::take(&*self.disk).map(|(survey, _)| survey)
    }

    fn with<T>(&self, work: impl FnOnce(&Database) -> Result<T, Error>) -> Result<T, Error> {
        let database = self.database.read().unwrap_or_else(PoisonError::into_inner);
        work(database.as_ref().map_err(Error::clone)?)
    }

    fn reopen(&self, access: Access) -> Result<(), Error> {
        let mut database = self.database.write().unwrap_or_else(PoisonError::into_inner);
        // The old handle writes as it closes, so it goes before the new one reads.
        *database = Err(Error::Missing);
        *database = Database::open(&*self.disk, FILE_NAME, access);
        database.as_ref().map(drop).map_err(Error::clone)
    }
}

fn write(database: &Database, batch: &Batch) -> Result<Vec<Holder>, Error> {
    database.transact(None, |table| {
        table.header.sequence = batch.stamp;
        for (subject, value) in &batch.records {
            table.set(&subject.key(), value.as_deref())?;
        }
        // After the writes: an acknowledgement of an old image must not drop its successor.
        let mut dropped = Vec::new();
        for (holder, saved) in &batch.acknowledged {
            let key = Subject::Image(holder.clone()).key();
            if table.peek(&key, record::image_stamp)?.is_none_or(|stamp| stamp <= *saved) {
                table.set(&key, None)?;
                dropped.push(holder.clone());
            }
        }
        Ok(dropped)
    })
}
