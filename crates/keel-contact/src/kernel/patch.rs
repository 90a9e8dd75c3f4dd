//! Where two touching boxes touch, and which of their cells do.
//!
//! The patch of contact is what the two facing faces have in common, so each of its corners lies
//! on an edge of one of them. Those eight edges are clipped to the other box in one vector.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use keel_model::{Mat3, Vec3};

use super::motion::{Motion, greater};
use crate::{index::Brick, lanes::Vec3x8};

/// Boxes are grown by this much, so that those within tolerance of each other intersect.
const SKIN: f64 = 2e-6;
/// How far inside the patch its cells are looked up, to leave out cells that only border it.
const INSET: f64 = 1e-4;
/// More than the cells of a piece along one axis.
const CELLS: f64 = 8192.0;
/// The lanes that hold the mover's edges. The others hold the obstacle's.
const MOVER_LANES: u64 = 0x0f;

/// The least cells that touch, and a point that they share.
pub(crate) struct Patch {
    pub mover_cell: [i32; 3],
    pub obstacle_cell: [i32; 3],
    /// In the obstacle's frame.
    pub point: Vec3,
}

impl Patch {
    /// `normal` points out of the obstacle, in its frame, and the boxes touch at `fraction`.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        motion: &Motion,
        fraction: f64,
        [mover, obstacle]: &[Brick; 2],
        normal: Vec3,
    ) -> Self {
        let relative = motion.at(fraction);
        let rotation = relative.obstacle_from_mover;
        let origin = relative.pivot - rotation * motion.mover.pivot;
        let frames = Frames { rotation, origin };

        let own = Edges::of_face(simd, mover, -(rotation.transpose() * normal));
        let theirs = Edges::of_face(simd, obstacle, normal);
        let is_own = mask64x8::from_bitmask(simd, MOVER_LANES);
        let start = Vec3x8::select(is_own, frames.to_obstacle(own.start), theirs.start);
        let along =
            Vec3x8::select(is_own, own.along.unrotated(&rotation.transpose()), theirs.along);
        let in_other = Edges {
            start: Vec3x8::select(is_own, start, frames.to_mover(start)),
            along: Vec3x8::select(is_own, along, along.unrotated(&rotation)),
        };
        let (from, to) = in_other.clip(
            Vec3x8::select(
                is_own,
                Vec3x8::splat(simd, obstacle.min),
                Vec3x8::splat(simd, mover.min),
            ),
            Vec3x8::select(
                is_own,
                Vec3x8::splat(simd, obstacle.max),
                Vec3x8::splat(simd, mover.max),
            ),
        );
        // Boxes that began in overlap may have no such corner. Any edge will do for them.
        let within = from.simd_le(to).to_bitmask();
        let within = if within == 0 { MOVER_LANES } else { within };
        let usable = mask64x8::from_bitmask(simd, within);
        let corners = [start + along * from.min(1.0), start + along * to.max(0.0)];

        let zero = Vec3x8::splat(simd, Vec3::zeros());
        let centre = Vec3x8::select(usable, corners[0] + corners[1], zero).sum()
            / f64::from(2 * within.count_ones());
        let first = Corners::new(corners[0], centre, &frames, mover, obstacle);
        let second = Corners::new(corners[1], centre, &frames, mover, obstacle);
        let corners = first.lesser(second);
        let lane = corners.least(usable);
        let (point, in_mover) = (corners.points.lane(lane), corners.in_mover.lane(lane));
        let (mover_cell, obstacle_cell) = (mover.cell_at(in_mover), obstacle.cell_at(point));

        // Go from that corner towards the middle of the patch, but stay well inside both cells.
        let centre_in_mover = rotation.transpose() * (centre - origin);
        let share = share_within(mover, mover_cell, in_mover, centre_in_mover).min(share_within(
            obstacle,
            obstacle_cell,
            point,
            centre,
        ));
        let point = point + (centre - point) * share;
        let point = Vec3::from_fn(|axis, _| {
            -greater(-greater(point[axis], obstacle.min[axis]), -obstacle.max[axis])
        });
        Self { mover_cell, obstacle_cell, point }
    }
}

struct Frames {
    rotation: Mat3,
    /// The mover's origin in the obstacle's frame.
    origin: Vec3,
}

impl Frames {
    #[inline(always)]
    fn to_obstacle<S: Simd>(&self, points: Vec3x8<S>) -> Vec3x8<S> {
        points.unrotated(&self.rotation.transpose()) + Vec3x8::splat(points.simd(), self.origin)
    }

    #[inline(always)]
    fn to_mover<S: Simd>(&self, points: Vec3x8<S>) -> Vec3x8<S> {
        (points - Vec3x8::splat(points.simd(), self.origin)).unrotated(&self.rotation)
    }
}

struct Edges<S: Simd> {
    start: Vec3x8<S>,
    along: Vec3x8<S>,
}

