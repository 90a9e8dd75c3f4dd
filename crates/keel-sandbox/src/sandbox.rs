use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use keel_adapters::Fault;
use keel_server::{Server, TickReport, inside::HostSide};
use keel_store::{Disk, Holder, Store, Writer};
use keel_voxel::{Key, Registry, StateId};

use crate::{Catalog, Error, Game, Inside, Options, saves::Saves};

/// A running world. Call the server as `sandbox.server.assemble(&mut sandbox.game, ..)`.
///
/// Dropping it without [`close`](Self::close) is as safe as a crash, and as forgetful.
pub struct Sandbox {
    /// First, so that its thread ends while the store still holds the folder's lock.
    pub(crate) saves: Saves,
    /// Keel.
    pub server: Server,
    /// Keel's host.
    pub game: Game,
    /// What blocks do to the entities inside them.
    pub inside: Inside,
    pub(crate) view_chunks: u8,
    /// What mods have told players, until the end of the next tick.
    pub(crate) tidings: Vec<(keel_model::Uuid, String)>,
    autosave_ticks: u64,
    ticks: u64,
    keel_time: Duration,
    faults: Vec<Fault>,
}

impl Sandbox {
    /// Opens the world on `disk`, or creates one. It loads no chunk.
    pub fn open(disk: Arc<dyn Disk>, options: Options) -> Result<Self, Error> {
        options.dimensions.iter().try_for_each(|(key, dimension)| dimension.check(key))?;
        let writer = if options.threads { Writer::Thread } else { Writer::Caller };
        let must_exist = Saves::exist(&*disk)?;
        let store = Store::open(disk.clone(), keel_store::Options { writer, must_exist })?;
        let mut catalog = Catalog::new(&options);
        let saves = Saves::open(disk, &options, &store, &mut catalog)?;
        let game = Game::new(&options, catalog, store.opening());
        let server = Server::new(store, options.server, game.catalog())?;
        let inside = Inside::new(game.catalog(), HostSide::Server);
        let Options { view_chunks, autosave_ticks, .. } = options;
        let (ticks, keel_time, faults) = Default::default();
        let mut sandbox = Self {
            saves,
            server,
            game,
            inside,
            view_chunks,
            tidings: Vec::new(),
            autosave_ticks,
            ticks,
            keel_time,
            faults,
        };
        if !must_exist {
            sandbox.save_world_file()?;
        }
        sandbox.open_rails();
        sandbox.start_mods()?;
        sandbox.read_all_entities()?;
        Ok(sandbox)
    }

    /// Runs one tick: Keel's, the entities', then the arrival and departure of chunks, the world's machines, and
    /// the saves that are due.
    ///
    /// While a savepoint is open it does nothing. After any other error the whole tick has run,
    /// and the game can go on.
    pub fn tick(&mut self) -> Result<TickReport, Error> {
        let mods = self.game.mods.clone();
        mods.before_tick(&mut self.server, &mut self.game);
        let began = Instant::now();
        let report = self.server.tick(&mut self.game)?;
        self.keel_time = began.elapsed();
        mods.after_tick(&mut self.server, &mut self.game, &report);
        self.ticks += 1;
        self.faults.clear();
        self.inside.next_tick();
        let rolling = self.tick_rails();
        let running = self.game.dimensions.iter().filter(|(_, it)| !it.parked && it.has_entities());
        let running = Vec::from_iter(running.map(|(key, _)| key.clone()));
        let moving = running.iter().map(|key| self.tick_entities(key)).fold(Ok(()), Result::and);
        self.finish_mods_tick();
        self.follow_players();
        let unsettled = self.game.dimensions.iter().filter(|(_, it)| !it.claims.pending.is_empty());
        let unsettled = Vec::from_iter(unsettled.map(|(key, _)| key.clone()));
        let loading =
            unsettled.iter().map(|key| self.follow_all_claims(key)).fold(Ok(()), Result::and);
        for (key, dimension) in &mut self.game.dimensions {
            for ends in dimension.tick(&self.game.catalog, &mut self.faults) {
                let ends = ends.map(|pos| Holder::Chunk { dimension: Key::clone(key), pos });
                self.game.protocol.report(self.server.store_mut(), ends);
            }
        }
        self.server.follow_blocks(&mut self.game);
        let saving = self.advance_saves(self.ticks.is_multiple_of(self.autosave_ticks));
        rolling.and(moving).and(loading).and(saving).map(|()| report)
    }

    /// Makes the whole world durable, and waits for that.
    pub fn save(&mut self) -> Result<(), Error> {
        self.server.save(&mut self.game)?;
        self.save_all_files()?;
        // This commit only drops the images that the files have caught up with.
        Ok(self.server.save(&mut self.game)?)
    }

    /// Saves and ends the game. To be able to try again after an error, [`save`](Self::save) first.
    pub fn close(mut self) -> Result<(), Error> {
        self.save()
    }

    /// How many ticks have run since it was opened.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// How much of the last tick's time was spent in [`Server::tick`].
    pub fn keel_time(&self) -> Duration {
        self.keel_time
    }

    /// The machines of the world that failed in the last tick.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// New states are durable before they are given out, as no carrier could load without them.
    pub(crate) fn register(&mut self, texts: &[impl AsRef<str>]) -> Result<Vec<StateId>, Error> {
        let mods = self.game.catalog.mods.clone();
        let mut state = |text: &str| match self.game.catalog.table().state(text) {
            Some(state) if self.game.catalog.keeps(state) => Ok(state),
            _ => Arc::make_mut(&mut self.game.catalog).register(text),
        };
        let texts = texts.iter().map(AsRef::as_ref).map(|text| mods.complete(text).unwrap_or(text));
        let states = texts.map(&mut state).collect::<Result<_, _>>()?;
        if self.game.catalog.added().len() > self.saves.durable_states {
            let table = self.game.catalog.table();
            self.game.dimensions.values_mut().for_each(|it| it.table.clone_from(table));
            self.save_world_file()?;
        }
        Ok(states)
    }
}
