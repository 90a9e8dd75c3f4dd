//! Creates, verifies and opens the file.

use std::{
    io::ErrorKind,
    sync::{Arc, RwLock},
};

use super::{
    FILE_NAME, StoreFile, Survey,
    database::{Access, Database},
};
use crate::{Disk, Error, Lock, record::Header};

const LOCK_NAME: &str = "keel.lock";
const DRAFT_NAME: &str = "keel.redb.new";

impl StoreFile {
    /// A file that is refused is not written to.
    pub fn open(disk: Arc<dyn Disk>, must_exist: bool) -> Result<(Self, Survey), Error> {
        let lock = lock(&*disk, must_exist)?;
        if !exists(&*disk)? {
            install(&*disk, Header::default(), None)?;
        }
        let (mut survey, surveyed) = Survey::take(&*disk)?;
        if !survey.faults.is_empty() {
            return Err(Error::Corrupt(survey.faults.swap_remove(0)));
        }
        if survey.verified {
            drop(surveyed);
        } else {
            // Writing into a tree that redb cannot verify could spread the damage.
            tracing::warn!("{FILE_NAME} has damaged records; copying every record to a new file");
            install(&*disk, survey.header, Some(surveyed))?;
        }

        // A killed process can leave the file's name and its last commit readable but not durable.
        disk.sync()?;
        let database = Database::open(&*disk, FILE_NAME, Access::Write)?;
        survey.header = database.transact(None, |table| {
            table.header.opening += 1;
            Ok(table.header)
        })?;
        Ok((Self { disk, database: RwLock::new(Ok(database)), _lock: lock }, survey))
    }

    pub fn inspect(disk: Arc<dyn Disk>) -> Result<(Self, Survey), Error> {
        let lock = lock(&*disk, true)?;
        let (survey, database) = Survey::take(&*disk)?;
        Ok((Self { disk, database: RwLock::new(Ok(database)), _lock: lock }, survey))
    }
}

fn exists(disk: &dyn Disk) -> Result<bool, Error> {
    match disk.open(FILE_NAME) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        opened => Ok(opened.map(|_| true)?),
    }
}

fn lock(disk: &dyn Disk, must_exist: bool) -> Result<Lock, Error> {
    if must_exist && !exists(disk)? {
        return Err(Error::Missing);
    }
    disk.lock(LOCK_NAME).map_err(|error| match error.kind() {
        ErrorKind::WouldBlock => Error::Locked,
        _ => error.into(),
    })
}

/// Builds a file with the records of `old` under another name, so that [`FILE_NAME`] is never
/// half made.
fn install(disk: &dyn Disk, header: Header, old: Option<Database>) -> Result<(), Error> {
    disk.create(DRAFT_NAME)?;
    let draft = Database::open(disk, DRAFT_NAME, Access::Write)?;
    draft.transact(Some(Header { digest: 0, ..header }), |table| match old {
        Some(old) => old.scan(|key, value| table.set(key, Some(value))),
        None => Ok(()),
    })?;
    drop(draft);
    Ok(disk.rename(DRAFT_NAME, FILE_NAME)?)
}
