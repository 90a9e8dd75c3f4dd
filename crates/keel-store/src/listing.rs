use keel_model::{Carrier, Identity, Pose, Uuid};
use keel_voxel::{BlockPos, Key};

/// A stored carrier, as far as it is known without decoding its cells.
#[derive(Clone, Debug, PartialEq)]
pub enum Listing {
    /// Both of its records match their checksums.
    Intact(CarrierSummary),
    /// It cannot be loaded, and its bytes are kept.
    Damaged {
        /// Which carrier.
        uuid: Uuid,
        /// What is wrong.
        cause: &'static str,
    },
}

/// Which carrier this is, where it is and how large.
#[derive(Clone, Debug, PartialEq)]
pub struct CarrierSummary {
    /// See [`Identity::uuid`].
    pub uuid: Uuid,
    /// See [`Identity::generation`].
    pub generation: u64,
    /// See [`Identity::dimension`].
    pub dimension: Key,
    /// See [`Carrier::pose`].
    pub pose: Pose,
    /// See [`Carrier::revision`].
    pub revision: u64,
    /// The revision at which its cells were last written.
    pub cells_revision: u64,
    /// See [`Carrier::cell_count`].
    pub cell_count: usize,
    /// `None` if it has no cells.
    pub bounds: Option<Bounds>,
}

/// The least box of local positions that holds every cell. Both corners are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The least of each coordinate.
    pub min: BlockPos,
    /// The greatest of each coordinate.
    pub max: BlockPos,
}

impl Listing {
    /// Which carrier this is.
    pub fn uuid(&self) -> Uuid {
        match self {
            Self::Intact(CarrierSummary { uuid, .. }) | Self::Damaged { uuid, .. } => *uuid,
        }
    }

    /// Its summary, unless it is damaged.
    pub fn summary(&self) -> Option<&CarrierSummary> {
        match self {
            Self::Intact(summary) => Some(summary),
            Self::Damaged { .. } => None,
        }
    }
}

impl CarrierSummary {
    /// For a carrier whose cells are written now. Visits every cell.
    pub(crate) fn of(carrier: &Carrier) -> Self {
        let bounds = carrier.cells().map(|cell| Bounds { min: cell.pos, max: cell.pos });
        Self::with_cells(carrier, carrier.revision(), bounds.reduce(Bounds::union))
    }

    /// The summary of `carrier`, if it has only moved since this one's cells were written.
    pub(crate) fn moved(&self, carrier: &Carrier) -> Option<Self> {
        let same_cells = carrier.identity().generation == self.generation
            && (carrier.content_revision()..=carrier.revision()).contains(&self.cells_revision)
            && carrier.cell_count() == self.cell_count;
        same_cells.then(|| Self::with_cells(carrier, self.cells_revision, self.bounds))
    }

    fn with_cells(carrier: &Carrier, cells_revision: u64, bounds: Option<Bounds>) -> Self {
        let Identity { uuid, generation, dimension } = carrier.identity().clone();
        let (pose, revision) = (*carrier.pose(), carrier.revision());
        let cell_count = carrier.cell_count();
        Self { uuid, generation, dimension, pose, revision, cells_revision, cell_count, bounds }
    }
}

impl Bounds {
    fn union(self, other: Self) -> Self {
        let (a, b, c, d) = (self.min, other.min, self.max, other.max);
        Self {
            min: BlockPos::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z)),
            max: BlockPos::new(c.x.max(d.x), c.y.max(d.y), c.z.max(d.z)),
        }
    }
}
