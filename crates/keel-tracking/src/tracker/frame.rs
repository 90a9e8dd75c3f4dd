//! Fills each client's frame within its budget.
//!
//! Items are added while the frame is shorter than a mark, so one may overshoot. The channel
//! holds back what is over the budget, and takes no new frame until that has left.

use std::mem;

use slab::Slab;

use super::{
    ClientId, Source, Tracker,
    contents::Lens,
    peer::{Lag, Peer, Stage},
    subject::{Body, Subject},
};
use crate::{
    item::{Item, Slot},
    wire::Wire,
};

/// What a segment adds to its bytes.
const SEGMENT_HEAD: usize = 8;

struct Framer<'a> {
    subjects: &'a mut Slab<Subject>,
    lens: Lens<'a>,
    snapshot_allowance: usize,
    frame: Vec<u8>,
}

impl Tracker {
    pub(super) fn send(&mut self, source: &dyn Source) -> Vec<(ClientId, Vec<u8>)> {
        for &slot in &self.updated {
            let subject = &self.subjects[slot];
            for &index in &subject.viewers {
                let peer = &mut self.peers[index];
                peer.due.push(slot);
                peer.due_bytes += subject.update.len();
            }
        }
        let mut framer = Framer {
            subjects: &mut self.subjects,
            lens: Lens { source, config: &self.config, now: self.now },
            snapshot_allowance: self.config.snapshot_bytes_per_tick,
            frame: mem::take(&mut self.scratch),
        };
        let mut messages = Vec::new();
        for (_, peer) in &mut self.peers {
            if peer.stage != Stage::Broken {
                peer.channel.begin_tick(peer.budget);
            }
            if peer.stage == Stage::Joined {
                framer.serve(peer);
            }
            peer.due.clear();
            peer.due_bytes = 0;
            messages.extend(peer.channel.end_tick().into_iter().map(|message| (peer.id, message)));
        }
        self.scratch = framer.frame;
        for slot in self.updated.drain(..) {
            let update = &mut self.subjects[slot].update;
            update.clear();
            update.shrink_to(256);
        }
        messages
    }
}

