//! A player's half.

mod aiming;
mod carts;
mod mods;
mod prediction;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use keel_adapters::Stack;
use keel_mod_host::ClientMods;
use keel_model::Uuid;
use keel_server::{Controls, Course, inside::HostSide};
use keel_tracking::{self as tracking, SeenRecord};
use keel_voxel::{BlockPos, ChunkPos, Key, StateId};

use super::{
    Answer, CartSeat, ClientOptions, Figure, Look, NetError, Request, RequestId, SeenCart, Stance,
    error::require,
    wire::{self, Call, CartSketch, Sketch, Update},
};
use crate::{Catalog, Inside};
use prediction::Prediction;
use world::World;

/// A player's copy of the world around it. It takes and returns messages as bytes, and writes
/// nothing that counts. To reconnect, make another.
pub struct Client {
    inside: Inside,
    mods: ClientMods,
    /// What its mods have for the screen.
    mod_lines: Vec<String>,
    uuid: Uuid,
    name: String,
    world: World,
    prediction: Prediction,
    /// States whose inside shapes only the server knows.
    deferred: BTreeSet<StateId>,
    figures: BTreeMap<Uuid, Figure>,
    carts: BTreeMap<Uuid, SeenCart>,
    inventory: Vec<Option<Stack>>,
    menu: Option<Vec<Option<Stack>>>,
    requests: u64,
    silent_ticks: u64,
    timeout_ticks: u64,
    ending: Option<NetError>,
}

/// A change to what a [`Client`] holds. What it names may have changed again by the time that it
/// is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The server has let the player in.
    Joined,
    /// The player is now in this dimension. All terrain is gone.
    Dimension(Key),
    /// A chunk has arrived, in place of any earlier copy.
    Chunk(ChunkPos),
    /// A chunk is out of view.
    ChunkLeft(ChunkPos),
    /// These blocks of the terrain have changed.
    Blocks(Vec<BlockPos>),
    /// Something has happened to a carrier, a [figure](Client::figures) or a
    /// [cart](Client::carts). It is never a post.
    Tracking(tracking::Event),
    /// The server has moved the player this many blocks from where it was predicted, on its deck
    /// if it kept that. Getting into a cart and out of one each give one.
    Corrected(f64),
    /// The [inventory](Client::inventory) has changed.
    Inventory,
    /// The [menu](Client::menu) has opened, changed or closed.
    Menu,
    /// What came of a request.
    Answer(RequestId, Answer),
    /// Words for the player, such as why its carrier has stopped.
    Notice(String),
}

impl Client {
    /// A client that asks to join in its first [`tick`](Self::tick).
    pub fn new(options: ClientOptions) -> Result<Self, NetError> {
        let ClientOptions { name, secret, table, mods, terrain_bytes, timeout_ticks, .. } = options;
        if !wire::is_name(&name) {
            return Err(tracking::Error::BadSetting("name").into());
        }
        let (mut config, uuid) = (options.tracking, secret.player());
        config.features.insert(wire::feature());
        config.features.extend(mods.packages().iter().map(|package| package.rules()));
        let mut carriers = tracking::Client::new(config)?;
        carriers.post(&wire::encode(&Call::Hello { name: name.clone(), secret }))?;
        let mut world = World::new(carriers, table, mods.clone(), terrain_bytes);
        let mut inside = Inside::new(&world.catalog, HostSide::Client);
        Ok(Self {
            mods: mods::start(&mods, &mut world, &mut inside)?,
            mod_lines: Vec::new(),
            inside,
            uuid,
            name,
            world,
            prediction: Prediction::default(),
            deferred: BTreeSet::new(),
            figures: BTreeMap::new(),
            carts: BTreeMap::new(),
            inventory: Vec::new(),
            menu: None,
            requests: 0,
            silent_ticks: 0,
            timeout_ticks,
            ending: None,
        })
    }

    /// Takes a message from the server, and tells what it changed. Any error ends the connection.
    pub fn receive(&mut self, message: &[u8]) -> Result<Vec<Event>, NetError> {
        self.check()?;
        self.silent_ticks = 0;
        let result = self.read(message);
        self.ending = result.as_ref().err().cloned();
        result
    }

    /// Predicts one tick of the player, if it [is ready](Self::is_ready), and gives the messages to
    /// send. Call it 20 times a second.
    pub fn tick(&mut self, controls: Controls) -> Result<Vec<Vec<u8>>, NetError> {
        self.silent_ticks += 1;
        if self.silent_ticks > self.timeout_ticks {
            self.ending.get_or_insert(NetError::TimedOut);
        }
        self.check()?;
        self.inside.next_tick();
        self.tick_mods();
        if let Some(stride) = self.stride(controls) {
            self.world.carriers.post(&wire::encode(&stride))?;
        }
        Ok(self.world.carriers.tick())
    }

    /// Asks for something in the next tick. An [`Event::Answer`] follows. An error here means that
    /// it is too large or too much waits, and ends nothing.
    pub fn request(&mut self, request: Request) -> Result<RequestId, NetError> {
        self.check()?;
        let id = RequestId(self.requests);
        let post = wire::encode(&Call::Request(id, request));
        if post.len() > Call::MAX_BYTES {
            Err(tracking::Error::TooLarge { found: post.len(), allowed: Call::MAX_BYTES })?;
        }
        Call::decode(&post).map_err(|_| tracking::Error::BadSetting("request"))?;
        self.world.carriers.post(&post)?;
        self.requests += 1;
        Ok(id)
    }

