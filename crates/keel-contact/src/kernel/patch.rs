//! Where two touching boxes touch, and which of their cells do.

use keel_model::{Mat3, Vec3};

use super::motion::{Motion, greater};
use crate::index::Brick;

/// The obstacle is grown by this much, so that boxes within tolerance of each other intersect.
const SKIN: f64 = 2e-6;
/// How far inside the patch its lowest cells are looked up, to leave out cells that only border it.
const INSET: f64 = 1e-4;
/// A quadrilateral gains at most one corner from each of six planes.
const MOST_CORNERS: usize = 10;

/// The lowest cells that touch, and a point that they share.
pub(crate) struct Patch {
    pub mover_cell: [i32; 3],
    pub obstacle_cell: [i32; 3],
    /// In the obstacle's frame.
    pub point: Vec3,
}

impl Patch {
    /// `normal` points out of the obstacle, in its frame, and the boxes touch at `fraction`.
    #[inline(always)]
    pub fn new(
        motion: &Motion,
        fraction: f64,
        mover: &Brick,
        obstacle: &Brick,
        normal: Vec3,
    ) -> Self {
        let relative = motion.at(fraction);
        let rotation = relative.obstacle_from_mover;
        let origin = relative.pivot - rotation * motion.mover.pivot;
        let in_mover = |point: Vec3| rotation.tr_mul(&(point - origin));

        let mut patch = Polygon::leading_face(mover, &rotation, origin, normal);
        patch.clip_to(obstacle);
        let centre = patch.centre();
        let lowest = patch.corners().iter().map(|&corner| {
            let inwards = centre - corner;
            let point = corner + inwards * (INSET / greater(inwards.amax(), INSET));
            (mover.cell_at(in_mover(point)), obstacle.cell_at(point), point)
        });
        let (mover_cell, obstacle_cell, corner) = lowest
            .min_by_key(|&(mover_cell, obstacle_cell, _)| (mover_cell, obstacle_cell))
            .expect("clipping leaves a corner");

        // Go from that corner towards the middle of the patch, but stay well inside both cells.
        let share = share_within(mover, mover_cell, in_mover(corner), in_mover(centre))
            .min(share_within(obstacle, obstacle_cell, corner, centre));
        let point = corner + (centre - corner) * share;
        Self { mover_cell, obstacle_cell, point: point.sup(&obstacle.min).inf(&obstacle.max) }
    }
}

/// How much of the way from `start` to `end` to go: all of it if `end` is in `cell`'s part of
/// `brick`, else half the way to where that part ends.
#[inline(always)]
fn share_within(brick: &Brick, cell: [i32; 3], start: Vec3, end: Vec3) -> f64 {
    let end_cell = brick.cell_at(end);
    (0..3).filter(|&axis| end_cell[axis] != cell[axis]).fold(1.0, |share, axis| {
        let border = cell[axis] + i32::from(end_cell[axis] > cell[axis]);
        share.min(0.5 * (f64::from(border) - start[axis]) / (end[axis] - start[axis]))
    })
}

/// A convex polygon in the obstacle's frame.
struct Polygon {
    corners: [Vec3; MOST_CORNERS],
    len: usize,
}

impl Polygon {
    /// The mover's face that looks most directly at the obstacle. It holds whichever corner, edge
    /// or face leads.
    #[inline(always)]
    fn leading_face(mover: &Brick, rotation: &Mat3, origin: Vec3, normal: Vec3) -> Self {
        let normal_in_mover = rotation.tr_mul(&normal);
        let axis = normal_in_mover.iamax();
        let half = mover.half_size();
        let arm = |axis: usize| Vec3::from(rotation.data.0[axis % 3]) * half[axis % 3];
        let centre =
            origin + rotation * mover.centre() - arm(axis) * normal_in_mover[axis].signum();
        let (u, v) = (arm(axis + 1), arm(axis + 2));
        let mut corners = [centre; MOST_CORNERS];
        corners[..4].copy_from_slice(&[
            centre - u - v,
            centre + u - v,
            centre + u + v,
            centre - u + v,
        ]);
        Self { corners, len: 4 }
    }

    #[inline(always)]
    fn corners(&self) -> &[Vec3] {
        &self.corners[..self.len]
    }

    #[inline(always)]
    fn centre(&self) -> Vec3 {
        self.corners().iter().sum::<Vec3>() / self.len as f64
    }

    #[inline(always)]
    fn clip_to(&mut self, brick: &Brick) {
        for axis in 0..3 {
            self.clip(|corner| brick.min[axis] - SKIN - corner[axis]);
            self.clip(|corner| corner[axis] - brick.max[axis] - SKIN);
        }
    }

    /// Sutherland–Hodgman: cuts off the part where `excess` is positive. If that is everything,
    /// as for boxes that already overlap, the polygon stays as it is.
    #[inline(always)]
    fn clip(&mut self, excess: impl Fn(&Vec3) -> f64) {
        let outside = self.corners().iter().filter(|corner| excess(corner) > 0.0).count();
        if outside == 0 || outside == self.len {
            return;
        }
        let (corners, len) = (self.corners, self.len);
        self.len = 0;
        let mut previous = corners[len - 1];
        for &corner in &corners[..len] {
            let (from, to) = (excess(&previous), excess(&corner));
            if (from > 0.0) != (to > 0.0) {
                self.push(previous + (corner - previous) * (from / (from - to)));
            }
            if to <= 0.0 {
                self.push(corner);
            }
            previous = corner;
        }
    }

    /// Rounding can make a sliver cross a plane more than twice; the surplus corners are dropped.
    #[inline(always)]
    fn push(&mut self, corner: Vec3) {
        if let Some(place) = self.corners.get_mut(self.len) {
            *place = corner;
            self.len += 1;
        }
    }
}
