//! Savepoints over carriers, the world and inventories. Writes happen at once and are logged;
//! whatever cannot be undone waits for the root commit.

use std::mem;
use std::sync::{Arc, Weak};

use keel_adapters::Stack;
use keel_model::{Limits, Step, Uuid, Vec3};
use keel_store::Holder;
use keel_voxel::{BlockPos, Key};

use crate::{
    Actor, Bounds, CarrierId, Change, Content, Host, Life, Refusal, Server, lives,
    railway::RailUndo, vessel::Vessel, world_level::WorldWrite,
};

/// An open savepoint. No tick or save can run until the outermost one is closed.
///
/// One that is dropped, as by an early return, is rolled back before the next tick, save or request
/// that is lent the host to change.
#[derive(Debug)]
#[must_use = "close it with `Server::keep` or `Server::roll_back`"]
pub struct Savepoint {
    token: Arc<()>,
}

impl Savepoint {
    /// How deep savepoints may nest. It also bounds how often a review can re-enter the server.
    pub const MAX_DEPTH: usize = 32;
}

#[derive(Default)]
pub(crate) struct Log {
    open: Vec<Mark>,
    pub undo: Vec<Undo>,
    pub effects: Vec<Effect>,
    /// Carriers that were made, removed or moved, whether or not that was undone.
    pub displaced: Vec<Uuid>,
}

struct Mark {
    /// Dead once the savepoint has been dropped.
    token: Weak<()>,
    undo: usize,
    effects: usize,
}

pub(crate) enum Undo {
    World(Key, Vec<WorldWrite>),
    Inventory(Holder, Vec<Option<Stack>>),
    /// An actor as it was, and the dimensions from and to which it went.
    Transferred(Box<Actor>, Key, Key),
    Created(Uuid),
    Removed(Box<Vessel>),
    /// A savepoint of the carrier's own is open, and this was its extent.
    Edited(Uuid, Bounds),
    Driven(Uuid, Option<Step>),
    Rails(Key, RailUndo),
}

/// When a change is made durable.
#[derive(Clone, Copy)]
pub(crate) enum Saving {
    /// In the next commit, with all else that has changed hands.
    WithTransfers,
    /// With its holder's next save, as a machine's work is.
    InDueCourse,
}

pub(crate) enum Effect {
    BlocksChanged(Key, Vec<BlockPos>),
    ContentsChanged(Key, Vec<BlockPos>),
    Drop(Key, Vec3, Vec<Stack>),
    Changed(Uuid, Change),
    Lived(CarrierId, Life),
    Hosts(Box<dyn FnOnce() + Send + Sync>),
}

impl Log {
    /// What the innermost savepoint would undo, if one is open.
    pub fn innermost(&self) -> Option<&[Undo]> {
        Some(&self.undo[self.open.last()?.undo..])
    }

    pub fn check_closed(&self) -> Result<(), Refusal> {
        if self.open.is_empty() { Ok(()) } else { Err(Refusal::SavepointOpen) }
    }

    fn open(&mut self, token: Weak<()>) {
        self.open.push(Mark { token, undo: self.undo.len(), effects: self.effects.len() });
    }

    /// `None` if one outside it has closed it already.
    fn depth(&self, savepoint: &Savepoint) -> Option<usize> {
        self.open.iter().position(|mark| mark.token.as_ptr() == Arc::as_ptr(&savepoint.token))
    }

    /// The outermost dropped savepoint that has no held one with changes inside it.
    fn dropped(&self) -> Option<usize> {
        let is_dropped = |mark: &Mark| mark.token.strong_count() == 0;
        let is_empty = |it: &Mark| (it.undo, it.effects) == (self.undo.len(), self.effects.len());
        let inner = self.open.iter().enumerate().rev();
        let free = inner.take_while(|(_, mark)| is_dropped(mark) || is_empty(mark));
        free.filter(|(_, mark)| is_dropped(mark)).map(|(depth, _)| depth).last()
    }
}

impl Server {
    /// Runs `work` in a savepoint, which an error rolls back.
    pub fn transaction<T>(
        &mut self,
        host: &mut dyn Host,
        work: impl FnOnce(&mut Self, &mut dyn Host) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.roll_back_dropped(host);
        let savepoint = self.begin()?;
        let result = work(self, host);
        match result {
            Ok(_) => self.keep(host, savepoint),
            Err(_) => self.roll_back(host, savepoint),
        }
        result
    }

