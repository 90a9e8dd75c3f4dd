//! One player's game: from keys to requests, and from the server's events to a view.

mod actions;
mod carts;
mod eye;
mod figures;
mod helm;
mod hud;
mod input;
mod menu;
mod mods;
mod rolling_stock;

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use actions::{Hand, Wish};
use eye::Eye;
use helm::Wheel;
use hud::Hud;
pub use input::Input;
use input::Keys;
use keel_draw::{assets::Assets, tracking};
use keel_model::{Uuid, Vec3};
use keel_sandbox::net::{Client, Connection, Event, RequestId, SeenCart, Spot, TICK};
use keel_server::Selection;
use keel_voxel::{BlockPos, ChunkPos, SectionPos};
pub use mods::Log;
use mods::Mods;

use crate::{
    Error,
    view::{View, blocks},
};

/// Time beyond this is lost in a stall, as the server would not let the player make up for it.
const MOST_ELAPSED: Duration = Duration::from_millis(500);
/// Carriers are drawn this far behind the server, so that a late pose makes no stutter.
const DELAY_TICKS: f64 = 2.0;

/// Moves a player's feet to a point, or says why not.
pub type Teleport = Box<dyn FnMut(Uuid, Vec3) -> Result<(), String>>;

/// How a [`Session`] starts.
pub struct Settings {
    /// The resource packs.
    pub assets: Assets,
    /// How far it shows the world. The server decides how much it sends.
    pub radius_chunks: u8,
    /// Two corners that are marked for assembly.
    pub corners: Option<[BlockPos; 2]>,
    /// If the player hosts the world, this lets it land where its free camera is.
    pub teleport: Option<Teleport>,
    /// Hears what the player's mods log, and which of their drawings are refused.
    pub log: Log,
    /// Set it from anywhere, such as a signal's handler, to have the player quit.
    pub must_quit: Arc<AtomicBool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            assets: Assets::default(),
            radius_chunks: 8,
            corners: None,
            teleport: None,
            log: Box::new(|_| {}),
            must_quit: Arc::default(),
        }
    }
}

/// A player at the controls. It knows nothing of windows, GPUs or clocks.
pub struct Session {
    client: Client,
    connection: Connection,
    pub(crate) view: View,
    pub(crate) radius_chunks: u8,
    teleport: Option<Teleport>,
    mods: Mods,
    must_quit: Arc<AtomicBool>,
    keys: Keys,
    eye: Eye,
    hand: Hand,
    wheel: Option<Wheel>,
    hud: Hud,
    /// At most one of the two is in the crosshair.
    aim: Option<Spot>,
    aimed_cart: Option<Uuid>,
    /// As the view last had them.
    carts: BTreeMap<Uuid, SeenCart>,
    wishes: BTreeMap<RequestId, Wish>,
    /// The sections that each chunk in the view can fill.
    chunks: BTreeMap<ChunkPos, std::ops::Range<i32>>,
    since_tick: Duration,
    /// What is drawn, in the server's ticks.
    pub(crate) time: f64,
}

impl Session {
    /// Starts to join over `connection`.
    pub fn new(client: Client, connection: Connection, settings: Settings) -> Result<Self, Error> {
        let Settings { assets, radius_chunks, corners, teleport, log, must_quit } = settings;
        let table = client.catalog().table();
        let mut view = View::new(assets, table.clone(), radius_chunks)?;
        Ok(Self {
            mods: Mods::start(&client, &mut view, log),
            must_quit,
            view,
            hand: Hand::new(table, corners),
            client,
            connection,
            radius_chunks,
            teleport,
            keys: Keys::default(),
            eye: Eye::default(),
            wheel: None,
            hud: Hud::default(),
            aim: None,
            aimed_cart: None,
            carts: BTreeMap::new(),
            wishes: BTreeMap::new(),
            chunks: BTreeMap::new(),
            since_tick: Duration::ZERO,
            time: 0.0,
        })
    }

