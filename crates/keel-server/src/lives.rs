//! The beginnings and ends of carriers, in order, for game logic.

use std::mem;

use crate::{CarrierId, Server, transaction::Effect};

/// An event in a carrier's life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Life {
    /// It was made.
    Assembled,
    /// It came into memory.
    Loaded,
    /// It was sent to another place or dimension.
    Transferred,
    /// It left memory, and still exists.
    Unloaded,
    /// It was disassembled or broken up.
    Removed,
}

pub(crate) fn note(lives: &mut Option<Vec<(CarrierId, Life)>>, id: CarrierId, life: Life) {
    if let Some(lives) = lives {
        lives.push((id, life));
    }
}

impl Server {
    /// The events since the last call, in order. What was rolled back is never among them. None are
    /// kept before the first call, and all are after it.
    pub fn take_lives(&mut self) -> Vec<(CarrierId, Life)> {
        mem::take(self.lives.get_or_insert_default())
    }

    /// Notes an event at the root commit.
    pub(crate) fn announce_life(&mut self, id: CarrierId, life: Life) {
        if self.lives.is_some() {
            self.log.effects.push(Effect::Lived(id, life));
        }
    }
}
