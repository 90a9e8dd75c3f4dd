//! A build's boxes and measurements. Its local coordinates are those of the build.

use std::f64::consts::{FRAC_PI_2, PI};

use anyhow::{Result, ensure};
use keel_builds::{BlockTable, Build};
use keel_model::{Limits, Pose, Rotation, Vec3};
use keel_voxel::{BlockPos, Shape, ShapeKind, StateId};

/// What is higher than this above the keel cannot be what is nearest to a gentle floor.
const HIGHEST_FOOT: f64 = 3.0;

pub(super) struct Ship {
    pub size: [i32; 3],
    /// The defaults, with the sizes raised to fit.
    pub limits: Limits,
    /// Whether it can hit anything. If not, each of its cells is measured and drawn as a cube.
    pub is_solid: bool,
    /// In the order of their cells.
    pub solids: Vec<Solid>,
    pub plan: Plan,
}

/// The measurements of a ship's solid boxes, in blocks and local coordinates.
pub(super) struct Plan {
    pub min: Vec3,
    pub max: Vec3,
    pub length: f64,
    pub beam: f64,
    pub height: f64,
    /// The middle of the ship, level with its lowest point.
    pub pivot: Vec3,
    /// The local direction of the bow, as a heading.
    bow_radians: f64,
    /// Up to nine points spread over the underside, from which to take soundings.
    pub feet: Vec<Vec3>,
}

/// One collision box of a ship, in local coordinates.
pub(super) struct Solid {
    pub cell: BlockPos,
    pub state: StateId,
    pub min: Vec3,
    pub max: Vec3,
}

impl Ship {
    pub fn new(build: &Build, table: &BlockTable) -> Result<Self> {
        ensure!(build.cells().len() > 0, "it has no cells");
        let limits = build.limits();
        limits.check()?;
        let shape = |state| table.shape(state, ShapeKind::Collision);
        let is_solid = build.cells().any(|cell| !shape(cell.state).is_empty());
        let solids = Vec::from_iter(build.cells().flat_map(|cell| {
            let corner = Vec3::from(cell.pos.to_array().map(f64::from));
            let shape = if is_solid { shape(cell.state) } else { Shape::CUBE };
            shape.boxes().iter().map(move |it| Solid {
                cell: cell.pos,
                state: cell.state,
                min: corner + Vec3::from(it.min()),
                max: corner + Vec3::from(it.max()),
            })
        }));
        Ok(Self { size: build.size(), limits, is_solid, plan: Plan::measure(&solids), solids })
    }

    /// The state of a solid cell, in the table of the build.
    pub fn state(&self, cell: BlockPos) -> Option<StateId> {
        let index = self.solids.binary_search_by_key(&cell, |solid| solid.cell).ok()?;
        Some(self.solids[index].state)
    }

    /// The pose with the pivot at `position` and the bow on this heading.
    pub fn pose(&self, position: Vec3, heading_radians: f64) -> Result<Pose> {
        let Plan { pivot, bow_radians, .. } = self.plan;
        let rotation = Rotation::from_turn(Vec3::y() * (heading_radians - bow_radians))?;
        Ok(Pose::new(position - pivot, pivot, rotation)?)
    }

    /// The world direction of the bow.
    pub fn forward(&self, pose: &Pose) -> Vec3 {
        pose.rotation().matrix() * direction(self.plan.bow_radians)
    }
}

impl Plan {
    fn measure(solids: &[Solid]) -> Self {
        let min = solids.iter().fold(Vec3::repeat(f64::MAX), |min, solid| min.inf(&solid.min));
        let max = solids.iter().fold(min, |max, solid| max.sup(&solid.max));
        let size = max - min;
        let pivot = Vec3::new(min.x + size.x / 2.0, min.y, min.z + size.z / 2.0);
        let mut imbalance = Vec3::zeros();
        let mut feet = [[None::<((f64, f64), Vec3)>; 3]; 3];
        for solid in solids {
            let mut foot = (solid.min + solid.max) / 2.0;
            foot.y = solid.min.y;
            let offset = foot - pivot;
            imbalance += offset;
            // Each ninth of the plan gets its lowest point, and of those the nearest to its rim.
            let third = |axis: usize| (3.0 * offset[axis] / size[axis]).round().clamp(-1.0, 1.0);
            let (x, z) = (third(0), third(2));
            let rim = Vec3::new(x * size.x, 0.0, z * size.z) / 2.0;
            let rank = (offset.y, (offset - rim).norm_squared());
            let best = &mut feet[(x + 1.0) as usize][(z + 1.0) as usize];
            if offset.y <= HIGHEST_FOOT && best.is_none_or(|(best, _)| rank < best) {
                *best = Some((rank, foot));
            }
        }
        // The bow is the lighter end of the longer side.
        let bow_radians = match size.x >= size.z {
            true if imbalance.x <= 0.0 => 0.0,
            true => PI,
            false => FRAC_PI_2.copysign(imbalance.z),
        };
        Self {
            min,
            max,
            length: size.x.max(size.z),
            beam: size.x.min(size.z),
            height: size.y,
            pivot,
            bow_radians,
            feet: feet.into_iter().flatten().flatten().map(|(_, foot)| foot).collect(),
        }
    }

    /// No point is further than this from the vertical through the pivot.
    pub fn radius(&self) -> f64 {
        libm::hypot(self.length, self.beam) / 2.0
    }
}

/// Where the pivot is in the world.
pub(super) fn position(pose: &Pose) -> Vec3 {
    pose.translation() + pose.pivot()
}

/// The level unit vector of a heading, which is a turn about +Y from east. North is a quarter.
pub(super) fn direction(heading_radians: f64) -> Vec3 {
    let (sin, cos) = libm::sincos(heading_radians);
    Vec3::new(cos, 0.0, -sin)
}

/// The shorter turn about +Y from one level direction to another, in radians.
pub(super) fn yaw_between(from: Vec3, to: Vec3) -> f64 {
    libm::atan2(from.cross(&to).y, from.dot(&to))
}
