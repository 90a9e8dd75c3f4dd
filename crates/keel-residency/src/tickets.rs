use std::collections::hash_map::Entry;

use foldhash::HashMap;
use keel_voxel::{ChunkArea, ChunkPos, Key};

use crate::Pause;

/// How far the host has loaded a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChunkStatus {
    /// It is not in memory.
    Absent,
    /// Its blocks can be read, but nothing in it runs.
    Loaded,
    /// It runs.
    Ticking,
}

/// The host's chunk loader. Keel holds at most one ticket on a chunk.
///
/// A game that loads nothing on request implements only [`status`](Self::status). Carriers then
/// pause where its chunks do not tick.
pub trait Tickets {
    /// Asks for a chunk to tick until it is released. It may arrive later. False refuses.
    fn acquire(&mut self, dimension: &Key, chunk: ChunkPos) -> bool {
        self.status(dimension, chunk) == ChunkStatus::Ticking
    }

    /// Gives back a ticket that was granted.
    fn release(&mut self, _dimension: &Key, _chunk: ChunkPos) {}

    /// How far a chunk is loaded now, whoever asked for it.
    fn status(&self, dimension: &Key, chunk: ChunkPos) -> ChunkStatus;

    /// A number that changes whenever a chunk stops ticking although Keel has a ticket on it, if
    /// the host keeps one. Keel then need not ask for every chunk's status in every tick.
    fn stoppages(&self) -> Option<u64> {
        None
    }
}

/// Some chunks of one dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Which dimension.
    pub dimension: Key,
    /// Which chunks.
    pub area: ChunkArea,
}

impl Place {
    /// Refuses unless every chunk is ticking.
    pub fn check_ticking(&self, tickets: &dyn Tickets) -> Result<(), Pause> {
        let is_late = |&chunk: &_| tickets.status(&self.dimension, chunk) != ChunkStatus::Ticking;
        self.area.chunks().find(is_late).map_or(Ok(()), |chunk| Err(Pause::NotTicking(chunk)))
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        self.area.union(other.area) == self.area && self.dimension == other.dimension
    }
}

/// How many claims there are on each chunk that has a ticket.
#[derive(Debug, Default)]
pub(crate) struct Ledger(HashMap<(Key, ChunkPos), u32>);

impl Ledger {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Makes `claim` cover `place`, or leaves it as it is. Chunks in both keep their tickets.
    pub fn exchange(
        &mut self,
        claim: &mut Option<Place>,
        place: &Place,
        tickets: &mut dyn Tickets,
    ) -> Result<(), Pause> {
        // Only the chunks that are in one and not in the other change hands.
        let old = claim.as_ref().filter(|old| old.dimension == place.dimension).map(|old| old.area);
        let gained =
            place.area.chunks().filter(|&chunk| !old.is_some_and(|old| old.contains(chunk)));
        for (granted, chunk) in gained.clone().enumerate() {
            match self.0.entry((place.dimension.clone(), chunk)) {
                Entry::Occupied(mut claims) => *claims.get_mut() += 1,
                Entry::Vacant(none) if tickets.acquire(&place.dimension, chunk) => {
                    none.insert(1);
                }
                Entry::Vacant(_) => {
                    self.subtract(&place.dimension, gained.take(granted), tickets);
                    return Err(Pause::TicketRefused(chunk));
                }
            }
        }
        if let Some(Place { dimension, area }) = claim.replace(place.clone()) {
            let lost = area.chunks().filter(|&chunk| old.is_none() || !place.area.contains(chunk));
            self.subtract(&dimension, lost, tickets);
        }
        Ok(())
    }

    pub fn give_up(&mut self, claim: Option<Place>, tickets: &mut dyn Tickets) {
        if let Some(Place { dimension, area }) = claim {
            self.subtract(&dimension, area.chunks(), tickets);
        }
    }

    fn subtract(
        &mut self,
        dimension: &Key,
        chunks: impl Iterator<Item = ChunkPos>,
        tickets: &mut dyn Tickets,
    ) {
        for chunk in chunks {
            if let Entry::Occupied(mut claims) = self.0.entry((dimension.clone(), chunk)) {
                *claims.get_mut() -= 1;
                if *claims.get() == 0 {
                    claims.remove();
                    tickets.release(dimension, chunk);
                }
            }
        }
    }
}
