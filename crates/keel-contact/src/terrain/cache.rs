use fearless_simd::prelude::*;
use foldhash::HashMap;
use keel_voxel::{BlockPos, ChangeCursor, SectionPos, ShapeKind, Terrain, Unavailable};

use super::{
    Key, key,
    range::{SectionRange, block_bounds, reach_of},
    window::{self, Columns, Windows},
};
use crate::{
    index::{GRID, Merger, Tree},
    lanes::{WideBounds, floor_whole, set_bits},
};

/// A section with boxes, which are measured from its lowest block.
pub(crate) struct Section {
    pub pos: SectionPos,
    pub tree: Tree,
    /// The lowest and highest corner in the world, as [`WideBounds`] has them.
    corners: [[f64; 4]; 2],
    last_used: u64,
}

impl Section {
    fn read(
        terrain: &dyn Terrain,
        pos: SectionPos,
        kind: ShapeKind,
    ) -> Result<Option<Self>, Unavailable> {
        let mut merger = Merger::default();
        terrain.read_section(pos, kind, &mut |block, shape| {
            merger.add(Merger::key(BlockPos::new(block.x & 15, block.y & 15, block.z & 15)), shape);
        })?;
        Ok((!merger.is_empty()).then(|| {
            let (tree, origin) = (merger.finish(), block_bounds(pos).min);
            let corners = [tree.root().min(), tree.root().max()]
                .map(|corner| (origin + corner).push(0.0).into());
            Self { pos, tree, corners, last_used: 0 }
        }))
    }

    fn key(&self) -> Key {
        key(self.pos.to_array())
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of::<(Key, u32)>() + self.tree.heap_bytes()
    }
}

/// What a search of the terrain finds.
#[derive(Default)]
pub(crate) struct Found {
    /// For [`TerrainCache::section`].
    pub sections: Vec<u32>,
    pub unavailable: Vec<SectionPos>,
}

impl Found {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.sections.clear();
        self.unavailable.clear();
    }
}

pub(crate) struct TerrainCache {
    /// How far the terrain's shapes reach outside their blocks.
    pub reach: f64,
    kind: ShapeKind,
    cursor: ChangeCursor,
    windows: Windows,
    columns: Box<Columns>,
    sections: Vec<Section>,
    section_index: HashMap<Key, u32>,
    section_bytes: usize,
    clock: u64,
}

impl TerrainCache {
    pub fn new(kind: ShapeKind) -> Self {
        Self {
            reach: 0.0,
            kind,
            cursor: ChangeCursor::default(),
            windows: Windows::default(),
            columns: Box::new(Columns::EMPTY),
            sections: Vec::new(),
            section_index: HashMap::default(),
            section_bytes: 0,
            clock: 0,
        }
    }

    #[inline(always)]
    pub fn section(&self, index: u32) -> &Section {
        &self.sections[index as usize]
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.section_bytes + self.windows.bytes()
    }

    /// Starts a query: forgets what has changed, and what exceeds `capacity` bytes. Section
    /// indices hold until the next call.
    #[inline(always)]
    pub fn refresh(&mut self, terrain: &dyn Terrain, capacity: usize) {
        self.clock += 1;
        self.reach = reach_of(terrain);
        if !terrain.changes().is_current(&self.cursor) {
            self.forget_changes(terrain);
        }
        if self.bytes() > capacity {
            self.keep_newest(capacity / 2);
        }
    }

