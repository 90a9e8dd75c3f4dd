//! The client's half.

mod event;
mod mirror;
mod replica;
mod tracked;

use std::collections::VecDeque;

use keel_model::Uuid;
use keel_voxel::StateId;

use crate::{
    ClientConfig, Error, Terms,
    channel::{Channel, Tolerance},
    config::{
        CLIENT_WINDOW, MAX_BYTES_PER_TICK, MAX_POST_TO_CLIENT, MAX_POST_TO_SERVER, MAX_WINDOW,
        check_size,
    },
    item::Item,
    snapshot::States,
    terms,
};
pub use event::Event;
use mirror::Mirror;
pub use mirror::SeenRecord;
pub use replica::Replica;

/// One connection's copy of the carriers and records in its range. To reconnect, make another.
pub struct Client {
    config: ClientConfig,
    channel: Channel,
    terms: Option<Terms>,
    has_ended: bool,
    mirror: Mirror,
    posts: VecDeque<Vec<u8>>,
    post_bytes: usize,
    ticks_until_refresh: u64,
}

impl Client {
    /// A client that asks to join in its first [`tick`](Self::tick).
    pub fn new(config: ClientConfig) -> Result<Self, Error> {
        config.check()?;
        // A post, and then a record or a cell, may each overshoot the budget.
        let frame = MAX_BYTES_PER_TICK + 2 * MAX_POST_TO_CLIENT + config.limits.cell_bytes;
        let message = config.message_sizes.to_client;
        let mut channel =
            Channel::new(CLIENT_WINDOW, Tolerance { message, window: MAX_WINDOW, frame });
        channel.send(terms::offer(&config));
        Ok(Self {
            config,
            channel,
            terms: None,
            has_ended: false,
            mirror: Mirror::default(),
            posts: VecDeque::new(),
            post_bytes: 0,
            ticks_until_refresh: 0,
        })
    }

    /// Takes a message from the server, and tells what it changed. All that the server sent in
    /// one tick is applied by one call. `states` turns a canonical name into one of the client's
    /// own states, and may answer with a stand-in.
    pub fn receive(
        &mut self,
        message: &[u8],
        mut states: impl FnMut(&str) -> Option<StateId>,
    ) -> Result<Vec<Event>, Error> {
        if self.has_ended {
            return Err(Error::Ended);
        }
        let result = self.read(message, &mut states);
        if let Err(Error::Protocol(_) | Error::Refused(_)) = result {
            (self.has_ended, self.mirror) = (true, Mirror::default());
        }
        result
    }

    fn read(&mut self, message: &[u8], states: States) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        for frame in self.channel.receive(message)? {
            if self.terms.is_some() {
                self.mirror.apply(&frame, &self.config, states, &mut events)?;
                continue;
            }
            let terms = terms::read_answer(&frame, &self.config)??;
            self.channel.max_message_out = terms.message_sizes.to_server;
            self.channel.max_message_in = terms.message_sizes.to_client;
            events.push(Event::Joined(self.terms.insert(terms).clone()));
        }
        Ok(events)
    }

    /// The messages to send, in order. Call it once per game tick.
    pub fn tick(&mut self) -> Vec<Vec<u8>> {
        if self.has_ended {
            return Vec::new();
        }
        self.channel.begin_tick(2 * MAX_POST_TO_SERVER);
        self.ticks_until_refresh = self.ticks_until_refresh.saturating_sub(1);
        let room = if self.terms.is_some() { self.channel.room() } else { 0 };
        let mut frame = Vec::new();
        while self.ticks_until_refresh == 0
            && frame.len() < room
            && let Some(slot) = self.mirror.wanted.pop_first()
        {
            Item::Refresh.put(slot, &mut frame);
        }
        if !frame.is_empty() {
            self.ticks_until_refresh = self.config.refresh_ticks;
        }
        while frame.len() < room
            && let Some(post) = self.posts.pop_front()
        {
            self.post_bytes -= post.len();
            frame.extend(post);
        }
        if !frame.is_empty() {
            self.channel.send(frame);
        }
        self.channel.end_tick()
    }

    /// Sends the server up to 32 KiB of the host's own, such as a move. Posts arrive once and in
    /// order, after the client has joined.
    pub fn post(&mut self, data: &[u8]) -> Result<(), Error> {
        check_size(data.len(), MAX_POST_TO_SERVER)?;
        if self.has_ended {
            return Err(Error::Ended);
        }
        if self.post_bytes >= CLIENT_WINDOW {
            return Err(Error::Backlogged);
        }
        let post = Item::Post(data).encode(0);
        self.post_bytes += post.len();
        self.posts.push_back(post);
        Ok(())
    }

    /// What was agreed, once it has joined.
    pub fn terms(&self) -> Option<&Terms> {
        self.terms.as_ref()
    }

    /// Whether it has joined, wants no snapshot, and has had all that it sent acknowledged.
    pub fn is_idle(&self) -> bool {
        let has_nothing_to_say = self.posts.is_empty() && self.mirror.wanted.is_empty();
        self.terms.is_some() && has_nothing_to_say && self.channel.is_idle()
    }

    /// The tracker's tick in which it last had anything for this client.
    pub fn server_tick(&self) -> u64 {
        self.mirror.tick
    }

    /// A carrier whose snapshot has validated.
    pub fn carrier(&self, uuid: Uuid) -> Option<&Replica> {
        self.mirror.carrier(uuid)?.replica.as_ref()
    }

    /// Every such carrier, in UUID order.
    pub fn carriers(&self) -> impl Iterator<Item = &Replica> {
        self.mirror.carrier_slots.keys().filter_map(|&uuid| self.carrier(uuid))
    }

    /// Whether a carrier is in range, and its first snapshot is still on its way.
    pub fn is_arriving(&self, uuid: Uuid) -> bool {
        self.mirror.carrier(uuid).is_some_and(|it| it.replica.is_none() && !it.is_given_up)
    }

    /// The latest value of a record.
    pub fn record(&self, uuid: Uuid) -> Option<&SeenRecord> {
        self.mirror.record(uuid)
    }

    /// Every record, in UUID order.
    pub fn records(&self) -> impl Iterator<Item = &SeenRecord> {
        self.mirror.record_slots.keys().filter_map(|&uuid| self.record(uuid))
    }

    /// What counts against [`ClientConfig::memory_bytes`].
    pub fn memory_bytes(&self) -> usize {
        self.mirror.weight
    }
}
