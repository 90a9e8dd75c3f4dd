//! Distances in a scene at one instant.

use crate::body::{Body, Rebased};
use crate::{Vector, near};

/// The least separation between any box of `a` and any of `b` at `fraction`.
///
/// A negative value is the depth of penetration. A positive one is the distance, capped at 1.
pub fn separation(a: Body, b: Body, fraction: f64) -> f64 {
    const CAP: f64 = 1.0;
    let bodies = Rebased::pair(a, b);
    let [frame_a, frame_b] = bodies.each_ref().map(|body| body.at(fraction));
    near::pairs(&bodies, fraction, fraction, CAP)
        .into_iter()
        .fold(CAP, |least, [a, b]| frame_a.place(a).separation(&frame_b.place(b), least))
}

/// The distance along a unit direction to the first box entered within `reach`, with its cell.
///
/// The body is at the start of its step. The distance is 0 from inside a box. A ray that runs
/// along a face hits, and one that only leaves a face does not. A tie goes to the least cell.
pub fn cast_ray(
    body: Body,
    origin: [f64; 3],
    direction: [f64; 3],
    reach: f64,
) -> Option<(f64, [i32; 3])> {
    let (whole, rest) = split(origin);
    let frame = Rebased::new(body, whole).at(0.0);
    body.blocks
        .iter()
        .filter_map(|block| {
            Some((frame.place(block).ray_entry(rest, direction.into())?, block.cell))
        })
        .filter(|&(distance, _)| distance <= reach)
        .reduce(|first, hit| if hit < first { hit } else { first })
}

/// The distance from a world point to the nearest box of `cell` at `fraction`.
///
/// It is 0 inside a box, and infinite if the cell has none.
pub fn distance_to_cell(body: Body, cell: [i32; 3], fraction: f64, point: [f64; 3]) -> f64 {
    let (whole, rest) = split(point);
    let frame = Rebased::new(body, whole).at(fraction);
    let of_cell = body.blocks.iter().filter(|block| block.cell == cell);
    of_cell.map(|block| frame.place(block).distance_to(rest)).fold(f64::INFINITY, f64::min)
}

fn split(point: [f64; 3]) -> (Vector, Vector) {
    (point.map(f64::trunc).into(), point.map(f64::fract).into())
}
