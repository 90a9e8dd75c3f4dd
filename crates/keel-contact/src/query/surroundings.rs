//! Finds what a mover might meet, and walks it against each such obstacle.

use fearless_simd::{Level, prelude::*};
use keel_model::{Step, Vec3};
use keel_voxel::{BlockPos, SectionPos, Terrain, Unavailable};

use crate::{
    Aabb, Body, Halt, Obstacle, Scene,
    budget::Meter,
    index::{Link, Slot},
    kernel::{Frame, Geometry, Motion, PairVisitor, Placed, Scratch, Walk},
    lanes::nearest_whole,
    terrain::{Found, SectionRange, TerrainCache},
};

/// Bounds that overlap by less than this hold nothing that blocks, so flush ground is passed over.
const FLUSH: f64 = 1e-7;
/// Bounds over more sections than this are opened first: such a carrier is mostly empty space.
const MOST_SECTIONS: usize = 16_384;

pub(crate) struct Mover<'a> {
    pub geometry: Geometry<'a>,
    pub frame: Frame<'a>,
    body: Option<&'a Body<'a>>,
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub fn of_body(body: &'a Body<'a>, step: &'a Step) -> Self {
        let geometry = Geometry::Cells(&body.hull.tree);
        Self { geometry, frame: Frame::new(&body.pose, step), body: Some(body) }
    }

    #[inline(always)]
    pub fn of_box(bounds: &Aabb, displacement: Vec3) -> Self {
        let geometry = Geometry::Box(bounds.max - bounds.min);
        Self { geometry, frame: Frame::aligned(bounds.min, displacement), body: None }
    }

    /// The block at which the terrain's frame starts for this mover: one near its pivot.
    #[inline(always)]
    fn terrain_origin(&self) -> [i32; 3] {
        (self.frame.translation + self.frame.pivot).map(nearest_whole).into()
    }
}

/// An obstacle by its place in the scene.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    Terrain,
    Body(usize),
}

/// A [`PairVisitor`] that wants to know whose boxes it gets.
pub(super) trait SceneVisitor: PairVisitor {
    /// Whether bodies take their steps.
    const MOVING: bool;

    fn begin(&mut self, source: Source);
}

pub(crate) struct Surroundings<'a> {
    pub scene: &'a Scene<'a>,
    pub cache: &'a mut TerrainCache,
    pub found: &'a mut Found,
    pub scratch: &'a mut Scratch,
    pub pending: &'a mut Vec<Link>,
    pub meter: Meter,
    pub level: Level,
}

impl Scene<'_> {
    #[inline(always)]
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source> + use<> {
        let terrain = self.terrain.map(|_| Source::Terrain);
        terrain.into_iter().chain((0..self.bodies.len()).map(Source::Body))
    }

    #[inline(always)]
    pub(crate) fn obstacle(&self, source: Source) -> Obstacle {
        match source {
            Source::Terrain => Obstacle::Terrain,
            Source::Body(index) => Obstacle::Body(self.bodies[index].id),
        }
    }

    #[inline(always)]
    pub(super) fn frame(&self, source: Source, mover: &Mover, moving: bool) -> Frame<'_> {
        match source {
            Source::Terrain => {
                Frame::aligned(mover.terrain_origin().map(f64::from).into(), Vec3::zeros())
            }
            Source::Body(index) => {
                let body = &self.bodies[index];
                Frame::new(&body.pose, if moving { &body.step } else { &Step::STILL })
            }
        }
    }
}

impl Source {
    /// A cell of this obstacle's frame, as callers know it.
    #[inline(always)]
    pub(super) fn cell(self, mover: &Mover, cell: [i32; 3]) -> BlockPos {
        let origin = if self == Self::Terrain { mover.terrain_origin() } else { [0; 3] };
        BlockPos::new(origin[0] + cell[0], origin[1] + cell[1], origin[2] + cell[2])
    }
}

