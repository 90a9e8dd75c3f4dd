//! Bodies, and where their boxes lie during a step.

use nalgebra::{Matrix3, Quaternion, Rotation3, UnitQuaternion};

use crate::Vector;
use crate::cuboid::Cuboid;

/// One box of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// The cell, in the body's coordinates.
    pub cell: [i32; 3],
    /// The least corner, relative to the cell's. It may lie outside the cell.
    pub min: [f64; 3],
    /// The greatest corner, likewise.
    pub max: [f64; 3],
}

/// Where a body starts, and how it moves over one step.
///
/// At fraction s, the body's point p lies at
/// `translation + s·step + pivot + exp(s·turn)·rotation·(p − pivot)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The body's offset at the start.
    pub translation: [f64; 3],
    /// The point about which it turns, in its own coordinates.
    pub pivot: [f64; 3],
    /// Its orientation at the start. The quaternion is normalised before use.
    pub rotation_wxyz: [f64; 4],
    /// How far the pivot moves.
    pub step: [f64; 3],
    /// A rotation vector, in world axes and radians.
    pub turn: [f64; 3],
}

impl Placement {
    /// Still, with the world's own coordinates.
    pub const WORLD: Self = Self {
        translation: [0.0; 3],
        pivot: [0.0; 3],
        rotation_wxyz: [1.0, 0.0, 0.0, 0.0],
        step: [0.0; 3],
        turn: [0.0; 3],
    };

    pub(crate) fn turns(&self) -> bool {
        self.turn != [0.0; 3]
    }
}

/// Boxes that move as one. Terrain is a body at [`Placement::WORLD`].
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    /// The boxes, in any order.
    pub blocks: &'a [Block],
    /// Their motion.
    pub placement: Placement,
}

/// A body measured from a nearby block corner, so that the world border is as precise as the
/// world's origin.
pub(crate) struct Rebased<'a> {
    pub blocks: &'a [Block],
    pub step: Vector,
    pub turn: Vector,
    pivot_local: Vector,
    start_pivot: Vector,
    start_rotation: Rotation3<f64>,
}

impl<'a> Rebased<'a> {
    /// `origin` must be whole numbers.
    pub fn new(body: Body<'a>, origin: Vector) -> Self {
        let Placement { translation, pivot, rotation_wxyz: [w, x, y, z], step, turn } =
            body.placement;
        // Whole parts cancel exactly, before the fractional parts can be rounded away.
        let start_pivot = Vector::from_fn(|i, _| {
            (translation[i].trunc() + pivot[i].trunc() - origin[i])
                + (translation[i].fract() + pivot[i].fract())
        });
        Self {
            blocks: body.blocks,
            step: step.into(),
            turn: turn.into(),
            pivot_local: pivot.into(),
            start_pivot,
            start_rotation: UnitQuaternion::new_normalize(Quaternion::new(w, x, y, z)).into(),
        }
    }

    /// Both bodies, measured from beside the first box of `a`.
    pub fn pair(a: Body<'a>, b: Body<'a>) -> [Self; 2] {
        let in_world = Self::new(a, Vector::zeros());
        let origin = a
            .blocks
            .first()
            .map_or(Vector::zeros(), |block| in_world.at(0.0).place(block).centre.map(f64::round));
        [a, b].map(|body| Self::new(body, origin))
    }

    pub fn at(&self, fraction: f64) -> Frame {
        Frame {
            pivot_local: self.pivot_local,
            start_pivot: self.start_pivot,
            shift: self.step * fraction,
            axes: (Rotation3::new(self.turn * fraction) * self.start_rotation).into_inner(),
        }
    }

    /// A pivot that describes the motion of a box at `fraction`. Without a turn any point will
    /// do, and the box's centre is better than the terrain's pivot, which may be a world away.
    pub fn pivot_for(&self, cuboid: &Cuboid, fraction: f64) -> Vector {
        if self.turns() { self.start_pivot + self.step * fraction } else { cuboid.centre }
    }

    /// No point of the box moves faster than this because of the turn, per whole step.
    pub fn turning_speed(&self, cuboid: &Cuboid, fraction: f64) -> f64 {
        if !self.turns() {
            return 0.0;
        }
        let arm = cuboid.centre - self.pivot_for(cuboid, fraction);
        self.turn.cross(&arm).norm() + self.turn.norm() * cuboid.half.norm()
    }

    /// No point of the body travels farther than this in the step.
    pub fn longest_path(&self) -> f64 {
        if !self.turns() {
            return self.step.norm();
        }
        let start = self.at(0.0);
        let speeds = self.blocks.iter().map(|block| self.turning_speed(&start.place(block), 0.0));
        self.step.norm() + speeds.fold(0.0, f64::max)
    }

    fn turns(&self) -> bool {
        self.turn != Vector::zeros()
    }
}

/// A body's pose at one fraction.
pub(crate) struct Frame {
    pivot_local: Vector,
    start_pivot: Vector,
    shift: Vector,
    axes: Matrix3<f64>,
}

impl Frame {
    pub fn place(&self, block: &Block) -> Cuboid {
        let (min, max) = (Vector::from(block.min), Vector::from(block.max));
        let cell = Vector::from(block.cell.map(f64::from));
        // For terrain both of these terms are huge, so they cancel before anything small is added.
        let cell_corner = self.start_pivot + self.axes * (cell - self.pivot_local);
        Cuboid {
            centre: cell_corner + self.shift + self.axes * ((min + max) / 2.0),
            half: (max - min) / 2.0,
            axes: self.axes,
        }
    }
}
