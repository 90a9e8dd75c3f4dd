mod carriers;
mod check;
mod commit;
mod journal;
mod rails;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use bytes::Bytes;
use foldhash::HashMap;
use keel_model::Uuid;

pub use self::{
    commit::Commit,
    journal::{Gate, Loaded},
    rails::RailKey,
};
use crate::{
    Disk, Error, Holder, Listing, Stamp, Writer,
    file::{StoreFile, Survey},
    palette::Names,
    writer::Worker,
};

/// How to open a store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Who writes commits.
    pub writer: Writer,
    /// Refuse to create a store. Set it for a world that is known to have one, so that a lost
    /// store is noticed before any chunk loads.
    pub must_exist: bool,
}

/// The carriers and rails of every dimension of one world, and the journal that keeps transfers whole.
///
/// Dropping it waits for a commit that its thread has been given, and captures nothing more:
/// [`flush`](Self::flush) first to keep the latest changes.
pub struct Store {
    /// `None` when inspecting.
    worker: Option<Worker>,
    file: Arc<StoreFile>,
    opening: u64,
    faults: Vec<String>,
    // These four describe the last durable commit.
    sequence: Stamp,
    carriers: BTreeMap<Uuid, Listing>,
    journal: BTreeMap<Holder, Stamp>,
    rails: BTreeSet<RailKey>,
    /// The host's holders that are in memory and have a stamp.
    resident: HashMap<Holder, journal::Resident>,
    names: Names,
    next: Changes,
    in_flight: Option<Changes>,
}

/// What one commit is made of.
#[derive(Default)]
struct Changes {
    linked: BTreeSet<Holder>,
    changed: BTreeSet<Uuid>,
    rails: BTreeMap<RailKey, Option<Bytes>>,
    acknowledged: BTreeMap<Holder, Stamp>,
}

impl Changes {
    fn contains(&self, holder: &Holder) -> bool {
        self.linked.contains(holder)
            || matches!(holder, Holder::Carrier(uuid) if self.changed.contains(uuid))
    }
}

impl Store {
    /// Opens or creates the store, verifies all of it, and makes one durable commit, so that
    /// nothing that is loaded from it can be taken back by a power cut.
    pub fn open(disk: Arc<dyn Disk>, options: Options) -> Result<Self, Error> {
        let mut store = Self::new(StoreFile::open(disk, options.must_exist)?);
        store.worker = Some(Worker::new(options.writer, store.file.clone())?);
        Ok(store)
    }

    /// Opens a store to list, check or export it, and leaves its file byte for byte as it is, even
    /// after a crash. Accepts what it can of a file that [`open`](Self::open) refuses as corrupt.
    pub fn inspect(disk: Arc<dyn Disk>) -> Result<Self, Error> {
        StoreFile::inspect(disk).map(Self::new)
    }

    fn new((file, survey): (StoreFile, Survey)) -> Self {
        Self {
            worker: None,
            file: Arc::new(file),
            opening: survey.header.opening,
            faults: survey.faults,
            sequence: survey.header.sequence,
            carriers: survey.carriers,
            journal: survey.journal,
            rails: survey.rails,
            resident: HashMap::default(),
            names: Names::default(),
            next: Changes::default(),
            in_flight: None,
        }
    }

    /// The number of this opening, from 1. No other opening of the store has it, whatever crashes
    /// lie between them. An inspection has the number of the last opening.
    pub fn opening(&self) -> u64 {
        self.opening
    }

    /// The damage for which [`open`](Self::open) would have refused an inspected file. With any,
    /// [`carriers`](Self::carriers) may be incomplete.
    pub fn faults(&self) -> &[String] {
        &self.faults
    }

    /// The last commit that is known to be durable.
    pub fn sequence(&self) -> Stamp {
        self.sequence
    }

    /// Reports that `holder` is at one end of a transfer. Link both ends in the tick of the
    /// transfer, and the next commit captures them whole. Link a carrier also when it is created
    /// or removed.
    pub fn link(&mut self, holder: Holder) {
        self.next.linked.insert(holder);
    }

    /// Reports that a carrier has moved or ticked, with no transfer. The next commit saves it, and
    /// rewrites its cells only if they have changed.
    pub fn mark_changed(&mut self, uuid: Uuid) {
        self.next.changed.insert(uuid);
    }

    /// Whether anything is linked or changed since the last capture.
    pub fn has_work(&self) -> bool {
        self.has_links() || !self.next.changed.is_empty() || !self.next.rails.is_empty()
    }

    /// Whether anything is linked since the last capture. Links keep gates shut, so commit them
    /// soon; mere changes can wait for an autosave.
    pub fn has_links(&self) -> bool {
        !self.next.linked.is_empty()
    }

    /// Whether a commit has been captured and is not yet known to be durable.
    pub fn is_committing(&self) -> bool {
        self.in_flight.is_some()
    }

    /// Whether `holder` is neither linked, changed nor in flight, and so may leave memory.
    pub fn is_settled(&self, holder: &Holder) -> bool {
        !self.next.contains(holder) && !self.in_flight.iter().any(|all| all.contains(holder))
    }

    fn require_settled(&self, holder: &Holder) -> Result<(), Error> {
        if self.is_settled(holder) { Ok(()) } else { Err(Error::Unsettled(holder.clone())) }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("opening", &self.opening)
            .field("sequence", &self.sequence)
            .field("carriers", &self.carriers.len())
            .field("images", &self.journal.len())
            .finish_non_exhaustive()
    }
}
