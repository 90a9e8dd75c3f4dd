//! Lists and loads carriers.

use bytes::Bytes;
use keel_model::{Carrier, Limits, Uuid};
use keel_voxel::{Key, Registry};

use super::Store;
use crate::{
    CarrierSummary, Error, Holder, Listing, Quarantine,
    record::{self, Subject},
};

impl Store {
    /// Every carrier as of the last durable commit, in UUID order. Reads nothing from the disk.
    pub fn carriers(&self) -> impl ExactSizeIterator<Item = &Listing> {
        self.carriers.values()
    }

    /// One of [`carriers`](Self::carriers).
    pub fn carrier(&self, uuid: Uuid) -> Option<&Listing> {
        self.carriers.get(&uuid)
    }

    /// Decodes a settled carrier under the hard caps, so that no lowered limit keeps it out.
    /// `knows_attachment` is asked about required attachments only; the others are carried along.
    pub fn load_carrier(
        &self,
        uuid: Uuid,
        registry: &dyn Registry,
        knows_attachment: &dyn Fn(&Key) -> bool,
    ) -> Result<Carrier, Quarantine> {
        self.require_settled(&Holder::Carrier(uuid))?;
        let carrier = self.decode(self.carrier(uuid).ok_or(Error::NoCarrier(uuid))?, registry)?;
        let unknown = (carrier.attachments().iter())
            .chain(carrier.cells().flat_map(|cell| cell.attachments))
            .find(|attachment| attachment.required && !knows_attachment(&attachment.key))
            .map(|attachment| Quarantine::UnknownAttachment(attachment.key.clone()));
        unknown.map_or(Ok(carrier), Err)
    }

    /// The stored cells in the format of [`Carrier::encode`], unchecked, for rescuing a carrier
    /// that does not load. Their pose is the one at which they were written.
    pub fn carrier_bytes(&self, uuid: Uuid) -> Result<Bytes, Error> {
        let value = self.file.read_unchecked(&Subject::Cells(uuid))?;
        value.map(|value| value.slice_ref(record::split(&value).0)).ok_or(Error::NoCarrier(uuid))
    }

    pub(super) fn decode(
        &self,
        listing: &Listing,
        registry: &dyn Registry,
    ) -> Result<Carrier, Quarantine> {
        let damaged = |cause: &str| Quarantine::Damaged(cause.into());
        let summary = match listing {
            Listing::Intact(summary) => summary,
            Listing::Damaged { cause, .. } => return Err(damaged(cause)),
        };
        let CarrierSummary { uuid, generation, revision, cells_revision, pose, .. } = *summary;
        let cells = self.file.read(&Subject::Cells(uuid))?;
        let cells = cells.ok_or_else(|| damaged("its cells record is unreadable"))?;
        let mut carrier = Carrier::decode(&cells, &Limits::HARD_CAPS, registry)?;
        let identity = carrier.identity();
        let found = (identity.uuid, identity.generation, carrier.revision(), carrier.cell_count());
        if found != (uuid, generation, cells_revision, summary.cell_count) {
            return Err(damaged("its two records do not belong together"));
        }
        carrier
            .catch_up(revision, summary.dimension.clone(), pose)
            .map_err(|error| damaged(&error.to_string()))?;
        Ok(carrier)
    }
}
