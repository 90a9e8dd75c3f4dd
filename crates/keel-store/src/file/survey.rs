//! Reads a whole store without changing it, to index it and to find its damage.

use std::collections::{BTreeMap, BTreeSet};

use keel_model::Uuid;

use super::{
    FILE_NAME,
    database::{Access, Database},
};
use crate::{
    Disk, Error, Holder, Listing, RailKey, Stamp,
    record::{self, Header, Subject},
};

#[derive(Default)]
pub struct Survey {
    pub header: Header,
    pub carriers: BTreeMap<Uuid, Listing>,
    pub journal: BTreeMap<Holder, Stamp>,
    pub damaged_images: Vec<Holder>,
    pub rails: BTreeSet<RailKey>,
    pub damaged_rails: Vec<RailKey>,
    /// Whether every page matches redb's checksum of it.
    pub verified: bool,
    /// Damage that is not confined to records. With any, the index may be incomplete.
    pub faults: Vec<String>,
}

/// What the scan adds up.
#[derive(Default)]
struct Tally {
    with_cells: BTreeSet<Uuid>,
    damaged: usize,
    /// The digest by the checksums as stored, which holds if only bodies are damaged.
    stored: u64,
    /// The digest by the checksums of the bodies, which holds if only checksums are damaged.
    computed: u64,
}

impl Survey {
    pub(super) fn take(disk: &dyn Disk) -> Result<(Self, Database), Error> {
        let database = match Database::open(disk, FILE_NAME, Access::Verify) {
            Err(Error::Corrupt(_)) => Database::open(disk, FILE_NAME, Access::Read),
            verified => verified,
        }?;
        let mut survey = Self { verified: database.access() == Access::Verify, ..Self::default() };
        let header = Header::decode(&database.get(&Subject::Header.key())?.unwrap_or_default());
        survey.header = survey.tolerate(header)?;

        let mut tally = Tally::default();
        let scanned = database.scan(|key, value| {
            survey.note(key, value, &mut tally);
            Ok(())
        });
        survey.tolerate(scanned)?;
        for (&uuid, listing) in &mut survey.carriers {
            if !tally.with_cells.contains(&uuid) {
                *listing = Listing::Damaged { uuid, cause: "its cells record is missing" };
            }
        }
        let confined =
            tally.damaged > 0 && [tally.stored, tally.computed].contains(&survey.header.digest);
        if !survey.verified && !confined && survey.faults.is_empty() {
            survey.faults.push("its index fails a checksum, so records may be missing".into());
        }
        Ok((survey, database))
    }

    /// Notes damage and goes on, so that an operator can still get at the rest.
    fn tolerate<T: Default>(&mut self, result: Result<T, Error>) -> Result<T, Error> {
        let Err(Error::Corrupt(fault)) = result else { return result };
        self.faults.push(fault);
        Ok(T::default())
    }

    fn note(&mut self, key: &[u8], value: &[u8], tally: &mut Tally) {
        let (body, stored) = record::split(value);
        let computed = crc32fast::hash(body);
        let intact = stored == computed;
        tally.damaged += usize::from(!intact);
        tally.stored = tally.stored.wrapping_add(record::digest(key, stored));
        tally.computed = tally.computed.wrapping_add(record::digest(key, computed));

        let damaged = |uuid, cause| Listing::Damaged { uuid, cause };
        match Subject::parse(key) {
            Some(Subject::Motion(uuid)) => {
                let listing = match record::decode_motion(uuid, body) {
                    Some(summary) if intact => Listing::Intact(summary),
                    _ => damaged(uuid, "its motion record is unreadable"),
                };
                self.carriers.insert(uuid, listing);
            }
            // Every motion record sorts before these.
            Some(Subject::Cells(uuid)) => {
                tally.with_cells.insert(uuid);
                self.carriers.entry(uuid).or_insert(damaged(uuid, "its motion record is missing"));
                if !intact {
                    self.carriers.insert(uuid, damaged(uuid, "its cells record is unreadable"));
                }
            }
            Some(Subject::Image(holder)) => {
                let stamp = record::image_stamp(value);
                if !intact || stamp > self.header.sequence {
                    self.damaged_images.push(holder.clone());
                }
                self.journal.insert(holder, stamp);
            }
            Some(Subject::Rail(key)) => {
                self.damaged_rails.extend((!intact).then(|| key.clone()));
                self.rails.insert(key);
            }
            Some(Subject::Header) | None => {
                let start = &key[..key.len().min(32)];
                self.faults.push(format!("a record has the unknown key {start:02x?}"));
            }
        }
    }
}
