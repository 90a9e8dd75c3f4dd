//! Mods on the server.

mod call;
mod calls;
mod goods;
mod rails;
mod reads;
mod requests;
mod soundings;
mod ticking;

use std::{
    collections::VecDeque,
    mem,
    sync::{Arc, Mutex, atomic::AtomicU64},
};

use keel_mod_api::{self as api, Side};
use keel_server::{
    Actor, CarrierId, Host, Life, Server, Tended,
    inside::{ProviderId, Providers, Shapes},
    model::{Uuid, Vec3},
    voxel::{BlockPos, Key, Registry, StateId},
};

pub use self::requests::Used;
use self::{rails::RailParts, soundings::Soundings};
use crate::{
    LoadError, LogLine, ModSet, Standing, Terrain,
    guest::Guest,
    log::locked,
    shapes::{InsideParts, PartId},
};

/// What mods need of a game, besides what the server does.
pub trait ModHost: Host {
    /// Every dimension, in an order that holds until the game stops.
    fn dimensions(&self) -> &[Key];

    /// The state that a mod means by `text`. A game that can should fill in the properties that it
    /// leaves out.
    fn state(&self, text: &str) -> Option<StateId> {
        self.content().state(text)
    }

    /// An entity that is loaded, and its dimension.
    fn actor(&self, _id: Uuid) -> Option<(&Key, Actor)> {
        None
    }

    /// The [tended](keel_server::adapters::Machinery::tended) blocks of a dimension's ticking
    /// chunks, in position order. With none, mods' blocks tick only aboard.
    fn tended_blocks(&mut self, _dimension: &Key) -> Vec<BlockPos> {
        Vec::new()
    }

    /// A dimension's blocks, for mods that have the terrain grant.
    fn terrain(&self, _dimension: &Key) -> Option<Terrain<'_>> {
        None
    }
}

/// Something for the game to do, now that a callback's writes stand.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Show this player this line, which has no control characters.
    Tell(Uuid, String),
    /// Add this to the entity's velocity.
    Push(Uuid, Vec3),
    /// This player has made this carrier, by using a mod's block.
    Assembled(Uuid, CarrierId),
}

/// The running mods of one server. With none, no method does any work.
///
/// Keep it in an [`Arc`] that the host can reach, since a callback's own requests come back through
/// [`Host::review`]. In each game tick, call [`before_tick`](Self::before_tick),
/// [`Server::tick`](keel_server::Server::tick) and [`after_tick`](Self::after_tick). Then move the
/// entities with [`shapes`](Self::shapes), call [`entities_inside`](Self::entities_inside), and act
/// on [`take_effects`](Self::take_effects).
#[derive(Default)]
pub struct ServerMods {
    set: ModSet,
    guests: Vec<Guest>,
    /// For each guest.
    soundings: Vec<Mutex<Soundings>>,
    /// By state.
    blocks: Vec<Option<Roles>>,
    insides: InsideParts,
    rails: RailParts,
    has_tended: bool,
    /// The guests whose assemblies are under way, each within the review of the last.
    askers: Mutex<Vec<usize>>,
    /// Counts calls of `drive`. While there are none, a list of tended cells tells which are driven.
    drives: AtomicU64,
    agenda: Mutex<Agenda>,
    /// How the latest tick's steps ended, in UUID order.
    ends: Mutex<Vec<(Uuid, api::StepEnd)>>,
    effects: Arc<Mutex<Vec<Effect>>>,
}

/// The Parts of a mod's block.
#[derive(Clone, Copy)]
struct Roles {
    part: PartId,
    ticks: bool,
    usable: bool,
    steers: bool,
    bridges: bool,
}

#[derive(Default)]
struct Agenda {
    tended: Vec<Tended>,
    /// Where in their lists the steps and the ticks begin.
    first_step: usize,
    first_tick: usize,
    /// For each guest that has a lifecycle Part, the events that it has yet to hear.
    lives: Vec<(usize, VecDeque<(CarrierId, Life)>)>,
}

impl ServerMods {
    /// Starts the mods, and resolves which Part answers for each state.
    ///
    /// `registry` must have [their states](ModSet::states), and `states_of` gives all those of the
    /// block with a name. Their inside shapes are registered in `shapes`.
    pub fn new(
        set: &ModSet,
        server: &mut Server,
        registry: &dyn Registry,
        states_of: &dyn Fn(&str) -> Vec<StateId>,
        shapes: &mut Shapes,
    ) -> Result<Self, LoadError> {
        let guests = Guest::start_all(set, Side::Server)?;
        let (mut blocks, mut agenda, mut has_tended) = (Vec::new(), Agenda::default(), false);
        for (index, package) in set.packages().iter().enumerate() {
            for (part, block) in (0..).zip(&package.declared.blocks) {
                let api::CellSupport { ticks, usable, .. } = block.support();
                let (steers, bridges) = (block.spec.motion, block.spec.bridge);
                has_tended |= block.abilities().tended;
                for name in &block.states {
                    let unknown = || LoadError::UnknownBlock(package.name().into(), name.clone());
                    let state = registry.state(name).ok_or_else(unknown)?.0 as usize;
                    blocks.resize(blocks.len().max(state + 1), None);
                    blocks[state] =
                        Some(Roles { part: (index, part), ticks, usable, steers, bridges });
                }
            }
            agenda
                .lives
                .extend(package.declared.manifest.lifecycle.then(|| (index, VecDeque::new())));
        }
        if !agenda.lives.is_empty() {
            // The server keeps events from now on.
            server.take_lives();
        }
        Ok(Self {
            set: set.clone(),
            insides: InsideParts::register(&guests, states_of, shapes)?,
            rails: RailParts::of(set),
            soundings: guests.iter().map(|_| Mutex::default()).collect(),
            agenda: Mutex::new(agenda),
            guests,
            blocks,
            has_tended,
            ..Self::default()
        })
    }

    /// Whether there are no mods.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.guests.is_empty()
    }

    /// The mods' inside shapes, to lend to a sweep.
    #[inline]
    pub fn shapes<'a>(&'a self, registry: &'a dyn Registry) -> impl Providers + 'a {
        self.insides.lend(&self.guests, registry)
    }

    /// The [rules](crate::Package::rules) that each provider follows. Only a client with the same
    /// can predict its blocks.
    pub fn shape_rules(&self) -> Vec<(ProviderId, Key)> {
        self.insides.rules(&self.guests)
    }

    /// What callbacks have left for the game to do, in order.
    pub fn take_effects(&self) -> Vec<Effect> {
        mem::take(&mut *locked(&self.effects))
    }

    /// The lines that have been logged since the last call, mod by mod.
    pub fn take_log(&self) -> Vec<LogLine> {
        self.guests.iter().flat_map(Guest::take_log).collect()
    }

    /// How each mod is doing.
    pub fn standings(&self) -> Vec<Standing> {
        self.guests.iter().map(Guest::standing).collect()
    }

    #[inline]
    fn roles(&self, state: StateId) -> Option<Roles> {
        *self.blocks.get(state.0 as usize)?
    }
}
