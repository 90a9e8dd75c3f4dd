//! Sky and block light. Nothing in the game depends on it, so it is worked out where it is shown.
//!
//! ```
//! use keel_sandbox::light::{Level, Lighting, Optics};
//! use keel_voxel::BlockPos;
//!
//! let mut lighting = Lighting::default();
//! lighting.set([(BlockPos::new(0, 64, 0), Optics { emission: 14, opacity: 0 })]);
//! let beside = BlockPos::new(-3, 64, 0);
//! assert_eq!(lighting.compute(beside.chunk()).level(beside), Some(Level { sky: 15, block: 11 }));
//! ```

mod optics;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use keel_voxel::{BlockPos, ChunkPos, SectionPos};
pub use optics::Optics;

const FULL: u8 = 15;
/// Light fades within a chunk's width, so the 3 × 3 chunks around one decide all of its light.
const SIDE: usize = 48;
const LAYER: usize = SIDE * SIDE;

/// The light in one block, from 0 to 15.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// From the sky, at noon.
    pub sky: u8,
    /// From torches and the like.
    pub block: u8,
}

/// How the blocks of a dimension treat light. Any that it has not been told of is air.
#[derive(Default)]
pub struct Lighting {
    chunks: BTreeMap<ChunkPos, BTreeMap<i32, Box<[Optics; SectionPos::VOLUME]>>>,
    stale: BTreeSet<ChunkPos>,
}

/// The light of one chunk, at every height.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChunkLight {
    bottom: i32,
    /// By Y, then X, then Z.
    levels: Vec<Option<Level>>,
}

impl ChunkLight {
    /// The light at a position of its chunk, or `None` inside an opaque block.
    pub fn level(&self, pos: BlockPos) -> Option<Level> {
        // No block is near the highest and the lowest layer, so each goes on without end.
        let y = pos.y.saturating_sub(self.bottom).clamp(0, self.levels.len() as i32 / 256 - 1);
        self.levels[(y << 8 | (pos.x & 15) << 4 | pos.z & 15) as usize]
    }
}

impl Lighting {
    /// Sets blocks. It is fastest with each section's blocks together.
    pub fn set(&mut self, blocks: impl IntoIterator<Item = (BlockPos, Optics)>) {
        let mut blocks = blocks.into_iter().peekable();
        while let Some(at) = blocks.peek().map(|(pos, _)| pos.section()) {
            let sections = self.chunks.entry(at.chunk()).or_default();
            let section = sections.entry(at.y).or_insert_with(|| Box::new([Optics::CLEAR; _]));
            let mut has_changed = false;
            while let Some((pos, optics)) = blocks.next_if(|(pos, _)| pos.section() == at) {
                let place = &mut section[usize::from(pos.index_in_section())];
                has_changed |= std::mem::replace(place, optics) != optics;
            }
            if has_changed {
                self.make_stale(at.chunk());
            }
        }
    }

    /// Forgets a chunk's blocks.
    pub fn remove(&mut self, chunk: ChunkPos) {
        self.chunks.remove(&chunk);
        self.stale.remove(&chunk);
        self.make_stale(chunk);
    }

    /// A chunk with blocks whose light may have changed since it was last given out here.
    pub fn take_stale(&mut self) -> Option<ChunkPos> {
        self.stale.pop_first()
    }

    fn make_stale(&mut self, chunk: ChunkPos) {
        self.stale.extend(around(chunk).filter(|it| self.chunks.contains_key(it)));
    }

    /// A chunk's light, in time that grows with the height of the blocks around it.
    pub fn compute(&self, chunk: ChunkPos) -> ChunkLight {
        let (bottom, optics) = self.surroundings(chunk);
        let mut sky = vec![FULL; optics.len()];
        for index in (0..optics.len() - LAYER).rev() {
            let is_open = sky[index + LAYER] == FULL && optics[index].opacity == 0;
            sky[index] = if is_open { FULL } else { 0 };
        }
        let mut block = Vec::from_iter(optics.iter().map(|it| it.emission.min(FULL)));
        spread(&mut sky, &optics);
        spread(&mut block, &optics);
        let level = |own: usize| {
            let index = (own >> 8) * LAYER + (16 + (own >> 4 & 15)) * SIDE + 16 + (own & 15);
            (optics[index].opacity < FULL).then(|| Level { sky: sky[index], block: block[index] })
        };
        ChunkLight { bottom, levels: (0..optics.len() / 9).map(level).collect() }
    }

    /// The lowest Y, and the blocks by Y, X and Z, with a section of air above and below.
    fn surroundings(&self, chunk: ChunkPos) -> (i32, Vec<Optics>) {
        let known =
            around(chunk).enumerate().filter_map(|(n, at)| Some((n, self.chunks.get(&at)?)));
        let sections = known.flat_map(|(n, all)| all.iter().map(move |(&y, it)| (n, y, it)));
        let sections = Vec::from_iter(sections);
        let heights = || sections.iter().map(|&(_, y, _)| y);
        let (low, high) = (heights().min().unwrap_or(0) - 1, heights().max().unwrap_or(0) + 1);
        let mut optics = vec![Optics::CLEAR; (high - low + 1) as usize * 16 * LAYER];
        for (n, y, section) in sections {
            let corner = 16 * ((y - low) as usize * LAYER + n / 3 * SIDE + n % 3);
            for (row, blocks) in section.chunks(16).enumerate() {
                let start = corner + (row & 15) * LAYER + (row >> 4) * SIDE;
                optics[start..start + 16].copy_from_slice(blocks);
            }
        }
        (16 * low, optics)
    }
}

fn around(chunk: ChunkPos) -> impl Iterator<Item = ChunkPos> {
    (0..9).map(move |n| ChunkPos::new(chunk.x + n / 3 - 1, chunk.z + n % 3 - 1))
}

/// Raises each level to that of its brightest neighbour, less what the step into it costs.
fn spread(levels: &mut [u8], optics: &[Optics]) {
    let mut queue = VecDeque::new();
    // A step off one side wraps to the other, from where no light reaches the middle chunk.
    let mut shine = |from: usize, queue: &mut VecDeque<usize>| {
        let level = levels[from];
        if level <= 1 {
            return;
        }
        for step in [1, SIDE, LAYER] {
            for to in [from.wrapping_sub(step), from + step] {
                if to < levels.len() && levels[to] < level {
                    let reached = level.saturating_sub(optics[to].opacity.max(1));
                    if reached > levels[to] {
                        levels[to] = reached;
                        queue.push_back(to);
                    }
                }
            }
        }
    };
    (0..optics.len()).for_each(|from| shine(from, &mut queue));
    while let Some(from) = queue.pop_front() {
        shine(from, &mut queue);
    }
}
