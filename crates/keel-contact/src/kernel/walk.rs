//! Finds the pairs of boxes in which a mover may meet one obstacle, and hands them to a visitor.

use fearless_simd::prelude::*;
use keel_model::Vec3;

use super::{
    cull::{Cull, MOVER, OBSTACLE},
    geometry::{Geometry, Placed},
    impact::Narrow,
    motion::Motion,
    tasks::TICKS,
    waves::{Kept, Lists, Waves},
};
use crate::{
    Halt,
    budget::Meter,
    index::{Brick, Link, Node, WIDTH},
    lanes::{least_lane, set_bits},
};

/// A wave lasts while the fastest point moves this far.
const WAVE_BLOCKS: f64 = 0.3;

/// Receives the pairs of boxes that culling could not rule out.
pub(crate) trait PairVisitor {
    /// Pairs that cannot touch by this time are of no interest.
    fn limit(&self) -> f32;

    fn visit<S: Simd, const GROUPS: usize>(
        &mut self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        mover_and_obstacle: &[Brick; 2],
        meter: &mut Meter,
    ) -> Result<(), Halt>;
}

/// The memory that walks reuse.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The roots of the obstacle's parts and then the mover's, as lanes like any other.
    roots: Vec<Node>,
    kept: Kept,
    pending: Vec<Link>,
}

/// One mover against the parts of one obstacle.
pub(crate) struct Walk<'a, P> {
    pub mover: Geometry<'a>,
    pub motion: &'a Motion<'a>,
    /// How far the obstacle's parts reach from its pivot.
    pub obstacle_radius: f64,
    pub part_count: usize,
    pub part: P,
}

impl<'a, P: Fn(usize) -> Placed<'a>> Walk<'a, P> {
    #[inline(always)]
    pub fn run<S: Simd>(
        &self,
        simd: S,
        scratch: &mut Scratch,
        meter: &mut Meter,
        visitor: &mut impl PairVisitor,
    ) -> Result<(), Halt> {
        let relative = self.motion.at(0.0);
        if relative.is_upright() {
            self.run_with::<S, 1, true>(
                simd,
                &Narrow::new(simd, self.motion, relative),
                scratch,
                meter,
                visitor,
            )
        } else {
            self.run_with::<S, 2, false>(
                simd,
                &Narrow::new(simd, self.motion, relative),
                scratch,
                meter,
                visitor,
            )
        }
    }

    #[inline(always)]
    fn run_with<S: Simd, const GROUPS: usize, const UPRIGHT: bool>(
        &self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        scratch: &mut Scratch,
        meter: &mut Meter,
        visitor: &mut impl PairVisitor,
    ) -> Result<(), Halt> {
        let root = self.mover.root();
        let radii = [self.obstacle_radius, self.motion.mover.radius(root.min(), root.max())];
        let tree = match self.mover {
            Geometry::Cells(tree) => tree,
            Geometry::Box(size) => {
                // Made here, so that the compiler drops what only a tree needs.
                let cull = Cull::new(self.motion, narrow.start(), radii);
                return self.descend::<S, GROUPS, UPRIGHT>(
                    simd,
                    narrow,
                    (&cull, size),
                    &mut scratch.pending,
                    meter,
                    visitor,
                );
            }
        };

        let cull = Cull::new(self.motion, narrow.start(), radii);
        let (roots, count) = (&mut scratch.roots, self.part_count);
        roots.resize_with(roots.len().max(count / WIDTH + 1), || Node::EMPTY);
        roots[count / WIDTH].set(count % WIDTH, root);
        let mut lists = Lists::new(&mut scratch.kept);
        for index in 0..count {
            let part = (self.part)(index);
            roots[index / WIDTH].set(index % WIDTH, part.tree.root());
            lists.add_part([part.tree, tree], cull.origins(part.offset));
        }
        let root_lane = |index: usize| roots[index / WIDTH].lane(index % WIDTH);
        for index in 0..count {
            lists.seed(index, [root_lane(index), root_lane(count)]);
        }

        let length = (WAVE_BLOCKS / narrow.top_speed(radii[MOVER])).min(1.0) as f32;
        let mut waves = Waves { simd, cull: &cull, lists, length, tested: 0 };
        let advance = if self.motion.turns() {
            Waves::advance::<UPRIGHT, true>
        } else {
            Waves::advance::<UPRIGHT, false>
        };
        while advance(&mut waves, visitor.limit(), meter)? {
            for (time, part, [obstacle, mover]) in waves.lists.pairs() {
                if time > visitor.limit() {
                    break;
                }
                let part = (self.part)(part);
                meter.open_nodes(1)?;
                visitor.visit(
                    simd,
                    narrow,
                    &[tree.brick(&mover.slot()), part.brick(&obstacle.slot())],
                    meter,
                )?;
            }
        }
        Ok(())
    }

    /// A lone box meets so few others that a plain descent is quicker than waves.
    #[inline(always)]
    fn descend<S: Simd, const GROUPS: usize, const UPRIGHT: bool>(
        &self,
        simd: S,
        narrow: &Narrow<S, GROUPS>,
        (cull, size): (&Cull<S>, Vec3),
        pending: &mut Vec<Link>,
        meter: &mut Meter,
        visitor: &mut impl PairVisitor,
    ) -> Result<(), Halt> {
        let (slot, brick) = (self.mover.root(), Brick { max: size, ..Brick::default() });
        for part in (0..self.part_count).map(&self.part) {
            let moving = cull.intervals::<true>(simd, OBSTACLE, &slot, &cull.origins(part.offset));
            pending.clear();
            pending.push(part.tree.root().link);
            while let Some(link) = pending.pop() {
                meter.open_nodes(1)?;
                let node = part.tree.node(link.child_index());
                let ticks = cull.ticks::<UPRIGHT>(simd, node, OBSTACLE, &moving);
                let children = node.children(simd).to_bitmask();
                let mut near = ticks.simd_le(visitor.limit() * TICKS).to_bitmask();
                pending.extend(set_bits(near & children).map(|lane| node.lane(lane).link()));
                while let Some(lane) = least_lane(ticks, near & !children) {
                    meter.open_nodes(1)?;
                    visitor.visit(simd, narrow, &[brick, part.brick(&node.slot(lane))], meter)?;
                    near &= !(1 << lane) & ticks.simd_le(visitor.limit() * TICKS).to_bitmask();
                }
            }
        }
        Ok(())
    }
}
