//! Shares out the quota. The queue is first come, first served, and its head turns out the longest
//! residents until it fits, so no carrier waits for ever.

use keel_voxel::Key;
use uuid::Uuid;

use crate::{Pause, Residency, State, Tickets};

/// The carriers whose residency changed in one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turnover {
    /// These are now resident: load them.
    pub arrived: Vec<Uuid>,
    /// These are now leaving: save each, then call [`Residency::saved`].
    pub leaving: Vec<Uuid>,
}

impl Residency {
    /// Moves on by one tick.
    pub fn tick(&mut self, tickets: &mut dyn Tickets) -> Turnover {
        self.now += 1;
        let mut turnover = Turnover::default();
        self.review(&mut turnover, tickets);
        self.serve_queue(&mut turnover, tickets);
        turnover
    }

    /// Makes a dormant carrier resident now, if there is room and nothing else waits. That suits
    /// one that has just been made.
    pub fn admit(&mut self, id: Uuid, tickets: &mut dyn Tickets) -> Result<(), Pause> {
        self.wake(id);
        let tenant = self.tenants.get(&id).ok_or(Pause::NotResident)?;
        if self.queue != [id] || self.shortfall(id, tenant.asked.unwrap_or(0)) > 0 {
            return Err(Pause::Quota);
        }
        self.grant_head(tickets);
        Ok(())
    }

    /// Has every resident of a dimension start leaving now, wanted or not, and lists them.
    pub fn dismiss(&mut self, dimension: &Key) -> Vec<Uuid> {
        let residents = self.seniority.iter().map(|&(_, id)| id);
        let there = residents.filter(|id| self.tenants[id].place.dimension == *dimension);
        let mut turnover = Turnover::default();
        Vec::from_iter(there).into_iter().for_each(|id| self.turn_out(id, &mut turnover));
        turnover.leaving
    }

    /// A leaving carrier is durable: releases its tickets. If it is still wanted, it queues again.
    pub fn saved(&mut self, id: Uuid, tickets: &mut dyn Tickets) {
        if self.state(id) == Some(State::Leaving) {
            self.vacate(id, tickets);
            if self.is_wanted(id) {
                self.wake(id);
            }
        }
    }

    /// Raises a resident's share to `chunks` if that passes nobody in the queue.
    pub(crate) fn widen(&mut self, id: Uuid, chunks: usize, may_queue: bool) -> Result<(), Pause> {
        let growth = self.growth(id, chunks);
        if growth > 0 && (!self.queue.is_empty() || self.shortfall(id, chunks) > 0) {
            if may_queue {
                self.enqueue(id, chunks);
            }
            return Err(Pause::Quota);
        }
        self.shared_out += growth;
        self.tenants.entry(id).and_modify(|tenant| tenant.share += growth);
        Ok(())
    }

    pub(crate) fn enqueue(&mut self, id: Uuid, chunks: usize) {
        let Some(tenant) = self.tenants.get_mut(&id) else { return };
        if tenant.asked.is_none() {
            self.queue.push_back(id);
        }
        tenant.asked = tenant.asked.max(Some(chunks));
    }

    /// Makes a carrier dormant.
    pub(crate) fn vacate(&mut self, id: Uuid, tickets: &mut dyn Tickets) {
        let Some(tenant) = self.tenants.get_mut(&id) else { return };
        self.ledger.give_up(tenant.claim.take(), tickets);
        self.ledger.give_up(tenant.reservation.take(), tickets);
        self.seniority.remove(&(tenant.since, id));
        self.shared_out -= tenant.share;
        if tenant.state == State::Leaving {
            self.coming_back -= tenant.share;
        }
        (tenant.share, tenant.state, tenant.ticking_at) = (0, State::Dormant, None);
    }

    pub(crate) fn is_watched(&self, id: Uuid) -> bool {
        let (place, mut watchers) = (&self.tenants[&id].place, Vec::new());
        self.watcher_index.find(&place.dimension, place.area, &mut watchers);
        !watchers.is_empty()
    }

    fn is_wanted(&self, id: Uuid) -> bool {
        self.tenants[&id].wanted_until > self.now || self.is_watched(id)
    }

