//! Terrain as trees of merged boxes, one per section, read when a query first comes near.

use fearless_simd::{i32x16, prelude::*, u32x16};
use foldhash::HashMap;
use keel_model::Vec3;
use keel_voxel::{BlockBox, BlockPos, ChangeCursor, SectionPos, ShapeKind, Terrain, Unavailable};

use crate::{
    Aabb,
    index::{GRID, Merger, Tree},
    lanes::set_bits,
};

/// A region is 16 × 16 columns of 32 sections. It starts eight sections below zero, so that a
/// world of the usual height is one region tall.
const REGION_SHIFTS: [u32; 3] = [4, 5, 4];
const REGION_DEPTH: i32 = 8;

/// What is known of a region's sections, as a bit for each in its column, by X and then Z.
/// It lets a query pass over open air, and over ground that it clears, without a lookup.
#[repr(align(64))]
struct Region {
    unread: [[u32; 16]; 16],
    solid: [[u32; 16]; 16],
    /// No box that has been read in the column is higher, in grid units.
    top: [[i32; 16]; 16],
}

/// A section with boxes.
pub(crate) struct Section {
    pub pos: SectionPos,
    pub tree: Tree,
    bounds: Aabb,
    last_used: u64,
}

impl Section {
    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of::<(SectionPos, u32)>() + self.tree.heap_bytes()
    }
}

/// The sections from `first` to `last`.
#[derive(Clone, Copy)]
pub(crate) struct SectionRange {
    pub first: [i32; 3],
    pub last: [i32; 3],
}

impl SectionRange {
    /// The sections whose blocks can reach into `bounds`.
    #[inline(always)]
    pub fn near(bounds: &Aabb, terrain: &dyn Terrain) -> Self {
        let bounds = bounds.grown(reach_of(terrain));
        let section = |coordinate: f64| coordinate.floor() as i32 >> 4;
        Self { first: bounds.min.map(section).into(), last: bounds.max.map(section).into() }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        let side = |axis: usize| (self.last[axis] - self.first[axis] + 1).max(0) as usize;
        side(0).saturating_mul(side(1)).saturating_mul(side(2))
    }
}

/// The host's reach, or the most that a box can have if the host's is no such number.
#[inline(always)]
pub(crate) fn reach_of(terrain: &dyn Terrain) -> f64 {
    let reach = terrain.reach();
    if (0.0..BlockBox::MAX_REACH).contains(&reach) { reach } else { BlockBox::MAX_REACH }
}

pub(crate) struct TerrainCache {
    kind: ShapeKind,
    cursor: ChangeCursor,
    regions: HashMap<[i32; 3], Box<Region>>,
    sections: Vec<Section>,
    section_index: HashMap<SectionPos, u32>,
    section_bytes: usize,
    clock: u64,
}

impl TerrainCache {
    pub fn new(kind: ShapeKind) -> Self {
        Self {
            kind,
            cursor: ChangeCursor::default(),
            regions: HashMap::default(),
            sections: Vec::new(),
            section_index: HashMap::default(),
            section_bytes: 0,
            clock: 0,
        }
    }

    #[inline(always)]
    pub fn section(&self, key: u32) -> &Section {
        &self.sections[key as usize]
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.section_bytes + self.regions.len() * size_of::<Region>()
    }

    /// Starts a query: forgets what has changed, and what exceeds `capacity` bytes. Section keys
    /// hold until the next call.
    #[inline(always)]
    pub fn refresh(&mut self, terrain: &dyn Terrain, capacity: usize) {
        self.clock += 1;
        if !terrain.changes().is_current(&self.cursor) {
            self.forget_changes(terrain);
        }
        if self.bytes() > capacity {
            self.keep_newest(capacity / 2);
        }
    }

