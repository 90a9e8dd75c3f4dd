use keel_model::{Carrier, CarrierError, Identity, Limits, Pose};

use crate::{BlockTable, Build, Cell, Error};

impl Build {
    /// A carrier of these cells, whose local positions are the build's, and its
    /// [`limits`](Self::limits). A build beyond [`Limits::HARD_CAPS`] is refused.
    pub fn to_carrier(
        &self,
        identity: Identity,
        pose: Pose,
        table: &BlockTable,
    ) -> Result<(Carrier, Limits), CarrierError> {
        let cells = self.cells().map(|Cell { pos, state, payload }| {
            (pos, keel_model::Cell { payload, ..keel_model::Cell::new(state) })
        });
        Ok((Carrier::new(identity, pose, cells, &Limits::HARD_CAPS, table)?, self.limits()))
    }

    /// The cells and payloads of a carrier, in its own orientation, moved to the origin. A build
    /// has no place for attachments or scheduled ticks.
    pub fn from_carrier(carrier: &Carrier, table: &BlockTable) -> Result<Self, Error> {
        let cells = carrier.cells();
        Self::new(
            cells.map(|it| Cell { pos: it.pos, state: it.state, payload: it.payload.cloned() }),
            table,
        )
    }

    /// The default limits, raised just enough to admit a carrier of this build.
    pub fn limits(&self) -> Limits {
        // As `Carrier::data_bytes` counts them.
        const CELL_OVERHEAD: usize = 24;
        const PAYLOAD_OVERHEAD: usize = 64;
        let payloads = self.payloads.values().map(|payload| payload.len());
        let data_bytes = self.blocks.len() * CELL_OVERHEAD
            + payloads.clone().map(|bytes| bytes + PAYLOAD_OVERHEAD).sum::<usize>();
        let usual = Limits::DEFAULT;
        Limits {
            cells: usual.cells.max(self.blocks.len()),
            extent: self.size.into_iter().map(|side| side as usize).fold(usual.extent, usize::max),
            carrier_bytes: usual.carrier_bytes.max(data_bytes),
            cell_bytes: payloads.fold(usual.cell_bytes, usize::max),
            ..usual
        }
    }
}
