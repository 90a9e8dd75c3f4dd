//! Walks two trees together, earliest possible contact first.

use fearless_simd::{f32x16, prelude::*};
use keel_model::Vec3;

use super::{
    cull::{Cull, MOVER, OBSTACLE},
    impact::Narrow,
    motion::Motion,
};
use crate::{
    Halt,
    budget::Meter,
    index::{Brick, Link, Node, Slot, Tree},
    lanes::least_lane,
};

/// What moves.
#[derive(Clone, Copy)]
pub(crate) enum Geometry<'a> {
    Cells(&'a Tree),
    /// One box from the origin to this corner, as cell (0, 0, 0).
    Box(Vec3),
}

impl<'a> Geometry<'a> {
    #[inline(always)]
    pub fn root(&self) -> Slot {
        match self {
            Self::Cells(tree) => tree.root(),
            Self::Box(size) => {
                let hi = size.map(|side| (side as f32).next_up()).into();
                Slot { lo: [0.0; 3], hi, link: Link::piece(0) }
            }
        }
    }

    #[inline(always)]
    pub fn node(&self, slot: &Slot) -> Option<&'a Node> {
        match self {
            Self::Cells(tree) => slot.link.as_child().map(|index| tree.node(index)),
            Self::Box(_) => None,
        }
    }

    #[inline(always)]
    fn brick(&self, piece: &Slot) -> Brick {
        match self {
            Self::Cells(tree) => tree.brick(piece),
            Self::Box(size) => Brick { max: *size, ..Brick::default() },
        }
    }
}

/// A part of an obstacle: a tree, and where its origin lies in the obstacle's frame.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub tree: &'a Tree,
    pub offset: [i32; 3],
}

/// Receives the pairs of boxes that culling could not rule out.
pub(crate) trait PairVisitor {
    /// Pairs that cannot touch by this time are of no interest.
    fn limit(&self) -> f32;

    fn visit<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        narrow: &mut Narrow<S, GROUPS>,
        mover_and_obstacle: &[Brick; 2],
        meter: &mut Meter,
    ) -> Result<(), Halt>;
}

/// Halves a pair of merged boxes for as long as `matters` says so. It is told when both boxes are
/// down to a single cell.
pub(crate) fn bisect(
    pair: [Brick; 2],
    meter: &mut Meter,
    matters: &mut impl FnMut(&[Brick; 2], bool, &mut Meter) -> Result<bool, Halt>,
) -> Result<(), Halt> {
    meter.open_nodes(1)?;
    let longer = usize::from(pair[1].longest_run() > pair[0].longest_run());
    let halves = pair[longer].halves();
    if matters(&pair, halves.is_none(), meter)? {
        for half in halves.into_iter().flatten() {
            let mut smaller = pair;
            smaller[longer] = half;
            bisect(smaller, meter, matters)?;
        }
    }
    Ok(())
}

/// One mover against the parts of one obstacle.
pub(crate) struct Walk<'a, P> {
    pub mover: Geometry<'a>,
    pub motion: &'a Motion<'a>,
    /// How far the obstacle's parts reach from its pivot.
    pub obstacle_radius: f64,
    pub part: P,
    /// Each part's key for `part`, beside room for the time at which to walk it.
    pub order: &'a mut [(f32, u32)],
}

impl<'a, P: Fn(u32) -> Placed<'a>> Walk<'a, P> {
    #[inline(always)]
    pub fn run<S: Simd>(
        self,
        simd: S,
        meter: &mut Meter,
        visitor: &mut impl PairVisitor,
    ) -> Result<(), Halt> {
        let relative = self.motion.at(0.0);
        if relative.is_prismatic() {
            let narrow = Narrow::<S, 1>::new(simd, self.motion, relative);
            self.run_with(simd, narrow, meter, visitor)
        } else {
            let narrow = Narrow::<S, 2>::new(simd, self.motion, relative);
            self.run_with(simd, narrow, meter, visitor)
        }
    }

    #[inline(always)]
    fn run_with<S: Simd, const GROUPS: usize>(
        self,
        simd: S,
        mut narrow: Narrow<S, GROUPS>,
        meter: &mut Meter,
        visitor: &mut impl PairVisitor,
    ) -> Result<(), Halt> {
        let root = self.mover.root();
        let radii = [self.obstacle_radius, self.motion.mover.radius(root.min(), root.max())];
        let cull = Cull::new(self.motion, narrow.start(), radii);
        let mut order = self.order;
        if let (Some(node), 2..) = (self.mover.node(&root), order.len()) {
            meter.open_nodes(order.len())?;
            let mut kept = 0;
            for index in 0..order.len() {
                let part = (self.part)(order[index].1);
                let times = cull.shifted(part.offset).times::<MOVER>(node, &part.tree.root());
                order[index].0 = times.reduce_min();
                order.swap(kept, index);
                kept += usize::from(order[kept].0 <= visitor.limit());
            }
            order = &mut order[..kept];
            order.sort_unstable_by_key(|&(time, _)| time.to_bits());
        }
        for &(time, key) in &*order {
            if time > visitor.limit() {
                break;
            }
            let part = (self.part)(key);
            let cull = cull.shifted(part.offset);
            let mut descent = Descent {
                simd,
                mover: self.mover,
                part,
                cull,
                narrow: &mut narrow,
                meter,
                visitor,
            };
            descent.descend(&root, &part.tree.root())?;
        }
        Ok(())
    }
}

struct Descent<'a, 'm, S: Simd, V, const GROUPS: usize> {
    simd: S,
    mover: Geometry<'a>,
    part: Placed<'a>,
    cull: Cull<S>,
    narrow: &'a mut Narrow<'m, S, GROUPS>,
    meter: &'a mut Meter,
    visitor: &'a mut V,
}

impl<S: Simd, V: PairVisitor, const GROUPS: usize> Descent<'_, '_, S, V, GROUPS> {
    /// Opens the larger of two boxes, as the bound on motion is tightest for a small one.
    fn descend(&mut self, mover: &Slot, obstacle: &Slot) -> Result<(), Halt> {
        self.simd.vectorize(
            #[inline(always)]
            || match (self.mover.node(mover), obstacle.link.as_child()) {
                (Some(node), child) if child.is_none() || mover.girth() > obstacle.girth() => {
                    self.open::<MOVER>(node, obstacle)
                }
                (_, Some(child)) => self.open::<OBSTACLE>(self.part.tree.node(child), mover),
                _ => self.test(mover, obstacle),
            },
        )
    }

    #[inline(always)]
    fn open<const OPENED: usize>(&mut self, node: &Node, other: &Slot) -> Result<(), Halt> {
        self.meter.open_nodes(1)?;
        let times: f32x16<S> = self.cull.times::<OPENED>(node, other);
        let mut pending = times.simd_le(self.visitor.limit()).to_bitmask();
        while let Some(lane) = least_lane(times, pending) {
            let slot = node.slot(lane);
            if OPENED == MOVER {
                self.descend(&slot, other)?
            } else {
                self.descend(other, &slot)?
            }
            pending &= !(1 << lane) & times.simd_le(self.visitor.limit()).to_bitmask();
        }
        Ok(())
    }

    #[inline(never)]
    fn test(&mut self, mover: &Slot, obstacle: &Slot) -> Result<(), Halt> {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let obstacle = self.part.tree.brick(obstacle).moved_by(self.part.offset);
                self.meter.open_nodes(1)?;
                self.visitor.visit(
                    self.simd,
                    self.narrow,
                    &[self.mover.brick(mover), obstacle],
                    self.meter,
                )
            },
        )
    }
}
