//! When chunks and players are saved, and when they may leave memory.

mod entity_records;
mod files;
mod protocol;
mod reading;
mod records;
mod writer;

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    sync::Arc,
};

use keel_store::{Disk, Gate, Holder, Image, Stamp};
use keel_voxel::Registry;

use crate::{Error, Game, Sandbox};
use entity_records::{EntityRecord, PlayerRecord};
pub use files::file_name;
pub use protocol::{Faithful, Protocol};
pub use records::FORMAT_VERSION;
use records::{ChunkRecord, WorldRecord};
pub use writer::Save;
use writer::{Stage, Writer};

/// A slow or failing disk holds up a holder's saves, and does not pile them up.
const MAX_UNSYNCED: u32 = 2;

pub(crate) struct Saves {
    disk: Arc<dyn Disk>,
    writer: Writer,
    /// To be saved as soon as the gate allows.
    due: BTreeSet<Holder>,
    /// How many of each holder's saves the writer has.
    unsynced: BTreeMap<Holder, u32>,
    /// The stamp in the latest save of the world's file.
    world_stamp: Stamp,
    /// How many added states that file is known to hold.
    pub durable_states: usize,
}

impl Game {
    /// A holder that is in memory, to be encoded later.
    pub(crate) fn snapshot(&self, holder: &Holder) -> Option<Image> {
        match *holder {
            Holder::Chunk { ref dimension, pos } => {
                let chunk = self.dimensions.get(dimension)?.chunk(pos)?.clone();
                let catalog = self.catalog.clone();
                let encode =
                    move || records::encode(&ChunkRecord::of(pos, &chunk, &catalog)).into();
                Some(Image::deferred(encode))
            }
            Holder::Player(uuid) => {
                let session = self.sessions.get(&uuid)?;
                let absent = session.absent.as_ref().map(|(dimension, entity)| (dimension, entity));
                Some(
                    records::encode(&PlayerRecord::of(
                        &session.player,
                        absent.or(self.entity(uuid))?,
                    ))
                    .into(),
                )
            }
            Holder::Entities { .. } => {
                let members =
                    self.homes.get(holder)?.members.iter().filter_map(|&id| self.entity(id));
                Some(records::encode(&Vec::from_iter(members.map(EntityRecord::of))).into())
            }
            _ => None,
        }
    }

    pub(crate) fn mark_unsaved(&mut self, holder: &Holder) {
        self.set_unsaved(holder, true);
    }

    fn set_unsaved(&mut self, holder: &Holder, unsaved: bool) {
        match holder {
            Holder::Chunk { dimension, pos }
                if let Some(it) = self.dimensions.get_mut(dimension) =>
            {
                if unsaved {
                    _ = it.chunk_mut(*pos)
                } else {
                    it.mark_saved(*pos)
                }
            }
            Holder::Player(uuid) if let Some(it) = self.sessions.get_mut(uuid) => {
                it.unsaved = unsaved
            }
            Holder::Entities { .. } if let Some(it) = self.homes.get_mut(holder) => {
                it.unsaved = unsaved
            }
            _ => {}
        }
    }

    fn is_unsaved(&self, holder: &Holder) -> bool {
        match holder {
            Holder::Chunk { dimension, pos } => {
                self.dimensions.get(dimension).is_some_and(|it| it.unsaved.contains(pos))
            }
            Holder::Player(uuid) => self.sessions.get(uuid).is_some_and(|it| it.unsaved),
            _ => self.homes.get(holder).is_some_and(|it| it.unsaved),
        }
    }

    fn unsaved(&self) -> impl Iterator<Item = Holder> {
        let chunks = self.dimensions.iter().flat_map(|(key, dimension)| {
            dimension.unsaved.iter().map(|&pos| Holder::Chunk { dimension: key.clone(), pos })
        });
        let players = self.sessions.iter().filter(|(_, session)| session.unsaved);
        let homes = self.homes.iter().filter(|(_, home)| home.unsaved).map(|(it, _)| it.clone());
        chunks.chain(players.map(|(&uuid, _)| Holder::Player(uuid))).chain(homes)
    }
}

