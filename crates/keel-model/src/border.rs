//! Keeps cells inside the world border.

use keel_voxel::{BlockPos, SectionPos, WORLD_BORDER};

use crate::{Mat3, MotionError, Pose, Vec3};

/// A cell that is flush with the border after a quarter turn can round to just past it.
const ROUNDING: f64 = 1e-6;

/// A local box around whole sections. It only ever grows, so it may be loose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hull {
    min: Vec3,
    max: Vec3,
}

impl Hull {
    pub const ORIGIN: Self = Self { min: Vec3::new(0.0, 0.0, 0.0), max: Vec3::new(0.0, 0.0, 0.0) };

    pub fn including(self, section: SectionPos) -> Self {
        let added = Self::cube(section.origin(), SectionPos::SIDE);
        Self { min: self.min.inf(&added.min), max: self.max.sup(&added.max) }
    }

    fn cube(lowest: BlockPos, side: i32) -> Self {
        let min = Vec3::from(lowest.to_array().map(f64::from));
        Self { min, max: min.add_scalar(side.into()) }
    }
}

/// The world border as seen from one pose.
pub(crate) struct Border<'a> {
    pose: &'a Pose,
    world_from_local: Mat3,
}

impl<'a> Border<'a> {
    #[inline]
    pub fn new(pose: &'a Pose) -> Self {
        Self { pose, world_from_local: pose.rotation().matrix() }
    }

    pub fn check_cell(&self, pos: BlockPos) -> Result<(), MotionError> {
        let inside = self.clearance(Hull::cube(pos, 1)) >= -ROUNDING;
        if inside { Ok(()) } else { Err(MotionError::BeyondBorder) }
    }

    /// Checks the cells of `sections`, which `hull` contains. Only those of a section that
    /// crosses the border are visited. The filters allow nothing for rounding, so they pass no
    /// cell that [`Border::check_cell`] would refuse.
    #[inline]
    pub fn check(
        &self,
        hull: Hull,
        sections: impl Iterator<Item = (SectionPos, impl Iterator<Item = u16>)>,
    ) -> Result<(), MotionError> {
        if self.clearance(hull) >= 0.0 {
            return Ok(());
        }
        sections
            .filter(|(at, _)| self.clearance(Hull::cube(at.origin(), SectionPos::SIDE)) < 0.0)
            .flat_map(|(at, indices)| indices.map(move |index| at.block(index)))
            .try_for_each(|pos| self.check_cell(pos))
    }

    /// How far the outermost corner of the box is inside the border.
    #[inline]
    fn clearance(&self, Hull { min, max }: Hull) -> f64 {
        let pivot = self.pose.pivot();
        let offset = pivot + self.world_from_local * ((min + max) * 0.5 - pivot);
        let half_size = self.world_from_local.abs() * ((max - min) * 0.5);
        f64::from(WORLD_BORDER) - ((self.pose.translation() + offset).abs() + half_size).max()
    }
}
