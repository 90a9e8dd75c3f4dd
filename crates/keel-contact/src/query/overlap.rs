use fearless_simd::prelude::*;
use keel_voxel::BlockPos;

use super::surroundings::{Mover, SceneVisitor, Source, Surroundings};
use crate::{
    Halt, Obstacle, Scene,
    budget::Meter,
    index::Brick,
    kernel::{Narrow, PairVisitor, TOUCH_DEPTH, bisect},
};

/// Two cells whose boxes overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Overlap {
    /// The asking body's cell.
    pub cell: BlockPos,
    /// What it overlaps.
    pub obstacle: Obstacle,
    /// The obstacle's cell.
    pub obstacle_cell: BlockPos,
    /// The shortest move that parts the deepest two of their boxes.
    pub depth: f64,
}

struct Search<'a> {
    mover: &'a Mover<'a>,
    scene: &'a Scene<'a>,
    source: Source,
    found: &'a mut Vec<Overlap>,
}

#[inline(always)]
pub(crate) fn overlaps<S: Simd>(
    simd: S,
    mover: &Mover,
    surroundings: &mut Surroundings,
    found: &mut Vec<Overlap>,
) -> Result<(), Halt> {
    found.clear();
    if surroundings.gather(simd, mover)? {
        let mut search =
            Search { mover, scene: surroundings.scene, source: Source::Terrain, found };
        surroundings.walk(simd, mover, &mut search)?;
    }
    let cells = |overlap: &Overlap| (overlap.obstacle, overlap.cell, overlap.obstacle_cell);
    found.sort_unstable_by(|a, b| cells(a).cmp(&cells(b)).then(b.depth.total_cmp(&a.depth)));
    found.dedup_by_key(|overlap| cells(overlap));
    Ok(())
}

impl SceneVisitor for Search<'_> {
    const MOVING: bool = false;

    #[inline(always)]
    fn begin(&mut self, source: Source) {
        self.source = source;
    }
}

impl PairVisitor for Search<'_> {
    #[inline(always)]
    fn limit(&self) -> f32 {
        0.0
    }

    #[inline(always)]
    fn visit<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        pair: &[Brick; 2],
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        bisect(*pair, meter, &mut |[mover, obstacle], single, _| {
            let depth = simd.vectorize(
                #[inline(always)]
                || narrow.depth(mover, obstacle),
            );
            if single && depth > TOUCH_DEPTH {
                self.found.push(Overlap {
                    cell: mover.first.into(),
                    obstacle: self.scene.obstacle(self.source),
                    obstacle_cell: self.source.cell(self.mover, obstacle.first),
                    depth,
                });
            }
            Ok(depth > TOUCH_DEPTH)
        })
    }
}