    /// Opens a savepoint over every change that is made through the server.
    pub fn begin(&mut self) -> Result<Savepoint, Refusal> {
        let log = &mut self.log;
        if log.open.len() == Savepoint::MAX_DEPTH {
            return Err(Refusal::TooDeep);
        }
        let token = Arc::new(());
        log.open(Arc::downgrade(&token));
        Ok(Savepoint { token })
    }

    /// Closes a savepoint. Its changes stand, unless an outer one rolls back. Closing the
    /// outermost is the root commit, at which the host gets its notifications and drops.
    pub fn keep(&mut self, host: &mut dyn Host, savepoint: Savepoint) {
        self.roll_back_dropped(host);
        let Some(depth) = self.log.depth(&savepoint) else { return };
        self.log.open.truncate(depth);
        if self.log.open.is_empty() {
            self.commit_root(host);
        }
    }

    /// Closes a savepoint, and undoes its changes.
    pub fn roll_back(&mut self, host: &mut dyn Host, savepoint: Savepoint) {
        if let Some(depth) = self.log.depth(&savepoint) {
            self.roll_back_from(host, depth);
        }
    }

    /// Undoes the changes of dropped savepoints, so that no later change falls inside one.
    pub(crate) fn roll_back_dropped(&mut self, host: &mut dyn Host) {
        let Some(depth) = self.log.dropped() else { return };
        tracing::warn!("rolling back a savepoint that was dropped");
        // Those that were begun inside it since are still empty, and stay open.
        let inside = self.log.open.split_off(depth + 1).into_iter().map(|mark| mark.token);
        self.roll_back_from(host, depth);
        inside.filter(|token| token.strong_count() > 0).for_each(|token| self.log.open(token));
    }

    fn roll_back_from(&mut self, host: &mut dyn Host, depth: usize) {
        let Some(mark) = self.log.open.drain(depth..).next() else { return };
        self.log.effects.truncate(mark.effects);
        for undo in self.log.undo.split_off(mark.undo).into_iter().rev() {
            self.undo(host, undo);
        }
        if self.log.open.is_empty() {
            self.commit_root(host);
        }
    }

    /// Refuses as a tick would now, for a host that has work to do before one.
    pub fn check_no_savepoint(&mut self, host: &mut dyn Host) -> Result<(), Refusal> {
        self.roll_back_dropped(host);
        self.log.check_closed()
    }

    /// Runs an outside effect of the host's own at the root commit, or never if the open savepoint
    /// is rolled back. With none open, it runs at once.
    pub fn after_commit(&mut self, effect: impl FnOnce() + Send + Sync + 'static) {
        match self.log.open.is_empty() {
            true => effect(),
            false => self.log.effects.push(Effect::Hosts(Box::new(effect))),
        }
    }

    /// Changes a carrier, inside a transaction that the caller has opened.
    pub(crate) fn change<T>(
        &mut self,
        uuid: Uuid,
        content: &dyn Content,
        work: impl FnOnce(&mut Vessel, &Limits) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        self.change_saving(uuid, content, Saving::WithTransfers, work)
    }

    pub(crate) fn change_saving<T>(
        &mut self,
        uuid: Uuid,
        content: &dyn Content,
        saving: Saving,
        work: impl FnOnce(&mut Vessel, &Limits) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let vessel = self.fleet.loaded_mut(uuid).ok_or(Refusal::StaleCarrier)?;
        let revision = vessel.carrier.revision();
        vessel.carrier.begin();
        self.log.undo.push(Undo::Edited(uuid, vessel.extent));
        let result = work(vessel, &self.config.limits);
        vessel.follow_changes(content);
        if vessel.carrier.revision() != revision {
            match saving {
                Saving::WithTransfers => self.store.link(Holder::Carrier(uuid)),
                Saving::InDueCourse => vessel.note_unsaved(&mut self.unsaved, self.now),
            }
            self.announce_edits(uuid);
        }
        self.refile(uuid);
        result
    }

