//! The sandbox as the host of mods.

use std::{mem, sync::Arc};

use keel_mod_host::{Effect, ModHost, ServerMods, Terrain, Used};
use keel_model::Uuid;
use keel_server::{Actor, Target};
use keel_voxel::{BlockPos, Key, StateId};

use crate::{Error, Game, Sandbox};

/// Older ones are dropped, if nothing takes them.
const MOST_TIDINGS: usize = 1024;
/// In blocks a tick. Pushes add up, and a faster entity would outrun its terrain.
const MOST_SPEED: f64 = 8.0;

impl ModHost for Game {
    fn dimensions(&self) -> &[Key] {
        &self.keys
    }

    fn state(&self, text: &str) -> Option<StateId> {
        self.catalog.known_state(text)
    }

    fn actor(&self, id: Uuid) -> Option<(&Key, Actor)> {
        self.entity(id).map(|(dimension, entity)| (dimension, entity.actor))
    }

    fn tended_blocks(&mut self, dimension: &Key) -> Vec<BlockPos> {
        self.running_mut(dimension).map_or_default(|(dimension, catalog)| dimension.tended(catalog))
    }

    fn terrain(&self, dimension: &Key) -> Option<Terrain<'_>> {
        let source = self.running(dimension).ok()?;
        // Added states may be numbered anew in each run.
        Some(Terrain { source, facts: self.catalog(), registry: self.opening })
    }
}

impl Sandbox {
    /// The mods that it runs: their log, their standings and their commands.
    pub fn mods(&self) -> &Arc<ServerMods> {
        &self.game.mods
    }

    /// Runs a mod's command, named `mod:name`, and gives the lines of its answer.
    pub fn mod_command(&mut self, name: &str, words: &[&str]) -> Result<Vec<String>, Error> {
        let words = words.iter().map(|&word| word.into()).collect();
        let answer = self.game.mods.clone().command(&mut self.server, &mut self.game, name, words);
        self.apply_mod_effects();
        answer.map_err(Error::ModRefused)
    }

    /// What mods have told players since the last call, in order.
    pub fn take_tidings(&mut self) -> Vec<(Uuid, String)> {
        mem::take(&mut self.tidings)
    }

    pub(crate) fn start_mods(&mut self) -> Result<(), Error> {
        let set = self.game.catalog.mods.clone();
        self.register(&Vec::from_iter(set.states()))?;
        let (catalog, shapes) = (self.game.catalog(), &mut self.inside.shapes);
        let states_of = |block: &str| catalog.states_of(block);
        self.game.mods =
            Arc::new(ServerMods::new(&set, &mut self.server, catalog, &states_of, shapes)?);
        Ok(())
    }

    /// After the entities have moved.
    pub(crate) fn finish_mods_tick(&mut self) {
        let Self { server, game, inside, .. } = self;
        game.mods.clone().entities_inside(server, game, inside.contacts(), &inside.shapes);
        self.apply_mod_effects();
    }

    /// Tells whether it is a block that a mod makes usable.
    pub(crate) fn use_mod_block(&mut self, player: Uuid, target: Target) -> Result<bool, Error> {
        let used =
            self.game.mods.clone().use_block(&mut self.server, &mut self.game, player, &target);
        self.apply_mod_effects();
        match used {
            Used::Refused(reason) => Err(Error::ModRefused(reason)),
            _ => Ok(used == Used::Done),
        }
    }

    /// An effect on an entity that has gone meanwhile is dropped.
    fn apply_mod_effects(&mut self) {
        for effect in self.game.mods.take_effects() {
            match effect {
                Effect::Tell(player, text) => self.tidings.push((player, text)),
                Effect::Assembled(player, carrier) => _ = self.set_owner(player, carrier, true),
                Effect::Push(id, velocity) => {
                    _ = self.game.edit_entity(id, |entity| {
                        let pushed = entity.actor.walker.velocity + velocity;
                        entity.actor.walker.velocity = pushed.cap_magnitude(MOST_SPEED);
                        // A player's client must hear of it.
                        entity.is_led = false;
                    });
                }
            }
        }
        self.tidings.drain(..self.tidings.len().saturating_sub(MOST_TIDINGS));
    }
}
