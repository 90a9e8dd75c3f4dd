use fearless_simd::Level;
use keel_model::{Pose, Step, Uuid, Vec3};
use keel_voxel::{ShapeKind, Terrain, WORLD_BORDER};

use crate::{Hull, kernel::Frame, lanes::dispatch};

/// A carrier as a query sees it.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// Names the body in hits, and breaks ties between bodies.
    pub id: Uuid,
    /// Its boxes.
    pub hull: &'a Hull,
    /// Where it starts.
    pub pose: Pose,
    /// How it moves. Sweeps move all bodies together; rays and overlaps ignore this.
    pub step: Step,
}

impl<'a> Body<'a> {
    /// A still body.
    #[inline]
    pub fn new(id: Uuid, hull: &'a Hull, pose: Pose) -> Self {
        Self { id, hull, pose, step: Step::STILL }
    }

    /// The same body, taking `step`.
    #[inline]
    pub fn stepping(self, step: Step) -> Self {
        Self { step, ..self }
    }

    /// World bounds of all that the body passes through, or `None` if it has no boxes. A sweep
    /// reads the terrain within [`Terrain::reach`] of these, and no other.
    pub fn swept_bounds(&self) -> Option<Aabb> {
        let root = self.hull.tree.root();
        let frame = Frame::new(&self.pose, &self.step);
        (!root.is_empty())
            .then(|| dispatch!(Level::new(), simd => frame.swept_bounds(simd, &root).to_aabb()))
    }

    #[inline]
    pub(crate) fn is(&self, other: &Body) -> bool {
        self.id == other.id && std::ptr::eq(self.hull, other.hull) && self.pose == other.pose
    }
}

/// Everything that a query can meet.
#[derive(Clone, Copy, Default)]
pub struct Scene<'a> {
    /// The world's blocks, if they count.
    pub terrain: Option<&'a dyn Terrain>,
    /// Which of the terrain's shapes count. A hull has whichever it was built from.
    pub shapes: ShapeKind,
    /// Nearby carriers. The body that moves may be among them: it does not meet itself.
    pub bodies: &'a [Body<'a>],
}

impl<'a> Scene<'a> {
    /// The collision shapes of `terrain`, and no bodies.
    #[inline]
    pub fn of_terrain(terrain: &'a dyn Terrain) -> Self {
        Self { terrain: Some(terrain), ..Self::default() }
    }

    /// These bodies, and no terrain.
    #[inline]
    pub fn of_bodies(bodies: &'a [Body<'a>]) -> Self {
        Self { bodies, ..Self::default() }
    }
}

/// What a query met. Ties go to the least: terrain first, then bodies by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Obstacle {
    /// The world's blocks. Its cells are world positions.
    Terrain,
    /// The body with this id. Its cells are local positions.
    Body(Uuid),
}

/// Why a box or a ray was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GeometryError {
    /// A coordinate is not finite, or lies more than [`MAX_LENGTH`] outside the world border.
    #[error("a coordinate is not a finite position in the world")]
    OutsideWorld,
    /// A side, reach or displacement is negative, not finite or longer than [`MAX_LENGTH`].
    #[error("a length is not from 0 to {MAX_LENGTH}")]
    BadLength,
    /// A ray's direction is zero or not finite.
    #[error("the direction is zero or not finite")]
    NoDirection,
}

/// The longest side of a box, reach of a ray and displacement of a box along an axis.
pub const MAX_LENGTH: f64 = 4096.0;

#[inline]
pub(crate) fn check_position(point: Vec3) -> Result<(), GeometryError> {
    let within = point.iter().all(|value| value.abs() <= f64::from(WORLD_BORDER) + MAX_LENGTH);
    if within { Ok(()) } else { Err(GeometryError::OutsideWorld) }
}

#[inline]
pub(crate) fn check_length(length: f64) -> Result<(), GeometryError> {
    if (0.0..=MAX_LENGTH).contains(&length) { Ok(()) } else { Err(GeometryError::BadLength) }
}

/// Holds a length within 0 to [`MAX_LENGTH`], and takes NaN as 0.
#[inline]
pub(crate) fn held_length(length: f64) -> f64 {
    if length > 0.0 { length.min(MAX_LENGTH) } else { 0.0 }
}

/// A box with its sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Aabb {
    /// The box between two corners.
    #[inline]
    pub fn new(min: Vec3, max: Vec3) -> Result<Self, GeometryError> {
        check_position(min)?;
        (max - min).iter().copied().try_for_each(check_length)?;
        Ok(Self { min, max })
    }

    /// The box of an actor whose `feet` are at the middle of its underside.
    #[inline]
    pub fn standing(feet: Vec3, width: f64, height: f64) -> Result<Self, GeometryError> {
        let half = width / 2.0;
        Self::new(feet - Vec3::new(half, 0.0, half), feet + Vec3::new(half, height, half))
    }

    /// The lowest corner.
    #[inline]
    pub fn min(&self) -> Vec3 {
        self.min
    }

    /// The highest corner.
    #[inline]
    pub fn max(&self) -> Vec3 {
        self.max
    }

    #[inline]
    pub(crate) fn half_size(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// Whether the boxes overlap by more than nothing.
    #[inline]
    pub(crate) fn overlaps(&self, min: Vec3, max: Vec3) -> bool {
        (0..3).all(|axis| self.min[axis] < max[axis] && min[axis] < self.max[axis])
    }

    #[inline]
    pub(crate) fn grown(&self, margin: f64) -> Self {
        Self { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }
}

/// An actor's box and how far it wants to go. It stays aligned with the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MovingBox {
    pub(crate) start: Aabb,
    pub(crate) displacement: Vec3,
}

impl MovingBox {
    /// `start`, moving by `displacement` in a straight line.
    #[inline]
    pub fn new(start: Aabb, displacement: Vec3) -> Result<Self, GeometryError> {
        displacement.abs().iter().copied().try_for_each(check_length)?;
        Ok(Self { start, displacement })
    }
}
