use std::collections::{BTreeSet, VecDeque};

use foldhash::HashMap;
use keel_voxel::{ChunkArea, ChunkPos, Key};
use uuid::Uuid;

use crate::{Place, Quotas, Tickets, index::Index, tickets::Ledger};

/// Whether a carrier is in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It is saved, holds no ticket and costs nothing.
    Dormant,
    /// It is dormant, and queued for its turn.
    Waiting,
    /// It may run, whenever its chunks do.
    Resident,
    /// It has stopped, and holds its tickets until it is saved.
    Leaving,
}

/// Why a carrier may neither move nor tick now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Pause {
    /// It is not [`State::Resident`].
    #[error("the carrier is not resident yet: ask again after a tick")]
    NotResident,
    /// The host has this chunk's ticket, but the chunk does not tick yet.
    #[error("{0} is not ticking")]
    NotTicking(ChunkPos),
    /// The host refused this chunk's ticket.
    #[error("the ticket for {0} was refused")]
    TicketRefused(ChunkPos),
    /// It would need so many chunks, which is more than [`Quotas::chunks_per_carrier`].
    #[error("{0} chunks are more than one carrier may hold")]
    TooManyChunks(usize),
    /// It is queued for a larger share of [`Quotas::chunks`].
    #[error("other carriers hold all the chunks that the server allows")]
    Quota,
}

/// The residency of every carrier on a server. Nothing in it visits a carrier that is left alone.
#[derive(Debug, Default)]
pub struct Residency {
    /// They may change at any time.
    pub quotas: Quotas,
    pub(crate) now: u64,
    pub(crate) tenants: HashMap<Uuid, Tenant>,
    pub(crate) ledger: Ledger,
    /// The sum of all shares.
    pub(crate) shared_out: usize,
    /// The part of that which is leaving.
    pub(crate) coming_back: usize,
    /// Those that ask for more than their share, first come first.
    pub(crate) queue: VecDeque<Uuid>,
    /// Residents, by the tick at which their turn began.
    pub(crate) seniority: BTreeSet<(u64, Uuid)>,
    /// When to see whether a carrier is still wanted. A watched one needs no review.
    pub(crate) reviews: BTreeSet<(u64, Uuid)>,
    pub(crate) watcher_index: Index,
    watchers: HashMap<Uuid, Place>,
    carrier_index: Index,
}

#[derive(Debug)]
pub(crate) struct Tenant {
    pub state: State,
    pub place: Place,
    pub claim: Option<Place>,
    /// The host's count of stoppages when all of the claim was last found ticking.
    pub ticking_at: Option<u64>,
    /// A destination, and the tick until which it is kept.
    pub reservation: Option<Place>,
    pub reserved_until: u64,
    /// The most chunks that it has held in this turn, so that it need not ask at every border.
    pub share: usize,
    /// The share for which it is queued.
    pub asked: Option<usize>,
    pub since: u64,
    pub wanted_until: u64,
    pub review: Option<u64>,
}

impl Residency {
    /// No carriers and no watchers.
    pub fn new(quotas: Quotas) -> Self {
        Self { quotas, ..Self::default() }
    }

    /// Records where a carrier lies. One that is not yet known starts dormant. Tickets follow at
    /// the next [`cover`](Self::cover).
    pub fn place(&mut self, id: Uuid, place: Place) {
        if let Some(tenant) = self.tenants.get_mut(&id) {
            if tenant.place != place {
                self.carrier_index.remove(id, &tenant.place);
                self.carrier_index.insert(id, &place);
                tenant.place = place;
                self.wake(id);
            }
            return;
        }
        self.carrier_index.insert(id, &place);
        let tenant = Tenant {
            state: State::Dormant,
            place,
            claim: None,
            ticking_at: None,
            reservation: None,
            reserved_until: 0,
            share: 0,
            asked: None,
            since: 0,
            wanted_until: 0,
            review: None,
        };
        self.tenants.insert(id, tenant);
        if self.is_watched(id) {
            self.wake(id);
        }
    }

    /// Forgets a carrier, and releases its tickets.
    pub fn remove(&mut self, id: Uuid, tickets: &mut dyn Tickets) {
        self.vacate(id, tickets);
        if let Some(tenant) = self.tenants.remove(&id) {
            self.carrier_index.remove(id, &tenant.place);
            tenant.review.map(|tick| self.reviews.remove(&(tick, id)));
            if tenant.asked.is_some() {
                self.queue.retain(|&other| other != id);
            }
        }
    }

    /// Keeps the carriers over `place` resident, as a player nearby does. It replaces what this
    /// watcher watched before; `None` ends the watch.
    pub fn watch(&mut self, watcher: Uuid, place: Option<Place>) {
        if self.watchers.get(&watcher) == place.as_ref() {
            return;
        }
        let old = self.watchers.remove(&watcher);
        old.iter().for_each(|old| self.watcher_index.remove(watcher, old));
        let mut near = Vec::new();
        // Waking a resident has it reviewed once it has lingered.
        for Place { dimension, area } in old.iter().chain(&place) {
            self.near(dimension, *area, &mut near);
            near.iter().for_each(|&id| self.wake(id));
        }
        if let Some(place) = place {
            self.watcher_index.insert(watcher, &place);
            self.watchers.insert(watcher, place);
        }
    }

