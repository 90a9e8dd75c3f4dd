//! How connections begin and end.

use keel_model::{Uuid, Vec3};
use keel_server::World;
use keel_tracking::ClientId;
use keel_voxel::{BlockPos, Registry, StateId};

use super::{
    Hub, Member, Trust,
    peer::{Peer, Player},
    requests::MOST_PATIENCE,
};
use crate::{
    Error, Sandbox,
    entities::ABYSS,
    net::{
        NetError,
        wire::{Update, is_name},
    },
};

/// A client may send so many ticks' worth at once.
const BURST_TICKS: usize = 64;

impl Hub {
    /// Starts a connection.
    pub fn connect(&mut self, trust: Trust) -> Result<ClientId, NetError> {
        if trust == Trust::Guest && self.peers.len() >= self.options.max_connections {
            return Err(NetError::Full);
        }
        self.last_id += 1;
        let peer = Peer {
            trust,
            age_ticks: 0,
            allowance: self.options.incoming_bytes_per_tick.saturating_mul(BURST_TICKS),
            features: Default::default(),
            player: None,
            outbox: Default::default(),
            ending: None,
        };
        let id = ClientId(self.last_id);
        self.peers.insert(id, peer);
        self.tracker.connect(id);
        Ok(id)
    }

    /// Ends a connection whose transport has failed or closed. Its player leaves at once.
    pub fn disconnect(&mut self, id: ClientId, cause: NetError) {
        self.end(id, cause);
    }

    /// Ends a connection, and tells the client why.
    pub fn dismiss(&mut self, id: ClientId, reason: &str) {
        self.end(id, NetError::Dismissed(reason.into()));
    }

    /// Has every player leave, and gives the world back, to be [closed](Sandbox::close).
    pub fn into_sandbox(mut self) -> Sandbox {
        Vec::from_iter(self.peers.keys().copied()).into_iter().for_each(|id| self.dismiss(id, ""));
        _ = self.sandbox.server.keep_changes(false);
        self.sandbox
    }

    pub(super) fn end(&mut self, id: ClientId, cause: NetError) {
        self.release_helm(id);
        let Some(peer) = self.peers.get_mut(&id).filter(|it| it.ending.is_none()) else { return };
        let member = peer.player.take().map(|player| player.member);
        if let Some(member) = &member {
            // The host may have had it leave already.
            _ = self.sandbox.leave(member.uuid);
        }
        peer.outbox = Default::default();
        if !peer.features.is_empty() {
            peer.outbox.push(&Update::Goodbye(match &cause {
                NetError::Dismissed(reason) => reason.clone(),
                other => other.to_string(),
            }));
        }
        peer.ending = Some(cause.clone());
        self.ended.push((id, member, cause));
    }

    pub(super) fn see_off(&mut self) {
        let ended = self.peers.extract_if(.., |_, peer| peer.ending.is_some());
        ended.for_each(|(id, _)| self.tracker.disconnect(id));
    }

    /// Renews allowances, and ends the connections that have taken too long.
    pub(super) fn keep_time(&mut self) {
        let (options, mut late) = (&self.options, Vec::new());
        let rate = options.incoming_bytes_per_tick;
        for (&id, peer) in &mut self.peers {
            peer.age_ticks += 1;
            peer.allowance =
                peer.allowance.saturating_add(rate).min(rate.saturating_mul(BURST_TICKS));
            let stalled_ticks = self.tracker.backlog(id).map_or(0, |it| it.stalled_ticks);
            let is_late = match &mut peer.player {
                None => peer.age_ticks > options.handshake_ticks,
                Some(player) => {
                    player.patience = MOST_PATIENCE.min(player.patience + 1);
                    player.keep_time(&mut self.sandbox);
                    stalled_ticks > options.timeout_ticks
                }
            };
            late.extend((is_late && peer.trust == Trust::Guest).then_some(id));
        }
        late.into_iter().for_each(|id| self.end(id, NetError::TimedOut));
    }

    pub(super) fn is_operator(&self, id: ClientId, uuid: Uuid) -> bool {
        self.options.operators.contains(&uuid)
            || self.peers.get(&id).is_some_and(|peer| peer.trust == Trust::Host)
    }

