//! A box that slides past a block's box at an angle, by the separating-axis test for moving boxes.
//! Everything is in the block's frame.

use crate::{
    Aabb,
    geometry::{Vector, add, dot, sub},
};

const LOCAL_AXES: [Vector; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// Parallel edges have no cross product to speak of, and the face axes cover them.
const PARALLEL_SINE_SQUARED: f64 = 1e-18;

/// The true shape of a body whose edges do not follow the grid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Turned {
    pub axes: [Vector; 3],
    /// The axes at the start, if the grid turned while the body moved.
    pub former_axes: Option<[Vector; 3]>,
    /// Half the size along each of those axes.
    pub half: Vector,
}

impl Turned {
    /// Whether the body, less `margin` on every side, overlaps `obstacle` at any time while its
    /// centre goes from `start` along `motion`.
    pub fn meets(&self, start: Vector, motion: Vector, margin: f64, obstacle: &Aabb) -> bool {
        let half = self.half.map(|half| half - margin);
        let slides = |axes, start, motion| slides_into(axes, half, start, motion, obstacle);
        // Held at one attitude, a body would dip into the very deck that it rides. One of its two
        // attitudes clears any face that it clears at both ends, so it must hit at both.
        slides(&self.axes, start, motion)
            && self.former_axes.as_ref().is_none_or(|former| {
                slides(former, start, motion) || slides(&self.axes, add(start, motion), [0.0; 3])
            })
    }
}

fn slides_into(
    axes: &[Vector; 3],
    half: Vector,
    start: Vector,
    motion: Vector,
    obstacle: &Aabb,
) -> bool {
    let obstacle_half = obstacle.size().map(|side| 0.5 * side);
    let offset = sub(start, obstacle.centre());
    let (mut first, mut last) = (0.0_f64, 1.0_f64);
    let mut still_overlaps = |axis: Vector| {
        let reach = dot(axes.map(|edge| dot(edge, axis).abs()), half)
            + dot(axis.map(f64::abs), obstacle_half);
        let (distance, speed) = (dot(offset, axis), dot(motion, axis));
        if speed == 0.0 {
            return distance.abs() < reach;
        }
        let [one, other] = [-reach, reach].map(|end| (end - distance) / speed);
        (first, last) = (first.max(one.min(other)), last.min(one.max(other)));
        first < last
    };
    LOCAL_AXES.into_iter().all(&mut still_overlaps)
        && axes.iter().copied().all(&mut still_overlaps)
        && axes.iter().copied().all(|[x, y, z]| {
            let crossed = [[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]];
            crossed
                .into_iter()
                .all(|axis| dot(axis, axis) < PARALLEL_SINE_SQUARED || still_overlaps(axis))
        })
}
