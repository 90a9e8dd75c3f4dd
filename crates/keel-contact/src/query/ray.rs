use fearless_simd::{f32x16, prelude::*};
use keel_model::{Mat3, Vec3};
use keel_voxel::{BlockPos, SectionPos, Terrain, Unavailable};

use super::surroundings::Surroundings;
use crate::{
    Aabb, GeometryError, Halt, Obstacle,
    budget::Meter,
    index::{Node, Tree},
    lanes::{WideBounds, least_lane},
    scene::{check_length, check_position},
    terrain::{SectionRange, block_bounds},
};

/// Terrain is read this far along the ray at a time, and no further than the first hit.
const STRIDE: f64 = 16.0;
/// Directions are at least this long on each axis while culling, so that no product is NaN.
const LEAST_COMPONENT: f32 = 1e-12;

/// A line from a point, up to a length.
///
/// A ray that starts inside a box hits it at distance 0. One that starts on a face and points
/// away does not. One that runs exactly along faces hits the boxes above them and misses the
/// boxes below, so it neither slips through a seam nor catches on a floor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
    reach: f64,
}

impl Ray {
    /// A ray in world coordinates. `direction` may have any length; `reach` is in blocks.
    #[inline]
    pub fn new(origin: Vec3, direction: Vec3, reach: f64) -> Result<Self, GeometryError> {
        check_position(origin)?;
        check_length(reach)?;
        let length = direction.norm();
        if !length.is_normal() {
            return Err(GeometryError::NoDirection);
        }
        Ok(Self { origin, direction: direction / length, reach })
    }

    #[inline(always)]
    fn at(&self, distance: f64) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// Where a ray first meets a box. Ties go to the least obstacle, then the least cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// Blocks along the ray.
    pub distance: f64,
    /// What was hit.
    pub obstacle: Obstacle,
    /// The cell whose shape has the box.
    pub cell: BlockPos,
    /// The world point.
    pub point: Vec3,
    /// The face's unit normal in world axes. From inside a box, that of the face behind the ray.
    pub normal: Vec3,
}

#[inline(always)]
pub(crate) fn cast_ray<S: Simd>(
    simd: S,
    ray: &Ray,
    surroundings: &mut Surroundings,
) -> Result<Option<RayHit>, Halt> {
    let mut cast = Cast { ray, reach: ray.reach, hit: None };
    for body in surroundings.scene.bodies {
        let (pose, obstacle) = (&body.pose, Obstacle::Body(body.id));
        let rotation = pose.rotation().matrix();
        let origin =
            pose.pivot() + rotation.tr_mul(&(ray.origin - pose.translation() - pose.pivot()));
        let line = Line::new(origin, rotation.tr_mul(&ray.direction));
        let target = Target { tree: &body.hull.tree, obstacle, rotation, offset: [0; 3] };
        cast.against(simd, &target, &line, &mut surroundings.meter)?;
    }
    if let Some(terrain) = surroundings.scene.terrain {
        cast.against_terrain(simd, terrain, surroundings)?;
    }
    Ok(cast.hit)
}

struct Cast<'a> {
    ray: &'a Ray,
    /// The distance of `hit`, or the ray's reach.
    reach: f64,
    hit: Option<RayHit>,
}

struct Target<'a> {
    tree: &'a Tree,
    obstacle: Obstacle,
    rotation: Mat3,
    /// What to add to the tree's cells.
    offset: [i32; 3],
}

