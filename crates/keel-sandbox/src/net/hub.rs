//! The server's half.

mod carts;
mod entities;
mod helms;
mod joining;
mod peer;
mod requests;
mod rides;
mod terrain;
mod walking;

use std::collections::BTreeMap;

use keel_model::{Carrier, Uuid};
use keel_server::{CarrierId, Change, Dispute, Server, TickReport};
use keel_tracking::{Backlog, ClientId, Heard, Source, Tracker, Viewpoint};
use keel_voxel::Registry;

use super::{
    HubOptions, NetError,
    wire::{self, Call, Update},
};
use crate::{Catalog, Error, Sandbox};
use entities::Roster;
use peer::{Peer, Player};
use terrain::Atlas;

/// A sandbox that clients play in. It takes and returns messages as bytes.
pub struct Hub {
    /// The world. Change it freely between calls, but tick it only through the hub, and leave no
    /// savepoint open.
    pub sandbox: Sandbox,
    /// Changes count at once, except those to `tracking` .
    pub options: HubOptions,
    tracker: Tracker,
    peers: BTreeMap<ClientId, Peer>,
    last_id: u64,
    atlas: Atlas,
    roster: Roster,
    /// Who steers each carrier.
    helmsmen: BTreeMap<Uuid, ClientId>,
    /// Carriers that have just docked, and for how many more ticks each is held still.
    moored: BTreeMap<CarrierId, u32>,
    /// Carriers that were withdrawn from clients in the last tick, to be sent afresh.
    withdrawn: Vec<Uuid>,
    joined: Vec<Member>,
    ended: Vec<(ClientId, Option<Member>, NetError)>,
}

/// What the transport knows of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It comes from the server's own process. It is an operator, and never times out.
    Host,
    /// Nothing.
    Guest,
}

/// A player who is connected.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// Its connection.
    pub client: ClientId,
    /// Its player and entity.
    pub uuid: Uuid,
    /// What it calls itself.
    pub name: String,
    /// How many of its moves have been disputed.
    pub disputes: u64,
    /// Why the latest was.
    pub last_dispute: Option<Dispute>,
}

/// What came of a [`Hub::tick`].
#[derive(Debug)]
pub struct Round {
    /// What [`Sandbox::tick`] gave. The game goes on after an error.
    pub report: Result<TickReport, Error>,
    /// What to send, each client's in order.
    pub messages: Vec<(ClientId, Vec<u8>)>,
    /// Who has joined since the last tick.
    pub joined: Vec<Member>,
    /// The connections that have ended, whose they were, and why. Close each after its messages.
    pub ended: Vec<(ClientId, Option<Member>, NetError)>,
}

struct Fleet<'a> {
    server: &'a Server,
    catalog: &'a Catalog,
    withdrawn: &'a [Uuid],
}

impl Source for Fleet<'_> {
    fn carrier(&self, uuid: Uuid) -> Option<&Carrier> {
        let id = self.server.id(uuid).filter(|_| self.withdrawn.binary_search(&uuid).is_err())?;
        self.server.carrier(id).ok()
    }

    fn registry(&self) -> &dyn Registry {
        self.catalog
    }

    fn shown(&self, cell: keel_model::CellRef<'_>) -> Option<keel_model::Bytes> {
        self.catalog.mods.shown(cell)
    }
}

impl Hub {
    /// A hub with no connections.
    pub fn new(mut sandbox: Sandbox, options: HubOptions) -> Result<Self, NetError> {
        if !(32.0..=8192.0).contains(&options.range_blocks) {
            return Err(keel_tracking::Error::BadSetting("range_blocks").into());
        }
        sandbox.game.check_spot(&options.spawn_dimension, options.spawn.unwrap_or_default())?;
        let mut config = options.tracking.clone();
        config.limits = sandbox.server.config().limits;
        config.required_features.insert(wire::feature());
        config.features.extend(sandbox.mods().shape_rules().into_iter().map(|(_, rules)| rules));
        sandbox.server.keep_changes(true).map_err(Error::from)?;
        Ok(Self {
            sandbox,
            options,
            tracker: Tracker::new(config)?,
            peers: BTreeMap::new(),
            last_id: 0,
            atlas: Atlas::default(),
            roster: Roster::default(),
            helmsmen: BTreeMap::new(),
            moored: BTreeMap::new(),
            withdrawn: Vec::new(),
            joined: Vec::new(),
            ended: Vec::new(),
        })
    }

    /// Takes a message from a client, and acts on it. After an error, the connection ends in the
    /// next tick.
    pub fn receive(&mut self, id: ClientId, message: &[u8]) -> Result<(), NetError> {
        let peer = self.peers.get_mut(&id).filter(|peer| peer.ending.is_none());
        let charged = peer.ok_or(NetError::Closed)?.charge(message.len());
        let result = charged.and_then(|()| {
            self.tracker.receive(id, message)?.into_iter().try_for_each(|it| self.hear(id, it))
        });
        result.inspect_err(|error| self.end(id, error.clone()))
    }

