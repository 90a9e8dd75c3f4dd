//! The narrowing casts here are exact, as no carrier is past the hard caps.

use foldhash::{HashMap, HashSet};
use keel_voxel::{Key, Registry, StateId};
use rkyv::rancor::Failure;

use super::{
    EncodeError,
    envelope::{self, HEADER_BYTES},
    record::{
        ArchivedRecord, AttachmentEntry, ExtrasEntry, NO_PAYLOAD, Record, SectionEntry, TickEntry,
    },
};
use crate::{Attachment, Carrier, Quat, cell::saved_name, section::Section};

impl Carrier {
    /// The carrier as a versioned, checksummed record, with its states under their canonical
    /// names. Equal carriers give equal bytes, whatever ids their registries use.
    ///
    /// Limits under which the carrier could have been built will also [decode](Carrier::decode)
    /// it.
    pub fn encode(&self, registry: &(impl Registry + ?Sized)) -> Result<Vec<u8>, EncodeError> {
        if self.open_savepoints() > 0 {
            return Err(EncodeError::SavepointOpen);
        }
        let Quat { w, x, y, z } = self.pose.rotation().quat();
        let mut record = Record {
            uuid: self.identity.uuid.into_bytes(),
            generation: self.identity.generation,
            revision: self.revision,
            translation: self.pose.translation().into(),
            pivot: self.pose.pivot().into(),
            rotation_w: w,
            rotation_x: x,
            rotation_y: y,
            rotation_z: z,
            last_epoch: self.last_epoch.0,
            dimension: self.identity.dimension.as_str().into(),
            ..Record::default()
        };
        let palette = record.push_palette(self, registry)?;
        record.carrier_attachments = record.push_attachments(self.attachments());
        for (at, section) in &self.sections {
            record.push_section(narrow([at.x, at.y, at.z]), section, &palette);
        }
        for tick in self.scheduled_ticks() {
            let kind_bytes = record.push_key(&tick.kind);
            let (pos, priority) = (narrow(tick.pos.to_array()), tick.priority.get());
            record.ticks.push(TickEntry { pos, kind_bytes, delay: tick.delay, priority });
        }

        // rkyv panics on an offset that does not fit its signed 32 bits.
        let fixed = HEADER_BYTES + size_of::<ArchivedRecord>() + record.dimension.len();
        let at_most = (fixed + self.data_bytes).saturating_add(record.names.len());
        i32::try_from(at_most).map_err(|_| EncodeError::TooLarge)?;
        let mut bytes = Vec::with_capacity(at_most);
        bytes.resize(HEADER_BYTES, 0);
        let mut bytes = rkyv::api::high::to_bytes_in::<_, Failure>(&record, bytes)
            .map_err(|_| EncodeError::TooLarge)?;
        envelope::seal(&mut bytes)?;
        Ok(bytes)
    }
}

impl Record {
    /// Writes the names in their own order, and returns each state's place among them.
    fn push_palette(
        &mut self,
        carrier: &Carrier,
        registry: &(impl Registry + ?Sized),
    ) -> Result<HashMap<StateId, u32>, EncodeError> {
        let (mut seen, mut named) = (HashSet::default(), Vec::new());
        for slot in carrier.sections.values().flat_map(|section| &section.slots) {
            if seen.insert(slot.state) {
                named.push((saved_name(slot.state, registry)?, slot.state));
            }
        }
        named.sort_unstable();
        for (name, _) in &named {
            self.name_bytes.push(name.len() as u16);
            self.names.push_str(name);
        }
        Ok(named.into_iter().map(|(_, state)| state).zip(0..).collect())
    }

    fn push_section(&mut self, pos: [i16; 3], section: &Section, palette: &HashMap<StateId, u32>) {
        let slots = section.slots.iter();
        self.indices.extend(section.indices());
        self.states.extend(slots.clone().map(|slot| palette[&{ slot.state }]));
        self.epochs.extend(slots.map(|slot| slot.epoch.0));
        let (cells_end, extras) = (self.indices.len() as u32, section.extras.len() as u16);
        self.sections.push(SectionEntry { pos, cells_end, extras });
        for &(index, ref extras) in &section.extras {
            let payload = extras.payload.as_ref();
            let payload_bytes = payload.map_or(NO_PAYLOAD, |payload| self.push_blob(payload));
            let attachments = self.push_attachments(extras.attachments.as_slice());
            self.extras.push(ExtrasEntry { index, payload_bytes, attachments });
        }
    }

    fn push_attachments(&mut self, attachments: &[Attachment]) -> u16 {
        for Attachment { key, data, required } in attachments {
            let (key_bytes, data_bytes) = (self.push_key(key), self.push_blob(data));
            self.attachments.push(AttachmentEntry { key_bytes, data_bytes, required: *required });
        }
        attachments.len() as u16
    }

    fn push_key(&mut self, key: &Key) -> u16 {
        self.keys.push_str(key.as_str());
        key.as_str().len() as u16
    }

    fn push_blob(&mut self, data: &[u8]) -> u32 {
        self.blobs.extend_from_slice(data);
        data.len() as u32
    }
}

fn narrow(pos: [i32; 3]) -> [i16; 3] {
    pos.map(|value| value as i16)
}
