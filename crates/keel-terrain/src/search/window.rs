use std::{array, ops::Range};

use keel_voxel::{ChunkPos, SectionPos};

use super::{nearest::distance_squared, scan::Matches};
use crate::{Revision, Source};

/// The cube of sections around a search's range, and what was last seen in each.
#[derive(Default)]
pub(super) struct Window {
    origin: Option<[f64; 3]>,
    /// In sections.
    spans: [Range<i32>; 3],
    /// Nearest first.
    sections: Vec<Tile>,
    /// This frame's, by X and then Z.
    revisions: Vec<Revision>,
}

pub(super) struct Tile {
    pub pos: SectionPos,
    /// To the centre of its nearest block.
    pub distance_squared: f64,
    pub scanned_at: Option<Revision>,
    pub matches: Option<Box<Matches>>,
}

impl Window {
    /// Catches up with the origin and the columns' revisions, and tells whether either changed.
    pub fn follow(
        &mut self,
        source: &(impl Source + ?Sized),
        origin: [f64; 3],
        range: f64,
    ) -> bool {
        let mut has_changed = self.origin.replace(origin) != Some(origin);
        if has_changed {
            self.move_to(origin, range);
        }
        let [xs, _, zs] = self.spans.clone();
        self.revisions.resize(xs.len() * zs.len(), Revision::Absent);
        for (row, x) in self.revisions.chunks_mut(zs.len()).zip(xs) {
            for (known, z) in row.iter_mut().zip(zs.clone()) {
                let revision = source.revision(ChunkPos::new(x, z));
                has_changed |= std::mem::replace(known, revision) != revision;
            }
        }
        has_changed
    }

    /// Each section, with its column's revision.
    pub fn nearest_first(&mut self) -> impl Iterator<Item = (&mut Tile, Revision)> {
        let Self { spans: [xs, _, zs], sections, revisions, .. } = self;
        sections.iter_mut().map(move |tile| {
            let (x, z) = ((tile.pos.x - xs.start) as usize, (tile.pos.z - zs.start) as usize);
            (tile, revisions[x * zs.len() + z])
        })
    }

    fn move_to(&mut self, origin: [f64; 3], range: f64) {
        let section = |coordinate: f64| coordinate.floor() as i32 >> 4;
        let spans = origin.map(|at| section(at - range)..section(at + range) + 1);
        if spans != self.spans {
            self.sections.retain(|tile| covers(&spans, tile.pos));
            let [xs, ys, zs] = spans.clone();
            self.sections.reserve_exact(xs.len() * ys.len() * zs.len() - self.sections.len());
            for x in xs {
                for y in ys.clone() {
                    let row = zs.clone().map(|z| SectionPos::new(x, y, z));
                    let new = row.filter(|&pos| !covers(&self.spans, pos));
                    self.sections.extend(new.map(|pos| Tile {
                        pos,
                        distance_squared: 0.0,
                        scanned_at: None,
                        matches: None,
                    }));
                }
            }
            self.spans = spans;
        }
        let own_block = origin.map(|at| at.floor() as i32);
        for tile in &mut self.sections {
            let corner = tile.pos.origin().to_array();
            let block = array::from_fn(|it| own_block[it].clamp(corner[it], corner[it] + 15));
            tile.distance_squared = distance_squared(origin, block.into());
        }
        // Sections out of range need no order among themselves, which saves half the sorting.
        let beyond = (range * range).next_up().to_bits();
        self.sections.sort_unstable_by_key(|tile| tile.distance_squared.to_bits().min(beyond));
    }
}

fn covers([xs, ys, zs]: &[Range<i32>; 3], pos: SectionPos) -> bool {
    xs.contains(&pos.x) && ys.contains(&pos.y) && zs.contains(&pos.z)
}
