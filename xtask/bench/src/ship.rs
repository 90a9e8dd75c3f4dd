use anyhow::{Context, Result};
use keel_contact::{Body, Hull, SimdLevel};
use keel_model::{Pose, Rotation, Uuid, Vec3};
use keel_oracle::{Block, Placement};
use keel_voxel::{BlockPos, Shape, ShapeKind};
use parry3d_f64::partitioning::BvhBuildStrategy;

use super::{Subject, parry};

/// A build, as each side and the oracle take it.
pub(super) struct Ship<'a> {
    pub cells: Vec<(BlockPos, &'a Shape)>,
    pub hull: Hull,
    pub simd: SimdLevel,
    pub peer: parry::Boxes,
    pub blocks: Vec<Block>,
    pub min: Vec3,
    pub max: Vec3,
}

impl<'a> Ship<'a> {
    pub fn new(Subject { build, table }: &'a Subject, simd: SimdLevel) -> Result<Self> {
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
    pub fn pivot(&self) -> Vec3 {
        let centre = (self.min + self.max) / 2.0;
        Vec3::new(centre.x, self.min.y, centre.z)
    }

    /// How far the ship reaches from its pivot, seen from above.
    pub fn radius(&self) -> f64 {
        (self.max - self.min).xz().norm() / 2.0
    }

    pub fn height(&self) -> f64 {
        self.max.y - self.min.y
    }

    /// The pose with the pivot at `place`.
    pub fn pose(&self, place: Vec3, rotation: Rotation) -> Result<Pose> {
        Ok(Pose::new(place - self.pivot(), self.pivot(), rotation)?)
    }

    pub fn body(&self, id: u128, pose: Pose) -> Body<'_> {
        Body::new(Uuid::from_u128(id), &self.hull, pose)
    }

    pub fn for_oracle(&self, body: &Body) -> keel_oracle::Body<'_> {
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

pub(super) fn blocks<'a>(cells: impl Iterator<Item = (BlockPos, &'a Shape)>) -> Vec<Block> {
    let boxes = cells.flat_map(|(pos, shape)| shape.boxes().iter().map(move |part| (pos, part)));
    boxes
        .map(|(pos, part)| Block { cell: pos.to_array(), min: part.min(), max: part.max() })
        .collect()
}
