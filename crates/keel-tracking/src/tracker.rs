//! The server's half.

mod contents;
mod feed;
mod frame;
mod interest;
mod peer;
mod publish;
mod subject;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use keel_model::{Bytes, Carrier, CellRef, Pose, Uuid, Vec3};
use keel_voxel::{BlockPos, Key, Registry, WORLD_BORDER};
use slab::Slab;

use crate::{
    Config, Error, Exit, Terms,
    config::{MAX_POST_TO_CLIENT, check_budget, check_size, require},
    item::{Item, Slot},
};
use interest::Map;
use peer::Peer;
use publish::Change;
use subject::Subject;

/// The host's name for a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(pub u64);

/// The game, as a [`Tracker`] reads it during [`Tracker::tick`].
pub trait Source {
    /// The carrier with this UUID, if it is in memory.
    fn carrier(&self, uuid: Uuid) -> Option<&Carrier>;

    /// Names the states of its cells.
    fn registry(&self) -> &dyn Registry;

    /// What clients may see of a cell's payload and attachments, such as a sign's text. It is
    /// asked only of cells that have either, and must depend on nothing but the cell. An answer
    /// over [`Limits::cell_bytes`](keel_model::Limits::cell_bytes) is withheld. By default clients
    /// see nothing, so a chest's contents stay secret.
    fn shown(&self, _cell: CellRef<'_>) -> Option<Bytes> {
        None
    }
}

/// Where a client looks from.
#[derive(Clone, Debug, PartialEq)]
pub struct Viewpoint {
    /// It sees nothing of other dimensions.
    pub dimension: Key,
    /// In the world.
    pub position: Vec3,
    /// It tracks all that comes within this horizontal distance, at most 8,192 blocks.
    pub range_blocks: f64,
}

/// Something that the host encodes itself, such as a rider or a cart. Clients in range get its
/// latest value, and may miss earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Tells the host's kinds of record apart.
    pub kind: u32,
    /// The carrier that it rides. While that is tracked, the record is wherever the carrier is,
    /// so a rider that stands still needs no update.
    pub carrier: Option<Uuid>,
    /// Where it is otherwise. This decides who gets it, and is not sent.
    pub dimension: Key,
    /// See `dimension`.
    pub position: Vec3,
    /// At most 1 MiB.
    pub data: Bytes,
}

/// What a client's message brought.
#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    /// The client has joined.
    Joined(Terms),
    /// What it gave to [`Client::post`](crate::Client::post).
    Post(Bytes),
}

/// How far behind a client is. All are zero when it has acknowledged everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// Posts, entries and exits that wait for its budget.
    pub queued_bytes: usize,
    /// What counts against [`Config::window_bytes`].
    pub unacknowledged_bytes: usize,
    /// Carriers and records of which it has not been sent the latest state.
    pub subjects: usize,
    /// How long it has acknowledged nothing. The host decides when to give up.
    pub stalled_ticks: u64,
}

/// Works out what each client must be sent.
///
/// It reads only the carriers that it is told have changed, and encodes each change once.
pub struct Tracker {
    config: Config,
    now: u64,
    subjects: Slab<Subject>,
    carriers: HashMap<Uuid, Slot>,
    records: HashMap<Uuid, Slot>,
    /// Each record that rides, after its carrier.
    riders: BTreeSet<(Uuid, Slot)>,
    map: Map,
    peers: Slab<Peer>,
    clients: BTreeMap<ClientId, usize>,
    changes: Vec<(Uuid, Change)>,
    record_changes: BTreeMap<Uuid, Option<Record>>,
    /// Carriers whose pose clients hold only roughly.
    unsettled: BTreeSet<Slot>,
    /// Subjects with an update in this tick.
    updated: Vec<Slot>,
    /// Where frames are put together.
    scratch: Vec<u8>,
}

impl Viewpoint {
    /// A viewpoint with a range of 256 blocks.
    pub fn new(dimension: Key, position: Vec3) -> Self {
        Self { dimension, position, range_blocks: 256.0 }
    }
}

