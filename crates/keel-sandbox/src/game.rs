//! The sandbox as Keel's host.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashMap;
use keel_adapters::Stack;
use keel_mod_host::ServerMods;
use keel_model::{Uuid, Vec3};
use keel_residency::{ChunkStatus, Tickets};
use keel_server::{
    Action, Actor, BlockEdits, Caller, CarrierId, Cart, Content, Host, Proposal, Refusal, Server,
    Verdict, World,
    rails::{Approach, Event, Side},
};
use keel_store::{Holder, Image};
use keel_voxel::{BlockPos, ChunkPos, Key};

use crate::{
    Catalog, Dimension, Entity, Error, Options, Protocol, RailHandler,
    entities::Home,
    players::{Session, block_at},
};

/// Sees each change that has passed its preflight: see [`Host::review`]. The changes that it
/// makes through the server are reviewed in their turn.
pub type Review = Arc<dyn Fn(&mut Server, &mut Game, Caller, Proposal) -> Verdict + Send + Sync>;

/// All of the sandbox that Keel sees: the [`Host`] to pass to the server.
pub struct Game {
    /// Judges changes, if it is set.
    pub review: Option<Review>,
    /// Steers carts over custom rails and hears of their events, if it is set.
    pub rail_handler: Option<Arc<dyn RailHandler>>,
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) mods: Arc<ServerMods>,
    /// The keys of `dimensions`.
    pub(crate) keys: Vec<Key>,
    pub(crate) opening: u64,
    pub(crate) dimensions: BTreeMap<Key, Dimension>,
    pub(crate) sessions: BTreeMap<Uuid, Session>,
    pub(crate) homes: BTreeMap<Holder, Home>,
    /// Homes whose files could not be read, and so must not be written.
    pub(crate) lost_homes: BTreeMap<Holder, Error>,
    pub(crate) protocol: Arc<dyn Protocol>,
    rules: HashMap<(Caller, Action, CarrierId), bool>,
    last_uuid: (u64, u64),
}

impl Game {
    pub(crate) fn new(options: &Options, catalog: Catalog, opening: u64) -> Self {
        let dimensions = options.dimensions.iter();
        Self {
            review: None,
            rail_handler: None,
            mods: Arc::default(),
            keys: options.dimensions.keys().cloned().collect(),
            opening,
            dimensions: dimensions
                .map(|(key, it)| (key.clone(), Dimension::new(it, catalog.table().clone())))
                .collect(),
            catalog: Arc::new(catalog),
            sessions: BTreeMap::new(),
            homes: BTreeMap::new(),
            lost_homes: BTreeMap::new(),
            protocol: options.protocol.clone(),
            rules: HashMap::default(),
            last_uuid: (options.seed, opening << 36),
        }
    }

    /// Its blocks and items.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// A dimension, parked or not.
    pub fn dimension(&self, key: &Key) -> Result<&Dimension, Error> {
        self.dimensions.get(key).ok_or_else(|| no_dimension(key))
    }

    /// A dimension, to protect its blocks or hinder its chunks.
    pub fn dimension_mut(&mut self, key: &Key) -> Result<&mut Dimension, Error> {
        self.dimensions.get_mut(key).ok_or_else(|| no_dimension(key))
    }

    /// Says whether a caller may do something to a carrier. At first, a guest may only use the carriers
    /// that it does not [own](crate::Player::owns), and all others may do anything. It is not saved.
    pub fn permit(&mut self, caller: Caller, action: Action, carrier: CarrierId, allowed: bool) {
        self.rules.insert((caller, action, carrier), allowed);
    }

    pub(crate) fn running(&self, key: &Key) -> Result<&Dimension, Error> {
        self.dimensions.get(key).filter(|it| !it.parked).ok_or_else(|| no_dimension(key))
    }

    pub(crate) fn running_mut(&mut self, key: &Key) -> Result<(&mut Dimension, &Catalog), Error> {
        let dimension = self.dimensions.get_mut(key).filter(|it| !it.parked);
        Ok((dimension.ok_or_else(|| no_dimension(key))?, &self.catalog))
    }
}

fn no_dimension(key: &Key) -> Error {
    Refusal::NoDimension(key.clone()).into()
}

impl Tickets for Game {
    fn acquire(&mut self, dimension: &Key, chunk: ChunkPos) -> bool {
        let running = self.running_mut(dimension).ok();
        let granting = running.filter(|(dimension, _)| !dimension.claims.refuses(chunk));
        granting.map(|(it, _)| it.claims.add(chunk.into(), ChunkStatus::Ticking)).is_some()
    }

    fn release(&mut self, dimension: &Key, chunk: ChunkPos) {
        if let Ok(dimension) = self.dimension_mut(dimension) {
            dimension.claims.subtract(chunk.into(), ChunkStatus::Ticking);
        }
    }

    fn status(&self, dimension: &Key, chunk: ChunkPos) -> ChunkStatus {
        self.dimensions.get(dimension).map_or(ChunkStatus::Absent, |it| it.status(chunk))
    }

