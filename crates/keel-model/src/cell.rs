use std::borrow::Cow;

use bytes::Bytes;
use keel_voxel::{BlockPos, Registry, StateId};

use crate::{Attachment, CarrierError, attachment::Attachments, size::Size};

/// A block on its way into or out of a carrier.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// In the carrier's own orientation. Never air.
    pub state: StateId,
    /// The block entity's data, which Keel never reads. An empty payload is not a missing one.
    pub payload: Option<Bytes>,
    /// In any order going in, and in key order coming out.
    pub attachments: Vec<Attachment>,
}

impl Cell {
    /// The longest canonical name of a state, in bytes.
    pub const MAX_STATE_NAME: usize = 1024;

    /// A block with no payload and no attachments.
    #[inline]
    pub const fn new(state: StateId) -> Self {
        Self { state, payload: None, attachments: Vec::new() }
    }

    /// The same block with this payload.
    pub fn with_payload(self, payload: impl Into<Bytes>) -> Self {
        Self { payload: Some(payload.into()), ..self }
    }
}

/// Tells a cell from every other that has been or will be at its position in its carrier.
///
/// A cell keeps its epoch through changes of state, payload and attachments, and through saves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Epoch(pub u32);

/// A cell where it lies in a carrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRef<'a> {
    /// In local coordinates.
    pub pos: BlockPos,
    /// See [`Cell::state`].
    pub state: StateId,
    /// Which placement this is.
    pub epoch: Epoch,
    /// See [`Cell::payload`].
    pub payload: Option<&'a Bytes>,
    /// In key order.
    pub attachments: &'a [Attachment],
}

impl CellRef<'_> {
    /// A copy that shares its bytes with the carrier's cell.
    pub fn to_cell(&self) -> Cell {
        let attachments = self.attachments.to_vec();
        Cell { state: self.state, payload: self.payload.cloned(), attachments }
    }
}

/// What only a few cells have, kept apart so that the rest stay small.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Extras {
    pub payload: Option<Bytes>,
    pub attachments: Attachments,
}

impl Extras {
    #[inline]
    pub fn of(cell: Cell) -> Result<Self, CarrierError> {
        Ok(Self { payload: cell.payload, attachments: Attachments::new(cell.attachments)? })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.payload.is_none() && self.attachments.as_slice().is_empty()
    }

    #[inline]
    pub fn size(&self) -> Size {
        let payload = self.payload.as_ref().map(|payload| Size::payload(payload.len()));
        payload.unwrap_or_default() + self.attachments.size()
    }
}

/// The name under which a cell of `state` is saved, if it would load again as that state.
pub(crate) fn saved_name(
    state: StateId,
    registry: &(impl Registry + ?Sized),
) -> Result<Cow<'_, str>, CarrierError> {
    let name = registry
        .name(state)
        .filter(|name| name.len() <= Cell::MAX_STATE_NAME && registry.state(name) == Some(state))
        .ok_or(CarrierError::UnnamedState(state))?;
    if registry.is_air(state) { Err(CarrierError::Air(state)) } else { Ok(name) }
}
