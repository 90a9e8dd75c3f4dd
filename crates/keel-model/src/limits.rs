use std::fmt;

use keel_voxel::BlockPos;

/// How large a carrier may be and how fast it may move.
///
/// The defaults suit a public server. An operator may raise each one as far as
/// [`Limits::HARD_CAPS`]; a value beyond its cap counts as the cap, and [`Limits::check`] reports
/// it. Limits gate what is built, changed and decoded: to open a save whatever the limits are
/// today, decode it under the hard caps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Cells in a carrier.
    pub cells: usize,
    /// Local coordinates run from `-extent` to `extent - 1`.
    pub extent: usize,
    /// Bytes of a carrier, as [`Carrier::data_bytes`](crate::Carrier::data_bytes) counts them.
    pub carrier_bytes: usize,
    /// Bytes of one cell's payload and attachments, with their keys.
    pub cell_bytes: usize,
    /// Pending scheduled ticks in a carrier.
    pub scheduled_ticks: usize,
    /// Length of one step's translation, in blocks.
    pub step_blocks: f64,
    /// Angle of one step's turn, in degrees.
    pub step_degrees: f64,
}

/// One of the fields of [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the field of the same name")]
pub enum Limit {
    Cells,
    Extent,
    CarrierBytes,
    CellBytes,
    ScheduledTicks,
    StepBlocks,
    StepDegrees,
}

/// A request went past a limit, and was refused whole.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{limit} of {found} is not within the limit of {allowed}")]
pub struct OverLimit {
    /// Which limit.
    pub limit: Limit,
    /// What was asked for.
    pub found: f64,
    /// The most that is accepted.
    pub allowed: f64,
}

impl Limits {
    /// 4,096 cells within -128 to 127, 16 MiB in all and 64 KiB a cell; 1 block and 5° a step.
    pub const DEFAULT: Self = Self {
        cells: 4096,
        extent: 128,
        carrier_bytes: 16 << 20,
        cell_bytes: 64 << 10,
        scheduled_ticks: 16_384,
        step_blocks: 1.0,
        step_degrees: 5.0,
    };

    /// The most that Keel's formats and algorithms are made for.
    pub const HARD_CAPS: Self = Self {
        cells: 1 << 22,
        extent: 2048,
        carrier_bytes: 1 << 30,
        cell_bytes: 16 << 20,
        scheduled_ticks: 1 << 22,
        step_blocks: 8.0,
        step_degrees: 45.0,
    };

    /// Refuses a configuration with a value that is negative, not a number or beyond its cap.
    pub fn check(&self) -> Result<(), OverLimit> {
        use Limit::*;
        [Cells, Extent, CarrierBytes, CellBytes, ScheduledTicks, StepBlocks, StepDegrees]
            .into_iter()
            .try_for_each(|limit| Self::HARD_CAPS.admit(limit, self.get(limit)))
    }

    #[inline]
    fn get(&self, limit: Limit) -> f64 {
        match limit {
            Limit::Cells => self.cells as f64,
            Limit::Extent => self.extent as f64,
            Limit::CarrierBytes => self.carrier_bytes as f64,
            Limit::CellBytes => self.cell_bytes as f64,
            Limit::ScheduledTicks => self.scheduled_ticks as f64,
            Limit::StepBlocks => self.step_blocks,
            Limit::StepDegrees => self.step_degrees,
        }
    }

    #[inline]
    pub(crate) fn allowed(&self, limit: Limit) -> f64 {
        self.get(limit).clamp(0.0, Self::HARD_CAPS.get(limit))
    }

    #[inline]
    pub(crate) fn admit(&self, limit: Limit, found: f64) -> Result<(), OverLimit> {
        // A step of exactly the limit, once rotated or converted, can round to just over it.
        let rounding = match limit {
            Limit::StepBlocks | Limit::StepDegrees => 1.0 + 1e-9,
            _ => 1.0,
        };
        let allowed = self.allowed(limit);
        if (0.0..=allowed * rounding).contains(&found) {
            Ok(())
        } else {
            Err(OverLimit { limit, found, allowed })
        }
    }

    #[inline]
    pub(crate) fn admit_count(&self, limit: Limit, found: usize) -> Result<(), OverLimit> {
        self.admit(limit, found as f64)
    }

    /// What does not grow is admitted, so that a lowered limit never traps a carrier.
    pub(crate) fn admit_growth(
        &self,
        limit: Limit,
        before: usize,
        after: usize,
    ) -> Result<(), OverLimit> {
        if after > before { self.admit_count(limit, after) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn admit_position(&self, pos: BlockPos) -> Result<(), OverLimit> {
        // The complement mirrors -extent onto extent - 1.
        let [x, y, z] = pos.to_array().map(|value| value.max(!value));
        self.admit(Limit::Extent, f64::from(x.max(y).max(z)) + 1.0)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cells => "a cell count",
            Self::Extent => "a local extent",
            Self::CarrierBytes => "a carrier's byte count",
            Self::CellBytes => "a cell's byte count",
            Self::ScheduledTicks => "a scheduled tick count",
            Self::StepBlocks => "a step's length in blocks",
            Self::StepDegrees => "a step's turn in degrees",
        })
    }
}
