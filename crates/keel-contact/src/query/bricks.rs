//! The boxes of one obstacle within a region, for queries that then work on a handful of them.

use fearless_simd::{Level, prelude::*};
use keel_model::{Mat3, Vec3};
use keel_voxel::Unavailable;

use super::surroundings::{Source, Surroundings};
use crate::{
    Aabb, Body, Halt, Scene,
    budget::Meter,
    index::{Brick, Link, Probe},
    kernel::Placed,
    lanes::{WideBounds, cycled, dispatch, set_bits},
    terrain::SectionRange,
};

/// Where an obstacle is at one instant. The terrain's local coordinates are the world's.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub world_from_local: Mat3,
    pub translation: Vec3,
    pub pivot: Vec3,
}

impl Place {
    pub const WORLD: Self = Self {
        world_from_local: Mat3::new(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0),
        translation: Vec3::new(0.0, 0.0, 0.0),
        pivot: Vec3::new(0.0, 0.0, 0.0),
    };

    #[inline]
    pub fn at_start(scene: &Scene, source: Source) -> Self {
        match source {
            Source::Terrain => Self::WORLD,
            Source::Body(index) => Self::of_body(&scene.bodies[index], 0.0),
        }
    }

    /// The same bits as `Pose::advanced` gives.
    #[inline]
    pub fn of_body(Body { pose, step, .. }: &Body, fraction: f64) -> Self {
        Self {
            world_from_local: pose.rotation_after(step, fraction).matrix(),
            translation: pose.translation() + step.translation() * fraction,
            pivot: pose.pivot(),
        }
    }

    /// The local position of the world point `far + near`, a sum that would round at the border.
    #[inline]
    pub fn local(&self, far: Vec3, near: Vec3) -> Vec3 {
        self.pivot + self.local_direction((far - self.translation) + (near - self.pivot))
    }

    #[inline]
    pub fn local_direction(&self, direction: Vec3) -> Vec3 {
        self.world_from_local.transpose() * direction
    }

    #[inline]
    pub fn world(&self, local: Vec3) -> Vec3 {
        self.translation + (self.pivot + self.world_from_local * (local - self.pivot))
    }

    /// Local bounds of the world-aligned box that reaches `half` around the local `centre`.
    #[inline]
    pub fn bounds_around(&self, centre: Vec3, half: Vec3) -> Aabb {
        let half = self.world_from_local.abs().transpose() * half;
        Aabb { min: centre - half, max: centre + half }
    }
}

/// Takes a brick, and says whether the search is over.
type Visit<'a> = dyn FnMut(&Brick, &mut Meter) -> Result<bool, Halt> + 'a;

impl Surroundings<'_> {
    /// Whether `visit` accepts any brick that overlaps `region`. Both are in the obstacle's local
    /// coordinates.
    pub fn any_brick(
        &mut self,
        source: Source,
        region: &Aabb,
        visit: &mut Visit,
    ) -> Result<bool, Halt> {
        let Self { scene, cache, found, pending, meter, level, .. } = self;
        dispatch!(*level, simd => match (source, scene.terrain) {
            (Source::Body(index), _) => {
                let part = Placed { tree: &scene.bodies[index].hull.tree, offset: [0; 3] };
                search(simd, part, region, pending, meter, visit)
            }
            (Source::Terrain, None) => Ok(false),
            (Source::Terrain, Some(terrain)) => {
                let [min, max] = [cycled(simd, region.min, 0), cycled(simd, region.max, 0)];
                let bounds = WideBounds { min, max };
                let range = SectionRange::near(bounds, cache.reach);
                meter.test_boxes(range.count())?;
                found.clear();
                cache.gather(simd, terrain, bounds, range, found);
                if let Some(&pos) = found.unavailable.iter().min() {
                    return Err(Unavailable(pos).into());
                }
                for &index in &found.sections {
                    let section = cache.section(index);
                    let offset = section.pos.origin().to_array();
                    let part = Placed { tree: &section.tree, offset };
                    if search(simd, part, region, pending, meter, visit)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        })
    }
}

#[inline(always)]
fn search<S: Simd>(
    simd: S,
    Placed { tree, offset }: Placed,
    region: &Aabb,
    pending: &mut Vec<Link>,
    meter: &mut Meter,
    visit: &mut Visit,
) -> Result<bool, Halt> {
    let (root, origin) = (tree.root(), Vec3::from(offset.map(f64::from)));
    let in_tree = Aabb { min: region.min - origin, max: region.max - origin };
    meter.test_boxes(1)?;
    if !in_tree.overlaps(root.min(), root.max()) {
        return Ok(false);
    }
    let probe = Probe::overlapping(in_tree.min, in_tree.max);
    pending.clear();
    pending.push(root.link);
    while let Some(link) = pending.pop() {
        meter.open_nodes(1)?;
        let node = tree.node(link.child_index());
        for lane in set_bits(probe.lanes(simd, node)).map(|lane| node.lane(lane)) {
            if lane.link().as_child().is_some() {
                pending.push(lane.link());
                continue;
            }
            let brick = tree.brick(&lane.slot()).moved_by(offset);
            if region.overlaps(brick.min, brick.max) && visit(&brick, meter)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
