//! Delivers frames whole, once and in order, over messages that may be lost, repeated or
//! reordered. A part is repeated only on request, so a reliable transport carries each once.

mod inbox;
mod message;

use std::{
    collections::{BTreeSet, VecDeque},
    mem,
};

use keel_model::Bytes;

use crate::{Error, MessageSizes, config::check_size, wire::valid};
use inbox::Inbox;
use message::{Kind, Message, OVERHEAD};

/// What a part counts against the window beyond its body, so that tiny ones are bounded too.
const PART_WEIGHT: usize = 64;
/// How long an acknowledgement waits for a part to ride on.
const ACKNOWLEDGE_TICKS: u64 = 3;
/// How long a missing part may be merely late.
const LATE_TICKS: u64 = 2;
/// The time between probes, and between requests for the same part.
const RETRY_TICKS: u64 = 8;

pub(crate) struct Channel {
    pub max_message_out: usize,
    pub max_message_in: usize,
    /// Ticks since the peer last acknowledged anything, while it has had something to.
    pub stalled_ticks: u64,
    pub unacknowledged_weight: usize,
    window: usize,
    /// What has not been cut into parts yet.
    frame: Bytes,
    unacknowledged: VecDeque<(Kind, Bytes)>,
    first_unacknowledged: u64,
    wanted_again: BTreeSet<u64>,
    inbox: Inbox,
    /// How long the peer has waited for an acknowledgement, if it waits.
    owed_ticks: Option<u64>,
    gap_ticks: u64,
    quiet_ticks: u64,
    /// What may still be sent in this tick.
    allowance: usize,
    outgoing: Vec<Vec<u8>>,
}

/// What one end may send, or what it tolerates of the other.
pub(crate) struct Tolerance {
    pub message: usize,
    pub window: usize,
    pub frame: usize,
}

impl Channel {
    /// Until sizes are agreed, it sends what any peer accepts.
    pub fn new(window: usize, incoming: Tolerance) -> Self {
        Self {
            max_message_out: *MessageSizes::RANGE.start(),
            max_message_in: incoming.message,
            stalled_ticks: 0,
            unacknowledged_weight: 0,
            window,
            frame: Bytes::new(),
            unacknowledged: VecDeque::new(),
            first_unacknowledged: 0,
            wanted_again: BTreeSet::new(),
            inbox: Inbox::new(incoming.window, incoming.frame),
            owed_ticks: None,
            gap_ticks: 0,
            quiet_ticks: 0,
            allowance: 0,
            outgoing: Vec::new(),
        }
    }

    /// The frames that this message completes.
    pub fn receive(&mut self, bytes: &[u8]) -> Result<Vec<Vec<u8>>, Error> {
        check_size(bytes.len(), self.max_message_in)?;
        let Message { kind, number, acknowledged, body } = Message::decode(bytes)?;
        if let Some(acknowledged) = acknowledged {
            valid(acknowledged <= self.next_number(), "acknowledgement")?;
            self.forget_before(acknowledged);
        }
        if kind != Kind::Status {
            self.owed_ticks.get_or_insert(0);
        }
        if let Kind::Part | Kind::LastPart = kind {
            return Ok(self.inbox.accept(number, body, kind == Kind::LastPart)?);
        }
        self.inbox.announce(number)?;
        if let Some(base) = acknowledged {
            let end = self.next_number().min(base + 8 * body.len() as u64);
            let is_wanted = |bit: u64| body[bit as usize / 8] >> (bit % 8) & 1 > 0;
            let numbers = self.first_unacknowledged..end;
            self.wanted_again.extend(numbers.filter(|number| is_wanted(number - base)));
        }
        Ok(Vec::new())
    }

