use crate::{BlockPos, ChangeLog, SectionPos, Shape, ShapeKind};

/// The host cannot show this section now. That never means air.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} is unavailable")]
pub struct Unavailable(pub SectionPos);

/// The still blocks of one dimension, as the host lends them.
///
/// Shapes are asked for by position, so they may depend on neighbours or block entities. Where
/// they depend on who asks, give each kind of asker a `Terrain` with a [`ChangeLog`] of its own.
pub trait Terrain {
    /// Calls `visit` once for each block of `section` that has boxes. Any order is right;
    /// position order is fastest. Sections above and below the world are available and empty.
    fn read_section(
        &self,
        section: SectionPos,
        kind: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable>;

    /// Where the host records each section whose shapes changed or that became unavailable.
    /// Readers keep what they have read until it appears here.
    fn changes(&self) -> &ChangeLog;

    /// How far any shape reaches outside its block. The default covers every vanilla block.
    fn reach(&self) -> f64 {
        1.0
    }
}
