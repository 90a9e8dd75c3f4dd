//! Brings carriers from the store into memory, and lets them go again.

use keel_model::Uuid;
use keel_residency::{Place, Residency, State};
use keel_store::{Holder, Listing, Store};

use crate::{
    CarrierId, Change, Config, Content, Host, Life, Refusal, Server, TickReport,
    bounds::Bounds,
    fleet::{Fleet, Slot},
    lives,
    railway::Railways,
    vessel::Vessel,
};

impl Server {
    /// Takes charge of a store's carriers and rails. All carriers start dormant, and no cell is read.
    pub fn new(store: Store, config: Config, content: &dyn Content) -> Result<Self, Refusal> {
        config.check()?;
        let (mut fleet, mut residency) = (Fleet::default(), Residency::new(config.quotas));
        let mut newly_quarantined = Vec::new();
        for listing in store.carriers() {
            let slot = match listing {
                Listing::Intact(summary) => {
                    let [min, max] = summary.bounds.map(|it| [it.min, it.max]).unwrap_or_default();
                    let extent = Bounds::of_blocks(min, max).grown(content.reach());
                    let area = extent.placed(&summary.pose).area();
                    residency
                        .place(summary.uuid, Place { dimension: summary.dimension.clone(), area });
                    Slot::Stored { generation: summary.generation }
                }
                Listing::Damaged { uuid, cause } => {
                    newly_quarantined.push(*uuid);
                    Slot::Quarantined { reason: format!("it is damaged: {cause}") }
                }
            };
            fleet.0.insert(listing.uuid(), slot);
        }
        Ok(Self {
            // Each opening has a range of its own, so a crash cannot make a generation repeat.
            generations: store.opening() << 36,
            railways: Railways::load(&store, &config, content)?,
            config,
            store,
            residency,
            fleet,
            newly_quarantined,
            log: Default::default(),
            feed: Default::default(),
            lives: None,
            tending: None,
            now: 0,
            top_speed: 0.0,
            busy: Default::default(),
            guests: Default::default(),
            unsaved: Default::default(),
            colliders: Default::default(),
        })
    }

    pub(crate) fn new_generation(&mut self) -> u64 {
        self.generations += 1;
        self.generations
    }

    /// Loads the carriers that arrive in this tick, and starts to save those that leave.
    pub(crate) fn turn_over(
        &mut self,
        host: &mut dyn Host,
        content: &dyn Content,
        report: &mut TickReport,
    ) {
        report.save_error = self.store.poll().err();
        report.counters.unloaded = self.see_off_guests(host);
        let turnover = self.residency.tick(host);
        report.counters.arrived = turnover.arrived.len();
        for uuid in turnover.arrived {
            self.load(content, uuid);
            self.guests.remove(&uuid);
            self.refile(uuid);
        }
        turnover.leaving.into_iter().for_each(|uuid| self.start_leaving(uuid));
    }

    pub(crate) fn start_leaving(&mut self, uuid: Uuid) {
        self.hand_to_store(uuid);
        self.guests.insert(uuid, self.now);
    }

    /// Keeps a carrier in memory for a while, to be collided with, whether or not it is resident.
    #[inline]
    pub(crate) fn invite(&mut self, content: &dyn Content, uuid: Uuid) {
        if self.load(content, uuid) || self.guests.contains_key(&uuid) {
            self.guests.insert(uuid, self.now.saturating_add(self.config.quotas.linger_ticks));
        }
    }

    /// Releases the tickets of those that are durable, and drops those that are no longer needed.
    pub(crate) fn see_off_guests(&mut self, host: &mut dyn Host) -> usize {
        let mut unloaded = 0;
        self.guests.retain(|&uuid, &mut until| {
            let Some(vessel) = self.fleet.loaded(uuid) else { return false };
            if vessel.is_unsaved || !self.store.is_settled(&Holder::Carrier(uuid)) {
                return true;
            }
            self.residency.saved(uuid, host);
            if self.residency.state(uuid) == Some(State::Resident) {
                return false;
            }
            if until <= self.now {
                let id = vessel.id();
                self.fleet.0.insert(uuid, Slot::Stored { generation: id.generation });
                lives::note(&mut self.lives, id, Life::Unloaded);
                self.feed.note(uuid, Change::Unloaded);
                unloaded += 1;
            }
            until > self.now
        });
        unloaded
    }

    /// Tells whether the carrier was in the store only, and is now in memory.
    #[inline]
    fn load(&mut self, content: &dyn Content, uuid: Uuid) -> bool {
        let Some(slot @ Slot::Stored { .. }) = self.fleet.0.get_mut(&uuid) else { return false };
        let is_known = |key: &_| content.adapters().knows_attachment(key);
        *slot = match self.store.load_carrier(uuid, content, &is_known) {
            Ok(carrier) => {
                self.feed.note(uuid, Change::Loaded);
                lives::note(&mut self.lives, CarrierId::of(&carrier), Life::Loaded);
                Slot::Loaded(Vessel::new(carrier, content))
            }
            Err(cause) => {
                tracing::warn!(carrier = %uuid, "quarantined: {cause}");
                self.newly_quarantined.push(uuid);
                Slot::Quarantined { reason: cause.to_string() }
            }
        };
        matches!(slot, Slot::Loaded(_))
    }
}
