//! The contact kernel beside tuned parry.

mod index;
mod land;
mod probes;
mod scenes;
mod sweeps;

use anyhow::{Context, Result};
use keel_contact::{Body, Hull, SimdLevel};
use keel_model::{Pose, Rotation, Uuid, Vec3};
use keel_oracle::{Block, Placement};
use keel_voxel::{BlockPos, Shape, ShapeKind};
use parry3d_f64::partitioning::BvhBuildStrategy;

use super::{Subject, parry, report::Report};

const SUITE: &str = "contact";
/// Inputs in a case: too many for a branch predictor to learn.
const INPUTS: usize = 2048;
/// Inputs that the oracle judges, starting with those on which the two sides differ.
const JUDGED: usize = 192;

pub(super) fn run(
    subject: &Subject,
    seed: u64,
    simd: SimdLevel,
    report: &mut Report,
) -> Result<()> {
    let ship = Ship::new(subject, simd)?;
    sweeps::run(&ship, seed, report)?;
    probes::run(&ship, seed, report)?;
    index::run(&ship, seed, report)
}

/// A build, as each side and the oracle take it.
struct Ship<'a> {
    cells: Vec<(BlockPos, &'a Shape)>,
    hull: Hull,
    simd: SimdLevel,
    peer: parry::Boxes,
    blocks: Vec<Block>,
    min: Vec3,
    max: Vec3,
}

impl<'a> Ship<'a> {
    fn new(Subject { build, table }: &'a Subject, simd: SimdLevel) -> Result<Self> {
        let cells = Vec::from_iter(
            build.cells().map(|cell| (cell.pos, table.shape(cell.state, ShapeKind::Collision))),
        );
        let hull = Hull::new(cells.iter().copied())?;
        let bounds = hull.bounds().context("the build has no solid block")?;
        let peer = parry::Boxes::of_carrier(&cells, BvhBuildStrategy::Binned);
        Ok(Self {
            blocks: blocks(cells.iter().copied()),
            cells,
            hull,
            simd,
            peer,
            min: bounds.min(),
            max: bounds.max(),
        })
    }

    /// The middle of the ship's underside.
    fn pivot(&self) -> Vec3 {
        let centre = (self.min + self.max) / 2.0;
        Vec3::new(centre.x, self.min.y, centre.z)
    }

    /// How far the ship reaches from its pivot, seen from above.
    fn radius(&self) -> f64 {
        (self.max - self.min).xz().norm() / 2.0
    }

    fn height(&self) -> f64 {
        self.max.y - self.min.y
    }

    /// The pose with the pivot at `place`.
    fn pose(&self, place: Vec3, rotation: Rotation) -> Result<Pose> {
        Ok(Pose::new(place - self.pivot(), self.pivot(), rotation)?)
    }

    fn body(&self, id: u128, pose: Pose) -> Body<'_> {
        Body::new(Uuid::from_u128(id), &self.hull, pose)
    }

    fn for_oracle(&self, body: &Body) -> keel_oracle::Body<'_> {
        let quat = body.pose.rotation().quat();
        let placement = Placement {
            translation: body.pose.translation().into(),
            pivot: body.pose.pivot().into(),
            rotation_wxyz: [quat.w, quat.x, quat.y, quat.z],
            step: body.step.translation().into(),
            turn: body.step.turn().into(),
        };
        keel_oracle::Body { blocks: &self.blocks, placement }
    }
}

fn blocks<'a>(cells: impl Iterator<Item = (BlockPos, &'a Shape)>) -> Vec<Block> {
    let boxes = cells.flat_map(|(pos, shape)| shape.boxes().iter().map(move |part| (pos, part)));
    boxes
        .map(|(pos, part)| Block { cell: pos.to_array(), min: part.min(), max: part.max() })
        .collect()
}
