//! Builds a tree from all its pieces at once, top down, by the binned surface-area heuristic
//! (Wald, *On fast construction of SAH-based bounding volume hierarchies*, 2007).

use fearless_simd::{Level, f32x4, f32x8, prelude::*};

use super::{
    node::{Link, Slot, WIDTH},
    piece::{Entry, Palette},
    tree::Tree,
};
use crate::lanes::dispatch;

const BINS: usize = 8;

/// The lowest corner and the negated highest, each padded to four lanes, so that a union is one
/// vector minimum.
#[derive(Clone, Copy)]
struct Bounds([f32; 8]);

impl Bounds {
    const EMPTY: Self = Self([1e9; 8]);

    #[inline(always)]
    fn include<S: Simd>(&mut self, simd: S, other: &Self) {
        self.0 = *f32x8::simd_from(simd, self.0).min(other.0);
    }

    #[inline(always)]
    fn size(&self, axis: usize) -> f32 {
        -self.0[axis + 4] - self.0[axis]
    }

    /// Half the surface: how likely a query is to meet the box.
    #[inline(always)]
    fn area(&self) -> f32 {
        let [x, y, z] = [self.size(0), self.size(1), self.size(2)];
        (x * y + z * (x + y)).abs()
    }
}

#[derive(Clone, Copy)]
struct Item {
    bounds: Bounds,
    link: Link,
}

/// Some consecutive items, which will be one lane.
#[derive(Clone, Copy)]
struct Group {
    start: usize,
    len: usize,
    bounds: Bounds,
}

impl Tree {
    pub(super) fn pack(pieces: impl ExactSizeIterator<Item = Entry>, palette: Palette) -> Self {
        let mut items = Vec::from_iter(pieces.map(|piece| {
            let Slot { lo, hi, link } = piece.slot();
            Item { bounds: Bounds([lo[0], lo[1], lo[2], 0.0, -hi[0], -hi[1], -hi[2], 0.0]), link }
        }));
        let mut tree = Self {
            nodes: Vec::with_capacity(items.len() / 8 + 1),
            vacant: Vec::new(),
            root: Slot::empty(Link::child(0)),
            palette,
            pieces: items.len(),
        };
        tree.root = dispatch!(Level::new(), simd => tree.pack_node(simd, &mut items, None));
        tree.nodes.shrink_to_fit();
        tree
    }

    fn pack_node<S: Simd>(&mut self, simd: S, items: &mut [Item], bounds: Option<Bounds>) -> Slot {
        simd.vectorize(
            #[inline(always)]
            || {
                if items.len() <= WIDTH {
                    return self.add_node(items.iter().map(Item::slot));
                }
                let bounds = bounds.unwrap_or_else(|| union(simd, items));
                let mut groups = [Group { start: 0, len: items.len(), bounds }; WIDTH];
                // The largest group that does not fit in a node is cut next.
                let urgency = |group: &Group| {
                    if group.len > WIDTH { group.bounds.area().to_bits() + 1 } else { 0 }
                };
                let (mut urgencies, mut count) = ([1; WIDTH], 1);
                while count < WIDTH
                    && let Some((index, 1..)) = urgencies[..count]
                        .iter()
                        .copied()
                        .enumerate()
                        .max_by_key(|&(_, urgency)| urgency)
                {
                    [groups[index], groups[count]] = split(simd, items, &groups[index]);
                    (urgencies[index], urgencies[count]) =
                        (urgency(&groups[index]), urgency(&groups[count]));
                    count += 1;
                }
                let mut lanes = [self.root; WIDTH];
                for (lane, group) in lanes.iter_mut().zip(&groups[..count]) {
                    *lane = match &mut items[group.start..][..group.len] {
                        [item] => item.slot(),
                        items => self.pack_node(simd, items, Some(group.bounds)),
                    };
                }
                self.add_node(lanes.into_iter().take(count))
            },
        )
    }
}

