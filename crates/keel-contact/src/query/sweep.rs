use fearless_simd::prelude::*;
use keel_model::Vec3;
use keel_voxel::BlockPos;

use super::surroundings::{Mover, SceneVisitor, Source, Surroundings};
use crate::{
    Halt, Obstacle, Scene,
    budget::Meter,
    index::Brick,
    kernel::{
        Allowance, Geometry, Impact, Meeting, Motion, Narrow, PairVisitor, Patch, TOUCH_DEPTH,
        bisect,
    },
};

/// Impacts this close in time are simultaneous, so that rounding does not choose between them.
const SIMULTANEOUS: f64 = 1e-7;

/// How a swept step ends. `Cell` names the mover's part in a hit: a cell, or `()` for a box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub enum Sweep<Cell = BlockPos> {
    /// The whole step is free.
    Clear,
    /// The step is free up to the hit.
    Blocked(Hit<Cell>),
    /// Nothing is known to be free.
    Halted(Halt),
}

impl<Cell> Sweep<Cell> {
    /// The share of the step that is safe to take: 1 if clear, and 0 if halted.
    #[inline]
    pub fn fraction(&self) -> f64 {
        match self {
            Self::Clear => 1.0,
            Self::Blocked(hit) => hit.fraction,
            Self::Halted(_) => 0.0,
        }
    }
}

/// The contact that ends a step.
///
/// Of simultaneous contacts, this is the one with the least [`Obstacle`], then the least `cell`,
/// then the least `obstacle_cell`; but two boxes that meet only at their rims give way to two that
/// meet squarely, so the seams of a floor never supply the normal. Within one flat patch of
/// contact, the cells at its corners are the ones compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<Cell = BlockPos> {
    /// The share of the step before the contact, from 0 up to but not including 1.
    pub fraction: f64,
    /// The mover's cell, in its local coordinates.
    pub cell: Cell,
    /// What is in the way.
    pub obstacle: Obstacle,
    /// The obstacle's cell. For an overhang, that is the cell whose shape it belongs to.
    pub obstacle_cell: BlockPos,
    /// A world point on both cells' boxes, at `fraction`.
    pub point: Vec3,
    /// The unit world direction from the obstacle towards the mover.
    pub normal: Vec3,
}

/// An impact that may be the first.
pub(crate) struct Tie {
    source: Source,
    impact: Impact,
    /// The mover's box and the obstacle's.
    pair: [Brick; 2],
}

struct Search<'a> {
    mover: Geometry<'a>,
    source: Source,
    /// No impact after this can be the first, or tie with it.
    limit: f64,
    ties: &'a mut Vec<Tie>,
    overlap: Overlaps,
}

/// Nearly every step starts without overlap. The search assumes so until it finds one, and then
/// starts again cell by cell.
#[derive(PartialEq)]
enum Overlaps {
    NoneSeen,
    Found,
    Allowed,
}

#[inline(always)]
pub(crate) fn sweep<S: Simd>(
    simd: S,
    mover: &Mover,
    surroundings: &mut Surroundings,
    ties: &mut Vec<Tie>,
) -> Result<Option<Hit>, Halt> {
    if !surroundings.gather(simd, mover)? {
        return Ok(None);
    }
    search(simd, mover, surroundings, ties)
}

#[inline(never)]
fn search<S: Simd>(
    simd: S,
    mover: &Mover,
    surroundings: &mut Surroundings,
    ties: &mut Vec<Tie>,
) -> Result<Option<Hit>, Halt> {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut overlap = Overlaps::NoneSeen;
            loop {
                ties.clear();
                let source = Source::Terrain;
                let mut search =
                    Search { mover: mover.geometry, source, limit: 1.0, ties, overlap };
                surroundings.walk(simd, mover, &mut search)?;
                if search.overlap != Overlaps::Found {
                    return Ok(first_hit(simd, mover, surroundings.scene, ties));
                }
                overlap = Overlaps::Allowed;
            }
        },
    )
}

