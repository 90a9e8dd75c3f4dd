//! Bounded reads of terrain: [`Host::read_region`](crate::Host::read_region) and
//! [`Host::find_blocks`](crate::Host::find_blocks).
//!
//! A mod must [ask](crate::Registrar::require) for [`CAPABILITY`], and the operator must grant it.
//! A block's `tick` or `step` reads around that block, and a client's tick around its player.
//!
//! What a callback reads becomes a subscription, which the game samples before that callback's next
//! call. So a new query is first [pending](ReadResult::Pending), and a moving reader must repeat its
//! query until it has an answer. A callback that reads nothing keeps its subscriptions for 100
//! ticks. Terrain that is not loaded is never air.

use crate::Position;
pub use crate::wire::terrain::*;

/// The name of the terrain grant.
pub const CAPABILITY: &str = "terrain";

/// The most blocks along each side of a region.
pub const MAX_TERRAIN_EXTENT: u32 = 16;
/// How far a region may reach from the reader along each axis, and the greatest range of a search.
pub const MAX_TERRAIN_DISTANCE: u32 = 128;
/// The most different regions and searches that one callback reads.
pub const MAX_TERRAIN_QUERIES: u32 = 4;
/// The most terrain calls in one callback.
pub const MAX_TERRAIN_CALLS: u32 = 16;
/// The most positions that a search gives.
pub const MAX_FOUND_BLOCKS: u32 = 1024;
/// The most names in a search.
pub const MAX_FOUND_BLOCK_IDENTIFIERS: u32 = 8;

impl Region {
    /// The state in the first layer at a position, if that is inside `query` and loaded. `query` is
    /// the one that gave this region.
    pub fn state(&self, query: &RegionQuery, position: Position) -> Option<&BlockState> {
        let along = |axis: fn(Position) -> i32| {
            let (min, max, at) = (axis(query.min), axis(query.max), axis(position));
            (min..max)
                .contains(&at)
                .then(|| (at.abs_diff(min) as usize, max.abs_diff(min) as usize))
        };
        let ((x, _), (y, size_y), (z, size_z)) =
            (along(|it| it.x)?, along(|it| it.y)?, along(|it| it.z)?);
        self.palette.get(usize::from(*self.states.get((x * size_z + z) * size_y + y)?))
    }
}