impl Tracker {
    /// A tracker at tick 0, with no carriers or clients.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.check()?;
        Ok(Self {
            config,
            now: 0,
            subjects: Slab::new(),
            carriers: HashMap::default(),
            records: HashMap::default(),
            riders: BTreeSet::new(),
            map: Map::default(),
            peers: Slab::new(),
            clients: BTreeMap::new(),
            changes: Vec::new(),
            record_changes: BTreeMap::new(),
            unsettled: BTreeSet::new(),
            updated: Vec::new(),
            scratch: Vec::new(),
        })
    }

    /// How many times [`tick`](Self::tick) has run.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Notes that a carrier has appeared, moved, changed dimension or left memory.
    pub fn carrier_changed(&mut self, uuid: Uuid) {
        self.changes.push((uuid, Change::Any));
    }

    /// Notes that a carrier has jumped, so that clients do not draw it gliding there.
    pub fn carrier_teleported(&mut self, uuid: Uuid) {
        self.changes.push((uuid, Change::Teleported));
    }

    /// Notes that a carrier was disassembled or destroyed. Clients never accept this generation
    /// again, so it is not for one that was merely unloaded.
    pub fn carrier_removed(&mut self, uuid: Uuid) {
        self.changes.push((uuid, Change::Removed));
    }

    /// Notes local positions at which a cell may have been placed, removed or changed.
    pub fn cells_changed(&mut self, uuid: Uuid, positions: impl IntoIterator<Item = BlockPos>) {
        self.changes.extend(positions.into_iter().map(|pos| (uuid, Change::Cell(pos))));
    }

    /// Takes every carrier out of view, for a host that has lost track of what changed. Those that
    /// it then reports are sent afresh.
    pub fn forget_carriers(&mut self) {
        self.unsettled.clear();
        for slot in BTreeSet::from_iter(std::mem::take(&mut self.carriers).into_values()) {
            self.retire(slot, Exit::OutOfView);
        }
    }

    /// Adds or replaces a record. Nothing is sent if its kind, carrier and data stay the same.
    pub fn set_record(&mut self, uuid: Uuid, record: Record) -> Result<(), Error> {
        check_size(record.data.len(), MAX_POST_TO_CLIENT)?;
        check_position(record.position)?;
        self.record_changes.insert(uuid, Some(record));
        Ok(())
    }

    /// Removes a record, if there is one.
    pub fn remove_record(&mut self, uuid: Uuid) {
        self.record_changes.insert(uuid, None);
    }

    /// Starts a connection, in place of any that had this id. It sees nothing until it has joined
    /// and has a viewpoint.
    pub fn connect(&mut self, client: ClientId) {
        self.disconnect(client);
        self.clients.insert(client, self.peers.insert(Peer::new(client, &self.config)));
    }

    /// Frees all that is kept for a client, if it is connected.
    pub fn disconnect(&mut self, client: ClientId) {
        let Some(index) = self.clients.remove(&client) else { return };
        for slot in self.peers.remove(index).views {
            self.subjects[slot].remove_viewer(index);
        }
    }

    /// Sets where a client looks from. It is cheap enough to call in every tick.
    pub fn set_viewpoint(&mut self, client: ClientId, at: Option<Viewpoint>) -> Result<(), Error> {
        if let Some(viewpoint) = &at {
            check_position(viewpoint.position)?;
            require((0.0..=8192.0).contains(&viewpoint.range_blocks), "range_blocks")?;
        }
        let index = self.index(client)?;
        self.peers[index].look_from(at);
        Ok(())
    }

    /// Gives a client a budget other than [`Config::bytes_per_tick`].
    pub fn set_budget(&mut self, client: ClientId, bytes_per_tick: usize) -> Result<(), Error> {
        check_budget(bytes_per_tick)?;
        let index = self.index(client)?;
        self.peers[index].budget = bytes_per_tick;
        Ok(())
    }

    /// Sends a client up to 1 MiB of the host's own. Posts arrive once and in order, and before
    /// anything enters or leaves, or a record changes carrier, in this tick or a later one.
    pub fn post(&mut self, client: ClientId, data: &[u8]) -> Result<(), Error> {
        check_size(data.len(), MAX_POST_TO_CLIENT)?;
        let index = self.index(client)?;
        let peer = &mut self.peers[index];
        if peer.has_ended() {
            return Err(Error::Ended);
        }
        if peer.queued_bytes >= self.config.queue_bytes {
            return Err(Error::Backlogged);
        }
        peer.enqueue(Item::Post(data).encode(0));
        Ok(())
    }

    /// Takes a message from a client. After [`Error::Protocol`], disconnect it. After
    /// [`Error::Refused`], first send it the messages of the next tick, which tell it why.
    pub fn receive(&mut self, client: ClientId, message: &[u8]) -> Result<Vec<Heard>, Error> {
        let index = self.index(client)?;
        self.peers[index].receive(message, &self.config)
    }

    /// Reads what has changed, and gives the messages to send, each client's in order. Call it
    /// once per game tick, with no savepoint open.
    pub fn tick(&mut self, source: &dyn Source) -> Vec<(ClientId, Vec<u8>)> {
        self.now += 1;
        self.publish(source);
        self.survey();
        self.send(source)
    }

    /// The pose, bit for bit, of a replica whose [`pose_tick`](crate::Replica::pose_tick) is
    /// `pose_tick`. There is none if that pose never was, was replaced more than
    /// [`Config::history_ticks`] ago, or was before a teleport.
    pub fn pose_seen(&self, uuid: Uuid, pose_tick: u64) -> Option<Pose> {
        let feed = self.subjects[*self.carriers.get(&uuid)?].feed()?;
        feed.pose_seen(pose_tick, self.now.saturating_sub(self.config.history_ticks))
    }

    /// Whether a carrier is in a client's range, whether or not it has arrived there yet.
    pub fn is_tracking(&self, client: ClientId, uuid: Uuid) -> bool {
        let (index, slot) = (self.clients.get(&client), self.carriers.get(&uuid));
        index.zip(slot).is_some_and(|(&index, slot)| self.peers[index].views.contains(slot))
    }

    /// How far behind a client is.
    pub fn backlog(&self, client: ClientId) -> Result<Backlog, Error> {
        Ok(self.peers[self.index(client)?].backlog())
    }

    fn index(&self, client: ClientId) -> Result<usize, Error> {
        self.clients.get(&client).copied().ok_or(Error::NoClient(client))
    }
}

fn check_position(position: Vec3) -> Result<(), Error> {
    require(position.iter().all(|value| value.abs() <= 2.0 * f64::from(WORLD_BORDER)), "position")
}
