//! The peer on its fast path: its chunks are padded and its masks made beforehand, empty chunks
//! are left out, and only its output is cleared between chunks.

use std::{
    collections::{BTreeMap, BTreeSet},
    hint::black_box,
};

use anyhow::{Result, ensure};
use binary_greedy_meshing::{Mesher, Quad, compute_opaque_mask};
use keel_voxel::{BlockPos, Direction};

use super::cubes::{Cells, Faces, strike_off};

pub(super) struct Peer<const SIDE: usize> {
    mesher: Mesher<SIDE>,
    chunks: Vec<Chunk>,
    none_transparent: Vec<u64>,
    pub quads: usize,
}

struct Chunk {
    origin: BlockPos,
    voxels: Vec<u16>,
    opaque: Box<[u64]>,
}

impl<const SIDE: usize> Peer<SIDE> {
    /// Fails unless its quads cover exactly `faces`.
    pub fn checked(cells: &Cells, faces: &Faces) -> Result<Self> {
        let states = BTreeSet::from_iter(cells.values().copied());
        ensure!(states.len() <= u16::MAX.into(), "the peer has too few ids for this build");
        let ids = BTreeMap::from_iter(states.into_iter().zip(1..=u16::MAX));
        let (side, padded) = (SIDE as i32, SIDE as i32 + 2);
        let origin = |pos: &BlockPos| pos.to_array().map(|at| at.div_euclid(side) * side).into();
        let chunk = |origin: BlockPos| {
            let voxel = |at: i32| {
                let offset = [at / padded % padded, at / padded / padded, at % padded];
                cells.get(&origin.moved(offset).moved([-1; 3])).map_or(0, |state| ids[state])
            };
            let voxels = Vec::from_iter((0..padded.pow(3)).map(voxel));
            Chunk { origin, opaque: compute_opaque_mask::<SIDE>(&voxels, &BTreeSet::new()), voxels }
        };
        let chunks = BTreeSet::from_iter(cells.keys().map(origin)).into_iter().map(chunk).collect();
        let none_transparent = vec![0; Mesher::<SIDE>::CS_P2];
        let mut peer = Self { mesher: Mesher::new(), chunks, none_transparent, quads: 0 };

        let mut left = faces.clone();
        for index in 0..peer.chunks.len() {
            peer.mesh(index);
            for (face, quads) in peer.mesher.quads.iter().enumerate() {
                for quad in quads {
                    let fits = |state| u64::from(ids[&state]) == quad.voxel_id();
                    let place = place(peer.chunks[index].origin, face, quad);
                    ensure!(strike_off(&mut left, place, fits), "the peer made a wrong quad");
                }
                peer.quads += quads.len();
            }
        }
        ensure!(left.is_empty(), "the peer missed {} faces", left.len());
        Ok(peer)
    }

    pub fn mesh_all(&mut self) {
        (0..self.chunks.len()).for_each(|index| self.mesh(index));
    }

    fn mesh(&mut self, index: usize) {
        let Chunk { voxels, opaque, .. } = black_box(&self.chunks[index]);
        self.mesher.quads.iter_mut().for_each(Vec::clear);
        self.mesher.fast_mesh(voxels, opaque, &self.none_transparent);
        black_box(&self.mesher.quads);
    }
}

/// A quad's lowest cell, size and side. The peer gives a corner, a different one for each side.
fn place(origin: BlockPos, face: usize, quad: &Quad) -> (BlockPos, [i32; 3], Direction) {
    let (width, height) = (quad.width() as i32, quad.height() as i32);
    let (side, size, to_lowest) = [
        (Direction::Up, [width, 1, height], [0, -1, 0]),
        (Direction::Down, [width, 1, height], [-width, 0, 0]),
        (Direction::East, [1, width, height], [-1, -width, 0]),
        (Direction::West, [1, width, height], [0; 3]),
        (Direction::South, [width, height, 1], [-width, 0, -1]),
        (Direction::North, [width, height, 1], [0; 3]),
    ][face];
    (origin.moved(quad.xyz().map(|at| at as i32)).moved(to_lowest), size, side)
}