    /// Its copy of the world.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Lets time pass: runs the ticks that are due, and moves all that is drawn to between two of
    /// them. An error means that the connection has ended.
    pub fn advance(&mut self, elapsed: Duration) -> Result<(), Error> {
        let elapsed = elapsed.min(MOST_ELAPSED);
        self.turn_by_keys(elapsed);
        self.since_tick += elapsed;
        while let Some(rest) = self.since_tick.checked_sub(TICK) {
            self.since_tick = rest;
            self.tick()?;
        }
        let share = self.since_tick.div_duration_f64(TICK);
        let ticks = elapsed.div_duration_f64(TICK);
        let due = self.client.tracking().server_tick() as f64 + share - DELAY_TICKS;
        let lag = due - (self.time + ticks);
        self.time += ticks + lag * if lag.abs() > 5.0 { 1.0 } else { (0.1 * ticks).min(1.0) };

        self.place_eye(share, elapsed);
        self.place_figures(share);
        self.view.work(self.eye.position);
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.hold_helm();
        let controls = self.controls();
        self.keys.forget_taps();
        let events = self.client.exchange(&mut self.connection, controls)?;
        // The server may have named new states. A table shares its vanilla part.
        self.view.table = self.client.catalog().table().clone();
        events.into_iter().for_each(|event| self.follow(event));
        self.hud.tick();
        self.hear_mods();
        for problem in self.view.scene.assets_mut().take_problems() {
            self.hud.warn(problem.to_string());
        }
        Ok(())
    }

    fn follow(&mut self, event: Event) {
        match event {
            Event::Dimension(_) => {
                Vec::from_iter(self.chunks.keys().copied())
                    .into_iter()
                    .for_each(|it| self.hide(it));
            }
            Event::Chunk(chunk) => self.show(chunk),
            Event::ChunkLeft(chunk) => self.hide(chunk),
            Event::Blocks(positions) => {
                let block = |pos| Some((pos, self.client.block(pos).ok()?));
                self.view.set_terrain(&Vec::from_iter(positions.into_iter().filter_map(block)));
            }
            Event::Tracking(event) => {
                self.view.scene.follow(self.client.tracking(), &event, &blocks(&self.view.table));
                match event {
                    tracking::Event::Record(uuid) => {
                        self.dress(uuid);
                        self.show_cart(uuid);
                    }
                    // A record that shares a carrier's UUID must not take the carrier away.
                    tracking::Event::RecordLeft(uuid)
                        if self.client.tracking().carrier(uuid).is_none() =>
                    {
                        self.view.scene.remove(uuid);
                        self.carts.remove(&uuid);
                    }
                    tracking::Event::Left(uuid, _) => {
                        self.wheel.take_if(|wheel| wheel.carrier.uuid == uuid);
                    }
                    tracking::Event::Faulty(_, fault) => {
                        self.hud.warn(format!("A ship cannot be shown: {fault}"));
                    }
                    _ => {}
                }
            }
            Event::Answer(id, answer) if let Some(wish) = self.wishes.remove(&id) => {
                self.hear(wish, answer);
            }
            Event::Notice(text) => self.hud.warn(text),
            _ => {}
        }
    }

    fn show(&mut self, chunk: ChunkPos) {
        self.hide(chunk);
        let (heights, mut cells) = (self.client.heights(), Vec::new());
        let sections = heights.start >> 4..(heights.end + 15) >> 4;
        for section in sections.clone().map(|y| SectionPos::new(chunk.x, y, chunk.z)) {
            self.client.for_each_block(section, |pos, state| cells.push((pos, Some(state))));
        }
        self.view.set_terrain(&cells);
        self.chunks.insert(chunk, sections);
    }

    fn hide(&mut self, chunk: ChunkPos) {
        if let Some(sections) = self.chunks.remove(&chunk) {
            self.view.remove_chunk(chunk, sections);
        }
    }

    /// The marked box, or else all that is joined to the block in the crosshair.
    fn selection(&self) -> Option<Selection> {
        match (&self.hand.corners[..], self.aim) {
            (&[first, second], _) => Some(Selection::Box(first, second)),
            (_, Some(Spot::Block(from, ..))) => Some(Selection::Flood { from, diagonals: true }),
            _ => None,
        }
    }
}
