//! Mods on a client. They read what the client has been sent, and change nothing.

mod calls;
#[cfg(feature = "draw")]
mod drawing;

use std::sync::Arc;

use keel_mod_api::{self as api, Side};
use keel_server::{
    Actor,
    adapters::StateName,
    inside::{Providers, Shapes},
    voxel::{Key, Registry, StateId},
};
use keel_terrain::Reader;
use keel_tracking::Replica;

use self::calls::ClientCalls;
use crate::{
    LoadError, LogLine, ModSet, Standing, Terrain, convert,
    guest::{Callback, Guest},
    log::one_line,
    shapes::InsideParts,
    terrain::new_reader,
};

/// What a client knows, as it lends it to its mods.
pub trait ClientWorld {
    /// Names its states.
    fn registry(&self) -> &dyn Registry;

    /// The carriers that it has.
    fn replicas(&self) -> Vec<&Replica>;

    /// The blocks that it has.
    fn terrain(&self) -> Terrain<'_>;
}

/// The client's own player.
#[derive(Clone, Copy, Debug)]
pub struct Viewer<'a> {
    /// Where it is.
    pub dimension: &'a Key,
    /// How it stands there.
    pub actor: &'a Actor,
}

/// The running mods of one client. The default has none.
#[derive(Default)]
pub struct ClientMods {
    guests: Arc<[Guest]>,
    insides: InsideParts,
    /// For each guest.
    readers: Vec<Reader>,
    /// Those that the player has been in, which a `LevelRef` indexes.
    dimensions: Vec<Key>,
}

impl ClientMods {
    /// Starts the mods, and registers their inside shapes in `shapes`. `states_of` gives all the
    /// states of the block with a name. `session` must differ from that of any other client whose
    /// terrain stamps a mod could compare with this one's.
    pub fn new(
        set: &ModSet,
        states_of: &dyn Fn(&str) -> Vec<StateId>,
        shapes: &mut Shapes,
        session: u64,
    ) -> Result<Self, LoadError> {
        let guests = Guest::start_all(set, Side::Client)?;
        Ok(Self {
            insides: InsideParts::register(&guests, states_of, shapes)?,
            readers: guests.iter().map(|_| new_reader(session)).collect(),
            guests: guests.into(),
            dimensions: Vec::new(),
        })
    }

    /// Renews each mod's fuel and runs its client Part. It gives the lines to show until the next
    /// tick. `shapes` is what the client predicts with.
    pub fn tick(
        &mut self,
        world: &dyn ClientWorld,
        viewer: Viewer,
        shapes: &Shapes,
    ) -> Vec<String> {
        if !self.dimensions.contains(viewer.dimension) {
            self.dimensions.push(viewer.dimension.clone());
        }
        let index = self.dimensions.iter().take_while(|&it| it != viewer.dimension).count() as u32;
        let player = convert::entity(api::LevelRef { index }, viewer.actor);
        self.insides.log_diagnostics(&self.guests, shapes);
        let mut lines = Vec::new();
        for (guest, reader) in self.guests.iter().zip(&mut self.readers) {
            guest.next_tick();
            if !guest.package.declared.manifest.client {
                continue;
            }
            world.terrain().sample(reader, index, viewer.actor.walker.feet.into());
            let calls =
                &mut ClientCalls { world, guest, reader, player, dimensions: &self.dimensions };
            match guest.call(Callback::ClientTick, calls, |it, calls| it.client_tick(calls, player))
            {
                Ok(Ok(line)) => lines.extend(line.map(|line| one_line(&line, 256))),
                Ok(Err(refusal)) => guest.note_error(Callback::ClientTick, &refusal),
                Err(_) => {}
            }
            reader.end_callback();
        }
        lines
    }

    /// The mods' inside shapes, to lend to a sweep.
    #[inline]
    pub fn shapes<'a>(&'a self, registry: &'a dyn Registry) -> impl Providers + 'a {
        self.insides.lend(&self.guests, registry)
    }

    /// The default state of each block that the mods add, for a player to choose from.
    pub fn blocks(&self) -> impl Iterator<Item = &str> {
        let blocks = self.guests.iter().flat_map(|guest| &guest.package.declared.blocks);
        blocks.filter_map(|block| block.complete(StateName::new(&block.name)))
    }

    /// The lines that have been logged since the last call, mod by mod.
    pub fn take_log(&self) -> Vec<LogLine> {
        self.guests.iter().flat_map(Guest::take_log).collect()
    }

    /// How each mod is doing.
    pub fn standings(&self) -> Vec<Standing> {
        self.guests.iter().map(Guest::standing).collect()
    }
}
