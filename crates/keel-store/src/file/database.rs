//! One redb table of bytes, from which neither a panic nor a redb type escapes.

use std::{
    io::{self, ErrorKind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bytes::Bytes;
use redb::{Durability, ReadableDatabase, ReadableTable, TableDefinition};

use super::backend::{Backend, Overlay};
use crate::{
    Disk, Error,
    error::catch_panic,
    record::{self, Header, Subject},
};

const TABLE: TableDefinition<&[u8], &[u8]> = TableDefinition::new("keel");

/// A record is read once and then lives in the game, so only the tree is worth caching.
const CACHE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Write,
    /// Leaves the file untouched.
    Read,
    /// As `Read`, and refuses the file unless every page matches its checksum.
    Verify,
}

pub struct Database {
    /// Taken only on drop.
    redb: Option<redb::Database>,
    access: Access,
    withdrawn: Arc<AtomicBool>,
}

impl Database {
    pub fn open(disk: &dyn Disk, name: &str, access: Access) -> Result<Self, Error> {
        let mut file = disk.open(name)?;
        if access != Access::Write {
            file = Box::new(Overlay::new(file)?);
        }
        let withdrawn = Arc::new(AtomicBool::new(false));
        let backend = Backend { file, withdrawn: withdrawn.clone() };
        let redb = guard(|| {
            let mut builder = redb::Builder::new();
            builder.set_cache_size(CACHE_BYTES);
            builder.set_check_integrity_on_open(access == Access::Verify);
            builder.create_with_backend(backend).map_err(convert)
        })?;
        Ok(Self { redb: Some(redb), access, withdrawn })
    }

    pub fn access(&self) -> Access {
        self.access
    }

    pub fn get(&self, key: &[u8]) -> Result<Option<Bytes>, Error> {
        guard(|| {
            let table = self.table()?;
            let value = table.get(key).map_err(convert)?;
            Ok(value.map(|value| Bytes::copy_from_slice(value.value())))
        })
    }

    /// Visits every record but the header, in key order.
    pub fn scan(
        &self,
        mut visit: impl FnMut(&[u8], &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        guard(|| {
            let (table, header) = (self.table()?, Subject::Header.key());
            let mut previous = Vec::new();
            for entry in table.iter().map_err(convert)? {
                let (key, value) = entry.map_err(convert)?;
                // Also ends the walk of a damaged tree that leads back into itself.
                if key.value() <= previous.as_slice() {
                    return Err(Error::Corrupt("its records are out of order".into()));
                }
                key.value().clone_into(&mut previous);
                if previous != header {
                    visit(key.value(), value.value())?;
                }
            }
            Ok(())
        })
    }

    /// One durable transaction. It starts from the stored header, unless it is given one.
    pub fn transact<T>(
        &self,
        header: Option<Header>,
        work: impl FnOnce(&mut Table) -> Result<T, Error>,
    ) -> Result<T, Error> {
        guard(|| {
            let mut transaction = self.redb()?.begin_write().map_err(convert)?;
            transaction.set_durability(Durability::Immediate).map_err(convert)?;
            transaction.set_two_phase_commit(true);
            // Otherwise redb opens a crashed file only if every page is intact, and one damaged
            // record would cost them all.
            transaction.set_quick_repair(true);

            let records = transaction.open_table(TABLE).map_err(convert)?;
            let (mut table, key) =
                (Table { records, header: Header::default() }, Subject::Header.key());
            table.header = match header {
                Some(header) => header,
                None => table.peek(&key, Header::decode)?.unwrap_or_else(|| Header::decode(&[]))?,
            };
            let result = work(&mut table)?;
            let header = table.header.encode();
            table.records.insert(key.as_slice(), header.as_slice()).map_err(convert)?;
            drop(table);
            transaction.commit().map_err(convert)?;
            Ok(result)
        })
    }

    fn redb(&self) -> Result<&redb::Database, Error> {
        self.redb.as_ref().ok_or(Error::Missing)
    }

    fn table(&self) -> Result<redb::ReadOnlyTable<&'static [u8], &'static [u8]>, Error> {
        self.redb()?.begin_read().map_err(convert)?.open_table(TABLE).map_err(convert)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Some(mut redb) = self.redb.take() else { return };
        // Every commit is already durable, so a failure to close costs nothing.
        _ = catch_panic(|| {
            // redb commits as it closes, and on a damaged tree that can panic twice and abort.
            // It skips the commit once it has met an I/O error, so give it one.
            if self.access != Access::Write {
                self.withdrawn.store(true, Ordering::Relaxed);
                _ = redb.check_integrity();
            }
            drop(redb);
        });
    }
}

/// The table inside a transaction, which keeps the header's digest in step with the records.
pub struct Table<'a> {
    records: redb::Table<'a, &'static [u8], &'static [u8]>,
    pub header: Header,
}

impl Table<'_> {
    pub fn peek<T>(&self, key: &[u8], read: impl FnOnce(&[u8]) -> T) -> Result<Option<T>, Error> {
        Ok(self.records.get(key).map_err(convert)?.map(|value| read(value.value())))
    }

    /// `None` removes the record.
    pub fn set(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<(), Error> {
        let old = match value {
            Some(value) => self.records.insert(key, value),
            None => self.records.remove(key),
        };
        let digest = |value: &[u8]| record::digest(key, record::split(value).1);
        let removed = old.map_err(convert)?.map_or(0, |old| digest(old.value()));
        let added = value.map_or(0, digest);
        self.header.digest = self.header.digest.wrapping_add(added).wrapping_sub(removed);
        Ok(())
    }
}

/// redb trusts the pages that it has not verified, and may panic on a damaged one.
fn guard<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_panic(work).unwrap_or_else(|message| Err(Error::Corrupt(message)))
}

fn convert(error: impl Into<redb::Error>) -> Error {
    let is_damage = |kind| matches!(kind, ErrorKind::InvalidData | ErrorKind::UnexpectedEof);
    match error.into() {
        redb::Error::Io(error) if !is_damage(error.kind()) => error.into(),
        redb::Error::PreviousIo => io::Error::other("an earlier read or write failed").into(),
        other => Error::Corrupt(other.to_string()),
    }
}
