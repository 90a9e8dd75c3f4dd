//! The terrain of chunks that have never been saved.

use std::{array, ops::Range};

use keel_builds::BlockTable;
use keel_voxel::{BlockPos, ChunkPos, Registry, StateId};

use super::{Chunk, Section};
use crate::content::AIR;

/// Makes the terrain of a dimension. A chunk that is not changed is not saved, so a generator must
/// give the same blocks every time.
pub trait Generator: Send + Sync {
    /// Fills a chunk, which starts as air. Vanilla states have the same ids in every
    /// [`BlockTable`]. They get no block data, so terrain has no block entities.
    fn generate(&self, canvas: &mut Canvas);
}

/// A chunk that is being generated. What falls outside it or its heights is left out.
pub struct Canvas<'a> {
    pos: ChunkPos,
    heights: Range<i32>,
    table: &'a BlockTable,
    chunk: Chunk,
}

impl<'a> Canvas<'a> {
    pub(crate) fn paint(
        generator: &dyn Generator,
        pos: ChunkPos,
        heights: Range<i32>,
        table: &'a BlockTable,
    ) -> Chunk {
        let mut canvas = Self { pos, chunk: Chunk::empty(&heights), heights, table };
        generator.generate(&mut canvas);
        canvas.chunk
    }

    /// Which chunk it is.
    pub fn chunk(&self) -> ChunkPos {
        self.pos
    }

    /// The Y coordinates at which there can be blocks.
    pub fn heights(&self) -> Range<i32> {
        self.heights.clone()
    }

    /// Where states can be looked up by name.
    pub fn table(&self) -> &'a BlockTable {
        self.table
    }

    /// Sets one block.
    pub fn set(&mut self, pos: BlockPos, state: StateId) {
        let state = self.plain(state);
        let is_inside = pos.chunk() == self.pos && self.heights.contains(&pos.y);
        if let Some(section) = self.chunk.section_mut(pos.y >> 4).filter(|_| is_inside) {
            section.set([pos.index_in_section()], state);
        }
    }

    /// Fills whole layers.
    pub fn layers(&mut self, heights: Range<i32>, state: StateId) {
        self.columns(state, |_, _| heights.clone());
    }

    /// Fills each column over the heights that `span` gives for its world X and Z. The sections
    /// of a sheer wall share their memory, and those that are filled whole take none.
    pub fn columns(&mut self, state: StateId, mut span: impl FnMut(i32, i32) -> Range<i32>) {
        let state = self.plain(state);
        let Range { start: floor, end: ceiling } = self.heights;
        let column = |index: usize| ((index >> 4) as i32, (index & 15) as i32);
        let spans: [Range<i32>; 256] = array::from_fn(|index| {
            let (x, z) = column(index);
            let Range { start, end } = span(self.pos.x * 16 + x, self.pos.z * 16 + z);
            start.clamp(floor, ceiling)..end.clamp(floor, ceiling)
        });
        // A section differs from the one below only if a span starts or ends in either.
        let mut has_edge = vec![false; self.chunk.sections.len() + 1];
        for span in spans.iter().filter(|span| !span.is_empty()) {
            for edge in [span.start, span.end] {
                has_edge[((edge >> 4) - self.chunk.bottom) as usize] = true;
            }
        }
        let mut below: Option<(StateId, Section)> = None;
        for ((section, y), has_edge) in
            self.chunk.sections.iter_mut().zip(self.chunk.bottom..).zip(has_edge)
        {
            let unbroken = match *section {
                Section::Uniform(old) if !has_edge => Some(old),
                _ => None,
            };
            if let Some((_, same)) = below.as_ref().filter(|(old, _)| unbroken == Some(*old)) {
                *section = same.clone();
                continue;
            }
            let inside = |span: &Range<i32>| span.start.max(y * 16)..span.end.min(y * 16 + 16);
            if spans.iter().all(|span| inside(span).len() == 16) {
                *section = Section::Uniform(state);
            } else if spans.iter().any(|span| !inside(span).is_empty()) {
                let blocks = spans.iter().enumerate().flat_map(|(index, span)| {
                    let (x, z) = column(index);
                    inside(span).map(move |y| BlockPos::new(x, y, z).index_in_section())
                });
                section.set(blocks, state);
            }
            below = unbroken.map(|old| (old, section.clone()));
        }
    }

    /// A chunk has only one kind of air.
    fn plain(&self, state: StateId) -> StateId {
        if self.table.is_air(state) { AIR } else { state }
    }

    fn ground(&mut self, name: &str, span: impl FnMut(i32, i32) -> Range<i32>) {
        self.columns(self.table.state(name).expect("the vanilla table has this block"), span);
    }
}

/// Nothing but air.
#[derive(Clone, Copy, Debug)]
pub struct Void;

impl Generator for Void {
    fn generate(&self, _: &mut Canvas) {}
}

/// Level stone.
#[derive(Clone, Copy, Debug)]
pub struct Flat {
    /// The lowest Y that is air.
    pub surface: i32,
}

impl Generator for Flat {
    fn generate(&self, canvas: &mut Canvas) {
        canvas.ground("minecraft:stone", |_, _| i32::MIN..self.surface);
    }
}

/// Rolling stone under grass, whose surface lies from Y 48 to 80.
#[derive(Clone, Copy, Debug)]
pub struct Hills {
    /// Equal seeds give equal hills.
    pub seed: u64,
}

impl Hills {
    /// The lowest Y that is air in this column.
    pub fn surface(&self, x: i32, z: i32) -> i32 {
        48 + (24.0 * self.noise(x, z, 64) + 8.0 * self.noise(x, z, 16)) as i32
    }

    /// Value noise from 0 to 1, on a lattice of this spacing.
    fn noise(&self, x: i32, z: i32, spacing: i32) -> f64 {
        let corner = |dx, dz| {
            let [x, z] = [x.div_euclid(spacing) + dx, z.div_euclid(spacing) + dz];
            // Saved chunks must go on matching their neighbours, so the hash is our own.
            let mix = |hash: u64, value: i32| {
                let hash = (hash ^ value as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                hash ^ hash >> 29
            };
            ([spacing, x, z, 0].into_iter().fold(self.seed, mix) >> 40) as f64 / f64::from(1 << 24)
        };
        let blend = |from: f64, to: f64, coordinate: i32| {
            let along = f64::from(coordinate.rem_euclid(spacing)) / f64::from(spacing);
            from + (to - from) * along * along * (3.0 - 2.0 * along)
        };
        blend(blend(corner(0, 0), corner(1, 0), x), blend(corner(0, 1), corner(1, 1), x), z)
    }
}

impl Generator for Hills {
    fn generate(&self, canvas: &mut Canvas) {
        let top = |x, z| self.surface(x, z) - 1;
        canvas.ground("minecraft:stone", |x, z| i32::MIN..top(x, z));
        canvas.ground("minecraft:grass_block[snowy=false]", |x, z| top(x, z)..top(x, z) + 1);
    }
}
