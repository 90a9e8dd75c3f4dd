use nalgebra::Quaternion;

use crate::{Mat3, MotionError, Vec3};

/// A quaternion with named components, of any length. [`Rotation::new`] checks one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the components of w + xi + yj + zk")]
pub struct Quat {
    pub w: f64,
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// An orientation: a unit quaternion whose first non-zero component of w, x, y, z is positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation(Quaternion<f64>);

impl Rotation {
    /// No rotation.
    pub const IDENTITY: Self = Self(Quaternion::new(1.0, 0.0, 0.0, 0.0));

    /// Normalises any finite, non-zero quaternion. One that came from [`Rotation::quat`] keeps
    /// its bits.
    pub fn new(Quat { w, x, y, z }: Quat) -> Result<Self, MotionError> {
        if ![w, x, y, z].into_iter().all(f64::is_finite) {
            return Err(MotionError::NotFinite);
        }
        let quaternion = Quaternion::new(w, x, y, z);
        let largest = quaternion.coords.amax();
        if largest == 0.0 {
            return Err(MotionError::ZeroQuaternion);
        }
        // Scaling first keeps the squares of huge and tiny components in range.
        Ok(Self::canonical(if is_unit(&quaternion) { quaternion } else { quaternion / largest }))
    }

    /// The rotation about the direction of `turn` by its length in radians. A positive turn about
    /// +Y takes east (+X) to north (-Z).
    pub fn from_turn(turn: Vec3) -> Result<Self, MotionError> {
        let angle_radians = turn.norm();
        if angle_radians == 0.0 {
            return Ok(Self::IDENTITY);
        }
        let (sin, w) = libm::sincos(angle_radians / 2.0);
        let [x, y, z] = (turn / angle_radians * sin).into();
        Self::new(Quat { w, x, y, z })
    }

    /// The components.
    #[inline]
    pub fn quat(&self) -> Quat {
        Quat { w: self.0.w, x: self.0.i, y: self.0.j, z: self.0.k }
    }

    /// The matrix that takes local directions to world directions.
    #[inline]
    pub fn matrix(&self) -> Mat3 {
        let Quat { w, x, y, z } = self.quat();
        let (x2, y2, z2) = (x + x, y + y, z + z);
        // This form leaves the axis of a pure yaw, pitch or roll exact, so that a deck stays level.
        Mat3::new(
            1.0 - (y * y2 + z * z2),
            x * y2 - w * z2,
            x * z2 + w * y2,
            x * y2 + w * z2,
            1.0 - (x * x2 + z * z2),
            y * z2 - w * x2,
            x * z2 - w * y2,
            y * z2 + w * x2,
            1.0 - (x * x2 + y * y2),
        )
    }

    /// This rotation followed by `turn`, which is in world axes and no longer than a step's.
    #[inline(always)]
    pub(crate) fn turned(&self, turn: Vec3) -> Self {
        // Taylor series in the squared half angle. Eight terms are exact to rounding at 45°, and
        // they give the same bits everywhere at a fraction of the cost of `sincos`.
        const INVERSE_FACTORIALS: [f64; 16] = {
            let mut terms = [1.0; 16];
            let mut n = 1;
            while n < 16 {
                terms[n] = terms[n - 1] / n as f64;
                n += 1;
            }
            terms
        };
        let half = turn * 0.5;
        let square = half.norm_squared();
        let fourth = square * square;
        // Estrin's scheme, whose terms do not wait for one another.
        let series = |first: usize| {
            let pair = |n: usize| {
                INVERSE_FACTORIALS[first + n] - square * INVERSE_FACTORIALS[first + n + 2]
            };
            pair(0) + (fourth * pair(4) + (fourth * fourth) * (pair(8) + fourth * pair(12)))
        };
        let (cos, sinc) = (series(0), series(1));
        Self::canonical(Quaternion::from_parts(cos, half * sinc) * self.0)
    }

    #[inline(always)]
    fn canonical(quaternion: Quaternion<f64>) -> Self {
        let unit = if is_unit(&quaternion) { quaternion } else { quaternion.normalize() };
        let or_else = |first: f64, next: f64| if first == 0.0 { next } else { first };
        let sign = 1f64.copysign(or_else(unit.w, or_else(unit.i, or_else(unit.j, unit.k))));
        // Adding zero turns -0 into 0.
        Self(unit.coords.map(|value| value * sign + 0.0).into())
    }
}

/// The margin covers the rounding of `normalize`, so that normalising twice changes nothing.
#[inline]
fn is_unit(quaternion: &Quaternion<f64>) -> bool {
    (quaternion.norm_squared() - 1.0).abs() <= 8.0 * f64::EPSILON
}
