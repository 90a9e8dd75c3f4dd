use std::collections::BTreeMap;

use keel_model::{Bytes, CellRef, Epoch, Identity, Limit, Limits, OverLimit, Pose};
use keel_voxel::{BlockPos, SectionPos, StateId};

use crate::{
    CarrierFault,
    item::EditedCell,
    motion::Motion,
    snapshot::{States, Unpacked, admit, extend_palette},
};

/// What a cell and a payload take in their trees, at worst.
pub(super) const CELL_WEIGHT: usize = 64;
pub(super) const PAYLOAD_WEIGHT: usize = 128;

type Address = (SectionPos, u16);

/// A client's copy of a carrier. Its cells have the client's states, the payloads that the
/// server chose to show, and no attachments.
#[derive(Clone, Debug)]
pub struct Replica {
    identity: Identity,
    pub(super) revision: u64,
    pub(super) motion: Motion,
    palette: Vec<StateId>,
    cells: BTreeMap<Address, Entry>,
    payloads: BTreeMap<BlockPos, Bytes>,
    payload_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    state: StateId,
    epoch: Epoch,
    has_payload: bool,
}

impl Replica {
    /// Its UUID, generation and dimension.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The latest revision of the carrier of which it has every change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Within [`POSE_TOLERANCE`](crate::POSE_TOLERANCE) of the carrier's, and exact at rest.
    pub fn pose(&self) -> &Pose {
        &self.motion.pose
    }

    /// The tracker's tick in which it got that pose. Send it with a move or a hit, for
    /// [`Tracker::pose_seen`](crate::Tracker::pose_seen).
    pub fn pose_tick(&self) -> u64 {
        self.motion.tick
    }

    /// How many cells it has.
    pub fn cell_count(&self) -> usize {
        self.cells.len()
    }

    /// The cell at a local position.
    pub fn cell(&self, pos: BlockPos) -> Option<CellRef<'_>> {
        self.cells.get_key_value(&address(pos)).map(|cell| self.view(cell))
    }

    /// Every cell, in the order of [`Carrier::cells`](keel_model::Carrier::cells).
    pub fn cells(&self) -> impl ExactSizeIterator<Item = CellRef<'_>> + Clone {
        self.cells.iter().map(|cell| self.view(cell))
    }

    /// The cells of one section, in position order.
    pub fn cells_in(&self, section: SectionPos) -> impl Iterator<Item = CellRef<'_>> + Clone {
        self.cells.range((section, 0)..(section, u16::MAX)).map(|cell| self.view(cell))
    }

    /// The sections that have cells, in position order.
    pub fn sections(&self) -> impl Iterator<Item = SectionPos> {
        let after = |&last: &SectionPos| Some(self.cells.range((last, u16::MAX)..).next()?.0.0);
        std::iter::successors(self.cells.keys().next().map(|address| address.0), after)
    }

    fn view(&self, (&(section, index), entry): (&Address, &Entry)) -> CellRef<'_> {
        let pos = section.block(index);
        let payload = entry.has_payload.then(|| &self.payloads[&pos]);
        CellRef { pos, state: entry.state, epoch: entry.epoch, payload, attachments: &[] }
    }

    pub(super) fn new(
        identity: Identity,
        revision: u64,
        motion: Motion,
        Unpacked { palette, cells }: Unpacked,
        limits: &Limits,
    ) -> Result<Self, OverLimit> {
        let mut payloads = BTreeMap::new();
        let cells = cells.into_iter().map(|(pos, cell)| {
            admit_cell(pos, cell.payload.as_deref(), limits)?;
            let (state, has_payload) = (palette[cell.state], cell.payload.is_some());
            payloads.extend(cell.payload.map(|payload| (pos, payload)));
            Ok((address(pos), Entry { state, epoch: Epoch(cell.epoch), has_payload }))
        });
        let cells = cells.collect::<Result<_, _>>()?;
        let payload_bytes = payloads.values().map(Bytes::len).sum();
        Ok(Self { identity, revision, motion, palette, cells, payloads, payload_bytes })
    }

    /// Whether the edit's state is in the palette, or is the next to join it.
    pub(super) fn can_follow(&self, cell: &EditedCell) -> bool {
        let known = self.palette.len();
        if cell.name.is_some() { cell.state == known } else { cell.state < known }
    }

    pub(super) fn edit(
        &mut self,
        pos: BlockPos,
        cell: Option<EditedCell>,
        limits: &Limits,
        states: States,
    ) -> Result<(), CarrierFault> {
        self.cells.remove(&address(pos));
        self.payload_bytes -= self.payloads.remove(&pos).map_or(0, |payload| payload.len());
        let Some(EditedCell { state, name, epoch, payload }) = cell else { return Ok(()) };
        admit_cell(pos, payload, limits)?;
        if let Some(name) = name {
            extend_palette(&mut self.palette, name, states)?;
        }
        let (state, has_payload) = (self.palette[state], payload.is_some());
        self.cells.insert(address(pos), Entry { state, epoch: Epoch(epoch), has_payload });
        self.payload_bytes += payload.map_or(0, <[u8]>::len);
        self.payloads.extend(payload.map(|payload| (pos, Bytes::copy_from_slice(payload))));
        Ok(())
    }

    pub(super) fn weight(&self) -> usize {
        size_of::<StateId>() * self.palette.capacity()
            + CELL_WEIGHT * self.cells.len()
            + PAYLOAD_WEIGHT * self.payloads.len()
            + self.payload_bytes
    }
}

fn address(pos: BlockPos) -> Address {
    (pos.section(), pos.index_in_section())
}

fn admit_cell(pos: BlockPos, payload: Option<&[u8]>, limits: &Limits) -> Result<(), OverLimit> {
    let [x, y, z] = pos.to_array().map(|value| value.max(!value) as usize);
    admit(Limit::Extent, x.max(y).max(z) + 1, limits.extent)?;
    admit(Limit::CellBytes, payload.map_or(0, <[u8]>::len), limits.cell_bytes)
}