impl<S: Simd> Edges<S> {
    /// The edges, twice over, of the face that looks most nearly along `direction`. That face
    /// holds whichever corner, edge or face leads.
    #[inline(always)]
    fn of_face(simd: S, brick: &Brick, direction: Vec3) -> Self {
        // For an axis 0, 1 or 2 places after the face's own: where each edge starts and how it
        // runs, in half sizes.
        const STARTS: [[f64; 8]; 3] = [
            [1.0; 8],
            [-1.0, 1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0],
            [-1.0, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0, 1.0],
        ];
        const RUNS: [[f64; 8]; 3] = [
            [0.0; 8],
            [2.0, 0.0, -2.0, 0.0, 2.0, 0.0, -2.0, 0.0],
            [0.0, 2.0, 0.0, -2.0, 0.0, 2.0, 0.0, -2.0],
        ];
        let [x, y, z] = direction.abs().into();
        let face = usize::from((y > x) & (y >= z)) + 2 * usize::from((z > x) & (z > y));
        let half = Vec3x8::splat(simd, brick.half_size() * direction[face].signum());
        let [x, y, z] = [(3 - face) % 3, (4 - face) % 3, 2 - face];
        Self {
            start: Vec3x8::splat(simd, brick.centre())
                + half.scaled(Vec3x8::load(simd, [STARTS[x], STARTS[y], STARTS[z]])),
            along: half.scaled(Vec3x8::load(simd, [RUNS[x], RUNS[y], RUNS[z]])),
        }
    }

    /// The shares of each edge from and to which it is inside a box; in the wrong order if never.
    #[inline(always)]
    fn clip(&self, min: Vec3x8<S>, max: Vec3x8<S>) -> (f64x8<S>, f64x8<S>) {
        let (mut from, mut to) = (f64x8::splat(min.simd(), 0.0), f64x8::splat(min.simd(), 1.0));
        for axis in 0..3 {
            let (start, along) = (self.start.0[axis], self.along.0[axis]);
            let pace = along.abs().max(1e-30).copysign(along).recip();
            let (first, second) =
                ((min.0[axis] - SKIN - start) * pace, (max.0[axis] + SKIN - start) * pace);
            (from, to) = (from.max(first.min(second)), to.min(first.max(second)));
        }
        (from, to)
    }
}

/// Points just inside the patch, with a number for each side's cell that orders as cells do.
struct Corners<S: Simd> {
    points: Vec3x8<S>,
    in_mover: Vec3x8<S>,
    ranks: [f64x8<S>; 2],
}

impl<S: Simd> Corners<S> {
    #[inline(always)]
    fn new(
        corners: Vec3x8<S>,
        centre: Vec3,
        frames: &Frames,
        mover: &Brick,
        obstacle: &Brick,
    ) -> Self {
        let inwards = Vec3x8::splat(corners.simd(), centre) - corners;
        let [x, y, z] = inwards.abs().0;
        let points = corners + inwards * (x.max(y).max(z.max(INSET)).recip() * INSET);
        let in_mover = frames.to_mover(points);
        Self {
            points,
            in_mover,
            ranks: [cell_ranks(mover, in_mover), cell_ranks(obstacle, points)],
        }
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.ranks, other.ranks);
        let keep = a.simd_lt(c) | a.simd_eq(c) & b.simd_le(d);
        Self {
            points: Vec3x8::select(keep, self.points, other.points),
            in_mover: Vec3x8::select(keep, self.in_mover, other.in_mover),
            ranks: [keep.select(a, c), keep.select(b, d)],
        }
    }

    #[inline(always)]
    fn least(&self, mut among: mask64x8<S>) -> usize {
        for ranks in self.ranks {
            let ranks = among.select(ranks, f64x8::splat(ranks.simd, f64::MAX));
            among = ranks.simd_eq(ranks.reduce_min());
        }
        among.to_bitmask().trailing_zeros() as usize % 8
    }
}

#[inline(always)]
fn cell_ranks<S: Simd>(brick: &Brick, points: Vec3x8<S>) -> f64x8<S> {
    let mut ranks = f64x8::splat(points.simd(), 0.0);
    for axis in 0..3 {
        let cells = points.0[axis]
            .floor()
            .max(f64::from(brick.first[axis]))
            .min(f64::from(brick.last[axis]));
        ranks = ranks * CELLS + cells;
    }
    ranks
}

/// How much of the way from `start` to `end` to go: all of it if `end` is in `cell`'s part of
/// `brick`, else half the way to where that part ends.
#[inline(always)]
fn share_within(brick: &Brick, cell: [i32; 3], start: Vec3, end: Vec3) -> f64 {
    let mut share = 1.0;
    for axis in 0..3 {
        let rising = end[axis] > start[axis];
        let border = f64::from(cell[axis] + i32::from(rising));
        let outermost = cell[axis] == if rising { brick.last[axis] } else { brick.first[axis] };
        let crossing = (border - start[axis]) / (end[axis] - start[axis]);
        let leaves = !outermost & (0.0..=1.0).contains(&crossing);
        share = std::hint::select_unpredictable(
            leaves & (crossing * 0.5 < share),
            crossing * 0.5,
            share,
        );
    }
    share
}