    /// Adds to `found` each section of `range` that has boxes near `bounds`, or is unavailable.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        terrain: &dyn Terrain,
        bounds: WideBounds<S>,
        range: SectionRange,
        found: &mut Found,
    ) {
        if let Some(halves) = range.halves(window::STRIDE) {
            return self.gather_each(simd, terrain, bounds, halves, found);
        }
        let start = window::start_for(range.first);
        let bottom = -floor_whole(-bounds.min[1] * f64::from(GRID));
        if !self.windows.at(start).survey(simd, &range, bottom, &mut self.columns) {
            self.read(terrain, range, &mut found.unavailable);
            self.windows.at(start).survey(simd, &range, bottom, &mut self.columns);
        }
        for (x, z, heights) in self.columns.iter() {
            for y in set_bits(heights.into()) {
                let pos = [range.first[0] + x, start[1] + y as i32, range.first[2] + z];
                if let Some(&index) = self.section_index.get(&key(pos)) {
                    let section = &mut self.sections[index as usize];
                    section.last_used = self.clock;
                    let [min, max] = section.corners;
                    let near = bounds.intersects(WideBounds {
                        min: min.simd_into(simd),
                        max: max.simd_into(simd),
                    });
                    // Keeping and then dropping it spares a branch that cannot be predicted.
                    found.sections.push(index);
                    found.sections.truncate(found.sections.len() - usize::from(!near));
                }
            }
        }
    }

    #[cold]
    fn gather_each<S: Simd>(
        &mut self,
        simd: S,
        terrain: &dyn Terrain,
        bounds: WideBounds<S>,
        ranges: [SectionRange; 2],
        found: &mut Found,
    ) {
        for range in ranges {
            simd.vectorize(
                #[inline(always)]
                || self.gather(simd, terrain, bounds, range, found),
            );
        }
    }

    /// Brings the window of `range` up to date over that range.
    #[cold]
    fn read(
        &mut self,
        terrain: &dyn Terrain,
        range: SectionRange,
        unavailable: &mut Vec<SectionPos>,
    ) {
        let start = window::start_for(range.first);
        let window = self.windows.at(start);
        for pos @ [x, y, z] in range.sections() {
            if !window.is_unread(place(pos, start)) {
                continue;
            }
            if !self.section_index.contains_key(&key(pos)) {
                match Section::read(terrain, SectionPos::new(x, y, z), self.kind) {
                    Ok(None) => {}
                    Ok(Some(section)) => {
                        self.section_bytes += section.bytes();
                        self.section_index.insert(key(pos), self.sections.len() as u32);
                        self.sections.push(Section { last_used: self.clock, ..section });
                    }
                    Err(_) => {
                        unavailable.push(SectionPos::new(x, y, z));
                        continue;
                    }
                }
            }
            let section =
                self.section_index.get(&key(pos)).map(|&index| &self.sections[index as usize]);
            window.mark_read(
                place(pos, start),
                section.map(|section| (section.corners[1][1] * f64::from(GRID)) as i32),
            );
        }
    }

    #[cold]
    fn forget_changes(&mut self, terrain: &dyn Terrain) {
        let Ok(changed) = terrain.changes().catch_up(&mut self.cursor) else {
            return self.keep_newest(0);
        };
        for pos in changed.map(SectionPos::to_array) {
            for start in window::starts_over(pos) {
                if let Some(window) = self.windows.existing(start) {
                    window.forget(place(pos, start));
                }
            }
            if let Some(index) = self.section_index.remove(&key(pos)) {
                self.section_bytes -= self.sections.swap_remove(index as usize).bytes();
                if let Some(moved) = self.sections.get(index as usize) {
                    self.section_index.insert(moved.key(), index);
                }
            }
        }
    }

    /// Keeps the most recently used sections that fit in `bytes`. Windows only summarise
    /// sections, so they all go, and come back as they are needed.
    #[cold]
    fn keep_newest(&mut self, bytes: usize) {
        self.windows = Windows::default();
        self.sections.sort_by_key(|section| std::cmp::Reverse(section.last_used));
        while self.section_bytes > bytes
            && let Some(oldest) = self.sections.pop()
        {
            self.section_bytes -= oldest.bytes();
        }
        self.section_index = self.sections.iter().map(Section::key).zip(0..).collect();
    }
}

fn place(section: [i32; 3], window_start: [i32; 3]) -> [usize; 3] {
    std::array::from_fn(|axis| section[axis].wrapping_sub(window_start[axis]) as usize)
}