    pub(super) fn admit(&mut self, id: ClientId, name: String, uuid: Uuid) -> Result<(), NetError> {
        let is_operator = self.is_operator(id, uuid);
        let is_host = self.peers.get(&id).is_some_and(|peer| peer.trust == Trust::Host);
        let others = || self.members().filter(|other| other.uuid != uuid);
        let refusal = match () {
            () if !is_name(&name) => {
                Some("a name has 1 to 32 bytes, and no control characters".into())
            }
            () if self.options.host == Some(uuid) && !is_host => {
                Some("only the host may be that player".into())
            }
            () if is_operator => None,
            () if self.options.invited.as_ref().is_some_and(|it| !it.contains(&uuid)) => {
                Some(format!("player {uuid} is not invited"))
            }
            () if others().count() >= self.options.max_players => Some(NetError::Full.to_string()),
            () => others().any(|it| it.name == name).then(|| "another player has that name".into()),
        };
        refusal.map(NetError::Dismissed).map_or(Ok(()), Err)?;
        let earlier = self.members().find(|other| other.uuid == uuid).map(|other| other.client);
        if let Some(earlier) = earlier {
            self.dismiss(earlier, "the player has joined again from elsewhere");
        }
        let spawn = self.spawn()?;
        let Self { sandbox, options, tracker, .. } = self;
        sandbox.join(uuid, &options.spawn_dimension, spawn)?;
        sandbox.game.session(uuid)?.is_guest = !is_operator;
        let (dimension, entity) = sandbox.game.entity(uuid).ok_or(Error::NoPlayer(uuid))?;
        let member = Member { client: id, uuid, name, disputes: 0, last_dispute: None };
        let player = Player {
            member: member.clone(),
            pilot: sandbox.server.pilot(&sandbox.game, dimension, &entity.actor, tracker.now()),
            strides: 0,
            corrections: 0,
            is_owed_correction: true,
            unled_ticks: 0,
            patience: MOST_PATIENCE,
            order: None,
            ride: None,
            view: Default::default(),
            menu_at: None,
            menu: None,
            inventory: Vec::new(),
        };
        self.peers.entry(id).and_modify(|peer| peer.player = Some(player));
        self.send(id, &Update::Welcome { deferred: self.deferred_states(id) });
        self.joined.push(member);
        Ok(())
    }

    /// Puts a player who has fallen out of the world back at the spawn.
    pub(super) fn rescue(&mut self, id: ClientId) -> Result<(), Error> {
        let Some(uuid) = self.player(id).map(|player| player.member.uuid) else { return Ok(()) };
        let (key, entity) = self.sandbox.game.entity(uuid).ok_or(Error::NoPlayer(uuid))?;
        let floor = f64::from(self.sandbox.game.dimension(key)?.heights().start) - ABYSS;
        if entity.actor.berth.is_none() && entity.feet().y <= floor {
            let spawn = self.spawn()?;
            self.sandbox.game.teleport(uuid, &self.options.spawn_dimension, spawn)?;
        }
        Ok(())
    }

    fn spawn(&mut self) -> Result<Vec3, Error> {
        if let Some(spawn) = self.options.spawn {
            return Ok(spawn);
        }
        let key = &self.options.spawn_dimension;
        let heights = self.sandbox.game.dimension(key)?.heights();
        // In a parked dimension, or over nothing, it is as high as a usual sea.
        let is_solid =
            |&y: &i32| matches!(self.sandbox.block(key, BlockPos::new(0, y, 0)), Ok(Some(_)));
        Ok(Vec3::new(0.5, heights.rev().find(is_solid).map_or(64, |y| y + 1).into(), 0.5))
    }

    /// The states whose inside shapes follow rules that a client lacks.
    fn deferred_states(&self, id: ClientId) -> Vec<String> {
        let (catalog, shapes) = (self.sandbox.game.catalog(), &self.sandbox.inside.shapes);
        let (rules, peer) = (self.sandbox.mods().shape_rules(), self.peers.get(&id));
        let is_shared = |provider| {
            let own = rules.iter().find(|(it, _)| *it == provider);
            own.zip(peer).is_some_and(|((_, it), peer)| peer.features.contains(it))
        };
        let states = (0..=catalog.added().last().map_or(0, |last| last.0)).map(StateId);
        let deferred = states.filter(|&it| shapes.provider(it).is_some_and(|it| !is_shared(it)));
        deferred.filter_map(|state| Some(catalog.name(state)?.into_owned())).collect()
    }
}