    /// Logs writes that have been made to a world, and links their chunks.
    pub(crate) fn log_world(&mut self, dimension: &Key, writes: Vec<WorldWrite>) {
        let mut chunks = Vec::new();
        for chunk in writes.iter().filter_map(WorldWrite::replaced).map(BlockPos::chunk) {
            // Blocks come in runs, so most repeats are of a recent chunk.
            if !chunks.iter().rev().take(4).any(|&recent| recent == chunk) {
                chunks.push(chunk);
            }
        }
        for pos in chunks {
            self.store.link(Holder::Chunk { dimension: dimension.clone(), pos });
        }
        self.log.undo.push(Undo::World(dimension.clone(), writes));
    }

    /// Adds a carrier to the fleet.
    pub(crate) fn launch(&mut self, host: &mut dyn Host, vessel: Box<Vessel>) {
        let uuid = vessel.id().uuid;
        self.announce_life(vessel.id(), Life::Assembled);
        self.fleet.insert(vessel);
        self.log.undo.push(Undo::Created(uuid));
        self.announce(uuid, Change::Made);
        self.log.displaced.push(uuid);
        self.store.link(Holder::Carrier(uuid));
        self.refile(uuid);
        if self.residency.admit(uuid, host).is_err() {
            self.guests.insert(uuid, self.now);
        }
    }

    /// Takes a carrier out of the fleet.
    pub(crate) fn retire(&mut self, uuid: Uuid) {
        self.free_bogies(uuid);
        if let Some(vessel) = self.fleet.remove(uuid) {
            self.announce_life(vessel.id(), Life::Removed);
            self.log.undo.push(Undo::Removed(vessel));
        }
        self.announce(uuid, Change::Removed);
        self.log.displaced.push(uuid);
        self.store.link(Holder::Carrier(uuid));
    }

    fn undo(&mut self, host: &mut dyn Host, undo: Undo) {
        match undo {
            Undo::World(dimension, writes) => {
                if let Some(world) = host.world_mut(&dimension) {
                    writes.into_iter().rev().for_each(|write| write.undo(world));
                }
            }
            Undo::Inventory(holder, slots) => host.set_inventory(&holder, slots),
            Undo::Transferred(actor, from, to) => host.transfer_actor(&actor, &to, &from),
            Undo::Created(uuid) => _ = self.fleet.remove(uuid),
            Undo::Removed(vessel) => {
                let uuid = vessel.id().uuid;
                self.fleet.insert(vessel);
                self.refile(uuid);
            }
            Undo::Edited(uuid, extent) => {
                if let Some(vessel) = self.fleet.loaded_mut(uuid) {
                    vessel.roll_back(&*host.content());
                    vessel.extent = extent;
                }
                self.refile(uuid);
            }
            Undo::Rails(dimension, undo) => self.railways.undo(dimension, undo),
            Undo::Driven(uuid, step) => {
                if let Some(vessel) = self.fleet.loaded_mut(uuid) {
                    vessel.step = step;
                }
            }
        }
    }

    fn commit_root(&mut self, host: &mut dyn Host) {
        for undo in self.log.undo.drain(..) {
            if let Undo::Edited(uuid, _) = undo
                && let Some(vessel) = self.fleet.loaded_mut(uuid)
            {
                vessel.carrier.keep();
            }
        }
        for effect in mem::take(&mut self.log.effects) {
            match effect {
                Effect::BlocksChanged(dimension, blocks) => {
                    host.blocks_changed(&dimension, &blocks)
                }
                Effect::ContentsChanged(dimension, blocks) => {
                    host.contents_changed(&dimension, &blocks);
                }
                Effect::Changed(uuid, change) => self.feed.note(uuid, change),
                Effect::Lived(id, life) => lives::note(&mut self.lives, id, life),
                Effect::Hosts(effect) => effect(),
                Effect::Drop(dimension, at, stacks) => {
                    self.store.link(host.drop_items(&dimension, at, stacks));
                }
            }
        }
        // Tickets go last, as the effects need their chunks.
        for uuid in mem::take(&mut self.log.displaced) {
            if !self.fleet.contains(uuid) {
                self.residency.remove(uuid, host);
            }
        }
    }
}
