use std::array::from_fn;

use crate::{
    Aabb, Body, InputError,
    geometry::{Vector, add, checked, dot, sub},
    segment::Figure,
    turned::Turned,
};

/// How far a matrix may be from a rotation, which leaves room for one computed in `f32`.
const ROTATION_TOLERANCE: f64 = 1e-6;
/// A matrix entry below this is rounding error on a quarter turn.
const ALIGNMENT_TOLERANCE: f64 = 1e-9;

/// Where a carrier is: the local point `p` lies in the world at `translation + rotation · p`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The rotation's rows, which are the world's axes in local coordinates.
    world_axes: [Vector; 3],
    translation: Vector,
}

impl Placement {
    /// Takes the rotation row by row.
    pub fn new(rotation: [[f64; 3]; 3], translation: [f64; 3]) -> Result<Self, InputError> {
        let is_orthonormal = (0..3).all(|row| {
            (0..=row).all(|other| {
                let error = dot(rotation[row], rotation[other]) - f64::from(row == other);
                error.abs() <= ROTATION_TOLERANCE
            })
        });
        if !is_orthonormal {
            return Err(InputError::NotARotation);
        }
        Ok(Self { world_axes: rotation, translation: checked(translation)? })
    }

    pub(crate) fn local_from_world(&self, point_world: Vector) -> Vector {
        self.local_direction(sub(point_world, self.translation))
    }

    fn local_direction(&self, direction_world: Vector) -> Vector {
        from_fn(|axis| dot(self.world_axes.map(|row| row[axis]), direction_world))
    }

    /// A body that is upright in the world, as the carrier's cells see it on coming from `former`.
    pub(crate) fn figure(&self, body: Body, former: &Self) -> Figure {
        let (axes, half) = (self.world_axes, body.extent().size().map(|side| 0.5 * side));
        let centre = self.centre_from_feet(body);
        let reach = from_fn(|axis| dot(axes.map(|row| row[axis].abs()), half));
        let slants =
            |row: &Vector| row.iter().filter(|it| it.abs() > ALIGNMENT_TOLERANCE).count() > 1;
        let former_axes = Some(former.world_axes).filter(|former| *former != axes);
        let is_turned = former_axes.is_some() || axes.iter().any(slants);
        Figure {
            extent: Aabb { min: sub(centre, reach), max: add(centre, reach) },
            turned: is_turned.then_some(Turned { axes, former_axes, half }),
        }
    }

    pub(crate) fn centre_from_feet(&self, body: Body) -> Vector {
        self.local_direction(body.extent().centre())
    }
}

/// A carrier over one tick, in which it takes one step from `before` to `after`.
///
/// The step happens during the actor's [ride](crate::Movement::ride). Earlier movements meet the
/// carrier at `before`, and later ones at `after`. An actor without a ride waits where its first
/// movement starts while the carrier steps, so a passing fire still sweeps over it. Either way,
/// the carrier sees the actor go straight during the step, not along an arc.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The carrier's UUID, which its contacts repeat.
    pub carrier: u128,
    /// Where it was before its step.
    pub before: Placement,
    /// Where it is after its step.
    pub after: Placement,
}

impl Frame {
    /// A carrier that took no step.
    pub fn at_rest(carrier: u128, placement: Placement) -> Self {
        Self { carrier, before: placement, after: placement }
    }
}