    fn check(&self) -> Result<(), NetError> {
        self.ending.clone().map_or(Ok(()), Err)
    }

    fn read(&mut self, message: &[u8]) -> Result<Vec<Event>, NetError> {
        let (heard, mut events) = (self.world.receive(message)?, Vec::new());
        let mut correction = None;
        for event in heard {
            match &event {
                tracking::Event::Post(post) => {
                    let mut post = &post[..];
                    while !post.is_empty() {
                        events.extend(self.apply(Update::take(&mut post)?, &mut correction)?);
                    }
                    continue;
                }
                tracking::Event::Joined(terms) => {
                    require(terms.features.contains(&wire::feature()), "it is no sandbox")?;
                }
                &tracking::Event::Record(uuid)
                    if let Some(it) = self.world.carriers.record(uuid) =>
                {
                    if it.kind == wire::ENTITY && uuid != self.uuid {
                        let figure = figure(it, self.figures.get(&uuid))?;
                        self.figures.insert(uuid, figure);
                    } else if it.kind == wire::CART {
                        self.carts
                            .insert(uuid, SeenCart::new(CartSketch::decode(&it.data)?, it.tick)?);
                    }
                }
                tracking::Event::RecordLeft(uuid) => {
                    _ = (self.figures.remove(uuid), self.carts.remove(uuid))
                }
                &tracking::Event::Left(uuid, exit) => {
                    self.prediction.forget(uuid, exit);
                    self.world.follow(&event);
                }
                other => self.world.follow(other),
            }
            events.push(Event::Tracking(event));
        }
        if correction.is_none() && self.is_ready() {
            correction = self.prediction.unrepeated.take().map(|course| (course, None));
        }
        events.extend(
            correction
                .and_then(|(course, seat)| self.reconcile(course, seat))
                .map(Event::Corrected),
        );
        self.follow_cart();
        Ok(events)
    }

    fn apply(
        &mut self,
        update: Update,
        correction: &mut Option<(Course, Option<CartSeat>)>,
    ) -> Result<Option<Event>, NetError> {
        Ok(Some(match update {
            Update::Tick => {
                self.prediction.server_ticked();
                return Ok(None);
            }
            Update::Course { strides, course, seat } => {
                *correction = Some((*course, seat));
                return self.prediction.corrected(strides).map(|()| None);
            }
            Update::Section { y, palette, runs } => {
                return self.world.add_section(y, &palette, &runs).map(|()| None);
            }
            Update::Welcome { deferred } => {
                self.deferred = deferred.iter().map(|name| self.world.state(name)).collect();
                Event::Joined
            }
            Update::Dimension { key, heights } => self.world.enter(key, heights.0..heights.1)?,
            Update::Chunk(pos) => self.world.add_chunk(pos)?,
            Update::Forget(pos) => self.world.forget(pos),
            Update::Blocks { state, positions } => self.world.set_blocks(&state, positions)?,
            Update::Inventory(slots) => {
                self.inventory = slots;
                Event::Inventory
            }
            Update::Menu(slots) => {
                self.menu = slots;
                Event::Menu
            }
            Update::Answer(id, answer) => Event::Answer(id, answer.map_err(printable)),
            Update::Notice(text) => Event::Notice(printable(text)),
            Update::Goodbye(reason) => return Err(NetError::Dismissed(printable(reason))),
        }))
    }

    /// Its player.
    pub fn uuid(&self) -> Uuid {
        self.uuid
    }

    /// Its blocks and items. States are numbered by this, and not as on the server.
    pub fn catalog(&self) -> &Catalog {
        &self.world.catalog
    }

    /// Its copies of the carriers, and the server's clock.
    pub fn tracking(&self) -> &tracking::Client {
        &self.world.carriers
    }

    /// The other entities in range.
    pub fn figures(&self) -> &BTreeMap<Uuid, Figure> {
        &self.figures
    }

    /// The player as it is predicted, one stride ago and now.
    pub fn own_figure(&self) -> Option<Figure> {
        let (look, tick) = (Look::Player(self.name.clone()), self.prediction.strides);
        let stance = self.prediction.stance()?;
        Some(Figure { look, stance, earlier: self.prediction.earlier.unwrap_or(stance), tick })
    }

    /// The player's slots. A stack's extra data is not sent.
    pub fn inventory(&self) -> &[Option<Stack>] {
        &self.inventory
    }

    /// The slots of the open menu.
    pub fn menu(&self) -> Option<&[Option<Stack>]> {
        self.menu.as_deref()
    }
}

fn figure(record: &SeenRecord, last: Option<&Figure>) -> Result<Figure, NetError> {
    let Sketch { look, feet, yaw } = Sketch::decode(&record.data)?;
    let feet = Sketch::point(feet);
    let stance = Stance { deck: record.carrier, feet, yaw_degrees: f32::from(yaw) * 360.0 / 256.0 };
    let earlier =
        last.map_or(stance, |it| if it.tick == record.tick { it.earlier } else { it.stance });
    Ok(Figure { look, stance, earlier, tick: record.tick })
}

/// A server's words may end up in a terminal.
fn printable(text: String) -> String {
    text.chars().filter(|it| !it.is_control()).take(1024).collect()
}