impl Item {
    #[inline(always)]
    fn slot(&self) -> Slot {
        let [a, b, c, _, x, y, z, _] = self.bounds.0;
        Slot { lo: [a, b, c], hi: [-x, -y, -z], link: self.link }
    }
}

#[inline(always)]
fn union<S: Simd>(simd: S, items: &[Item]) -> Bounds {
    let mut bounds = Bounds::EMPTY;
    for item in items {
        bounds.include(simd, &item.bounds);
    }
    bounds
}

/// Cuts a group in two where that leaves the least area, weighted by the items within.
#[inline(always)]
fn split<S: Simd>(simd: S, items: &mut [Item], group: &Group) -> [Group; 2] {
    let items = &mut items[group.start..][..group.len];
    let (lo, negated_hi) = f32x8::simd_from(simd, group.bounds.0).split();
    let scale = (-negated_hi - lo + 1e-2).recip() * (BINS as f32 / 2.0);
    let origin: f32x4<S> = lo + lo;
    let bins_of = |item: &Item| -> [i32; 4] {
        let (lo, negated_hi) = f32x8::simd_from(simd, item.bounds.0).split();
        *((lo - negated_hi - origin) * scale).to_int::<fearless_simd::i32x4<S>>()
    };
    let (mut bounds, mut counts) = ([[Bounds::EMPTY; BINS]; 3], [[0; BINS]; 3]);
    for item in &*items {
        let bins = bins_of(item);
        for axis in 0..3 {
            let bin = bins[axis] as usize % BINS;
            bounds[axis][bin].include(simd, &item.bounds);
            counts[axis][bin] += 1;
        }
    }

    let least = items.len() / 10 + 1;
    let mut best = (f32::MAX, 0, 0);
    for axis in 0..3 {
        let (mut above, mut areas) = (Bounds::EMPTY, [0.0; BINS]);
        for bin in (1..BINS).rev() {
            above.include(simd, &bounds[axis][bin]);
            areas[bin] = above.area();
        }
        let (mut below, mut lower) = (Bounds::EMPTY, 0);
        for bin in 1..BINS {
            below.include(simd, &bounds[axis][bin - 1]);
            lower += counts[axis][bin - 1];
            let upper = items.len() - lower;

            let cost = below.area() * lower as f32 + areas[bin] * upper as f32;
            if (cost < best.0) & (lower.min(upper) >= least) {
                best = (cost, axis, bin);
            }
        }
    }

    let (_, axis, cut) = best;
    if cut == 0 {
        return halve(simd, items, group.start);
    }
    let mut len = 0;
    for index in 0..items.len() {
        let is_lower = (bins_of(&items[index])[axis] as usize) < cut;
        items.swap(len, index);
        len += usize::from(is_lower);
    }
    let mut halves = [Bounds::EMPTY; 2];
    for (bin, bounds) in bounds[axis].iter().enumerate() {
        halves[usize::from(bin >= cut)].include(simd, bounds);
    }
    [
        Group { start: group.start, len, bounds: halves[0] },
        Group { start: group.start + len, len: items.len() - len, bounds: halves[1] },
    ]
}

/// Cuts at the median, for when so many centres share a bin that no cut between bins is balanced.
#[cold]
fn halve<S: Simd>(simd: S, items: &mut [Item], start: usize) -> [Group; 2] {
    let middle = |item: &Item, axis: usize| item.bounds.0[axis] - item.bounds.0[axis + 4];
    let spreads = [0, 1, 2].map(|axis| {
        items.iter().map(|item| (middle(item, axis) - middle(&items[0], axis)).abs()).sum::<f32>()
    });
    let axis = (0..3).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or_default();
    let len = items.len() / 2;
    items.select_nth_unstable_by(len, |a, b| middle(a, axis).total_cmp(&middle(b, axis)));
    let (lower, upper) = items.split_at(len);
    [
        Group { start, len, bounds: union(simd, lower) },
        Group { start: start + len, len: upper.len(), bounds: union(simd, upper) },
    ]
}