    fn stoppages(&self) -> Option<u64> {
        Some(self.dimensions.values().map(|dimension| dimension.claims.stoppages).sum())
    }
}

impl Host for Game {
    fn content(&self) -> Arc<dyn Content> {
        self.catalog.clone()
    }

    fn world(&self, dimension: &Key) -> Option<&dyn World> {
        Some(self.running(dimension).ok()?)
    }

    fn world_mut(&mut self, dimension: &Key) -> Option<&mut dyn World> {
        Some(self.running_mut(dimension).ok()?.0)
    }

    fn permits(&self, caller: Caller, action: Action, carrier: CarrierId) -> bool {
        self.rules.get(&(caller, action, carrier)).copied().unwrap_or_else(|| match caller {
            Caller::Actor(uuid) if let Some(session) = self.sessions.get(&uuid) => {
                !session.is_guest || action == Action::Use || session.player.owns.contains(&carrier)
            }
            _ => true,
        })
    }

    fn new_uuid(&mut self) -> Uuid {
        self.last_uuid.1 += 1;
        Uuid::from_u64_pair(self.last_uuid.0, self.last_uuid.1)
    }

    fn image(&mut self, holder: &Holder) -> Option<Image> {
        // The journal keeps this image until a save of ours has caught up with it.
        self.mark_unsaved(holder);
        Some(self.protocol.supply(holder, self.snapshot(holder)?))
    }

    fn inventory(&self, holder: &Holder) -> Option<Vec<Option<Stack>>> {
        let Holder::Player(uuid) = holder else { return None };
        Some(self.player(*uuid)?.slots.clone())
    }

    fn set_inventory(&mut self, holder: &Holder, slots: Vec<Option<Stack>>) {
        if let Holder::Player(uuid) = holder
            && let Some(session) = self.sessions.get_mut(uuid)
        {
            (session.player.slots, session.unsaved) = (slots, true);
        }
    }

    fn drop_items(&mut self, dimension: &Key, at: Vec3, stacks: Vec<Stack>) -> Holder {
        let pos = block_at(at).chunk();
        let world = self.dimensions.get_mut(dimension).expect("Keel drops only in ticking chunks");
        world.spill(pos, at, stacks);
        Holder::Chunk { dimension: dimension.clone(), pos }
    }

    fn blocks_changed(&mut self, dimension: &Key, positions: &[BlockPos]) {
        if let Ok((dimension, catalog)) = self.running_mut(dimension) {
            dimension.update_around(positions, catalog);
        }
    }

    fn contents_changed(&mut self, dimension: &Key, positions: &[BlockPos]) {
        if let Ok((dimension, catalog)) = self.running_mut(dimension) {
            dimension.refresh(positions, catalog);
        }
    }

    fn transfer_actor(&mut self, actor: &Actor, _: &Key, to: &Key) {
        if self.dimensions.contains_key(to)
            && let Some((_, entity)) = self.take(actor.id)
        {
            self.add(to, Entity { actor: *actor, ..entity }).expect("the dimension exists");
        }
    }

    fn take_block_edits(&mut self) -> Vec<BlockEdits> {
        self.dimensions.iter_mut().filter_map(|(key, it)| it.track.take(key)).collect()
    }

    /// Anyone may move a cart that has no slots. All else is guarded like a block in its place, or
    /// a cart could be pushed out of a claim and robbed.
    fn permits_cart(&self, caller: Caller, action: Action, cart: &Cart) -> bool {
        let may_edit = |world: &Dimension| world.may_edit(caller, cart.block());
        let kind = keel_server::RailContent::catalog(&*self.catalog).cart_type(&cart.kind);
        caller == Caller::Game
            || action == Action::Steer && kind.is_some_and(|kind| kind.slots == 0)
            || self.dimension(&cart.dimension).is_ok_and(may_edit)
    }

    fn next_direction(&mut self, dimension: &Key, approach: &Approach) -> Option<Side> {
        let own =
            self.rail_handler.clone().and_then(|it| it.next_direction(self, dimension, approach));
        own.or_else(|| self.mods.next_direction(self, dimension, approach))
    }

    fn cart_event(&mut self, server: &mut Server, dimension: &Key, event: &Event) {
        self.work_detector(server, dimension, event);
        self.mods.clone().cart_event(server, self, dimension, event);
        if let Some(handler) = self.rail_handler.clone() {
            handler.cart_event(server, self, dimension, event);
        }
    }

    fn reviews(&self) -> bool {
        self.review.is_some() || self.mods.reviews()
    }

    fn review(&mut self, server: &mut Server, caller: Caller, change: Proposal) -> Verdict {
        match self.review.clone().map(|review| review(server, self, caller, change)) {
            Some(Verdict::Approve) | None => self.mods.clone().review(server, self, caller, change),
            Some(veto) => veto,
        }
    }
}