    /// Wants a carrier for the next [`Quotas::linger_ticks`]. A dormant one joins the queue.
    #[inline]
    pub fn wake(&mut self, id: Uuid) {
        let Some(tenant) = self.tenants.get_mut(&id) else { return };
        tenant.wanted_until = self.now.saturating_add(self.quotas.linger_ticks).saturating_add(1);
        if tenant.review.is_none() {
            tenant.review = Some(tenant.wanted_until);
            self.reviews.insert((tenant.wanted_until, id));
        }
        if tenant.state == State::Dormant {
            tenant.state = State::Waiting;
            let chunks = tenant.place.area.count();
            self.enqueue(id, chunks);
        }
    }

    /// Takes tickets for `needed`, in place of those that the carrier holds, and refuses unless
    /// all of it is ticking. If the quotas allow, it also asks for the wider area `ahead`, so that
    /// a moving carrier finds its next chunks ready.
    pub fn cover(
        &mut self,
        id: Uuid,
        needed: &Place,
        ahead: ChunkArea,
        tickets: &mut dyn Tickets,
    ) -> Result<(), Pause> {
        let tenant = self.resident(id)?;
        let ahead = ahead.union(needed.area);
        let is_held = |claim: &Place| claim.area == ahead && claim.dimension == needed.dimension;
        if !tenant.claim.as_ref().is_some_and(is_held) {
            let wider = Place { dimension: needed.dimension.clone(), area: ahead };
            if self.claim(id, &wider, false, tickets).is_err() {
                self.claim(id, needed, true, tickets)?;
            }
        }
        self.check_claim(id, needed, tickets)
    }

    /// The same for a carrier that stays where it is. It keeps the tickets that it has if they
    /// cover `needed`, so that those of a step that is waiting for its chunks are not lost.
    pub fn hold(
        &mut self,
        id: Uuid,
        needed: &Place,
        tickets: &mut dyn Tickets,
    ) -> Result<(), Pause> {
        self.claim(id, needed, true, tickets)?;
        self.check_claim(id, needed, tickets)
    }

    /// Takes tickets for a second place, to which the carrier is about to go, and refuses unless
    /// all of it is ticking. They are kept for [`Quotas::linger_ticks`], so that a refused
    /// transfer can be tried again.
    pub fn reserve(
        &mut self,
        id: Uuid,
        destination: &Place,
        tickets: &mut dyn Tickets,
    ) -> Result<(), Pause> {
        let held = chunks(&self.resident(id)?.claim);
        self.admit_size(id, destination)?;
        self.widen(id, held + destination.area.count(), true)?;
        self.wake(id);
        let tenant = self.tenants.get_mut(&id).ok_or(Pause::NotResident)?;
        self.ledger.exchange(&mut tenant.reservation, destination, tickets)?;
        tenant.reserved_until = tenant.wanted_until;
        destination.check_ticking(tickets)
    }

    /// Whether a carrier is in memory, if it is known.
    #[inline]
    pub fn state(&self, id: Uuid) -> Option<State> {
        self.tenants.get(&id).map(|tenant| tenant.state)
    }

    /// Fills `found` with the carriers that lie over `area`, in any state and in UUID order.
    pub fn near(&self, dimension: &Key, area: ChunkArea, found: &mut Vec<Uuid>) {
        self.carrier_index.find(dimension, area, found);
    }

    /// How many chunks have a ticket.
    pub fn ticket_count(&self) -> usize {
        self.ledger.len()
    }

    #[inline]
    fn resident(&self, id: Uuid) -> Result<&Tenant, Pause> {
        let tenant = self.tenants.get(&id).filter(|tenant| tenant.state == State::Resident);
        tenant.ok_or(Pause::NotResident)
    }

    /// `needed` lies within the claim.
    #[inline]
    fn check_claim(
        &mut self,
        id: Uuid,
        needed: &Place,
        tickets: &dyn Tickets,
    ) -> Result<(), Pause> {
        let (tenant, stoppages) =
            (self.tenants.get_mut(&id).ok_or(Pause::NotResident)?, tickets.stoppages());
        if stoppages.is_some() && tenant.ticking_at != stoppages {
            let all_tick =
                tenant.claim.as_ref().is_some_and(|claim| claim.check_ticking(tickets).is_ok());
            tenant.ticking_at = stoppages.filter(|_| all_tick);
        }
        if stoppages.is_some() && tenant.ticking_at == stoppages {
            Ok(())
        } else {
            needed.check_ticking(tickets)
        }
    }

    fn admit_size(&self, id: Uuid, place: &Place) -> Result<(), Pause> {
        let most = self.quotas.chunks_per_carrier.max(self.resident(id)?.place.area.count());
        let count = place.area.count();
        if count > most { Err(Pause::TooManyChunks(count)) } else { Ok(()) }
    }

    pub(crate) fn claim(
        &mut self,
        id: Uuid,
        place: &Place,
        is_needed: bool,
        tickets: &mut dyn Tickets,
    ) -> Result<(), Pause> {
        let tenant = self.resident(id)?;
        if is_needed && tenant.claim.as_ref().is_some_and(|claim| claim.includes(place)) {
            return Ok(());
        }
        let arrives = tenant.reservation.as_ref().is_some_and(|it| it.includes(place));
        let reserved = if arrives { 0 } else { chunks(&tenant.reservation) };
        self.admit_size(id, place)?;
        self.widen(id, place.area.count() + reserved, is_needed)?;
        let tenant = self.tenants.get_mut(&id).ok_or(Pause::NotResident)?;
        self.ledger.exchange(&mut tenant.claim, place, tickets)?;
        tenant.ticking_at = None;
        self.ledger.give_up(tenant.reservation.take_if(|_| arrives), tickets);
        Ok(())
    }
}

fn chunks(claim: &Option<Place>) -> usize {
    claim.as_ref().map_or(0, |place| place.area.count())
}
