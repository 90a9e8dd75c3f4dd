//! What a host implements so that mods can choose their blocks' inside shapes.

use keel_voxel::{BlockPos, Unavailable};

use crate::{Actor, Block, BlockView, InvalidShape, LocalBox, Segment, Space, Usage};

/// Who runs the sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HostSide {
    /// The authority, whether integrated, on a LAN or dedicated.
    #[default]
    Server,
    /// A client that predicts its own player.
    Client,
}

/// A provider, numbered from 0 in the order of [registration](crate::Shapes::register).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderId(pub u16);

/// What a provider may return.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capability {
    /// The most boxes in one shape.
    pub max_boxes: usize,
    /// The largest size of a coordinate.
    pub max_coordinate: f64,
}

impl Capability {
    /// All that Keel supports.
    pub const SUPPORTED: Self = Self { max_boxes: 256, max_coordinate: 16.0 };
}

/// A provider's answer. It never affects the cell's fluid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InsideShape<'a> {
    /// The state's [`DefaultShape`](crate::DefaultShape).
    Default,
    /// Never hit.
    Empty,
    /// Hit whenever the cell is offered, with no test of boxes.
    FullBlock,
    /// Tested box by box, even if the one box is the unit cube. A box may leave its cell, but is
    /// tested only when that cell is offered.
    Boxes(&'a [LocalBox]),
}

/// The question put to a provider.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Query<'a> {
    /// Who asks.
    pub side: HostSide,
    /// The entity that moves.
    pub actor: &'a Actor,
    /// The grid of `segment`, of `pos` and of every read.
    pub space: Space,
    /// The entity's position and bounds.
    pub segment: &'a Segment,
    /// The cell.
    pub pos: BlockPos,
    /// What it holds.
    pub block: Block,
}

/// Why a provider has no answer. The block gets its default shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// It trapped, ran out of fuel or otherwise broke, for this reason. It is never asked again.
    #[error("{0}")]
    Broken(String),
    /// The host rejected the answer itself, such as a list that is too long to be worth decoding.
    #[error(transparent)]
    Invalid(#[from] InvalidShape),
}

/// Every registered provider. It is lent for each sweep, so the host keeps its mods to itself.
pub trait Providers {
    /// The shape that `provider` gives the block. A panic counts as [`Fault::Broken`].
    fn shape(
        &mut self,
        provider: ProviderId,
        query: &Query,
        reader: &mut Reader,
    ) -> Result<InsideShape<'_>, Fault>;
}

/// For a game without providers.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoProviders;

impl Providers for NoProviders {
    fn shape(
        &mut self,
        _: ProviderId,
        _: &Query,
        _: &mut Reader,
    ) -> Result<InsideShape<'_>, Fault> {
        Ok(InsideShape::Default)
    }
}

/// Why a provider was not shown a block. Neither means air.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadRefused {
    /// The host cannot show it now.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// The reads of this query or of this tick are used up.
    #[error("the budget for reads is used up")]
    Exhausted,
}

/// A provider's read-only view, which lasts for one query.
pub struct Reader<'a> {
    pub(crate) view: &'a dyn BlockView,
    pub(crate) reads_left: u32,
    pub(crate) usage: &'a mut Usage,
}

impl Reader<'_> {
    /// The block and fluid at `pos`, with `None` for air.
    pub fn block(&mut self, pos: BlockPos) -> Result<Option<Block>, ReadRefused> {
        if self.reads_left == 0 {
            self.usage.refused_reads += 1;
            return Err(ReadRefused::Exhausted);
        }
        self.reads_left -= 1;
        self.usage.reads += 1;
        Ok(self.view.block(pos)?)
    }
}
