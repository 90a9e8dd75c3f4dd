use std::borrow::Cow;

use keel_voxel::{BlockPos, ChunkPos, SectionPos, Shape, ShapeKind, StateId, Unavailable};

/// Blocks that can be read: one dimension of a world, or the cells of one carrier.
///
/// Only [`state`](Self::state) is required. [`revision`](Self::revision) makes a query free while
/// nothing changes, and [`section`](Self::section) lets a search pass over whole sections.
pub trait Source {
    /// The state in one layer of a cell. An empty cell has the registry's air.
    fn state(&self, pos: BlockPos, layer: u8) -> Result<StateId, Unavailable>;

    /// How many states each cell has: 2, say, in a game that keeps water beside a block. It may
    /// change only when the [`Frame`](crate::Frame) names another source. 0 counts as 1.
    fn layer_count(&self) -> u8 {
        1
    }

    /// Whether a column is loaded, and which version of it.
    fn revision(&self, _chunk: ChunkPos) -> Revision {
        Revision::Untracked
    }

    /// One layer of a section, as far as the source can lend it without work.
    fn section(&self, _section: SectionPos, _layer: u8) -> Section<'_> {
        Section::Opaque
    }

    /// The shape of a block whose state's is [`PerCell`](crate::StateShape::PerCell), in the
    /// block's own coordinates and with any offset applied; `None` if it cannot be known.
    ///
    /// It may depend on the 26 neighbours. If it depends on more, such as a block entity, a change
    /// to that must change the column's revision.
    fn shape_at(
        &self,
        _pos: BlockPos,
        _state: StateId,
        _kind: ShapeKind,
    ) -> Option<Cow<'_, Shape>> {
        None
    }
}

/// What a [`Source`] knows of the changes to a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Revision {
    /// None of it is loaded.
    Absent,
    /// A number that the column never has with other contents, even after a reload or a rollback.
    At(u64),
    /// It may have changed at any time, so it is read again and again.
    Untracked,
}

impl Revision {
    /// Whether what was read at the revision `earlier` is known to hold still.
    #[inline]
    pub(crate) fn confirms(self, earlier: Self) -> bool {
        self == earlier && self != Self::Untracked
    }
}

/// One layer of a section, in a form that the source already has. Cells are numbered by
/// [`BlockPos::index_in_section`], and a palette may list states that no cell has.
#[derive(Clone, Copy, Debug)]
pub enum Section<'a> {
    /// It is not loaded.
    Unavailable,
    /// Every cell has this state.
    Uniform(StateId),
    /// A byte for each cell.
    Indexed {
        /// The states that the bytes stand for.
        palette: &'a [StateId],
        /// A cell whose byte is past the palette's end counts as not loaded.
        entries: &'a [u8; SectionPos::VOLUME],
    },
    /// A list of cells.
    Sparse {
        /// The state of all that are not listed.
        background: StateId,
        /// In rising order of index.
        cells: &'a [(u16, StateId)],
    },
    /// Every cell has one of these states; [`Source::state`] tells which.
    Among(&'a [StateId]),
    /// Only [`Source::state`] can tell.
    Opaque,
}

impl Section<'_> {
    /// The state at `pos`, which lies in this section of `source`, if it is loaded.
    #[inline]
    pub(crate) fn state(
        self,
        source: &(impl Source + ?Sized),
        pos: BlockPos,
        layer: u8,
    ) -> Option<StateId> {
        let index = pos.index_in_section();
        match self {
            Self::Unavailable => None,
            Self::Uniform(state) => Some(state),
            Self::Indexed { palette, entries } => {
                palette.get(usize::from(entries[usize::from(index)])).copied()
            }
            Self::Sparse { background, cells } => {
                let listed = cells.binary_search_by_key(&index, |&(index, _)| index);
                Some(listed.map_or(background, |at| cells[at].1))
            }
            Self::Among(_) | Self::Opaque => source.state(pos, layer).ok(),
        }
    }
}
