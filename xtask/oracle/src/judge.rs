//! Whether the answer to a sweep is safe and tight.

use std::fmt;

use crate::body::{Body, Rebased};
use crate::near;
use crate::sweep::{Pair, first_overlap_until};

/// A pair that never overlaps by more than this only touches, and touching is not blocking.
const TOUCHING_DEPTH: f64 = 1e-7;

/// How wrong an answer may be, in blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// The deepest overlap allowed.
    pub depth: f64,
    /// How far short of what blocks it a step may end.
    pub gap: f64,
}

/// What is wrong with an answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Two boxes overlap too deeply at or before the answer.
    TooDeep {
        /// Where the overlap passes the tolerance.
        fraction: f64,
        /// The mover's cell.
        cell: [i32; 3],
        /// The obstacle's index.
        obstacle: usize,
        /// The obstacle's cell.
        obstacle_cell: [i32; 3],
    },
    /// The step was cut short, yet no pair that is close at the answer goes on to overlap.
    FalseBlock {
        /// The answer.
        fraction: f64,
        /// Where the step is really blocked, if it is.
        blocked_at: Option<f64>,
    },
    /// The answer is not a number from 0 to 1.
    NotAFraction(f64),
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooDeep { fraction, cell, obstacle, obstacle_cell } => write!(
                out,
                "cell {cell:?} sinks into cell {obstacle_cell:?} of obstacle {obstacle} at {fraction}"
            ),
            Self::FalseBlock { fraction, blocked_at: Some(blocked_at) } => {
                write!(out, "stopped at {fraction}, but the way is clear up to {blocked_at}")
            }
            Self::FalseBlock { fraction, blocked_at: None } => {
                write!(out, "stopped at {fraction}, but the whole step is clear")
            }
            Self::NotAFraction(answer) => write!(out, "{answer} is not a fraction from 0 to 1"),
        }
    }
}

impl std::error::Error for Fault {}

/// Judges `fraction` as the answer to how far `mover` can go, by Keel's own tolerances: a depth
/// of 1e-6, and a gap of 1e-6, or 1e-4 if any body turns.
///
/// Bodies that start deeper than that in each other have no right answer.
pub fn judge(mover: Body, obstacles: &[Body], fraction: f64) -> Result<(), Fault> {
    let turns = mover.placement.turns() || obstacles.iter().any(|body| body.placement.turns());
    let gap = if turns { 1e-4 } else { 1e-6 };
    judge_within(mover, obstacles, fraction, Tolerance { depth: 1e-6, gap })
}

/// Like [`judge`] with other tolerances, so that a peer with a linear slop is judged fairly.
pub fn judge_within(
    mover: Body,
    obstacles: &[Body],
    fraction: f64,
    tolerance: Tolerance,
) -> Result<(), Fault> {
    if !(0.0..=1.0).contains(&fraction) {
        return Err(Fault::NotAFraction(fraction));
    }
    let scenes: Vec<_> = obstacles.iter().map(|&body| Rebased::pair(mover, body)).collect();
    for (obstacle, bodies) in scenes.iter().enumerate() {
        if let Some(overlap) = first_overlap_until(bodies, fraction, tolerance.depth) {
            let [cell, obstacle_cell] = overlap.cells;
            return Err(Fault::TooDeep {
                fraction: overlap.fraction,
                cell,
                obstacle,
                obstacle_cell,
            });
        }
    }
    if fraction == 1.0 || scenes.iter().any(|bodies| is_blocked(bodies, fraction, tolerance.gap)) {
        return Ok(());
    }
    let overlaps = scenes.iter().filter_map(|it| first_overlap_until(it, 1.0, TOUCHING_DEPTH));
    let blocked_at = overlaps.map(|overlap| overlap.fraction).reduce(f64::min);
    Err(Fault::FalseBlock { fraction, blocked_at })
}

/// Whether some pair is within `gap` at `fraction`, and more than touches from then on.
fn is_blocked(bodies: &[Rebased; 2], fraction: f64, gap: f64) -> bool {
    let [frame_a, frame_b] = bodies.each_ref().map(|body| body.at(fraction));
    near::pairs(bodies, fraction, fraction, gap).into_iter().any(|blocks @ [a, b]| {
        frame_a.place(a).separation(&frame_b.place(b), 2.0 * gap + TOUCHING_DEPTH) <= gap
            && Pair { bodies, blocks }.first_overlap(fraction, 1.0, TOUCHING_DEPTH).is_some()
    })
}