    /// Calls `found` with the key of each section in `range` that has boxes near `bounds`, or
    /// with the reason that it could not be read. An error from `found` ends the search.
    #[inline(always)]
    pub fn gather<S: Simd, E>(
        &mut self,
        simd: S,
        terrain: &dyn Terrain,
        (bounds, range): (&Aabb, &SectionRange),
        found: &mut impl FnMut(Result<u32, Unavailable>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (first, last) = (region_of(range.first).0, region_of(range.last).0);
        let bottom = (bounds.min.y * f64::from(GRID)).ceil() as i32;
        for x in first[0]..last[0] + 1 {
            for z in first[2]..last[2] + 1 {
                for y in first[1]..last[1] + 1 {
                    let origin = [x << 4, (y << 5) - REGION_DEPTH, z << 4];
                    let within = |axis: usize| {
                        let highest = (1 << REGION_SHIFTS[axis]) - 1;
                        let from = (range.first[axis] - origin[axis]).max(0);
                        let to = (range.last[axis] - origin[axis]).min(highest);
                        (u32::MAX << from) & (u32::MAX >> (31 - to))
                    };
                    let (heights, row) = (within(1), u64::from(within(2)));
                    let mut region = self.region([x, y, z]);
                    for row_x in set_bits(within(0).into()) {
                        let unread: u32x16<S> = region.unread[row_x].simd_into(simd);
                        let solid: u32x16<S> = region.solid[row_x].simd_into(simd);
                        let top: i32x16<S> = region.top[row_x].simd_into(simd);
                        let wanted = top.simd_ge(bottom).select(solid | unread, unread) & heights;
                        let columns = wanted.simd_ne(0).to_bitmask() & row;
                        if columns == 0 {
                            continue;
                        }
                        for column in set_bits(columns) {
                            for height in set_bits(wanted[column].into()) {
                                let [x, y, z] = [row_x, height, column].map(|index| index as i32);
                                let pos =
                                    SectionPos::new(origin[0] + x, origin[1] + y, origin[2] + z);
                                let is_unread = unread[column] >> height & 1 == 1;
                                if let Some(section) =
                                    self.look_up(terrain, pos, is_unread, bounds).transpose()
                                {
                                    found(section)?;
                                }
                            }
                        }
                        region = self.region([x, y, z]);
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn region(&mut self, pos: [i32; 3]) -> &mut Region {
        #[cold]
        fn unread() -> Box<Region> {
            Box::new(Region {
                unread: [[u32::MAX; 16]; 16],
                solid: [[0; 16]; 16],
                top: [[i32::MIN; 16]; 16],
            })
        }
        self.regions.entry(pos).or_insert_with(unread)
    }

    #[inline(always)]
    fn look_up(
        &mut self,
        terrain: &dyn Terrain,
        pos: SectionPos,
        is_unread: bool,
        bounds: &Aabb,
    ) -> Result<Option<u32>, Unavailable> {
        if is_unread {
            self.read(terrain, pos)?;
        }
        Ok(self.section_index.get(&pos).copied().filter(|&key| {
            let section = &mut self.sections[key as usize];
            section.last_used = self.clock;
            section.bounds.intersects(bounds)
        }))
    }

    #[cold]
    fn read(&mut self, terrain: &dyn Terrain, pos: SectionPos) -> Result<(), Unavailable> {
        if !self.section_index.contains_key(&pos)
            && let Some(tree) = merge_section(terrain, pos, self.kind)?
        {
            let origin = Vec3::from(pos.origin().to_array().map(f64::from));
            let bounds = Aabb { min: origin + tree.root().min(), max: origin + tree.root().max() };
            let section = Section { pos, tree, bounds, last_used: self.clock };
            self.section_bytes += section.bytes();
            self.section_index.insert(pos, self.sections.len() as u32);
            self.sections.push(section);
        }
        let top = self.section_index.get(&pos).map(|&key| self.section(key).bounds.max.y);
        let (region, [x, y, z]) = region_of([pos.x, pos.y, pos.z]);
        let region = self.region(region);
        region.unread[x][z] &= !(1 << y);
        if let Some(top) = top {
            region.solid[x][z] |= 1 << y;
            region.top[x][z] = region.top[x][z].max((top * f64::from(GRID)) as i32);
        }
        Ok(())
    }

    #[cold]
    fn forget_changes(&mut self, terrain: &dyn Terrain) {
        let Ok(changed) = terrain.changes().catch_up(&mut self.cursor) else {
            return self.keep_newest(0);
        };
        for pos in changed {
            let (region, [x, y, z]) = region_of([pos.x, pos.y, pos.z]);
            if let Some(region) = self.regions.get_mut(&region) {
                region.unread[x][z] |= 1 << y;
                region.solid[x][z] &= !(1 << y);
            }
            if let Some(key) = self.section_index.remove(&pos) {
                self.section_bytes -= self.sections.swap_remove(key as usize).bytes();
                if let Some(moved) = self.sections.get(key as usize) {
                    self.section_index.insert(moved.pos, key);
                }
            }
        }
    }

    /// Keeps the most recently used sections that fit in `bytes`. Regions only summarise
    /// sections, so they all go, and come back as they are needed.
    #[cold]
    fn keep_newest(&mut self, bytes: usize) {
        self.regions.clear();
        self.sections.sort_by_key(|section| std::cmp::Reverse(section.last_used));
        while self.section_bytes > bytes
            && let Some(oldest) = self.sections.pop()
        {
            self.section_bytes -= oldest.bytes();
        }
        self.section_index = self.sections.iter().map(|section| section.pos).zip(0..).collect();
    }
}

/// The region of a section, and the section's place in it.
#[inline(always)]
fn region_of([x, y, z]: [i32; 3]) -> ([i32; 3], [usize; 3]) {
    let y = y.wrapping_add(REGION_DEPTH);
    ([x >> 4, y >> 5, z >> 4], [x as usize & 15, y as usize & 31, z as usize & 15])
}

fn merge_section(
    terrain: &dyn Terrain,
    pos: SectionPos,
    kind: ShapeKind,
) -> Result<Option<Tree>, Unavailable> {
    let mut merger = Merger::default();
    terrain.read_section(pos, kind, &mut |block, shape| {
        merger.add(BlockPos::new(block.x & 15, block.y & 15, block.z & 15), shape);
    })?;
    Ok((!merger.is_empty()).then(|| merger.finish()))
}