    /// A carrier larger than the whole quota takes all of it, and so has its turn alone.
    fn growth(&self, id: Uuid, chunks: usize) -> usize {
        chunks.min(self.quotas.chunks.max(1)).saturating_sub(self.tenants[&id].share)
    }

    /// A share that is over a lowered quota lacks nothing, as no departure could make it fit.
    fn shortfall(&self, id: Uuid, chunks: usize) -> usize {
        match self.growth(id, chunks) {
            0 => 0,
            growth => (self.shared_out + growth).saturating_sub(self.quotas.chunks.max(1)),
        }
    }

    fn review(&mut self, turnover: &mut Turnover, tickets: &mut dyn Tickets) {
        while turnover.leaving.len() < self.quotas.departures_per_tick.max(1)
            && let Some(&(tick, id)) = self.reviews.first()
            && tick <= self.now
        {
            self.reviews.pop_first();
            let is_wanted = self.is_wanted(id);
            let Some(tenant) = self.tenants.get_mut(&id) else { continue };
            let has_lapsed = tenant.reserved_until <= self.now;
            self.ledger.give_up(tenant.reservation.take_if(|_| has_lapsed), tickets);
            tenant.review = Some(tenant.wanted_until).filter(|&until| until > self.now);
            self.reviews.extend(tenant.review.map(|tick| (tick, id)));
            if !is_wanted && tenant.state == State::Resident {
                self.turn_out(id, turnover);
            }
        }
    }

    fn serve_queue(&mut self, turnover: &mut Turnover, tickets: &mut dyn Tickets) {
        while turnover.arrived.len() < self.quotas.arrivals_per_tick.max(1)
            && let Some(&head) = self.queue.front()
        {
            let is_wanted = self.is_wanted(head);
            let Some(tenant) = self.tenants.get_mut(&head) else { return };
            if !is_wanted || matches!(tenant.state, State::Leaving | State::Dormant) {
                tenant.asked = None;
                if tenant.state == State::Waiting {
                    tenant.state = State::Dormant;
                }
                self.queue.pop_front();
                continue;
            }
            let (asked, arrives) = (tenant.asked.unwrap_or(0), tenant.state == State::Waiting);
            let shortfall = self.shortfall(head, asked);
            if shortfall > 0 {
                return self.make_room(head, shortfall, turnover);
            }
            self.grant_head(tickets);
            turnover.arrived.extend(arrives.then_some(head));
        }
    }

    fn grant_head(&mut self, tickets: &mut dyn Tickets) {
        let Some(id) = self.queue.pop_front() else { return };
        let growth = self.growth(id, self.tenants[&id].asked.unwrap_or(0));
        let Some(tenant) = self.tenants.get_mut(&id) else { return };
        (tenant.asked, tenant.state) = (None, State::Resident);
        tenant.share += growth;
        self.shared_out += growth;
        // It may have spent its whole turn in the queue, so the turn starts again.
        self.seniority.remove(&(tenant.since, id));
        tenant.since = self.now;
        self.seniority.insert((self.now, id));
        if tenant.claim.is_none() {
            // A refused ticket is asked for again when the carrier has something to do.
            _ = self.ledger.exchange(&mut tenant.claim, &tenant.place, tickets);
        }
        self.wake(id);
    }

    fn make_room(&mut self, head: Uuid, shortfall: usize, turnover: &mut Turnover) {
        while self.coming_back < shortfall
            && turnover.leaving.len() < self.quotas.departures_per_tick.max(1)
            && let Some(&(since, id)) = self.seniority.iter().find(|&&(_, id)| id != head)
            && self.now - since >= self.quotas.turn_ticks
        {
            self.turn_out(id, turnover);
        }
    }

    fn turn_out(&mut self, id: Uuid, turnover: &mut Turnover) {
        let Some(tenant) = self.tenants.get_mut(&id) else { return };
        tenant.state = State::Leaving;
        self.coming_back += tenant.share;
        self.seniority.remove(&(tenant.since, id));
        turnover.leaving.push(id);
    }
}
