//! A carrier as clients have been told of it.

use std::collections::VecDeque;

use keel_model::{Carrier, Identity, Pose, Vec3};
use keel_voxel::BlockPos;

use super::{
    contents::{Contents, Lens},
    interest::Area,
};
use crate::{
    SETTLE_TICKS,
    item::{Item, Slot},
    motion::{MAX_STRIDE, Motion},
};

pub(super) struct Feed {
    pub identity: Identity,
    pub revision: u64,
    pub motion: Motion,
    pub contents: Option<Box<Contents>>,
    /// How many edits there had been before the latest update.
    pub edits_before_update: u64,
    true_pose: Pose,
    moved_at: u64,
    /// The poses before `motion`'s, oldest first, each with its tick.
    history: VecDeque<(u64, Pose)>,
    /// Local corners of a box around every cell that it has had.
    bounds: [Vec3; 2],
}

impl Feed {
    pub fn new(carrier: &Carrier, now: u64) -> Self {
        let mut corners = carrier.cells().map(|cell| corner(cell.pos));
        let first = corners.next().unwrap_or_default();
        let bounds = corners.fold([first, first.add_scalar(1.0)], including);
        let pose = *carrier.pose();
        Self {
            identity: carrier.identity().clone(),
            revision: carrier.revision(),
            motion: Motion::exact(pose, now, 0, radius(bounds, &pose)),
            contents: None,
            edits_before_update: 0,
            true_pose: pose,
            moved_at: 0,
            history: VecDeque::new(),
            bounds,
        }
    }

    /// Whether `carrier` is a later state of this one, in the same dimension.
    pub fn is_followed_by(&self, carrier: &Carrier) -> bool {
        self.identity == *carrier.identity() && self.revision <= carrier.revision()
    }

    pub fn area(&self) -> Area {
        let ([min, max], pose) = (self.bounds, &self.true_pose);
        let centre = pose.world_from_local((min + max) / 2.0);
        let half_size = pose.rotation().matrix().abs() * ((max - min) / 2.0);
        Area { min: (centre - half_size).xz(), max: (centre + half_size).xz() }
    }

    pub fn edits(&self) -> u64 {
        self.contents.as_ref().map_or(0, |contents| contents.edits)
    }

    pub fn is_exact(&self) -> bool {
        self.motion.pose == self.true_pose
    }

    /// Writes the items that take a viewer to the carrier's present state.
    pub fn follow(
        &mut self,
        (slot, update): (Slot, &mut Vec<u8>),
        carrier: &Carrier,
        positions: impl Iterator<Item = BlockPos> + Clone,
        is_teleport: bool,
        lens: Lens,
    ) {
        self.edits_before_update = self.edits();
        let filled = positions.clone().filter(|&pos| carrier.cell(pos).is_some());
        self.bounds = filled.map(corner).fold(self.bounds, including);
        if let Some(contents) = &mut self.contents {
            contents.edit((slot, update), carrier, positions, lens);
        }

        let (pose, revisions) = (*carrier.pose(), carrier.revision() - self.revision);
        let stride = (pose.translation() - self.true_pose.translation()).amax();
        let is_teleport = is_teleport || stride > MAX_STRIDE;
        let has_moved = pose != self.true_pose;
        (self.revision, self.true_pose) = (carrier.revision(), pose);
        if has_moved {
            self.moved_at = lens.now;
        }
        let needs_exact = is_teleport || !self.motion.is_fine_enough(radius(self.bounds, &pose));
        if has_moved
            && !needs_exact
            && let Some(change) = self.motion.change_towards(&pose)
            && let Ok(motion) = self.motion.changed(change, lens.now)
        {
            self.take(motion, lens);
            return Item::Move { change, revisions }.put(slot, update);
        }
        if has_moved || needs_exact {
            self.put_exact((slot, update), is_teleport, lens);
        }
        if revisions > 0 {
            Item::Revision { revision: self.revision, edits: self.edits() }.put(slot, update);
        }
    }

    /// Writes the exact pose of a carrier that has come to rest.
    pub fn settle(&mut self, (slot, update): (Slot, &mut Vec<u8>), lens: Lens) {
        if lens.now >= self.moved_at + SETTLE_TICKS && !self.is_exact() {
            if update.is_empty() {
                self.edits_before_update = self.edits();
            }
            self.put_exact((slot, update), false, lens);
        }
    }

    /// The pose that was taken at `tick`, unless it was replaced before `horizon`.
    pub fn pose_seen(&self, tick: u64, horizon: u64) -> Option<Pose> {
        if tick == self.motion.tick {
            return Some(self.motion.pose);
        }
        let at = self.history.binary_search_by_key(&tick, |&(tick, _)| tick).ok()?;
        (self.replaced_at(at) >= horizon).then(|| self.history[at].1)
    }

    fn put_exact(&mut self, (slot, update): (Slot, &mut Vec<u8>), is_teleport: bool, lens: Lens) {
        let (pose, teleports) = (self.true_pose, self.motion.teleports + u64::from(is_teleport));
        self.take(Motion::exact(pose, lens.now, teleports, radius(self.bounds, &pose)), lens);
        if is_teleport {
            self.history.clear();
        }
        Item::Pose(self.motion).put(slot, update);
    }

    fn take(&mut self, motion: Motion, lens: Lens) {
        self.history.push_back((self.motion.tick, self.motion.pose));
        self.motion = motion;
        while self.replaced_at(0) < lens.now.saturating_sub(lens.config.history_ticks) {
            self.history.pop_front();
        }
    }

    fn replaced_at(&self, entry: usize) -> u64 {
        self.history.get(entry + 1).map_or(self.motion.tick, |&(tick, _)| tick)
    }
}

fn corner(pos: BlockPos) -> Vec3 {
    pos.to_array().map(f64::from).into()
}

fn including([min, max]: [Vec3; 2], corner: Vec3) -> [Vec3; 2] {
    [min.inf(&corner), max.sup(&corner.add_scalar(1.0))]
}

fn radius([min, max]: [Vec3; 2], pose: &Pose) -> f64 {
    (max - pose.pivot()).sup(&(pose.pivot() - min)).norm()
}
