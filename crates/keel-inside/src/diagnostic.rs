use keel_voxel::BlockPos;

use crate::{Capability, LocalBox, ProviderId, Space};

/// Why a provider's boxes were rejected, all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidShape {
    /// There are this many boxes.
    #[error("{0} boxes are more than it registered for")]
    TooManyBoxes(usize),
    /// The box with this index has a coordinate that is not finite, or is too large.
    #[error("box {0} has a coordinate out of range")]
    OutOfRange(usize),
    /// The box with this index is flat or reversed.
    #[error("box {0} does not end after it starts on every axis")]
    NoVolume(usize),
}

impl Capability {
    pub(crate) fn check(&self, boxes: &[LocalBox]) -> Result<(), InvalidShape> {
        if boxes.len() > self.max_boxes {
            return Err(InvalidShape::TooManyBoxes(boxes.len()));
        }
        for (index, corners) in boxes.iter().enumerate() {
            if !corners.iter().all(|value| value.abs() <= self.max_coordinate) {
                return Err(InvalidShape::OutOfRange(index));
            }
            if (0..3).any(|axis| corners[axis] >= corners[axis + 3]) {
                return Err(InvalidShape::NoVolume(index));
            }
        }
        Ok(())
    }
}

/// What went wrong with a query.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// The block got its default shape.
    #[error("its shape was rejected: {0}")]
    Invalid(InvalidShape),
    /// The provider is disabled. This is the start of its reason.
    #[error("it failed and is disabled: {0:?}")]
    Failed(String),
    /// The provider was not asked, and the block got its default shape.
    #[error("it was not asked, as the tick's budget is used up")]
    NotAsked,
    /// The provider was told so, and its answer stood.
    #[error("it was refused a read, as the budget is used up")]
    ReadRefused,
}

impl Problem {
    const MAX_REASON_BYTES: usize = 256;

    pub(crate) fn failed(reason: &str) -> Self {
        Self::Failed(reason[..reason.floor_char_boundary(Self::MAX_REASON_BYTES)].to_owned())
    }

    /// A bit of its own for each variant.
    pub(crate) fn bit(&self) -> u8 {
        match self {
            Self::Invalid(_) => 1,
            Self::Failed(_) => 2,
            Self::NotAsked => 4,
            Self::ReadRefused => 8,
        }
    }
}

/// The first time that a provider had a kind of problem.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("inside-shape provider {} at {pos}: {problem}", provider.0)]
pub struct Diagnostic {
    /// Which provider.
    pub provider: ProviderId,
    /// The grid of `pos`.
    pub space: Space,
    /// The cell in question.
    pub pos: BlockPos,
    /// What went wrong.
    pub problem: Problem,
}
