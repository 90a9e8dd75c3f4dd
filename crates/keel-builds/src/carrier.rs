use keel_model::{Carrier, CarrierError, Identity, Limits, Pose};

use crate::{BlockTable, Build, Cell};

impl Build {
    /// A carrier of these cells, whose local positions are the build's, and the default limits
    /// raised just enough to admit it. A build beyond [`Limits::HARD_CAPS`] is refused.
    pub fn to_carrier(
        &self,
        identity: Identity,
        pose: Pose,
        table: &BlockTable,
    ) -> Result<(Carrier, Limits), CarrierError> {
        let cells = self.cells().map(|Cell { pos, state, payload }| {
            (pos, keel_model::Cell { payload, ..keel_model::Cell::new(state) })
        });
        let carrier = Carrier::new(identity, pose, cells, &Limits::HARD_CAPS, table)?;
        let usual = Limits::DEFAULT;
        let limits = Limits {
            cells: usual.cells.max(carrier.cell_count()),
            extent: self.size.into_iter().map(|side| side as usize).fold(usual.extent, usize::max),
            carrier_bytes: usual.carrier_bytes.max(carrier.data_bytes()),
            cell_bytes: self
                .payloads
                .values()
                .map(|it| it.len())
                .fold(usual.cell_bytes, usize::max),
            ..usual
        };
        Ok((carrier, limits))
    }
}
