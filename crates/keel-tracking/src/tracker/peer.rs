//! What the server keeps for one client.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    mem,
};

use keel_model::Bytes;

use super::{Backlog, ClientId, Heard, Viewpoint, subject::Subject};
use crate::{
    Config, Error, Exit, Malformed,
    channel::{Channel, Tolerance},
    config::{CLIENT_WINDOW, MAX_POST_TO_SERVER},
    item::{Item, Slot},
    snapshot::Snapshot,
    terms,
    wire::Wire,
};

/// What a queued item counts beyond its bytes.
const QUEUED_WEIGHT: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Greeting,
    Joined,
    /// It is still being told why.
    Refused,
    Broken,
}

pub(super) struct Peer {
    pub id: ClientId,
    pub stage: Stage,
    pub channel: Channel,
    pub budget: usize,
    /// The tick of its latest frame.
    pub framed_at: u64,
    viewpoint: Option<Viewpoint>,
    pub surveyed_from: Option<Viewpoint>,
    needs_survey: bool,
    pub views: BTreeSet<Slot>,
    /// The views that cannot use the next shared update.
    pub lags: BTreeMap<Slot, Lag>,
    /// The views with an update in this tick, and the size of those updates.
    pub due: Vec<Slot>,
    pub due_bytes: usize,
    /// Posts, entries and exits, which keep their order.
    queue: VecDeque<Vec<u8>>,
    pub queued_bytes: usize,
    pub dequeued: u64,
    pub refresh_requests: BTreeSet<Slot>,
    pub refreshed_at: Option<u64>,
}

/// What a client is owed of one subject. Its size does not grow with the wait.
#[derive(Default)]
pub(super) struct Lag {
    /// Nothing is sent until this many queued items have been, its introduction among them.
    pub held_until: u64,
    pub waiting_since: u64,
    /// The tick of the pose that it was last sent, if that is known.
    pub pose_tick: Option<u64>,
    /// How many edits it has had, or `None` if it needs a snapshot.
    pub edits: Option<u64>,
    /// It has an earlier snapshot, which it shows meanwhile.
    pub is_shown: bool,
    /// With `packed` cut down to what is still to be sent.
    pub download: Option<Snapshot>,
}

impl Peer {
    pub fn new(id: ClientId, config: &Config) -> Self {
        let message = config.message_sizes.to_server;
        let incoming = Tolerance { message, window: CLIENT_WINDOW, frame: 4 * MAX_POST_TO_SERVER };
        Self {
            id,
            stage: Stage::Greeting,
            channel: Channel::new(config.window_bytes, incoming),
            budget: config.bytes_per_tick,
            framed_at: 0,
            viewpoint: None,
            surveyed_from: None,
            needs_survey: false,
            views: BTreeSet::new(),
            lags: BTreeMap::new(),
            due: Vec::new(),
            due_bytes: 0,
            queue: VecDeque::new(),
            queued_bytes: 0,
            dequeued: 0,
            refresh_requests: BTreeSet::new(),
            refreshed_at: None,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::Refused | Stage::Broken)
    }

    pub fn backlog(&self) -> Backlog {
        Backlog {
            queued_bytes: self.queued_bytes,
            unacknowledged_bytes: self.channel.unacknowledged_weight,
            subjects: self.lags.len() + self.refresh_requests.len(),
            stalled_ticks: self.channel.stalled_ticks,
        }
    }

    pub fn receive(&mut self, message: &[u8], config: &Config) -> Result<Vec<Heard>, Error> {
        if self.stage == Stage::Broken {
            return Err(Error::Ended);
        }
        let mut heard = Vec::new();
        let result = self.channel.receive(message).and_then(|frames| {
            frames.iter().try_for_each(|frame| self.read(frame, config, &mut heard))
        });
        if let Err(Error::Protocol(_)) = result {
            self.stage = Stage::Broken;
        }
        result.map(|()| heard)
    }