impl Cast<'_> {
    #[inline(always)]
    fn against_terrain<S: Simd>(
        &mut self,
        simd: S,
        terrain: &dyn Terrain,
        Surroundings { cache, found, meter, .. }: &mut Surroundings,
    ) -> Result<(), Halt> {
        let ray = self.ray;
        let world_line = Line::new(ray.origin, ray.direction);
        let mut nearest_gap: Option<(f64, SectionPos)> = None;
        let mut start = 0.0;
        while start <= nearest_gap.map_or(self.reach, |(distance, _)| distance.min(self.reach)) {
            let (from, to) = (ray.at(start), ray.at(self.reach.min(start + STRIDE)));
            let bounds = WideBounds::between(simd, from, to).grown(1e-6);
            let range = SectionRange::near(bounds, cache.reach);
            meter.test_boxes(range.count())?;
            found.clear();
            cache.gather(simd, terrain, bounds, range, found);
            for &pos in &found.unavailable {
                let Aabb { min, max } = block_bounds(pos).grown(cache.reach);
                if let Some((distance, _)) = world_line.enters(min, max)
                    && nearest_gap.is_none_or(|nearest| (distance, pos) < nearest)
                {
                    nearest_gap = Some((distance, pos));
                }
            }
            for &key in &found.sections {
                let section = cache.section(key);
                let offset = section.pos.origin().to_array();
                let line =
                    Line { origin: ray.origin - Vec3::from(offset.map(f64::from)), ..world_line };
                let (obstacle, rotation) = (Obstacle::Terrain, Mat3::identity());
                self.against(
                    simd,
                    &Target { tree: &section.tree, obstacle, rotation, offset },
                    &line,
                    meter,
                )?;
            }
            start += STRIDE;
        }
        match nearest_gap {
            Some((distance, pos)) if distance < self.reach => Err(Unavailable(pos).into()),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn against<S: Simd>(
        &mut self,
        simd: S,
        target: &Target,
        line: &Line,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        meter.test_boxes(1)?;
        let root = target.tree.root();
        match root.link.as_child() {
            Some(index) => self.open(simd, target, (line, &line.rounded(self.reach)), index, meter),
            None => Ok(()),
        }
    }

    fn open<S: Simd>(
        &mut self,
        simd: S,
        target: &Target,
        (line, rounded): (&Line, &RoundedLine),
        index: usize,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        simd.vectorize(
            #[inline(always)]
            || {
                meter.open_nodes(1)?;
                let node = target.tree.node(index);
                let (entries, crossed) = rounded.entries(simd, node);
                let mut pending = crossed & entries.simd_le(self.reach as f32).to_bitmask();
                while let Some(lane) = least_lane(entries, pending) {
                    let slot = node.slot(lane);
                    if let Some(child) = slot.link.as_child() {
                        self.open(simd, target, (line, rounded), child, meter)?;
                    } else {
                        self.test(target, line, &target.tree.brick(&slot));
                    }
                    pending &= !(1 << lane) & entries.simd_le(self.reach as f32).to_bitmask();
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn test(&mut self, target: &Target, line: &Line, brick: &crate::index::Brick) {
        let Some((distance, axis)) = line.enters(brick.min, brick.max) else { return };
        if distance > self.reach {
            return;
        }
        let cell = brick.cell_at(line.origin + line.direction * distance);
        let cell = BlockPos::from(std::array::from_fn(|axis| cell[axis] + target.offset[axis]));
        let normal = Vec3::from(target.rotation.data.0[axis]) * -line.direction[axis].signum();
        let (obstacle, point) = (target.obstacle, self.ray.at(distance));
        let hit = RayHit { distance, obstacle, cell, point, normal: normal.add_scalar(0.0) };
        let order = |hit: &RayHit| (hit.distance, hit.obstacle, hit.cell, hit.normal.data.0);
        if self.hit.as_ref().is_none_or(|nearest| order(&hit) < order(nearest)) {
            (self.reach, self.hit) = (distance, Some(hit));
        }
    }
}

/// A ray in some tree's coordinates.
#[derive(Clone, Copy)]
struct Line {
    origin: Vec3,
    direction: Vec3,
}

impl Line {
    #[inline(always)]
    fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, direction }
    }

    /// The slab test (Kay and Kajiya, 1986): the distance to a box, and the axis of the face.
    #[inline(always)]
    fn enters(&self, min: Vec3, max: Vec3) -> Option<(f64, usize)> {
        let (mut entry, mut exit, mut face) = (f64::NEG_INFINITY, f64::INFINITY, 0);
        for axis in 0..3 {
            let (origin, direction) = (self.origin[axis], self.direction[axis]);
            if direction == 0.0 {
                if !(min[axis]..max[axis]).contains(&origin) {
                    return None;
                }
                continue;
            }
            let (first, second) =
                ((min[axis] - origin) / direction, (max[axis] - origin) / direction);
            let (near, far) = if first < second { (first, second) } else { (second, first) };
            (entry, face) = if near > entry { (near, axis) } else { (entry, face) };
            exit = if far < exit { far } else { exit };
        }
        (entry <= exit && exit > 0.0).then_some((if entry > 0.0 { entry } else { 0.0 }, face))
    }

    #[inline(always)]
    fn rounded(&self, reach: f64) -> RoundedLine {
        // Rounding moves a point of the ray by a few `f32` epsilons of how far out it lies.
        let margin = (1e-6 * (self.origin.abs().sum() + reach + 1.0)) as f32;
        let origin = self.origin.map(|value| value as f32);
        let pace = self.direction.map(|value| {
            let value = value as f32;
            1.0 / if value.abs() < LEAST_COMPONENT { LEAST_COMPONENT } else { value }
        });
        RoundedLine {
            above: origin.add_scalar(margin).into(),
            below: origin.add_scalar(-margin).into(),
            pace: pace.into(),
        }
    }
}

/// A line in `f32`, thickened to cover its rounding.
struct RoundedLine {
    above: [f32; 3],
    below: [f32; 3],
    pace: [f32; 3],
}

impl RoundedLine {
    /// A distance before which the line cannot enter each lane, and the lanes that it may cross.
    #[inline(always)]
    fn entries<S: Simd>(&self, simd: S, node: &Node) -> (f32x16<S>, u64) {
        let (mut entry, mut exit) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::MAX));
        for axis in 0..3 {
            let (lo, hi) = node.extents(simd, axis);
            let first = (lo - self.above[axis]) * self.pace[axis];
            let second = (hi - self.below[axis]) * self.pace[axis];
            (entry, exit) = (entry.max(first.min(second)), exit.min(first.max(second)));
        }
        let (lo, hi) = node.extents(simd, 0);
        (entry, (entry.simd_le(exit) & lo.simd_le(hi)).to_bitmask())
    }
}