    fn hear(&mut self, id: ClientId, heard: Heard) -> Result<(), NetError> {
        let peer = self.peers.get_mut(&id).ok_or(NetError::Closed)?;
        let post = match heard {
            Heard::Post(post) => post,
            Heard::Joined(terms) => {
                peer.features = terms.features;
                return Ok(());
            }
        };
        match (Call::decode(&post)?, &mut peer.player) {
            (Call::Hello { name, secret }, None) => self.admit(id, name, secret.player()),
            (Call::Stride { number, corrections, claim }, Some(player)) => {
                player.stride(&mut self.sandbox, &self.tracker, (number, corrections), &claim)
            }
            (Call::Request(number, request), Some(_)) => {
                self.answer(id, number, request);
                Ok(())
            }
            _ => Err(NetError::protocol("a greeting must come first, and once")),
        }
    }

    /// Runs one tick of the world, and works out what each client must be sent.
    pub fn tick(&mut self) -> Round {
        self.keep_time();
        self.steer();
        let report = self.sandbox.tick();
        self.follow_helms(report.as_ref().map_or(&[], |report| &report.motions));
        for (player, text) in self.sandbox.take_tidings() {
            let client = self.members().find(|it| it.uuid == player).map(|it| it.client);
            client.into_iter().for_each(|id| self.send(id, &Update::Notice(text.clone())));
        }
        self.follow_changes();
        for player in self.peers.values_mut().filter_map(|peer| peer.player.as_mut()) {
            // A rider is shown once it has turned with its cart. Serving it reports any error.
            _ = player.follow_cart(&mut self.sandbox, self.tracker.now() + 1);
        }
        self.roster.publish(&self.sandbox, &self.peers, &mut self.tracker);
        self.atlas.tidy(&self.sandbox);
        for id in Vec::from_iter(self.peers.keys().copied()) {
            if let Err(error) = self.serve(id) {
                self.end(id, error);
            }
        }
        let (server, catalog) = (&self.sandbox.server, self.sandbox.game.catalog());
        let messages = self.tracker.tick(&Fleet { server, catalog, withdrawn: &self.withdrawn });
        self.see_off();
        let (joined, ended) = (std::mem::take(&mut self.joined), std::mem::take(&mut self.ended));
        Round { report, messages, joined, ended }
    }

    fn follow_changes(&mut self) {
        self.withdrawn.drain(..).for_each(|uuid| self.tracker.carrier_changed(uuid));
        let changes = self.sandbox.server.take_changes().unwrap_or_default();
        for &(uuid, change) in &changes.list {
            match change {
                Change::Cell(pos) => self.tracker.cells_changed(uuid, [pos]),
                Change::Removed => self.tracker.carrier_removed(uuid),
                Change::Teleported => {
                    self.tracker.carrier_teleported(uuid);
                    let players = self.peers.values().filter_map(|peer| peer.player.as_ref());
                    players.for_each(|player| player.forget(&mut self.sandbox, uuid));
                }
                _ => self.tracker.carrier_changed(uuid),
            }
            match change {
                Change::Made | Change::Loaded => _ = self.roster.carriers.insert(uuid),
                _ if self.sandbox.server.id(uuid).is_none() => {
                    self.roster.carriers.remove(&uuid);
                }
                _ => {}
            }
        }
        if changes.overflowed {
            self.withdrawn.extend(&self.roster.carriers);
            self.withdrawn.iter().for_each(|&uuid| self.tracker.carrier_changed(uuid));
            self.roster.carriers = changes.list.iter().map(|&(uuid, _)| uuid).collect();
        }
    }

    /// Terrain and the course go in one post, so that a client never has half of a landing.
    fn serve(&mut self, id: ClientId) -> Result<(), NetError> {
        self.rescue(id)?;
        let Self { sandbox, tracker, atlas, options, .. } = self;
        let (peer, backlog) = (self.peers.get_mut(&id), tracker.backlog(id)?);
        let Some(Peer { player, outbox, .. }) = peer else { return Ok(()) };
        if let Some(player) = player {
            let uuid = player.member.uuid;
            let viewpoint = player.settle(sandbox, tracker.now() + 1)?;
            let viewpoint = Viewpoint { range_blocks: options.range_blocks, ..viewpoint };
            if sandbox.ticks().wrapping_add(id.0).is_multiple_of(4) {
                _ = sandbox.pick_up(uuid);
            }
            player.close_far_menu(sandbox);
            if outbox.has_room(&backlog) {
                let pace = (&backlog, options.tracking.bytes_per_tick);
                atlas.stream(sandbox, &viewpoint, &mut player.view, outbox, pace)?;
                player.correct(outbox);
                player.show_slots(sandbox, outbox);
                outbox.push(&Update::Tick);
            }
            tracker.set_viewpoint(id, Some(viewpoint))?;
        }
        outbox.flush(tracker, id)
    }

    /// The players who are connected, in the order of their connections.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.peers.values().filter_map(|peer| Some(&peer.player.as_ref()?.member))
    }

    /// How far behind a client is, if it is connected.
    pub fn backlog(&self, id: ClientId) -> Option<Backlog> {
        self.tracker.backlog(id).ok()
    }

    /// Shows words to every player.
    pub fn announce(&mut self, text: &str) {
        let peers = self.peers.values_mut().filter(|peer| peer.player.is_some());
        peers.for_each(|peer| peer.outbox.push(&Update::Notice(text.into())));
    }

    fn player(&mut self, id: ClientId) -> Option<&mut Player> {
        self.peers.get_mut(&id)?.player.as_mut()
    }

    fn send(&mut self, id: ClientId, update: &Update) {
        self.peers.entry(id).and_modify(|peer| peer.outbox.push(update));
    }
}
