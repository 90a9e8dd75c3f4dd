use std::fmt;

use crate::BlockPos;

/// A column of sections, which a game loads and saves as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkPos {
    /// East.
    pub x: i32,
    /// South.
    pub z: i32,
}

impl ChunkPos {
    /// The chunk at these section coordinates.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }
}

impl fmt::Display for ChunkPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chunk ({}, {})", self.x, self.z)
    }
}

/// The chunks from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkArea {
    /// The north-west corner.
    pub min: ChunkPos,
    /// The south-east corner.
    pub max: ChunkPos,
}

impl ChunkArea {
    /// The chunks that the world box between two corners, each `[x, y, z]`, reaches into.
    #[inline]
    pub fn under(min: [f64; 3], max: [f64; 3]) -> Self {
        let chunk =
            |[x, _, z]: [f64; 3]| BlockPos::new(x.floor() as i32, 0, z.floor() as i32).chunk();
        Self { min: chunk(min), max: chunk(max) }
    }

    /// How many chunks there are; 0 if the corners are the wrong way round.
    #[inline]
    pub fn count(&self) -> usize {
        let side = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as usize;
        side(self.min.x, self.max.x).saturating_mul(side(self.min.z, self.max.z))
    }

    /// Every chunk, in order.
    #[inline]
    pub fn chunks(self) -> impl Iterator<Item = ChunkPos> + Clone {
        let Self { min, max } = self;
        (min.x..=max.x).flat_map(move |x| (min.z..=max.z).map(move |z| ChunkPos::new(x, z)))
    }

    /// Whether `chunk` is one of them.
    #[inline]
    pub fn contains(&self, chunk: ChunkPos) -> bool {
        self.intersects(&chunk.into())
    }

    /// Whether the two have a chunk in common.
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.min.x <= other.max.x
            && other.min.x <= self.max.x
            && self.min.z <= other.max.z
            && other.min.z <= self.max.z
    }

    /// The least area that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: ChunkPos::new(self.min.x.min(other.min.x), self.min.z.min(other.min.z)),
            max: ChunkPos::new(self.max.x.max(other.max.x), self.max.z.max(other.max.z)),
        }
    }
}

impl From<ChunkPos> for ChunkArea {
    #[inline]
    fn from(chunk: ChunkPos) -> Self {
        Self { min: chunk, max: chunk }
    }
}
