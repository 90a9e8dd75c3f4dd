//! What the host is told, and what is kept until it can listen.

use std::{collections::BTreeMap, time::Duration};

use keel_model::Uuid;
use keel_voxel::{BlockPos, ChunkPos};

use crate::{RailKind, Rails, RecordKey};

/// The most events kept for one chunk, apart from one count for each rail and those of carts
/// that were on its rails when it unloaded or are now. Past that, the oldest passes shrink to [`EventKind::Missed`].
pub const KEPT_PER_CHUNK: usize = 1024;

/// Something that happened to a cart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// When, on the clock of [`Rails::now`].
    pub time: Duration,
    /// To which cart.
    pub cart: Uuid,
    /// What.
    pub kind: EventKind,
}

/// What happened. Only detector, activator, custom and [watched](Rails::set_watched) rails report
/// carts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The cart's centre came onto a rail, or the cart was put there.
    Entered {
        /// The rail's block.
        pos: BlockPos,
        /// Its kind at the time.
        rail: RailKind,
        /// Whether it had power then.
        powered: bool,
    },
    /// The cart moved on, derailed or was removed. Each `Entered` is followed by one of these.
    Left {
        /// The rail's block.
        pos: BlockPos,
    },
    /// Stands for pairs of `Entered` and `Left` that there was no room to keep. The time and the
    /// cart are those of the last.
    Missed {
        /// The rail's block.
        pos: BlockPos,
        /// How many pairs.
        passes: u64,
    },
    /// It struck this cart.
    Collided(Uuid),
    /// It was coupled to this cart.
    Coupled(Uuid),
    /// It lost its link to this cart.
    Uncoupled(Uuid),
    /// It left the track, and is now the host's to move.
    Derailed,
}

impl EventKind {
    /// The block that it is for, if it is for one.
    pub fn block(&self) -> Option<BlockPos> {
        match *self {
            Self::Entered { pos, .. } | Self::Left { pos } | Self::Missed { pos, .. } => Some(pos),
            _ => None,
        }
    }
}

impl Rails {
    /// Hands over what has happened since the last call, in order. Call it after each advance:
    /// events pile up until then.
    ///
    /// An event for a block whose chunk is not `ready` is kept instead. Those kept for a ready
    /// chunk come out ahead of its first new event.
    pub fn take_events(&mut self, mut ready: impl FnMut(ChunkPos) -> bool) -> Vec<Event> {
        let mut taken = Vec::with_capacity(self.events.len());
        let mut events = std::mem::take(&mut self.events);
        for event in events.drain(..) {
            match event.kind.block().map(BlockPos::chunk) {
                Some(chunk) if !ready(chunk) => {
                    keep(self.kept.entry(chunk).or_default(), event);
                    self.changed.insert(RecordKey::Kept(chunk));
                    continue;
                }
                Some(chunk) if !self.kept.is_empty() => taken.extend(self.take_kept(chunk)),
                _ => {}
            }
            taken.push(event);
        }
        self.events = events;
        taken
    }

    /// What [`take_events`](Self::take_events) is about to hand over or keep.
    pub fn new_events(&self) -> &[Event] {
        &self.events
    }

    /// Hands over the events kept for a chunk, in order. Call it when the chunk becomes ready.
    pub fn take_kept(&mut self, chunk: ChunkPos) -> Vec<Event> {
        let Some(kept) = self.kept.remove(&chunk) else { return Vec::new() };
        self.changed.insert(RecordKey::Kept(chunk));
        kept
    }

    /// The chunks for which events are kept, in order.
    pub fn kept_chunks(&self) -> impl Iterator<Item = ChunkPos> {
        self.kept.keys().copied()
    }

    pub(crate) fn report(&mut self, cart: Uuid, kind: EventKind) {
        self.events.push(Event { time: self.now(), cart, kind });
    }
}

fn keep(kept: &mut Vec<Event>, event: Event) {
    kept.push(event);
    if kept.len() > KEPT_PER_CHUNK {
        fold_passes(kept);
    }
}

/// Replaces the whole passes in all but the newest events with one count for each rail, which
/// stands where that rail's last such pass ended.
fn fold_passes(kept: &mut Vec<Event>) {
    let old = kept.len() - KEPT_PER_CHUNK / 2;
    let mut slots: Vec<_> = kept.drain(..).map(Some).collect();
    let (mut entries, mut counts) = (BTreeMap::new(), BTreeMap::new());
    for at in 0..old {
        let Some(event) = slots[at].clone() else { continue };
        let (pos, passes) = match event.kind {
            EventKind::Entered { pos, .. } => {
                entries.insert((pos, event.cart), at);
                continue;
            }
            EventKind::Left { pos } if let Some(entry) = entries.remove(&(pos, event.cart)) => {
                slots[entry] = None;
                (pos, 1)
            }
            EventKind::Missed { pos, passes } => (pos, passes),
            _ => continue,
        };
        let (last, total) = counts.entry(pos).or_insert((at, 0_u64));
        slots[*last] = None;
        (*last, *total) = (at, total.saturating_add(passes));
        slots[at] = Some(Event { kind: EventKind::Missed { pos, passes: *total }, ..event });
    }
    kept.extend(slots.into_iter().flatten());
}