    fn read(&mut self, mut frame: &[u8], config: &Config, heard: &mut Vec<Heard>) -> Fallible {
        match self.stage {
            Stage::Greeting => {
                let (answer, mut reply) = (terms::answer(frame, config)?, Vec::new());
                answer.put(&mut reply);
                self.channel.send(reply);
                self.stage = if answer.is_ok() { Stage::Joined } else { Stage::Refused };
                let terms = answer?;
                self.channel.max_message_out = terms.message_sizes.to_client;
                self.channel.max_message_in = terms.message_sizes.to_server;
                heard.push(Heard::Joined(terms));
            }
            Stage::Joined => {
                while !frame.is_empty() {
                    match Item::take(&mut frame)? {
                        (_, Item::Post(data)) if data.len() <= MAX_POST_TO_SERVER => {
                            heard.push(Heard::Post(Bytes::copy_from_slice(data)));
                        }
                        (slot, Item::Refresh) => {
                            self.refresh_requests.extend(self.views.get(&slot));
                        }
                        _ => return Err(Malformed::Invalid("item from a client").into()),
                    }
                }
            }
            Stage::Refused | Stage::Broken => return Err(Error::Ended),
        }
        Ok(())
    }

    pub fn look_from(&mut self, viewpoint: Option<Viewpoint>) {
        let both = viewpoint.as_ref().zip(self.surveyed_from.as_ref());
        self.needs_survey |= both.is_none_or(|(new, old)| !new.resembles(old));
        self.viewpoint = viewpoint;
    }

    /// Whether all around it must be looked at again in this tick.
    pub fn start_survey(&mut self, config: &Config) -> bool {
        let is_ready = self.stage == Stage::Joined && !self.is_swamped(config);
        let starts = is_ready && mem::take(&mut self.needs_survey);
        if starts {
            self.surveyed_from = self.viewpoint.clone();
        }
        starts
    }

    /// Orders subjects from near to far.
    pub fn distance(&self, subject: &Subject) -> u64 {
        let squared = |at: &Viewpoint| subject.place.distance_squared(at.position) as u64;
        self.viewpoint.as_ref().map_or(0, squared)
    }

    /// Starts a view, or puts that off while the queue is too long.
    pub fn enter(&mut self, slot: Slot, subject: &Subject, config: &Config, now: u64) -> bool {
        if self.is_swamped(config) {
            self.needs_survey = true;
            return false;
        }
        self.enqueue(subject.introduction(slot));
        self.views.insert(slot);
        self.hold(slot, now).edits = subject.feed().is_none().then_some(0);
        true
    }

    /// Sends nothing about a subject until all that is now queued has been sent.
    pub fn hold(&mut self, slot: Slot, now: u64) -> &mut Lag {
        let fresh = Lag { waiting_since: now, edits: Some(0), ..Lag::default() };
        let lag = self.lags.entry(slot).or_insert(fresh);
        lag.held_until = self.dequeued + self.queue.len() as u64;
        lag
    }

    pub fn leave(&mut self, slot: Slot, exit: Exit) {
        self.views.remove(&slot);
        self.lags.remove(&slot);
        self.refresh_requests.remove(&slot);
        self.enqueue(Item::Exit(exit).encode(slot));
    }

    pub fn enqueue(&mut self, item: Vec<u8>) {
        self.queued_bytes += item.len() + QUEUED_WEIGHT;
        self.queue.push_back(item);
    }

    /// `takes` is given the sizes of the frame and of the next item.
    pub fn drain_queue(&mut self, frame: &mut Vec<u8>, takes: impl Fn(usize, usize) -> bool) {
        while let Some(item) = self.queue.pop_front_if(|item| takes(frame.len(), item.len())) {
            self.queued_bytes -= item.len() + QUEUED_WEIGHT;
            self.dequeued += 1;
            frame.extend(item);
        }
    }

    fn is_swamped(&self, config: &Config) -> bool {
        self.queued_bytes / 2 >= config.queue_bytes
    }
}

type Fallible = Result<(), Error>;
