//! Weak handles. One that outlives what it names is refused, and never names anything else.

use std::fmt;

use keel_model::{Carrier, CellRef, Epoch, Uuid};
use keel_voxel::{BlockPos, Key, StateId};

use crate::{BlockData, Host, Refusal, host::world};

/// A carrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CarrierId {
    /// Which carrier.
    pub uuid: Uuid,
    /// No two carriers of one store have the same, even across a crash.
    pub generation: u64,
}

/// A cell of a carrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellId {
    /// Whose it is.
    pub carrier: CarrierId,
    /// In the carrier's coordinates.
    pub pos: BlockPos,
    /// Which placement at that position.
    pub epoch: Epoch,
}

/// A block entity of the world.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BlockId {
    /// Which dimension.
    pub dimension: Key,
    /// Where in it.
    pub pos: BlockPos,
    /// Its [`BlockData::epoch`](crate::BlockData::epoch).
    pub epoch: u64,
}

impl CarrierId {
    /// The handle of a carrier.
    #[inline]
    pub fn of(carrier: &Carrier) -> Self {
        Self { uuid: carrier.identity().uuid, generation: carrier.identity().generation }
    }
}

impl CellId {
    /// The handle of the cell that is now at `pos`.
    pub fn of(carrier: &Carrier, pos: BlockPos) -> Option<Self> {
        Some(Self { carrier: CarrierId::of(carrier), pos, epoch: carrier.cell(pos)?.epoch })
    }

    /// The cell in its carrier, unless it is gone.
    pub fn find(self, carrier: &Carrier) -> Result<CellRef<'_>, Refusal> {
        let cell = carrier.cell(self.pos).filter(|cell| cell.epoch == self.epoch);
        cell.ok_or(Refusal::StaleBlock(self.pos))
    }
}

impl BlockId {
    /// The handle of the block entity that is now at `pos`, if it is loaded.
    pub fn of(host: &dyn Host, dimension: &Key, pos: BlockPos) -> Option<Self> {
        let epoch = host.world(dimension)?.block(pos).ok()??.data?.epoch;
        Some(Self { dimension: dimension.clone(), pos, epoch })
    }

    /// The block's state and data, unless it is gone.
    pub fn find<'a>(&self, host: &'a dyn Host) -> Result<(StateId, &'a BlockData), Refusal> {
        let block = world(host, &self.dimension)?.block(self.pos)?;
        let found = block.and_then(|block| Some((block.state, block.data?)));
        found.filter(|(_, data)| data.epoch == self.epoch).ok_or(Refusal::StaleBlock(self.pos))
    }
}

impl fmt::Display for CarrierId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "carrier {}", self.uuid)
    }
}