impl Surroundings<'_> {
    /// Lists the terrain sections near the mover, and says whether there is anything to walk.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(&mut self, simd: S, mover: &Mover) -> Result<bool, Halt> {
        self.found.clear();
        let root = mover.geometry.root();
        if root.is_empty() {
            return Ok(false);
        }
        if let Some(terrain) = self.scene.terrain
            && !self.gather_within(simd, terrain, mover, &root)?
        {
            self.gather_in_parts(simd, terrain, mover, root)?;
        }
        Ok(!self.found.sections.is_empty() || !self.scene.bodies.is_empty())
    }

    /// Does nothing and returns `false` if `slot` had better be opened.
    #[inline(always)]
    fn gather_within<S: Simd>(
        &mut self,
        simd: S,
        terrain: &dyn Terrain,
        mover: &Mover,
        slot: &Slot,
    ) -> Result<bool, Halt> {
        let reach = self.cache.reach;
        let bounds = mover.frame.swept_bounds(simd, slot);
        let (range, bounds) = (SectionRange::near(bounds, reach - FLUSH), bounds.grown(-FLUSH));
        if range.count() > MOST_SECTIONS && mover.geometry.node(slot).is_some() {
            return Ok(false);
        }
        self.meter.test_boxes(range.count())?;
        self.cache.gather(simd, terrain, bounds, range, self.found);
        self.found.unavailable.iter().min().map_or(Ok(true), |&pos| Err(Unavailable(pos).into()))
    }

    #[cold]
    fn gather_in_parts<S: Simd>(
        &mut self,
        simd: S,
        terrain: &dyn Terrain,
        mover: &Mover,
        root: Slot,
    ) -> Result<(), Halt> {
        let mut too_large = vec![root];
        while let Some(slot) = too_large.pop() {
            for part in mover.geometry.node(&slot).into_iter().flat_map(|node| node.slots()) {
                let gathered = simd.vectorize(
                    #[inline(always)]
                    || self.gather_within(simd, terrain, mover, &part),
                );
                if !gathered? {
                    too_large.push(part);
                }
            }
        }
        self.found.sections.sort_unstable_by_key(|&key| self.cache.section(key).pos);
        self.found.sections.dedup();
        Ok(())
    }

    /// Walks the mover against the gathered terrain, and then each body near it.
    #[inline(always)]
    pub(super) fn walk<S: Simd, V: SceneVisitor>(
        &mut self,
        simd: S,
        mover: &Mover,
        visitor: &mut V,
    ) -> Result<(), Halt> {
        let (scene, cache) = (self.scene, &*self.cache);
        let origin = mover.terrain_origin();
        let root = mover.geometry.root();
        // One body is the caller's choice. Of several, most are likely to be far away.
        let bounds =
            if scene.bodies.len() > 1 { Some(mover.frame.swept_bounds(simd, &root)) } else { None };
        let terrain = (!self.found.sections.is_empty()).then_some(Source::Terrain);
        for source in terrain.into_iter().chain((0..scene.bodies.len()).map(Source::Body)) {
            let frame = scene.frame(source, mover, V::MOVING);

            let (part_count, hull, obstacle_radius) = if let Source::Body(index) = source {
                let body = &scene.bodies[index];
                let other = body.hull.tree.root();
                self.meter.test_boxes(1)?;
                if other.is_empty()
                    || mover.body.is_some_and(|own| own.is(body))
                    || matches!(bounds, Some(own) if !own.intersects(frame.swept_bounds(simd, &other)))
                {
                    continue;
                }
                (1, Some(&body.hull.tree), frame.radius(other.min(), other.max()))
            } else {
                let reach =
                    mover.frame.radius(root.min(), root.max()) + mover.frame.velocity.abs().sum();
                (self.found.sections.len(), None, reach + f64::from(4 * SectionPos::SIDE))
            };
            let sections = &self.found.sections[..];
            let part = |index: usize| match hull {
                Some(tree) => Placed { tree, offset: [0; 3] },
                None => {
                    let section = cache.section(sections[index]);
                    let corner = section.pos.origin().to_array();
                    let offset = std::array::from_fn(|axis| corner[axis] - origin[axis]);
                    Placed { tree: &section.tree, offset }
                }
            };
            visitor.begin(source);
            let motion = Motion::new(&mover.frame, &frame);
            Walk { mover: mover.geometry, motion: &motion, obstacle_radius, part_count, part }
                .run(simd, self.scratch, &mut self.meter, visitor)?;
        }
        Ok(())
    }
}
