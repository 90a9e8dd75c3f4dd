//! Finds what lies over an area, at a cost that follows the area and what is there.

use std::collections::BTreeMap;

use foldhash::HashMap;
use keel_voxel::{ChunkArea, ChunkPos, Key};
use uuid::Uuid;

use crate::Place;

/// A region is four chunks a side.
const REGION_SHIFT: u32 = 2;
/// What spans more regions than this is kept in a plain list.
const MOST_REGIONS: usize = 256;

#[derive(Debug, Default)]
pub(crate) struct Index(BTreeMap<Key, Layer>);

#[derive(Debug, Default)]
struct Layer {
    regions: HashMap<ChunkPos, Vec<(Uuid, ChunkArea)>>,
    vast: Vec<(Uuid, ChunkArea)>,
}

impl Index {
    pub fn insert(&mut self, id: Uuid, Place { dimension, area }: &Place) {
        let layer = self.0.entry(dimension.clone()).or_default();
        if regions(*area).count() > MOST_REGIONS {
            return layer.vast.push((id, *area));
        }
        for region in regions(*area).chunks() {
            layer.regions.entry(region).or_default().push((id, *area));
        }
    }

    pub fn remove(&mut self, id: Uuid, Place { dimension, area }: &Place) {
        let Some(layer) = self.0.get_mut(dimension) else { return };
        if regions(*area).count() > MOST_REGIONS {
            return layer.vast.retain(|&(other, _)| other != id);
        }
        for region in regions(*area).chunks() {
            let members = layer.regions.entry(region).or_default();
            members.retain(|&(other, _)| other != id);
            if members.is_empty() {
                layer.regions.remove(&region);
            }
        }
    }

    /// Fills `found` with all that shares a chunk with `area`, in UUID order.
    pub fn find(&self, dimension: &Key, area: ChunkArea, found: &mut Vec<Uuid>) {
        found.clear();
        let Some(layer) = self.0.get(dimension) else { return };
        let mut look = |members: &Vec<(Uuid, ChunkArea)>| {
            let near = members.iter().filter(|(_, other)| other.intersects(&area));
            found.extend(near.map(|&(id, _)| id));
        };
        look(&layer.vast);
        if regions(area).count() > layer.regions.len() {
            layer.regions.values().for_each(look);
        } else {
            regions(area).chunks().filter_map(|region| layer.regions.get(&region)).for_each(look);
        }
        found.sort_unstable_by_key(Uuid::as_u128);
        found.dedup();
    }
}

fn regions(ChunkArea { min, max }: ChunkArea) -> ChunkArea {
    let region = |chunk: ChunkPos| ChunkPos::new(chunk.x >> REGION_SHIFT, chunk.z >> REGION_SHIFT);
    ChunkArea { min: region(min), max: region(max) }
}
