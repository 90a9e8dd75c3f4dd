use keel_model::{Carrier, Uuid};
use keel_store::{Holder, Image, Source};
use keel_voxel::{Key, Registry};

use crate::{Content, Host, Server, TickReport, fleet::Fleet};

/// Why the carriers were not saved. They are all still in memory.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SaveError {
    /// The changes so far may yet be rolled back.
    #[error("a savepoint is open")]
    SavepointOpen,
    /// The store failed. The next tick or save tries again.
    #[error(transparent)]
    Store(#[from] keel_store::Error),
}

struct Holders<'a> {
    host: &'a mut dyn Host,
    content: &'a dyn Content,
    fleet: &'a Fleet,
}

impl Source for Holders<'_> {
    fn image(&mut self, holder: &Holder) -> Option<Image> {
        self.host.image(holder)
    }

    /// A carrier stays in memory until it is settled, so one that is absent has been removed.
    fn carrier(&self, uuid: Uuid) -> Option<(&Carrier, &dyn Registry)> {
        Some((&self.fleet.loaded(uuid)?.carrier, self.content))
    }
}

impl Server {
    /// Makes every carrier, cart and transfer so far durable, and waits for that. Afterwards the
    /// store's gate is open to all the host's holders.
    pub fn save(&mut self, host: &mut dyn Host) -> Result<(), SaveError> {
        self.follow_blocks(host);
        self.log.check_closed().map_err(|_| SaveError::SavepointOpen)?;
        while let Some((_, uuid)) = self.unsaved.pop_front() {
            self.hand_to_store(uuid);
        }
        self.hand_over_all_rails();
        let content = &*host.content();
        Ok(self.store.flush(&mut Holders { host, content, fleet: &self.fleet })?)
    }

    /// Saves, and then makes the carriers of a dimension dormant and releases their tickets. Call
    /// it before parking that dimension, and end the watches on it.
    pub fn park(&mut self, host: &mut dyn Host, dimension: &Key) -> Result<(), SaveError> {
        self.save(host)?;
        self.residency.dismiss(dimension).into_iter().for_each(|uuid| self.start_leaving(uuid));
        self.see_off_guests(host);
        self.colliders.remove(dimension);
        Ok(())
    }

    pub(crate) fn save_what_is_due(&mut self, host: &mut dyn Host, report: &mut TickReport) {
        // A handler of cart events may have left a savepoint open.
        if self.store.is_committing() || self.log.check_closed().is_err() {
            return;
        }
        // While a commit is made anyway, others that are nearly due share it.
        let (now, interval) = (self.now, self.config.save_interval_ticks);
        let is_due = self.unsaved.front().is_some_and(|&(since, _)| now - since >= interval);
        let nearly = interval - interval / 4;
        while is_due
            && report.counters.saved < self.config.saves_per_tick.max(1)
            && let Some((_, uuid)) =
                self.unsaved.pop_front_if(|&mut (since, _)| now - since >= nearly)
        {
            report.counters.saved += usize::from(self.hand_to_store(uuid));
        }
        self.hand_over_rails_if_due();
        if self.store.has_work() {
            let content = &*host.content();
            let started = self.store.commit(&mut Holders { host, content, fleet: &self.fleet });
            report.save_error = report.save_error.take().or(started.err());
        }
    }

    /// Tells whether the carrier had anything to save.
    pub(crate) fn hand_to_store(&mut self, uuid: Uuid) -> bool {
        let vessel = self.fleet.loaded_mut(uuid);
        let is_unsaved = vessel.is_some_and(|vessel| std::mem::take(&mut vessel.is_unsaved));
        if is_unsaved {
            self.store.mark_changed(uuid);
        }
        is_unsaved
    }
}
