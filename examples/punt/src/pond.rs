//! The game's own world: four chunks of one byte to a tile, all in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use keel_contact::voxel::{BlockPos, ChangeLog};

/// The heights at which there can be tiles.
pub const HEIGHTS: Range<i32> = 0..16;

/// A rock that stands east of where rafts are built.
pub const ROCK: [i32; 3] = [20, 1, 8];

/// What fills one cube of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Nothing.
    Air,
    /// The bed of the pond, and what stands on it.
    Rock,
    /// What rafts are made of.
    Plank,
}

impl Tile {
    /// Every tile, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Air, Self::Rock, Self::Plank];
}

/// A column of 16 × 16 × 16 tiles, saved as one piece.
pub struct Chunk {
    /// By X, then Y, then Z.
    pub tiles: [Tile; 4096],
    /// Whether it differs from its file.
    pub unsaved: bool,
}

/// The whole world.
pub struct Pond {
    /// The chunks, by X and Z.
    pub chunks: BTreeMap<[i32; 2], Chunk>,
    /// Where Keel's caches learn of edits.
    pub changes: ChangeLog,
    /// Those who are in it.
    pub sailors: Vec<keel_server::Actor>,
    /// The last number that was given to a block entity.
    pub epoch: u64,
}

impl Pond {
    /// A bed of rock, with [`ROCK`] on it.
    pub fn generate() -> Self {
        let bed = || Chunk {
            tiles: std::array::from_fn(|at| if at / 16 % 16 == 0 { Tile::Rock } else { Tile::Air }),
            unsaved: true,
        };
        let chunks = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|at| (at, bed())).into();
        let mut pond = Self { chunks, changes: ChangeLog::new(), sailors: Vec::new(), epoch: 0 };
        pond.set(ROCK, Tile::Rock);
        pond
    }

    /// The tile at a position, or `None` beyond the pond's sides.
    pub fn get(&self, pos @ [x, y, z]: [i32; 3]) -> Option<Tile> {
        let chunk = self.chunks.get(&[x >> 4, z >> 4])?;
        Some(if HEIGHTS.contains(&y) { chunk.tiles[index(pos)] } else { Tile::Air })
    }

    /// Replaces a tile and returns the old one, or `None` outside the pond.
    pub fn set(&mut self, pos @ [x, y, z]: [i32; 3], tile: Tile) -> Option<Tile> {
        let chunk = self.chunks.get_mut(&[x >> 4, z >> 4]).filter(|_| HEIGHTS.contains(&y))?;
        chunk.unsaved = true;
        self.changes.record(BlockPos::from(pos).section());
        Some(std::mem::replace(&mut chunk.tiles[index(pos)], tile))
    }

    /// How many of the world's tiles are of this kind.
    pub fn count(&self, tile: Tile) -> usize {
        self.chunks.values().flat_map(|chunk| &chunk.tiles).filter(|&&it| it == tile).count()
    }
}

fn index([x, y, z]: [i32; 3]) -> usize {
    (((x & 15) * 16 + y) * 16 + (z & 15)) as usize
}
