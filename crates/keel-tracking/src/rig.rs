//! A real [`Tracker`] and real [`Client`]s, joined by links that misbehave on a seed.

mod link;

use std::collections::BTreeMap;

use keel_model::{Bytes, Carrier, CellRef, Uuid};
use keel_voxel::Registry;

use crate::{
    Backlog, Client, ClientConfig, ClientId, Config, Error, Event, Heard, Replica, Source, Tracker,
    Viewpoint,
};
pub use link::{Conditions, Link};

/// The simplest [`Source`]: carriers in a map.
pub struct Fleet<R> {
    /// Names their states.
    pub registry: R,
    /// By UUID.
    pub carriers: BTreeMap<Uuid, Carrier>,
    /// Answers [`Source::shown`]. At first it shows nothing.
    pub shown: fn(CellRef<'_>) -> Option<Bytes>,
}

/// A tracker and its clients.
pub struct Rig {
    /// The server's half. Report changes to it.
    pub tracker: Tracker,
    /// The clients.
    pub seats: BTreeMap<ClientId, Seat>,
    seeds: fastrand::Rng,
}

/// A client, its links, and all that each end has been told.
pub struct Seat {
    /// The client's half.
    pub client: Client,
    /// From the server.
    pub down: Link,
    /// To the server.
    pub up: Link,
    /// What the client has reported, until you clear it.
    pub events: Vec<Event>,
    /// What the tracker has reported of this client, until you clear it.
    pub heard: Vec<Heard>,
}

impl<R> Fleet<R> {
    /// No carriers.
    pub fn new(registry: R) -> Self {
        Self { registry, carriers: BTreeMap::new(), shown: |_| None }
    }

    /// Adds a carrier, in place of any with its UUID.
    pub fn insert(&mut self, carrier: Carrier) {
        self.carriers.insert(carrier.identity().uuid, carrier);
    }
}

impl<R: Registry> Source for Fleet<R> {
    fn carrier(&self, uuid: Uuid) -> Option<&Carrier> {
        self.carriers.get(&uuid)
    }

    fn registry(&self) -> &dyn Registry {
        &self.registry
    }

    fn shown(&self, cell: CellRef<'_>) -> Option<Bytes> {
        (self.shown)(cell)
    }
}

impl Rig {
    /// A tracker with no clients. `seed` decides all that its links do.
    pub fn new(config: Config, seed: u64) -> Result<Self, Error> {
        let (tracker, seeds) = (Tracker::new(config)?, fastrand::Rng::with_seed(seed));
        Ok(Self { tracker, seats: BTreeMap::new(), seeds })
    }

    /// Connects a new client, in place of any with this id.
    pub fn connect(
        &mut self,
        id: ClientId,
        config: ClientConfig,
        viewpoint: Viewpoint,
        conditions: Conditions,
    ) -> Result<(), Error> {
        let client = Client::new(config)?;
        let [down, up] = [(); 2].map(|()| Link::new(conditions, self.seeds.u64(..)));
        self.seats.insert(id, Seat { client, down, up, events: Vec::new(), heard: Vec::new() });
        self.tracker.connect(id);
        self.tracker.set_viewpoint(id, Some(viewpoint))
    }

    /// Drops a client, and what was on its way.
    pub fn disconnect(&mut self, id: ClientId) {
        self.tracker.disconnect(id);
        self.seats.remove(&id);
    }

    /// Runs one tick: clients send, the tracker sends, and clients receive. They use the source's
    /// registry. The tick is finished even if an end reports an error; the first is returned.
    pub fn tick(&mut self, source: &dyn Source) -> Result<(), Error> {
        let mut result = Ok(());
        for (&id, Seat { client, up, heard, .. }) in &mut self.seats {
            client.tick().into_iter().for_each(|message| up.send(message));
            for message in up.tick() {
                result = result.and(self.tracker.receive(id, &message).map(|it| heard.extend(it)));
            }
        }
        for (id, message) in self.tracker.tick(source) {
            if let Some(seat) = self.seats.get_mut(&id) {
                seat.down.send(message);
            }
        }
        for Seat { client, down, events, .. } in self.seats.values_mut() {
            for message in down.tick() {
                let received = client.receive(&message, |name| source.registry().state(name));
                result = result.and(received.map(|it| events.extend(it)));
            }
        }
        result
    }

    /// Ticks until neither end has anything to say, and tells whether that took at most `ticks`.
    pub fn settle(&mut self, source: &dyn Source, ticks: u64) -> Result<bool, Error> {
        let mut quiet_ticks = 0;
        for _ in 0..ticks {
            self.tick(source)?;
            let is_quiet = self.seats.iter().all(|(&id, Seat { client, down, up, .. })| {
                let is_served = self.tracker.backlog(id) == Ok(Backlog::default());
                is_served && client.is_idle() && down.is_empty() && up.is_empty()
            });
            quiet_ticks = if is_quiet { quiet_ticks + 1 } else { 0 };
            if quiet_ticks > crate::SETTLE_TICKS {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The first way in which a replica differs from the source's carrier, if it does. Poses must be
/// equal exactly, and both ends must number states alike.
pub fn difference(replica: &Replica, source: &dyn Source) -> Option<String> {
    let Some(carrier) = source.carrier(replica.identity().uuid) else {
        return Some("the source has no such carrier".into());
    };
    let seen = (replica.identity(), replica.revision(), replica.pose(), replica.cell_count());
    let real = (carrier.identity(), carrier.revision(), carrier.pose(), carrier.cell_count());
    if seen != real {
        return Some(format!("the replica is {seen:?}, and the carrier {real:?}"));
    }
    replica.cells().zip(carrier.cells()).find_map(|(seen, real)| {
        let has_data = real.payload.is_some() || !real.attachments.is_empty();
        let shown = has_data.then(|| source.shown(real)).flatten();
        let real = CellRef { payload: shown.as_ref(), attachments: &[], ..real };
        (seen != real).then(|| format!("the replica has {seen:?}, and the carrier {real:?}"))
    })
}
