use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use crate::Format;

/// What a file held, and what of it the [`Build`](crate::Build) does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The format, as told by the content.
    pub format: Format,
    /// Distinct states among the cells as the file spells them, before renames and defaults.
    pub distinct_states: usize,
    /// Block entities in the file, on a cell or not.
    pub block_entities: usize,
    /// The sum of the stack sizes in the `Items` list of each block entity.
    pub item_total: i64,
    /// The number of cells of each block that is not vanilla. These keep their names and data.
    pub unknown_blocks: BTreeMap<String, usize>,
    /// Each `block[property=value]` that a vanilla block cannot have, and so does not keep.
    pub ignored_properties: BTreeSet<String>,
    /// How many things of each kind were left out.
    pub omissions: BTreeMap<Omission, usize>,
}

/// A kind of thing that a file can hold and a [`Build`](crate::Build) cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// A block at the same position as a later one.
    OverlappedBlocks,
    /// A block entity on air, outside the build, or at the same position as a later one.
    StrayBlockEntities,
    /// An entity of an MCEdit or Bedrock file, or one with no position.
    Entities,
    /// A scheduled block or fluid tick.
    ScheduledTicks,
    /// A palette after the first, in a structure with several variants.
    OtherPalettes,
    /// A block in Bedrock's second layer, which is nearly always water.
    SecondLayerBlocks,
    /// The biomes of the volume.
    BiomeMaps,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OverlappedBlocks => "overlapped blocks",
            Self::StrayBlockEntities => "block entities without a block",
            Self::Entities => "entities",
            Self::ScheduledTicks => "scheduled ticks",
            Self::OtherPalettes => "alternative palettes",
            Self::SecondLayerBlocks => "second-layer blocks",
            Self::BiomeMaps => "biome maps",
        })
    }
}
