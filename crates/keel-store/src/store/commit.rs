//! Captures a commit, and follows it until it is durable.

use std::mem;

use keel_model::Uuid;

use super::{Changes, Store, journal::Resident};
use crate::{
    Error, Holder, Listing, Source, Stamp,
    batch::{Batch, Capture, Captured},
    palette::Names,
    writer::{Job, Outcome},
};

/// What [`Store::commit`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Commit {
    /// It captured a commit with this number.
    Started(Stamp),
    /// Nothing, as an earlier commit is in flight. The links wait for the next call.
    Busy,
    /// Nothing, as there is nothing to write.
    Idle,
}

impl Store {
    /// Captures every linked and changed holder for one transaction. Call it at a tick boundary.
    /// It never touches the disk, and a refusal changes nothing.
    ///
    /// Acknowledgements ride along. They do not count as [work](Self::has_work), but a call with
    /// nothing else to write commits them alone.
    pub fn commit(&mut self, source: &mut dyn Source) -> Result<Commit, Error> {
        if self.is_committing() {
            return Ok(Commit::Busy);
        }
        if !self.has_work() && self.next.acknowledged.is_empty() {
            return Ok(Commit::Idle);
        }
        let capture = self.capture(source)?;
        let stamp = capture.stamp;
        self.worker.as_mut().ok_or(Error::ReadOnly)?.start(Job::First(capture));
        self.in_flight = Some(mem::take(&mut self.next));
        Ok(Commit::Started(stamp))
    }

    /// Returns the number of the commit in flight once it is durable, and opens its gates. With
    /// [`Writer::Thread`](crate::Writer::Thread) it never blocks; otherwise it does the write.
    ///
    /// After a failed write the gates stay shut, and the next `poll` or [`wait`](Self::wait)
    /// reopens the file and repeats the same commit. If instead an image could not be encoded,
    /// nothing was written, and the holders are linked again.
    pub fn poll(&mut self) -> Result<Option<Stamp>, Error> {
        self.advance(false)
    }

    /// Blocks until the commit in flight, if any, is durable or has failed once more.
    pub fn wait(&mut self) -> Result<(), Error> {
        self.advance(true).map(drop)
    }

    /// Makes everything so far durable, and so opens every gate. Call it at a tick boundary.
    pub fn flush(&mut self, source: &mut dyn Source) -> Result<(), Error> {
        self.wait()?;
        self.commit(source)?;
        self.wait()
    }

    fn capture(&mut self, source: &mut dyn Source) -> Result<Capture, Error> {
        let Changes { linked, changed, rails, acknowledged } = &self.next;
        let mut holders = Vec::with_capacity(linked.len() + changed.len());
        // Carriers come first, so that the host makes no image for a commit that one refuses.
        for &uuid in changed.iter().filter(|&&uuid| !linked.contains(&Holder::Carrier(uuid))) {
            holders.push(capture_carrier(uuid, source, self.carriers.get(&uuid), &mut self.names)?);
        }
        for holder in linked {
            holders.push(match holder {
                Holder::Carrier(uuid) => capture_carrier(*uuid, source, None, &mut self.names)?,
                _ => {
                    let image = source.image(holder).ok_or_else(|| Error::NoImage(holder.clone()));
                    Captured::Image(holder.clone(), image?)
                }
            });
        }
        holders.extend(rails.iter().map(|(key, it)| Captured::Rail(key.clone(), it.clone())));
        let acknowledged = acknowledged.clone().into_iter().collect();
        Ok(Capture { stamp: Stamp(self.sequence.0 + 1), holders, acknowledged })
    }

    fn advance(&mut self, block: bool) -> Result<Option<Stamp>, Error> {
        let (Some(worker), Some(_)) = (&mut self.worker, &self.in_flight) else { return Ok(None) };
        match worker.outcome(block)? {
            None => Ok(None),
            Some(Outcome::Durable(batch, dropped)) => {
                self.settle(batch, dropped);
                Ok(Some(self.sequence))
            }
            Some(Outcome::Failed(batch, error)) => {
                worker.repeat_later(batch);
                Err(error)
            }
            Some(Outcome::Abandoned(error)) => {
                let abandoned = self.in_flight.take().unwrap_or_default();
                self.next.linked.extend(abandoned.linked);
                self.next.changed.extend(abandoned.changed);
                for (key, record) in abandoned.rails {
                    self.next.rails.entry(key).or_insert(record);
                }
                for (holder, stamp) in abandoned.acknowledged {
                    self.acknowledge(holder, stamp);
                }
                Err(error)
            }
        }
    }

    fn settle(&mut self, Batch { stamp, carriers, images, .. }: Batch, dropped: Vec<Holder>) {
        self.sequence = stamp;
        for (key, record) in self.in_flight.take().unwrap_or_default().rails {
            _ = if record.is_some() { self.rails.insert(key) } else { self.rails.remove(&key) };
        }
        for (uuid, summary) in carriers {
            match summary {
                Some(summary) => self.carriers.insert(uuid, Listing::Intact(summary)),
                None => self.carriers.remove(&uuid),
            };
        }
        for (holder, image) in images {
            self.journal.insert(holder.clone(), stamp);
            self.resident.insert(holder, Resident { stamp, image: Some(image) });
        }
        for holder in &dropped {
            self.journal.remove(holder);
        }
    }
}

/// The cells are left out if they are those of `stored`.
fn capture_carrier(
    uuid: Uuid,
    source: &dyn Source,
    stored: Option<&Listing>,
    names: &mut Names,
) -> Result<Captured, Error> {
    let Some((carrier, registry)) = source.carrier(uuid) else {
        return Ok(Captured::Removed(uuid));
    };
    if carrier.identity().uuid != uuid {
        return Err(Error::NoImage(Holder::Carrier(uuid)));
    }
    if carrier.open_savepoints() > 0 {
        return Err(Error::SavepointOpen(uuid));
    }
    if let Some(moved) = stored.and_then(Listing::summary).and_then(|old| old.moved(carrier)) {
        return Ok(Captured::Moved(moved.into()));
    }
    let palette =
        names.palette(carrier, registry).map_err(|error| Error::Unencodable(uuid, error.into()))?;
    Ok(Captured::Carrier(carrier.clone().into(), palette))
}
