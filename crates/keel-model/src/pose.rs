use keel_voxel::WORLD_BORDER;

use crate::{Limit, Limits, OverLimit, Rotation, Vec3};

/// Why a rotation, pose or step was refused.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum MotionError {
    /// A component is NaN or infinite.
    #[error("a component is not a finite number")]
    NotFinite,
    /// A quaternion of zero has no direction.
    #[error("the quaternion is zero")]
    ZeroQuaternion,
    /// The pivot is too far from the cells that a carrier can have.
    #[error("the pivot is more than {max} blocks from the local origin", max = Pose::MAX_PIVOT)]
    PivotTooFar,
    /// The pivot or a cell would lie outside the world.
    #[error("the position is beyond the world border at ±{WORLD_BORDER}")]
    BeyondBorder,
    /// The step is too long or turns too far. It is never shortened to fit.
    #[error(transparent)]
    OverLimit(#[from] OverLimit),
    /// A fraction of a step must be from 0 to 1.
    #[error("{0} is not a fraction from 0 to 1")]
    BadFraction(f64),
}

/// Where a carrier is. The local point `p` lies at `translation + pivot + rotation · (p − pivot)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    translation: Vec3,
    pivot: Vec3,
    rotation: Rotation,
}

impl Pose {
    /// Local and world coordinates agree.
    pub const IDENTITY: Self =
        Self { translation: ZERO, pivot: ZERO, rotation: Rotation::IDENTITY };
    /// The largest coordinate of a pivot.
    pub const MAX_PIVOT: f64 = 4096.0;

    /// Checks that the pivot, a local point, lies inside the world border. The same bound holds
    /// for height, within which the host has limits of its own.
    #[inline]
    pub fn new(translation: Vec3, pivot: Vec3, rotation: Rotation) -> Result<Self, MotionError> {
        check_finite(translation, pivot)?;
        if pivot.amax() > Self::MAX_PIVOT {
            return Err(MotionError::PivotTooFar);
        }
        if (translation + pivot).amax() > f64::from(WORLD_BORDER) {
            return Err(MotionError::BeyondBorder);
        }
        Ok(Self { translation, pivot, rotation })
    }

    /// An unturned pose with the local origin at `translation`, which is also the pivot.
    pub fn at(translation: Vec3) -> Result<Self, MotionError> {
        Self::new(translation, ZERO, Rotation::IDENTITY)
    }

    /// Where the local origin would be without the rotation.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.translation
    }

    /// The local point that the carrier turns about.
    #[inline]
    pub fn pivot(&self) -> Vec3 {
        self.pivot
    }

    /// The orientation.
    #[inline]
    pub fn rotation(&self) -> Rotation {
        self.rotation
    }

    /// The world position of a local point.
    #[inline]
    pub fn world_from_local(&self, point_local: Vec3) -> Vec3 {
        // The large term is added last, so that it rounds once.
        self.translation + (self.pivot + self.rotation.matrix() * (point_local - self.pivot))
    }

    /// The local position of a world point.
    #[inline]
    pub fn local_from_world(&self, point_world: Vec3) -> Vec3 {
        let from_pivot = point_world - self.translation - self.pivot;
        self.pivot + self.rotation.matrix().transpose() * from_pivot
    }

    /// The pose after `fraction` of `step`. A fraction of 0 returns the same bits.
    #[inline]
    pub fn advanced(&self, step: &Step, fraction: f64) -> Result<Self, MotionError> {
        if !(0.0..=1.0).contains(&fraction) {
            return Err(MotionError::BadFraction(fraction));
        }
        if fraction == 0.0 {
            return Ok(*self);
        }
        let translation = self.translation + step.translation * fraction;
        Self::new(translation, self.pivot, self.rotation_after(step, fraction))
    }

    /// The orientation after `fraction` of `step`, with the fraction held within 0 to 1.
    #[inline(always)]
    pub fn rotation_after(&self, step: &Step, fraction: f64) -> Rotation {
        if fraction > 0.0 && step.turns() {
            self.rotation.turned(step.turn * fraction.min(1.0))
        } else {
            self.rotation
        }
    }
}

/// One tick's rigid motion: the pivot moves in a straight line while the carrier turns steadily
/// about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    translation: Vec3,
    turn: Vec3,
}

impl Step {
    /// No motion.
    pub const STILL: Self = Self { translation: ZERO, turn: ZERO };

    /// Checks a step against `limits`. Both vectors are in world axes; `turn` points along the
    /// axis, and its length is the angle in radians.
    #[inline]
    pub fn new(translation: Vec3, turn: Vec3, limits: &Limits) -> Result<Self, MotionError> {
        check_finite(translation, turn)?;
        limits.admit(Limit::StepBlocks, translation.norm())?;
        limits.admit(Limit::StepDegrees, turn.norm().to_degrees())?;
        Ok(Self { translation, turn })
    }

    /// How far the pivot moves.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.translation
    }

    /// The axis, scaled by the angle in radians.
    #[inline]
    pub fn turn(&self) -> Vec3 {
        self.turn
    }

    /// Whether the step has any turn.
    #[inline]
    pub fn turns(&self) -> bool {
        (self.turn.x != 0.0) | (self.turn.y != 0.0) | (self.turn.z != 0.0)
    }
}

const ZERO: Vec3 = Vec3::new(0.0, 0.0, 0.0);

#[inline]
fn check_finite(first: Vec3, second: Vec3) -> Result<(), MotionError> {
    let finite = first.iter().chain(&second).all(|value| value.is_finite());
    if finite { Ok(()) } else { Err(MotionError::NotFinite) }
}
