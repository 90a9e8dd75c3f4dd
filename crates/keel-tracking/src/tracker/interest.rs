//! Who tracks what. A subject or a viewpoint is looked at again only once it has moved a few
//! blocks, so nothing is done for what stands still.

use std::collections::{BTreeMap, BTreeSet};

use keel_model::{Vec3, nalgebra::Vector2};
use keel_voxel::Key;

use super::{
    Tracker, Viewpoint,
    subject::{Body, Subject},
};
use crate::{Exit, item::Slot};

/// How far a thing may move before it is looked at again.
const SLACK: f64 = 4.0;
const TILE_BLOCKS: f64 = 256.0;

/// A rectangle in X and Z.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub min: Vector2<f64>,
    pub max: Vector2<f64>,
}

/// Where a subject was, give or take the slack on each side.
#[derive(Clone)]
pub(super) struct Place {
    pub dimension: Key,
    area: Area,
}

/// The subjects over each tile of each dimension.
#[derive(Default)]
pub(super) struct Map {
    tiles: BTreeMap<Key, BTreeSet<([i32; 2], Slot)>>,
    /// Subjects that were filed in this tick.
    refiled: Vec<Slot>,
}

impl Area {
    pub fn at(point: Vec3) -> Self {
        Self { min: point.xz(), max: point.xz() }
    }

    /// The first and last tiles within `reach`.
    fn tiles(&self, reach: f64) -> [[i32; 2]; 2] {
        [self.min.add_scalar(-reach), self.max.add_scalar(reach)]
            .map(|corner| corner.map(|value| (value / TILE_BLOCKS).floor() as i32).into())
    }
}

impl Place {
    pub fn around(dimension: Key, area: Area) -> Self {
        Self { dimension, area }
    }

    pub fn is_near(&self, area: &Area) -> bool {
        (area.min - self.area.min).amax().max((area.max - self.area.max).amax()) <= SLACK
    }

    pub fn resembles(&self, other: &Self) -> bool {
        self.is_near(&other.area) && self.dimension == other.dimension
    }

    pub fn distance_squared(&self, point: Vec3) -> f64 {
        let outside = (self.area.min - point.xz()).sup(&(point.xz() - self.area.max));
        outside.sup(&Vector2::zeros()).norm_squared()
    }

    fn is_seen_from(&self, viewpoint: &Viewpoint, margin: f64) -> bool {
        self.distance_squared(viewpoint.position) <= (viewpoint.reach() + margin).powi(2)
            && self.dimension == viewpoint.dimension
    }

    fn tiles(&self) -> impl Iterator<Item = [i32; 2]> {
        let [min, max] = self.area.tiles(0.0);
        (min[0]..=max[0]).flat_map(move |x| (min[1]..=max[1]).map(move |z| [x, z]))
    }
}

impl Viewpoint {
    pub(super) fn resembles(&self, other: &Self) -> bool {
        (self.position - other.position).xz().amax() <= SLACK
            && (&self.dimension, self.range_blocks) == (&other.dimension, other.range_blocks)
    }

    /// Both ends may since have closed in by the slack, along a diagonal.
    fn reach(&self) -> f64 {
        self.range_blocks + 3.0 * SLACK
    }
}

impl Map {
    fn insert(&mut self, slot: Slot, place: &Place) {
        let tiles = self.tiles.entry(place.dimension.clone()).or_default();
        tiles.extend(place.tiles().map(|tile| (tile, slot)));
    }

    fn remove(&mut self, slot: Slot, place: &Place) {
        let Some(tiles) = self.tiles.get_mut(&place.dimension) else { return };
        place.tiles().for_each(|tile| _ = tiles.remove(&(tile, slot)));
        if tiles.is_empty() {
            self.tiles.remove(&place.dimension);
        }
    }

    fn near(&self, viewpoint: &Viewpoint) -> impl Iterator<Item = Slot> {
        let [min, max] = Area::at(viewpoint.position).tiles(viewpoint.reach());
        self.tiles.get(&viewpoint.dimension).into_iter().flat_map(move |tiles| {
            let row = move |x| tiles.range(([x, min[1]], 0)..=([x, max[1]], Slot::MAX));
            (min[0]..=max[0]).flat_map(row).map(|&(_, slot)| slot)
        })
    }
}

impl Tracker {
    pub(super) fn file(&mut self, body: Body, place: Place) -> Slot {
        let slot = self.subjects.vacant_key();
        self.map.insert(slot, &place);
        self.map.refiled.push(slot);
        self.subjects.insert(Subject { body, place, viewers: Vec::new(), update: Vec::new() })
    }

    pub(super) fn refile(&mut self, slot: Slot, place: Place) {
        let old = &mut self.subjects[slot].place;
        if old.area.tiles(0.0) != place.area.tiles(0.0) || old.dimension != place.dimension {
            self.map.remove(slot, old);
            self.map.insert(slot, &place);
        }
        *old = place;
        self.map.refiled.push(slot);
    }

    pub(super) fn retire(&mut self, slot: Slot, exit: Exit) {
        let subject = self.subjects.remove(slot);
        self.map.remove(slot, &subject.place);
        for index in subject.viewers {
            self.peers[index].leave(slot, exit);
        }
    }

    /// Starts and ends views for the subjects and viewpoints that have moved.
    pub(super) fn survey(&mut self) {
        let margin = self.config.margin_blocks;
        let mut flips = Vec::new();
        for (index, peer) in &mut self.peers {
            if !peer.start_survey(&self.config) {
                continue;
            }
            let sees = |slot: Slot, margin| {
                let place = &self.subjects[slot].place;
                peer.surveyed_from.as_ref().is_some_and(|at| place.is_seen_from(at, margin))
            };
            let lost = peer.views.iter().copied().filter(|&slot| !sees(slot, margin));
            let near = peer.surveyed_from.iter().flat_map(|viewpoint| self.map.near(viewpoint));
            let found = near.filter(|&slot| sees(slot, 0.0) && !peer.views.contains(&slot));
            flips.extend(lost.chain(found).map(|slot| (index, slot)));
        }
        for slot in self.map.refiled.drain(..) {
            let Some(Subject { place, viewers, .. }) = self.subjects.get(slot) else { continue };
            let mut viewers = viewers.iter().peekable();
            for (index, peer) in &self.peers {
                let saw = viewers.next_if_eq(&&index).is_some();
                let margin = if saw { margin } else { 0.0 };
                if peer.surveyed_from.as_ref().is_some_and(|at| place.is_seen_from(at, margin))
                    != saw
                {
                    flips.push((index, slot));
                }
            }
        }
        flips.sort_unstable();
        flips.dedup();
        flips.sort_by_cached_key(|&(index, slot)| self.peers[index].distance(&self.subjects[slot]));
        for (index, slot) in flips {
            let (peer, subject) = (&mut self.peers[index], &mut self.subjects[slot]);
            if peer.views.contains(&slot) {
                peer.leave(slot, Exit::OutOfView);
                subject.remove_viewer(index);
            } else if peer.enter(slot, subject, &self.config, self.now) {
                subject.add_viewer(index);
            }
        }
    }
}
