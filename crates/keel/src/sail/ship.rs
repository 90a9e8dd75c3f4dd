//! A build made ready to sail: its carrier, its hull, and its measurements.

use std::f64::consts::{FRAC_PI_2, PI};

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockTable, Build};
use keel_contact::{Aabb, Body, Hull};
use keel_model::{Carrier, Identity, Limits, Pose, Rotation, Uuid, Vec3};
use keel_voxel::{ShapeKind, StateId};

/// What is higher than this above the keel cannot be what is nearest to a gentle floor.
const HIGHEST_FOOT: f64 = 3.0;

pub(super) struct Ship {
    pub carrier: Carrier,
    /// The defaults, with the sizes raised to fit.
    pub limits: Limits,
    pub hull: Hull,
    pub plan: Plan,
}

/// The measurements of a ship's solid boxes, in blocks and local coordinates.
pub(super) struct Plan {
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

/// One collision box of a carrier, in local coordinates.
pub(super) struct Solid {
    pub state: StateId,
    pub min: Vec3,
    pub max: Vec3,
}

impl Ship {
    pub fn new(build: &Build, table: &BlockTable) -> Result<Self> {
        let cells = build.cells().len();
        ensure!(cells > 0, "it has no cells");
        let identity =
            Identity { uuid: Uuid::from_u128(1), generation: 1, dimension: "keel:canyon".parse()? };
        let (carrier, limits) = build.to_carrier(identity, Pose::IDENTITY, table)?;
        let shape = |state| table.shape(state, ShapeKind::Collision);
        let hull = Hull::new(carrier.cells().map(|cell| (cell.pos, shape(cell.state))))?;
        let bounds =
            hull.bounds().context("none of its cells is solid, so it could hit nothing")?;
        let plan = Plan::measure(bounds, solids(&carrier, table));
        Ok(Self { carrier, limits, hull, plan })
    }

    pub fn body(&self) -> Body<'_> {
        Body::new(self.carrier.identity().uuid, &self.hull, *self.carrier.pose())
    }

    /// Puts the pivot at `position`, with the bow on this heading.
    pub fn place(&mut self, position: Vec3, heading_radians: f64) -> Result<()> {
        let Plan { pivot, bow_radians, .. } = self.plan;
        let rotation = Rotation::from_turn(Vec3::y() * (heading_radians - bow_radians))?;
        Ok(self.carrier.set_pose(Pose::new(position - pivot, pivot, rotation)?)?)
    }

    /// The world direction of the bow.
    pub fn forward(&self) -> Vec3 {
        self.carrier.pose().rotation().matrix() * direction(self.plan.bow_radians)
    }
}

impl Plan {
    fn measure(bounds: Aabb, solids: impl Iterator<Item = Solid>) -> Self {
        let (min, size) = (bounds.min(), bounds.max() - bounds.min());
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

pub(super) fn solids(carrier: &Carrier, table: &BlockTable) -> impl Iterator<Item = Solid> {
    carrier.cells().flat_map(|cell| {
        let corner = Vec3::from(cell.pos.to_array().map(f64::from));
        table.shape(cell.state, ShapeKind::Collision).boxes().iter().map(move |it| Solid {
            state: cell.state,
            min: corner + Vec3::from(it.min()),
            max: corner + Vec3::from(it.max()),
        })
    })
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