impl Framer<'_> {
    fn serve(&mut self, peer: &mut Peer) {
        let (room, now) = (peer.channel.room(), self.lens.now);
        self.grant_refreshes(peer);
        self.frame.clear();
        (now - peer.framed_at).put(&mut self.frame);
        let empty = self.frame.len();

        peer.drain_queue(&mut self.frame, |len, _| len < room / 2);
        // However large the posts, carriers keep moving between them.
        let room = room.max(self.frame.len() + room / 4);
        if peer.lags.is_empty() && self.frame.len() + peer.due_bytes <= room {
            for &slot in &peer.due {
                self.frame.extend_from_slice(&self.subjects[slot].update);
            }
        } else if self.frame.len() < room {
            self.serve_nearest_first(peer, room);
        } else {
            for &slot in &peer.due {
                peer.lags.entry(slot).or_insert_with(|| self.fall_behind(slot));
            }
        }
        peer.drain_queue(&mut self.frame, |len, item| len + item <= room);

        if self.frame.len() > empty {
            peer.framed_at = now;
            peer.channel.send(self.frame.clone());
        }
    }

    fn grant_refreshes(&self, peer: &mut Peer) {
        let (now, pause) = (self.lens.now, self.lens.config.refresh_ticks);
        if peer.refresh_requests.is_empty() || peer.refreshed_at.is_some_and(|at| now - at < pause)
        {
            return;
        }
        peer.refreshed_at = Some(now);
        for slot in mem::take(&mut peer.refresh_requests) {
            if self.subjects[slot].feed().is_some() {
                peer.lags.entry(slot).or_insert_with(|| self.fall_behind(slot)).edits = None;
            }
        }
    }

    fn serve_nearest_first(&mut self, peer: &mut Peer, room: usize) {
        let current = peer.due.iter().filter(|slot| !peer.lags.contains_key(slot));
        let lagging = peer.lags.iter().filter(|(_, lag)| lag.held_until <= peer.dequeued);
        let is_downloading = lagging.clone().any(|(_, lag)| lag.edits.is_none());
        let oldest = (lagging.clone().filter(|(_, lag)| lag.is_shown || lag.edits.is_some()))
            .min_by_key(|(_, lag)| lag.waiting_since)
            .map(|(&slot, _)| slot);
        let slots = current.chain(lagging.map(|(slot, _)| slot));
        let mut order = Vec::from_iter(slots.map(|&it| (peer.distance(&self.subjects[it]), it)));
        order.sort_unstable();

        // The one that has waited longest gets its pose, so that no far one stays a ghost.
        if let Some(slot) = oldest {
            self.catch_up(peer, slot, self.frame.len() + 1);
        }
        // Neither snapshots nor updates may starve the other.
        let mark = if is_downloading { self.frame.len().midpoint(room) } else { room };
        for &(_, slot) in &order {
            let update = &self.subjects[slot].update;
            if Some(slot) != oldest && !peer.lags.contains_key(&slot) {
                if self.frame.len() + update.len() <= mark {
                    self.frame.extend_from_slice(update);
                    continue;
                }
                peer.lags.insert(slot, self.fall_behind(slot));
            }
            self.catch_up(peer, slot, mark);
        }
        for (_, slot) in order {
            if let Some(lag) = peer.lags.get_mut(&slot).filter(|lag| lag.edits.is_none()) {
                self.download(lag, slot, room);
                if lag.edits.is_some() {
                    self.catch_up(peer, slot, room);
                }
            }
        }
    }

    /// The lag of a client that has had everything but this tick's update.
    fn fall_behind(&self, slot: Slot) -> Lag {
        let edits = self.subjects[slot].feed().map_or(0, |feed| feed.edits_before_update);
        Lag { waiting_since: self.lens.now, edits: Some(edits), is_shown: true, ..Lag::default() }
    }

    /// Sends what a client is owed short of a snapshot, and ends its lag if that is all.
    fn catch_up(&mut self, peer: &mut Peer, slot: Slot, mark: usize) {
        let frame = &mut self.frame;
        let Some(lag) = peer.lags.get_mut(&slot).filter(|_| frame.len() < mark) else { return };
        lag.waiting_since = self.lens.now;
        match &self.subjects[slot].body {
            Body::Record(_, record) => {
                Item::Aboard(record.carrier).put(slot, frame);
                Item::Data(&record.data).put(slot, frame);
            }
            Body::Carrier(feed) => {
                if lag.is_shown && lag.pose_tick.replace(feed.motion.tick) != Some(feed.motion.tick)
                {
                    Item::Pose(feed.motion).put(slot, frame);
                }
                let (Some(edits), Some(contents)) = (&mut lag.edits, &feed.contents) else {
                    return;
                };
                // If some have left the log, the count below shows the client its gap.
                for edit in contents.edits_after(*edits).into_iter().flatten() {
                    if frame.len() >= mark {
                        return;
                    }
                    frame.extend_from_slice(edit);
                    *edits += 1;
                }
                Item::Revision { revision: feed.revision, edits: contents.edits }.put(slot, frame);
            }
        }
        peer.lags.remove(&slot);
    }

    fn download(&mut self, lag: &mut Lag, slot: Slot, room: usize) {
        let Body::Carrier(feed) = &mut self.subjects[slot].body else { return };
        if self.frame.len() + SEGMENT_HEAD >= room {
            return;
        }
        if lag.download.is_none() {
            let contents = feed.contents.get_or_insert_default();
            lag.download = contents.snapshot.clone().or_else(|| {
                let uuid = (self.snapshot_allowance > 0).then_some(feed.identity.uuid)?;
                let carrier = self.lens.source.carrier(uuid)?;
                let snapshot = contents.take_snapshot(carrier, feed.revision, self.lens);
                self.snapshot_allowance =
                    self.snapshot_allowance.saturating_sub(snapshot.manifest.body_bytes);
                Some(snapshot)
            });
            let Some(snapshot) = &lag.download else { return };
            Item::Manifest(snapshot.manifest).put(slot, &mut self.frame);
        }
        let Some(snapshot) = &mut lag.download else { return };
        let size = room.saturating_sub(self.frame.len() + SEGMENT_HEAD).min(snapshot.packed.len());
        let segment = snapshot.packed.split_to(size);
        if snapshot.packed.is_empty() {
            Item::Pose(feed.motion).put(slot, &mut self.frame);
            (lag.pose_tick, lag.edits) = (Some(feed.motion.tick), Some(snapshot.manifest.edits));
            (lag.is_shown, lag.download) = (true, None);
        }
        Item::Segment(&segment).put(slot, &mut self.frame);
    }
}
