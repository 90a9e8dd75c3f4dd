//! The inside-block sweep, written down rule by rule with the standard library's sets and lists.
//!
//! [`sweep`] lists a tick's contacts, and [`Collector`] orders their effects.

mod collector;
mod offers;
mod shapes;

use std::collections::HashSet;

pub use collector::{Collector, Entry};
use shapes::{Aabb, D, Point, body, each, length_squared, order, touches};

/// One movement of a tick.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// Where the feet start.
    pub from: [f64; 3],
    /// Where they end.
    pub to: [f64; 3],
    /// The requested motion, if the move is split by axis.
    pub by_axis: Option<[f64; 3]>,
}

/// A cell that is not air.
#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    /// Its inside shape, or `None` for the canonical full block.
    pub boxes: Option<&'a [[f64; 6]]>,
    /// The height of its fluid.
    pub fluid: Option<f32>,
}

/// A cell that the entity was inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    /// The cell.
    pub at: [i32; 3],
    /// The step within its segment.
    pub step: i32,
    /// Whether the block was hit.
    pub block: bool,
    /// Whether the fluid was hit.
    pub fluid: bool,
    /// The flag that the block is called with.
    pub precise: bool,
}

/// The contacts of an entity of this width and height, in a `world` that gives `None` for air.
pub fn sweep<'a>(
    size: [f32; 2],
    moves: &[Move],
    world: impl Fn([i32; 3]) -> Option<Cell<'a>>,
) -> Vec<Contact> {
    let mut tick = Tick { size, world, visited: HashSet::new(), contacts: Vec::new() };
    for &Move { from, to, by_axis } in moves {
        let mut left = 16;
        let delta = each(|i| to[i] - from[i]);
        match by_axis {
            Some(requested) if length_squared(delta) > 0.0 => {
                let mut p = from;
                for axis in order(requested) {
                    if delta[axis] != 0.0 {
                        let mut q = p;
                        q[axis] += delta[axis];
                        left -= tick.segment(p, q, left);
                        p = q;
                    }
                }
            }
            _ => left -= tick.segment(from, to, 16),
        }
        if left <= 0 {
            tick.segment(to, to, 1);
        }
    }
    tick.contacts
}

struct Tick<World> {
    size: [f32; 2],
    world: World,
    visited: HashSet<[i32; 3]>,
    contacts: Vec<Contact>,
}

impl<'a, World: Fn([i32; 3]) -> Option<Cell<'a>>> Tick<World> {
    fn segment(&mut self, p: Point, q: Point, limit: i32) -> i32 {
        let v = each(|i| q[i] - p[i]);
        let end = body(self.size, q);
        let target = Aabb { min: each(|i| end.min[i] + D), max: each(|i| end.max[i] - D) };
        let far = length_squared(v) > 0.9999900000002526 * 0.9999900000002526;
        let mut last = 0;
        for (at, step) in offers::offered(target, v) {
            if step >= limit {
                break;
            }
            last = step;
            let Some(cell) = (self.world)(at) else { continue };
            let corner = at.map(f64::from);
            let meets = |boxes: &[[f64; 6]]| touches(body(self.size, p), v, corner, boxes);
            let block = cell.boxes.is_none_or(meets);
            let fluid = cell.fluid.is_some_and(|top| meets(&[[0., 0., 0., 1., top.into(), 1.]]));
            if (block || fluid) && self.visited.insert(at) {
                let overlaps =
                    |i: usize| target.min[i] < corner[i] + 1.0 && target.max[i] > corner[i];
                let precise = far || (0..3).all(overlaps);
                self.contacts.push(Contact { at, step, block, fluid, precise });
            }
        }
        last + 1
    }
}
