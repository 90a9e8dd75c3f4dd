use keel_model::{Bytes, Pose, Uuid};
use keel_voxel::BlockPos;

use crate::{CarrierFault, Exit, Terms};

/// A change to what a [`Client`](crate::Client) holds. One message can complete several ticks, so
/// what an event names may have changed again, or left, by the time that it is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The server has accepted the client.
    Joined(Terms),
    /// A carrier's snapshot has validated. It replaces any earlier replica with this UUID, so
    /// build all that is derived from it anew.
    Shown(Uuid),
    /// A carrier has a new pose.
    Moved {
        /// Which carrier.
        uuid: Uuid,
        /// Where it now is.
        pose: Pose,
        /// The tracker's tick in which it got there.
        tick: u64,
        /// It jumped since its previous pose: do not interpolate from that.
        teleported: bool,
    },
    /// The cells at these local positions were placed, removed or changed.
    Edited(Uuid, Vec<BlockPos>),
    /// Some of a carrier's edits are missing. It keeps moving, with its cells and revision as they
    /// were, until a fresh snapshot replaces it.
    Gap(Uuid),
    /// A carrier that was shown is gone: free all that is derived from it.
    Left(Uuid, Exit),
    /// A carrier cannot be shown. If it was, [`Event::Left`] follows.
    Faulty(Uuid, CarrierFault),
    /// A record has come into range, or changed.
    Record(Uuid),
    /// A record was removed, or is out of range.
    RecordLeft(Uuid),
    /// What the server gave to [`Tracker::post`](crate::Tracker::post).
    Post(Bytes),
}
