//! The broad phase: which boxes of two bodies may come near each other.

use crate::Vector;
use crate::body::{Block, Rebased};
use crate::cuboid::Cuboid;

/// Every pair of boxes that comes within `reach` between two fractions, and some that do not.
pub(crate) fn pairs<'a>(
    [a, b]: &[Rebased<'a>; 2],
    from: f64,
    to: f64,
    reach: f64,
) -> Vec<[&'a Block; 2]> {
    let mut of_a: Vec<_> = swept_bounds(a, from, to, reach).collect();
    let around_a = Bounds::around(&of_a);
    let mut of_b: Vec<_> =
        swept_bounds(b, from, to, 0.0).filter(|(bounds, _)| bounds.meets(&around_a)).collect();
    let mut found = Vec::new();
    collect_pairs(&mut of_a, &mut of_b, &mut found);
    found
}

type Bounded<'a> = (Bounds, &'a Block);

struct Bounds {
    min: Vector,
    max: Vector,
}

impl Bounds {
    const EMPTY: Self = {
        let far = f64::INFINITY;
        Self { min: Vector::new(far, far, far), max: Vector::new(-far, -far, -far) }
    };

    fn of(cuboid: &Cuboid, margin: Vector) -> Self {
        let half = cuboid.axes.abs() * cuboid.half + margin;
        Self { min: cuboid.centre - half, max: cuboid.centre + half }
    }

    fn around(boxes: &[Bounded]) -> Self {
        boxes.iter().fold(Self::EMPTY, |all, (bounds, _)| all.with(bounds))
    }

    fn with(&self, other: &Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    fn meets(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
    }
}

fn swept_bounds<'a>(
    body: &Rebased<'a>,
    from: f64,
    to: f64,
    reach: f64,
) -> impl Iterator<Item = Bounded<'a>> {
    let (first, last) = (body.at(from), body.at(to));
    // Along a unit axis e, a turning point accelerates by at most |turn × e| times its speed.
    let bulge_per_speed =
        Vector::from_fn(|i, _| bulge(body.turn.cross(&Vector::ith(i, 1.0)).norm(), to - from));
    body.blocks.iter().map(move |block| {
        let start = first.place(block);
        let margin = (bulge_per_speed * body.turning_speed(&start, from)).add_scalar(reach);
        (Bounds::of(&start, margin).with(&Bounds::of(&last.place(block), margin)), block)
    })
}

/// The farthest that a quantity can stray from the straight line between its values at the two
/// ends of a `span` of fractions, if its second derivative is at most `acceleration`.
pub(crate) fn bulge(acceleration: f64, span: f64) -> f64 {
    acceleration * span * span / 8.0
}

/// Drops the boxes that miss all of the other side, halves the longer list and repeats.
fn collect_pairs<'a>(
    a: &mut [Bounded<'a>],
    b: &mut [Bounded<'a>],
    found: &mut Vec<[&'a Block; 2]>,
) {
    let b = meeting(b, &Bounds::around(a));
    let a = meeting(a, &Bounds::around(b));
    if a.len().min(b.len()) <= 8 {
        for (bounds, block) in &*a {
            let met = b.iter().filter(|(other, _)| bounds.meets(other));
            found.extend(met.map(|(_, other)| [*block, *other]));
        }
    } else if a.len() > b.len() {
        for half in halves(a) {
            collect_pairs(half, b, found);
        }
    } else {
        for half in halves(b) {
            collect_pairs(a, half, found);
        }
    }
}

/// Moves the boxes that meet `region` to the front, and returns them.
fn meeting<'s, 'a>(boxes: &'s mut [Bounded<'a>], region: &Bounds) -> &'s mut [Bounded<'a>] {
    let mut kept = 0;
    for index in 0..boxes.len() {
        if boxes[index].0.meets(region) {
            boxes.swap(kept, index);
            kept += 1;
        }
    }
    &mut boxes[..kept]
}

fn halves<'s, 'a>(boxes: &'s mut [Bounded<'a>]) -> [&'s mut [Bounded<'a>]; 2] {
    let all = Bounds::around(boxes);
    let (longest, middle) = ((all.max - all.min).imax(), boxes.len() / 2);
    boxes
        .select_nth_unstable_by(middle, |(a, _), (b, _)| a.min[longest].total_cmp(&b.min[longest]));
    boxes.split_at_mut(middle).into()
}