impl Sandbox {
    /// One tick's share of saving. It never waits for a thread.
    pub(crate) fn advance_saves(&mut self, is_autosave: bool) -> Result<(), Error> {
        let result = self.advance_writer(false);
        let gone = self.game.sessions.iter().filter(|(_, session)| session.absent.is_some());
        for uuid in Vec::from_iter(gone.map(|(&uuid, _)| uuid)) {
            if self.let_go(&Holder::Player(uuid)) {
                self.game.sessions.remove(&uuid);
            }
        }
        if is_autosave {
            self.start_autosave();
        }
        self.queue_due();
        result
    }

    /// Whether a holder may leave memory now. If not, it is on its way to that.
    pub(crate) fn let_go(&mut self, holder: &Holder) -> bool {
        if self.game.is_unsaved(holder) {
            self.saves.due.insert(holder.clone());
            return false;
        }
        // Until its last save has landed, the file would load an older version.
        !self.saves.unsynced.contains_key(holder) && self.server.store_mut().forget(holder)
    }

    /// Every gate must be open.
    pub(crate) fn save_all_files(&mut self) -> Result<(), Error> {
        self.drain_writer()?;
        self.start_autosave();
        self.queue_due();
        self.drain_writer()
    }

    pub(crate) fn save_world_file(&mut self) -> Result<(), Error> {
        self.drain_writer()?;
        self.queue_world_file();
        self.drain_writer()?;
        self.saves.durable_states = self.game.catalog.added().len();
        Ok(())
    }

    fn start_autosave(&mut self) {
        self.game.note_stirred();
        self.saves.due.extend(self.game.unsaved());
        let is_queued = self.saves.writer.queue.iter().any(|save| save.holder.is_none());
        if self.saves.world_stamp < self.server.store().sequence() && !is_queued {
            self.queue_world_file();
        }
    }

    /// Its stamp lets an older store be refused at once, before any chunk is read.
    fn queue_world_file(&mut self) {
        let (catalog, stamp) = (&self.game.catalog, self.server.store().sequence());
        let names = catalog.added().iter().filter_map(|&state| catalog.name(state));
        let image = records::encode(&WorldRecord { added_states: names.map(Into::into).collect() });
        self.saves.writer.queue.push(Save { holder: None, stamp, image: image.into() });
        self.saves.world_stamp = stamp;
    }

    fn queue_due(&mut self) {
        for holder in mem::take(&mut self.saves.due) {
            if self.game.is_unsaved(&holder) && !self.try_to_queue(&holder) {
                self.saves.due.insert(holder);
            }
        }
    }

    fn try_to_queue(&mut self, holder: &Holder) -> bool {
        if self.saves.unsynced.get(holder) == Some(&MAX_UNSYNCED) {
            return false;
        }
        let (stamp, image) = match self.game.protocol.gate(self.server.store_mut(), holder) {
            Gate::Shut => return false,
            // So even a chunk that is linked in every tick gets saved.
            Gate::Committed { stamp, image } => (stamp, image.into()),
            Gate::Open { stamp } => {
                self.game.set_unsaved(holder, false);
                (stamp, self.game.snapshot(holder).expect("what is unsaved is in memory"))
            }
        };
        *self.saves.unsynced.entry(holder.clone()).or_default() += 1;
        self.saves.writer.queue.push(Save { holder: Some(holder.clone()), stamp, image });
        true
    }

    fn drain_writer(&mut self) -> Result<(), Error> {
        while !self.saves.writer.is_idle() {
            self.advance_writer(true)?;
        }
        Ok(())
    }

    fn advance_writer(&mut self, block: bool) -> Result<(), Error> {
        let (protocol, store) = (&*self.game.protocol, self.server.store_mut());
        let Some((stage, saves)) = self.saves.writer.advance(protocol, block)? else {
            return Ok(());
        };
        for (holder, stamp) in saves {
            if stage == Stage::Write {
                protocol.written(store, &holder, stamp);
                continue;
            }
            protocol.synced(store, &holder, stamp);
            if let Some(count @ 2..) = self.saves.unsynced.remove(&holder) {
                self.saves.unsynced.insert(holder, count - 1);
            }
        }
        Ok(())
    }
}
