//! Terrain for the benchmark, sized to the ship.

use std::f64::consts::TAU;

use fastrand::Rng;
use keel_contact::Aabb;
use keel_oracle::Block;
use keel_voxel::{BlockPos, MemoryTerrain, Shape};

use super::{Ship, blocks, parry};

/// The top of the flat floor, and the least height of the rough one.
pub(super) const GROUND: i32 = 64;
/// No rough ground is more than this much higher.
pub(super) const ROUGHNESS: i32 = 7;
/// A ship's pivot stays within this distance of the middle, unless it goes to a wall.
pub(super) const ROAMING: f64 = 48.0;
/// The walls are at least this far from a roaming ship.
pub(super) const CLEARANCE: f64 = 31.0;

pub(super) struct Land {
    pub terrain: MemoryTerrain,
    pub peer: parry::Boxes,
    /// In position order.
    blocks: Vec<Block>,
}

impl Land {
    /// A canyon along X, with rolling, bumpy ground and walls to match.
    pub fn canyon(ship: &Ship, rng: &mut Rng) -> Self {
        let half = half_width(ship);
        let top = GROUND + ROUGHNESS + (CLEARANCE + ship.height()) as i32 + 8;
        let phases = [(); 4].map(|()| rng.f64() * TAU);
        // Two waves and a random block, from 0 to `ROUGHNESS`.
        let mut bumps = |u: i32, v: i32| {
            let (u, v) = (f64::from(u), f64::from(v));
            let swell = (u / 9.0 + phases[0]).sin() * (v / 7.0 + phases[1]).sin();
            let ripple = (u / 2.9 + v / 5.1 + phases[2]).sin() * (v / 2.3 + phases[3]).sin();
            (3.0 + 2.0 * swell + ripple + rng.f64()) as i32
        };
        let mut solid = Vec::new();
        for x in -half..half {
            for z in -half - ROUGHNESS..half + ROUGHNESS {
                solid.extend((GROUND - 4..GROUND + bumps(x, z)).map(|y| BlockPos::new(x, y, z)));
            }
            for y in GROUND..top {
                solid.extend(
                    (half + bumps(x, y)..half + ROUGHNESS + 2).map(|z| BlockPos::new(x, y, z)),
                );
                solid.extend(
                    (half + bumps(y, x)..half + ROUGHNESS + 2).map(|z| BlockPos::new(x, y, -1 - z)),
                );
            }
        }
        Self::of_cubes(solid)
    }

    pub fn plain(ship: &Ship) -> Self {
        let half = half_width(ship);
        let columns = (-half..half).flat_map(|x| (-half..half).map(move |z| (x, z)));
        Self::of_cubes(
            columns
                .flat_map(|(x, z)| (GROUND - 2..GROUND).map(move |y| BlockPos::new(x, y, z)))
                .collect(),
        )
    }

    fn of_cubes(mut solid: Vec<BlockPos>) -> Self {
        solid.sort_unstable();
        solid.dedup();
        let cubes = Vec::from_iter(solid.into_iter().map(|pos| (pos, Shape::CUBE)));
        Self {
            terrain: cubes.iter().copied().collect(),
            peer: parry::Boxes::of_terrain(&cubes),
            blocks: blocks(cubes.into_iter()),
        }
    }

    /// The blocks within three of `bounds`, which spares the oracle the rest.
    pub fn blocks_near(&self, bounds: &Aabb) -> Vec<Block> {
        let (min, max) = (bounds.min().add_scalar(-4.0), bounds.max().add_scalar(3.0));
        let within =
            |block: &Block, axis: usize| (min[axis]..max[axis]).contains(&block.cell[axis].into());
        let start = self.blocks.partition_point(|block| f64::from(block.cell[0]) < min.x);
        let slice = self.blocks[start..].iter().take_while(|block| within(block, 0));
        slice.filter(|block| within(block, 1) && within(block, 2)).copied().collect()
    }
}

/// From the middle to where the walls begin.
pub(super) fn half_width(ship: &Ship) -> i32 {
    (ship.radius() + ROAMING + CLEARANCE) as i32 + 2
}
