//! The little geometry that a mod needs. It gives equal bits on both targets, which the standard
//! library's `sin` and `cos` do not.

use std::ops::{Add, Mul, Neg, Sub};

use crate::{Aabb, Entity, Pose, Position, Quat, Step, Vec3};

impl Position {
    /// The block with these coordinates.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The block so many further along each axis.
    pub const fn moved(self, x: i32, y: i32, z: i32) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y), self.z.saturating_add(z))
    }

    /// The point in its middle.
    pub fn centre(self) -> Vec3 {
        Vec3::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5, f64::from(self.z) + 0.5)
    }
}

impl Vec3 {
    /// No length.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// One block up.
    pub const UP: Self = Self::new(0.0, 1.0, 0.0);

    /// The vector with these components.
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The block that this point is in.
    pub fn block(self) -> Position {
        Position::new(self.x.floor() as i32, self.y.floor() as i32, self.z.floor() as i32)
    }

    /// The dot product.
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    pub fn cross(self, Self { x, y, z }: Self) -> Self {
        Self::new(self.y * z - self.z * y, self.z * x - self.x * z, self.x * y - self.y * x)
    }

    /// How long it is.
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The turn about +Y, from -π to π, that makes it point the same way as `other` seen from above.
    pub fn yaw_radians_to(self, other: Self) -> f64 {
        libm::atan2(self.cross(other).y, self.x * other.x + self.z * other.z)
    }
}

impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Neg for Vec3 {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Quat {
    /// No turn.
    pub const IDENTITY: Self = Self { w: 1.0, x: 0.0, y: 0.0, z: 0.0 };

    /// A turn about an axis of length 1. About +Y, a quarter turn takes east to north.
    pub fn about(axis: Vec3, angle_radians: f64) -> Self {
        let (sine, w) = libm::sincos(angle_radians / 2.0);
        let Vec3 { x, y, z } = axis * sine;
        Self { w, x, y, z }
    }

    /// Turns a vector. The quaternion must have length 1, as those from the game have.
    pub fn turn(self, vector: Vec3) -> Vec3 {
        let axis = Vec3::new(self.x, self.y, self.z);
        vector + axis.cross(axis.cross(vector) + vector * self.w) * 2.0
    }

    /// The turn that undoes it.
    pub fn inverse(self) -> Self {
        Self { w: -self.w, ..self }
    }
}

impl Pose {
    /// Where a point of the structure is in its level.
    pub fn level_from_local(&self, point_local: Vec3) -> Vec3 {
        self.translation + (self.pivot + self.rotation.turn(point_local - self.pivot))
    }

    /// Where a point of the level is in the structure.
    pub fn local_from_level(&self, point_level: Vec3) -> Vec3 {
        self.pivot + self.rotation.inverse().turn(point_level - self.translation - self.pivot)
    }
}

impl Step {
    /// A step that does not turn.
    pub const fn by(translation: Vec3) -> Self {
        Self { translation, turn: Vec3::ZERO }
    }

    /// The same step with this turn about +Y, so that positive is to the left.
    pub fn yawing(self, degrees: f64) -> Self {
        Self { turn: Vec3::UP * degrees.to_radians(), ..self }
    }
}

impl Aabb {
    /// The box between these corners.
    pub const fn new(min: [f64; 3], max: [f64; 3]) -> Self {
        Self { min: Vec3::new(min[0], min[1], min[2]), max: Vec3::new(max[0], max[1], max[2]) }
    }
}

impl Entity {
    /// The level direction in which it faces, with length 1.
    pub fn facing(&self) -> Vec3 {
        let (sine, cosine) = libm::sincos(f64::from(self.yaw_degrees).to_radians());
        Vec3::new(-sine, 0.0, cosine)
    }
}
