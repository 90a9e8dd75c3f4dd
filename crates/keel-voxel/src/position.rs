use std::fmt;

use crate::{ChunkPos, Direction};

/// The world ends this far from the origin along X and along Z.
pub const WORLD_BORDER: i32 = 29_999_984;

/// A block of the world, or a cell of a carrier. It fills the unit cube from this corner up.
///
/// Positions order by X, then Y, then Z. Keel breaks ties in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockPos {
    /// East.
    pub x: i32,
    /// Up.
    pub y: i32,
    /// South.
    pub z: i32,
}

impl BlockPos {
    /// The block whose lowest corner is at these coordinates.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [i32; 3] {
        [self.x, self.y, self.z]
    }

    /// The block so far away. Coordinates wrap at the ends of `i32`, far beyond any world.
    #[inline]
    pub const fn moved(self, [x, y, z]: [i32; 3]) -> Self {
        Self::new(self.x.wrapping_add(x), self.y.wrapping_add(y), self.z.wrapping_add(z))
    }

    /// The next block in `direction`.
    #[inline]
    pub const fn neighbour(self, direction: Direction) -> Self {
        self.moved(direction.offset())
    }

    /// The chunk that holds this block.
    #[inline]
    pub const fn chunk(self) -> ChunkPos {
        self.section().chunk()
    }

    /// The section that holds this block.
    #[inline]
    pub const fn section(self) -> SectionPos {
        SectionPos::new(self.x >> 4, self.y >> 4, self.z >> 4)
    }

    /// This block's place in its section, below [`SectionPos::VOLUME`] and in position order.
    #[inline]
    pub const fn index_in_section(self) -> u16 {
        ((self.x & 15) << 8 | (self.y & 15) << 4 | (self.z & 15)) as u16
    }
}

impl From<[i32; 3]> for BlockPos {
    #[inline]
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// A cube of 16 × 16 × 16 blocks, counted in sections from the origin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionPos {
    /// East.
    pub x: i32,
    /// Up.
    pub y: i32,
    /// South.
    pub z: i32,
}

impl SectionPos {
    /// Blocks along an edge.
    pub const SIDE: i32 = 16;
    /// Blocks in a section.
    pub const VOLUME: usize = 4096;

    /// The section at these section coordinates.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [i32; 3] {
        [self.x, self.y, self.z]
    }

    /// The chunk that holds this section.
    #[inline]
    pub const fn chunk(self) -> ChunkPos {
        ChunkPos::new(self.x, self.z)
    }

    /// The section's lowest block.
    #[inline]
    pub const fn origin(self) -> BlockPos {
        self.block(0)
    }

    /// The inverse of [`BlockPos::index_in_section`].
    #[inline]
    pub const fn block(self, index: u16) -> BlockPos {
        let index = index as i32;
        BlockPos::new(
            self.x << 4 | index >> 8 & 15,
            self.y << 4 | index >> 4 & 15,
            self.z << 4 | index & 15,
        )
    }

    /// Every block of the section, in position order.
    #[inline]
    pub fn blocks(self) -> impl Iterator<Item = BlockPos> {
        (0..Self::VOLUME as u16).map(move |index| self.block(index))
    }
}

impl fmt::Display for SectionPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "section ({}, {}, {})", self.x, self.y, self.z)
    }
}