#[inline(always)]
fn first_hit<S: Simd>(simd: S, mover: &Mover, scene: &Scene, ties: &mut [Tie]) -> Option<Hit> {
    // No cell of a pair comes before its first, so few pairs need their patch worked out.
    let rank = |tie: &Tie, cell| (scene.obstacle(tie.source), tie.impact.glancing, cell);
    ties.sort_unstable_by_key(|tie| rank(tie, tie.pair[0].first));
    let fraction = ties.iter().map(|tie| tie.impact.stop).reduce(f64::min)? + 0.0;
    let mut first: Option<((_, _, _), Hit)> = None;
    for tie in &*ties {
        if first.as_ref().is_some_and(|((least, ..), _)| *least < rank(tie, tie.pair[0].first)) {
            break;
        }
        let Impact { stop, normal, .. } = tie.impact;
        let frame = scene.frame(tie.source, mover, true);
        let patch = Patch::new(simd, &Motion::new(&mover.frame, &frame), stop, &tie.pair, normal);
        let rotation = frame.rotation_at(fraction);
        let from_origin =
            frame.pivot + frame.velocity * fraction + rotation * (patch.point - frame.pivot);
        let hit = Hit {
            fraction,
            cell: patch.mover_cell.into(),
            obstacle: scene.obstacle(tie.source),
            obstacle_cell: tie.source.cell(mover, patch.obstacle_cell),
            point: frame.translation + from_origin,
            normal: (rotation * normal).add_scalar(0.0),
        };
        let bits = [hit.normal, patch.point].map(|vector| vector.data.0[0].map(f64::to_bits));
        let key = (rank(tie, patch.mover_cell), hit.obstacle_cell, bits);
        if first.as_ref().is_none_or(|(least, _)| key < *least) {
            first = Some((key, hit));
        }
    }
    first.map(|(_, hit)| hit)
}

impl SceneVisitor for Search<'_> {
    const MOVING: bool = true;

    #[inline(always)]
    fn begin(&mut self, source: Source) {
        self.source = source;
    }
}

impl PairVisitor for Search<'_> {
    #[inline(always)]
    fn limit(&self) -> f32 {
        self.limit as f32
    }

    #[inline(always)]
    fn visit<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        [mover, obstacle]: &[Brick; 2],
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        if self.overlap == Overlaps::Allowed {
            return self.visit_cells(simd, narrow, [*mover, *obstacle], meter);
        }
        match narrow.meet(mover, obstacle, Allowance::Touch, self.limit, meter)? {
            Meeting::Clear => {}
            Meeting::Blocked(impact) => self.record(impact, mover, obstacle),
            Meeting::Overlapping => (self.overlap, self.limit) = (Overlaps::Found, -1.0),
        }
        Ok(())
    }
}

impl Search<'_> {
    #[inline(always)]
    fn record(&mut self, impact: Impact, mover: &Brick, obstacle: &Brick) {
        if impact.time + SIMULTANEOUS < self.limit {
            self.limit = impact.time + SIMULTANEOUS;
            self.ties.retain(|tie| tie.impact.time <= self.limit);
        }
        self.ties.push(Tie { source: self.source, impact, pair: [*mover, *obstacle] });
    }

    /// Tests merged boxes cell by cell, so that one cell's overlap excuses no other.
    #[cold]
    fn visit_cells<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        pair: [Brick; 2],
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        bisect(pair, meter, &mut |[mover, obstacle], single, meter| {
            simd.vectorize(
                #[inline(always)]
                || {
                    let mut allowance = Allowance::Touch;
                    loop {
                        let meeting = narrow.meet(mover, obstacle, allowance, self.limit, meter)?;
                        if !single || matches!(meeting, Meeting::Clear) {
                            return Ok(!matches!(meeting, Meeting::Clear));
                        }
                        if let Allowance::Touch = allowance
                            && let depth =
                                self.depth_nearby(simd, narrow, mover, obstacle, meter)?
                            && depth > TOUCH_DEPTH
                        {
                            allowance = Allowance::Depth(depth);
                            continue;
                        }
                        if let Meeting::Blocked(impact) = meeting {
                            self.record(impact, mover, obstacle);
                        }
                        return Ok(false);
                    }
                },
            )
        })
    }

    /// How deep `obstacle` starts in this cell of the mover, or in any cell around it.
    #[inline(always)]
    fn depth_nearby<S: Simd, const GROUPS: usize>(
        &self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        mover: &Brick,
        obstacle: &Brick,
        meter: &mut Meter,
    ) -> Result<f64, Halt> {
        let mut deepest = narrow.depth(mover, obstacle);
        let Geometry::Cells(tree) = self.mover else { return Ok(deepest) };
        let (first, last) = (mover.first.map(|cell| cell - 1), mover.last.map(|cell| cell + 1));
        tree.bricks_within(simd, tree.root(), first, last, &mut |nearby| {
            bisect([nearby, *obstacle], meter, &mut |[nearby, obstacle], single, _| {
                let depth = narrow.depth(nearby, obstacle);
                if single {
                    deepest = deepest.max(depth);
                }
                Ok(depth > deepest)
            })
        })?;
        Ok(deepest)
    }
}
