//! What the hub keeps for one connection.

use std::collections::{BTreeSet, VecDeque};

use keel_adapters::Stack;
use keel_model::Bytes;
use keel_server::Pilot;
use keel_tracking::{Backlog, ClientId, Error::Backlogged, Tracker};
use keel_voxel::Key;

use super::{Member, Trust, helms::Order, rides::Ride, terrain::View};
use crate::net::{
    NetError, Spot,
    wire::{self, Update},
};

/// What a message counts beyond its bytes.
const MESSAGE_WEIGHT: usize = 64;
/// A client with so much waiting is sent nothing new but answers.
const FULL_BYTES: usize = 256 << 10;
/// One with so much is dropped. A tall chunk may overshoot `FULL_BYTES` by far.
const MOST_BYTES: usize = 32 << 20;
const MOST_UPDATES: usize = 1 << 16;
const POST_BYTES: usize = 512 << 10;

pub(super) struct Peer {
    pub trust: Trust,
    pub age_ticks: u64,
    /// What it may still send.
    pub allowance: usize,
    pub features: BTreeSet<Key>,
    pub player: Option<Player>,
    pub outbox: Outbox,
    /// It ends once this tick's messages have been made.
    pub ending: Option<NetError>,
}

pub(super) struct Player {
    pub member: Member,
    pub pilot: Pilot,
    /// How many it has sent.
    pub strides: u64,
    /// How many it has been sent.
    pub corrections: u64,
    pub is_owed_correction: bool,
    /// Ticks in a row in which the server has moved it.
    pub unled_ticks: u64,
    /// What it may still spend on requests.
    pub patience: u32,
    pub order: Option<Order>,
    pub ride: Option<Ride>,
    pub view: View,
    /// Where its open menu is, unless that is a cart's.
    pub menu_at: Option<Spot>,
    /// As they were last sent.
    pub menu: Option<Vec<Option<Stack>>>,
    pub inventory: Vec<Option<Stack>>,
}

/// Updates that have not been posted yet.
#[derive(Default)]
pub(super) struct Outbox {
    updates: VecDeque<Bytes>,
    pub bytes: usize,
}

impl Peer {
    pub fn charge(&mut self, bytes: usize) -> Result<(), NetError> {
        let left = self.allowance.checked_sub(bytes.saturating_add(MESSAGE_WEIGHT));
        self.allowance = left.ok_or(NetError::Flood)?;
        Ok(())
    }
}

impl Outbox {
    pub fn push(&mut self, update: &Update) {
        self.push_encoded(wire::encode(update).into());
    }

    pub fn push_encoded(&mut self, update: Bytes) {
        self.bytes += update.len();
        self.updates.push_back(update);
    }

    pub fn has_room(&self, backlog: &Backlog) -> bool {
        self.bytes + backlog.queued_bytes < FULL_BYTES
    }

    pub fn flush(&mut self, tracker: &mut Tracker, id: ClientId) -> Result<(), NetError> {
        while !self.updates.is_empty() {
            let (mut post, mut count) = (Vec::new(), 0);
            while let Some(update) = self.updates.get(count)
                && (count == 0 || post.len() + update.len() <= POST_BYTES)
            {
                post.extend_from_slice(update);
                count += 1;
            }
            match tracker.post(id, &post) {
                Err(Backlogged)
                    if self.bytes <= MOST_BYTES && self.updates.len() <= MOST_UPDATES =>
                {
                    break;
                }
                posted => posted?,
            }
            self.updates.drain(..count);
            self.bytes -= post.len();
        }
        Ok(())
    }
}
