use keel_voxel::SectionPos;

/// What one [`Reader`](crate::Reader) may ask for, and what it may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Blocks along each side of a region.
    pub extent: usize,
    /// Cells in a region.
    pub cells: usize,
    /// Different regions and searches that one callback reads.
    pub queries: usize,
    /// How far a region may reach from the origin along each axis, and the range of a search.
    pub distance: usize,
    /// Cells sampled in a frame, for all queries. At least `cells`, and at least one section.
    pub cells_per_frame: usize,
    /// Boxes in the distinct shapes of a region.
    pub boxes: usize,
    /// Bytes of names and tags in a region's palette.
    pub metadata_bytes: usize,
    /// Bytes in a whole region.
    pub response_bytes: usize,
    /// Positions that a search may ask for.
    pub found_blocks: usize,
    /// Identifiers in a search.
    pub identifiers: usize,
    /// Calls in one callback, refused ones included.
    pub calls: usize,
}

/// A field of [`Limits`] is outside what a reader supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the terrain limit `{field}` is {value}, but must be from {min} to {max}")]
pub struct BadLimit {
    /// The name of the field.
    pub field: &'static str,
    /// What it was set to.
    pub value: usize,
    /// The least that it may be.
    pub min: usize,
    /// The most that it may be.
    pub max: usize,
}

impl Limits {
    /// The usual limits.
    pub const DEFAULT: Self = Self {
        extent: 16,
        cells: 4096,
        queries: 4,
        distance: 128,
        cells_per_frame: 8192,
        boxes: 4096,
        metadata_bytes: 256 << 10,
        response_bytes: 512 << 10,
        found_blocks: 1024,
        identifiers: 8,
        calls: 16,
    };

    /// The most that each limit can be raised to.
    pub const HARD_CAPS: Self = Self {
        extent: 64,
        cells: 1 << 18,
        queries: 64,
        distance: 256,
        cells_per_frame: 1 << 24,
        boxes: 1 << 20,
        metadata_bytes: 16 << 20,
        response_bytes: 64 << 20,
        found_blocks: 1 << 16,
        identifiers: 64,
        calls: 4096,
    };

    pub(crate) fn check(&self) -> Result<(), BadLimit> {
        for ((field, value), (_, max)) in self.fields().into_iter().zip(Self::HARD_CAPS.fields()) {
            // A region or a section is sampled whole, so the largest of each must fit in a frame.
            let min =
                if field == "cells_per_frame" { self.cells.max(SectionPos::VOLUME) } else { 1 };
            if !(min..=max).contains(&value) {
                return Err(BadLimit { field, value, min, max });
            }
        }
        Ok(())
    }

    fn fields(&self) -> [(&'static str, usize); 11] {
        [
            ("extent", self.extent),
            ("cells", self.cells),
            ("queries", self.queries),
            ("distance", self.distance),
            ("cells_per_frame", self.cells_per_frame),
            ("boxes", self.boxes),
            ("metadata_bytes", self.metadata_bytes),
            ("response_bytes", self.response_bytes),
            ("found_blocks", self.found_blocks),
            ("identifiers", self.identifiers),
            ("calls", self.calls),
        ]
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