    /// Starts a tick with what is owed from earlier ones.
    pub fn begin_tick(&mut self, budget: usize) {
        let is_waiting = !self.unacknowledged.is_empty();
        self.allowance = budget;
        self.stalled_ticks = if is_waiting { self.stalled_ticks + 1 } else { 0 };
        self.quiet_ticks = if is_waiting { self.quiet_ticks + 1 } else { 0 };
        self.gap_ticks = if self.inbox.has_gap() { self.gap_ticks + 1 } else { 0 };
        self.owed_ticks = self.owed_ticks.map(|ticks| ticks + 1);

        let asks = self.gap_ticks % RETRY_TICKS == LATE_TICKS;
        // Only a probe tells the peer that the last parts before a silence were lost.
        let probes = self.quiet_ticks >= RETRY_TICKS;
        if asks || probes || self.owed_ticks >= Some(ACKNOWLEDGE_TICKS) {
            let kind = if probes { Kind::Probe } else { Kind::Status };
            let missing = if asks { self.inbox.missing() } else { Vec::new() };
            self.owed_ticks = Some(0);
            self.emit(kind, self.next_number(), &missing);
        }
        while let Some(&number) = self.wanted_again.first() {
            let (kind, body) =
                self.unacknowledged[(number - self.first_unacknowledged) as usize].clone();
            // A part that was cut under a larger budget must still get through.
            if body.len() + OVERHEAD > self.allowance && self.allowance < budget {
                self.allowance = 0;
                break;
            }
            self.wanted_again.pop_first();
            self.emit(kind, number, &body);
        }
        self.cut();
    }

    /// The size of a frame that would leave whole in this tick, or 0 if none may be sent.
    pub fn room(&self) -> usize {
        let (bytes, overhead) = (self.sendable(), OVERHEAD + PART_WEIGHT);
        let parts = bytes.div_ceil(self.max_message_out);
        if self.frame.is_empty() { bytes.saturating_sub(parts * overhead) } else { 0 }
    }

    /// Sends the first frame, or one for which there was some room. What does not fit follows in
    /// later ticks.
    pub fn send(&mut self, frame: Vec<u8>) {
        self.frame = frame.into();
        self.cut();
    }

    pub fn end_tick(&mut self) -> Vec<Vec<u8>> {
        self.allowance = 0;
        mem::take(&mut self.outgoing)
    }

    pub fn is_idle(&self) -> bool {
        self.frame.is_empty() && self.unacknowledged.is_empty()
    }

    fn sendable(&self) -> usize {
        self.allowance.min(self.window - self.unacknowledged_weight)
    }

    fn cut(&mut self) {
        while !self.frame.is_empty() && self.sendable() > OVERHEAD + PART_WEIGHT {
            let size = self.max_message_out.min(self.sendable() - PART_WEIGHT) - OVERHEAD;
            let body = self.frame.split_to(size.min(self.frame.len()));
            let kind = if self.frame.is_empty() { Kind::LastPart } else { Kind::Part };
            self.emit(kind, self.next_number(), &body);
            self.quiet_ticks = 0;
            self.unacknowledged_weight += body.len() + PART_WEIGHT;
            self.unacknowledged.push_back((kind, body));
        }
    }

    fn emit(&mut self, kind: Kind, number: u64, body: &[u8]) {
        let acknowledged = self.owed_ticks.take().map(|_| self.inbox.expected);
        let message = Message { kind, number, acknowledged, body }.encode();
        if kind == Kind::Probe {
            self.quiet_ticks = 0;
        }
        self.allowance = self.allowance.saturating_sub(message.len());
        self.outgoing.push(message);
    }

    fn next_number(&self) -> u64 {
        self.first_unacknowledged + self.unacknowledged.len() as u64
    }

    fn forget_before(&mut self, number: u64) {
        let count = number.saturating_sub(self.first_unacknowledged);
        for (_, body) in self.unacknowledged.drain(..count as usize) {
            self.wanted_again.remove(&self.first_unacknowledged);
            self.first_unacknowledged += 1;
            self.unacknowledged_weight -= body.len() + PART_WEIGHT;
            self.stalled_ticks = 0;
        }
    }
}
