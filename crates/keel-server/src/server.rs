use std::collections::{BTreeMap, VecDeque};

use keel_contact::Collider;
use keel_model::{Carrier, Uuid};
use keel_residency::{Place, Residency, State};
use keel_store::Store;
use keel_voxel::Key;

use crate::{
    Action, Caller, CarrierId, Config, Cost, Host, Refusal,
    feed::Feed,
    fleet::{Fleet, Slot},
    railway::Railways,
    transaction::Log,
    vessel::Vessel,
};

/// Owns every carrier of a world, in all its dimensions.
///
/// Call [`tick`](Self::tick) once per game tick, and [`save`](Self::save) before shutting down.
/// Every other change is a request that either happens whole or gives a [`Refusal`].
pub struct Server {
    pub(crate) config: Config,
    pub(crate) store: Store,
    pub(crate) residency: Residency,
    pub(crate) fleet: Fleet,
    pub(crate) railways: Railways,
    pub(crate) log: Log,
    pub(crate) feed: Feed,
    /// `None` while nothing follows them.
    pub(crate) lives: Option<Vec<(CarrierId, crate::Life)>>,
    /// The carrier whose tended cells the host is running.
    pub(crate) tending: Option<CarrierId>,
    pub(crate) now: u64,
    /// Carriers that may have something to do in the next tick. No other is visited.
    pub(crate) busy: Vec<Uuid>,
    /// Carriers in memory that are not resident, and the tick from which each may be dropped.
    pub(crate) guests: BTreeMap<Uuid, u64>,
    /// Carriers that have moved or ticked, and the tick since which each is unsaved.
    pub(crate) unsaved: VecDeque<(u64, Uuid)>,
    /// For each dimension, one for each thread.
    pub(crate) colliders: BTreeMap<Key, Vec<Collider>>,
    pub(crate) newly_quarantined: Vec<Uuid>,
    pub(crate) generations: u64,
    /// No part of any carrier moved further in the latest tick.
    pub(crate) top_speed: f64,
}

/// What a carrier is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It can run, whenever it is resident.
    Sound(State),
    /// It cannot be loaded, for this reason. Its bytes are kept, and tried again after a restart.
    Quarantined(String),
}

impl Server {
    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Changes the settings. Lowering a limit deletes nothing: a carrier that is over it can still
    /// move, shrink and land.
    pub fn configure(&mut self, config: Config) -> Result<(), Refusal> {
        config.check()?;
        self.railways.configure(&config)?;
        self.residency.quotas = config.quotas;
        self.config = config;
        Ok(())
    }

    /// The store, whose gate the host must ask before it saves any holder.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The store, for the host to link, load and acknowledge its own holders. Commits are the
    /// server's to make.
    pub fn store_mut(&mut self) -> &mut Store {
        &mut self.store
    }

    /// Keeps the carriers over `place` resident, as a player nearby does. It replaces what this
    /// watcher watched before; `None` ends the watch.
    pub fn watch(&mut self, watcher: Uuid, place: Option<Place>) {
        self.residency.watch(watcher, place);
    }

    /// Asks for a carrier to be resident for a while. Every request that names one does so too.
    pub fn wake(&mut self, id: CarrierId) {
        self.residency.wake(id.uuid);
    }

    /// Every carrier that is not in quarantine, in UUID order.
    pub fn carriers(&self) -> Vec<CarrierId> {
        let mut ids = Vec::from_iter(self.fleet.0.keys().filter_map(|&uuid| self.id(uuid)));
        ids.sort_unstable();
        ids
    }

    /// The handle of the carrier that now has this UUID, unless it is in quarantine.
    pub fn id(&self, uuid: Uuid) -> Option<CarrierId> {
        match self.fleet.0.get(&uuid)? {
            Slot::Loaded(vessel) => Some(vessel.id()),
            &Slot::Stored { generation } => Some(CarrierId { uuid, generation }),
            Slot::Quarantined { .. } => None,
        }
    }

    /// A carrier, if it is in memory.
    #[inline]
    pub fn carrier(&self, id: CarrierId) -> Result<&Carrier, Refusal> {
        Ok(&self.fleet.find(id)?.carrier)
    }

    /// What the carrier with this UUID is doing, if there is one.
    pub fn status(&self, uuid: Uuid) -> Option<Status> {
        match self.fleet.0.get(&uuid)? {
            Slot::Quarantined { reason } => Some(Status::Quarantined(reason.clone())),
            _ => self.residency.state(uuid).map(Status::Sound),
        }
    }

    /// What a carrier has cost since it was loaded.
    pub fn cost(&self, id: CarrierId) -> Result<Cost, Refusal> {
        Ok(self.fleet.find(id)?.cost)
    }

    /// The carrier, if the caller may do this to it and all its chunks are ticking.
    pub(crate) fn active(
        &mut self,
        host: &mut dyn Host,
        caller: Caller,
        action: Action,
        id: CarrierId,
    ) -> Result<&Vessel, Refusal> {
        self.permitted(host, caller, action, id)?;
        let vessel = self.fleet.find(id)?;
        self.residency.hold(id.uuid, &vessel.place(), host)?;
        Ok(vessel)
    }

    /// Checks the handle and the permission, and wakes the carrier.
    #[inline]
    pub(crate) fn permitted(
        &mut self,
        host: &dyn Host,
        caller: Caller,
        action: Action,
        id: CarrierId,
    ) -> Result<(), Refusal> {
        match self.fleet.find(id) {
            Ok(_) | Err(Refusal::Paused(_)) => {}
            Err(refusal) => return Err(refusal),
        }
        if !host.permits(caller, action, id) {
            return Err(Refusal::Forbidden(action));
        }
        if action == Action::Steer || self.tending != Some(id) {
            self.residency.wake(id.uuid);
        }
        Ok(())
    }

    /// Brings the index and the list of busy carriers up to date with a carrier.
    pub(crate) fn refile(&mut self, uuid: Uuid) {
        let Some(vessel) = self.fleet.loaded_mut(uuid) else { return };
        self.residency.place(uuid, vessel.place());
        if vessel.has_work() || vessel.step.is_some() {
            vessel.enlist(&mut self.busy);
        }
    }
}
