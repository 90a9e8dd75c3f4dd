use bytes::Bytes;
use keel_voxel::{Key, Registry, StateId};
use rkyv::Archived;
use uuid::Uuid;

use super::{DecodeError, check, record::ArchivedRecord, view::Cursor};
use crate::{
    Attachment, Carrier, Epoch, Identity, Limits, Pose, Priority, ScheduledTick,
    attachment::Attachments,
    cell::Extras,
    schedule::Schedule,
    section::{Section, Slot},
};

/// Checking may not allocate, so it keeps this many states on the stack. The names after them are
/// looked up a second time.
const STATES_ON_STACK: usize = 1024;

/// What a record says of its carrier that takes no registry or limits to read, for listing a
/// save and for naming a carrier that cannot be loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// See [`Carrier::identity`].
    pub identity: Identity,
    /// See [`Carrier::revision`].
    pub revision: u64,
    /// See [`Carrier::pose`].
    pub pose: Pose,
    /// See [`Carrier::cell_count`].
    pub cell_count: usize,
}

impl Summary {
    /// Checks the record's header and checksum and these fields, but not its cells.
    pub fn read(bytes: &[u8]) -> Result<Self, DecodeError> {
        let record = ArchivedRecord::open(bytes)?;
        Ok(Self {
            pose: record.pose()?,
            identity: identity(record)?,
            revision: record.revision.into(),
            cell_count: record.indices.len(),
        })
    }
}

impl Carrier {
    /// Loads what [`Carrier::encode`] wrote. The bytes are untrusted and need no alignment. A
    /// refusal allocates nothing but the name or key that its error quotes.
    ///
    /// Payloads and attachments share one buffer, which is freed with the last of them.
    pub fn decode(
        bytes: &[u8],
        limits: &Limits,
        registry: &(impl Registry + ?Sized),
    ) -> Result<Self, DecodeError> {
        check::length(bytes.len(), limits)?;
        let record = ArchivedRecord::open(bytes)?;
        let check::Checked { pose, hull, data_bytes } = check::record(record, limits)?;
        let mut first_states = [StateId(0); STATES_ON_STACK];
        check::palette(record, registry, &mut first_states)?;

        let mut palette = first_states[..record.name_bytes.len().min(STATES_ON_STACK)].to_vec();
        if record.name_bytes.len() > STATES_ON_STACK {
            for name in record.palette().skip(STATES_ON_STACK) {
                let name = name?;
                let state = registry.state(name);
                palette.push(state.ok_or_else(|| DecodeError::UnknownState(name.into()))?);
            }
        }
        let blobs = Bytes::copy_from_slice(&record.blobs);
        let mut builder = Builder { record, palette, cursor: record.cursor(), blobs };
        let attachments = builder.attachments(record.carrier_attachments)?;
        let mut sections = Vec::with_capacity(record.sections.len());
        for (at, entry) in record.sections.iter().enumerate() {
            sections.push((entry.section(), builder.section(at)?));
        }
        Ok(Self {
            identity: identity(record)?,
            revision: record.revision.into(),
            content_revision: record.revision.into(),
            savepoints: Default::default(),
            pose,
            sections: sections.into_iter().collect(),
            attachments,
            schedule: builder.schedule()?,
            last_epoch: Epoch(record.last_epoch.into()),
            cell_count: record.indices.len(),
            data_bytes,
            hull,
        })
    }
}

/// Copies the parts of a checked record out, in the order in which they were written.
struct Builder<'a> {
    record: &'a ArchivedRecord,
    palette: Vec<StateId>,
    cursor: Cursor<'a>,
    blobs: Bytes,
}

impl Builder<'_> {
    fn section(&mut self, at: usize) -> Result<Section, DecodeError> {
        let (record, palette) = (self.record, self.palette.as_slice());
        let cells = record.cells_of(at);
        let columns = record.indices[cells.clone()]
            .iter()
            .zip(&record.states[cells.clone()])
            .zip(&record.epochs[cells]);
        let slots = columns.map(|((index, state), epoch)| Slot {
            index: index.into(),
            state: palette[state.to_native() as usize],
            epoch: Epoch(epoch.into()),
        });
        let slots = slots.collect();

        let entries = self.cursor.extras(&record.sections[at])?;
        let mut extras = Vec::with_capacity(entries.len());
        for entry in entries {
            let payload = self.cursor.payload(entry)?.map(|data| self.blobs.slice(data));
            let attachments = self.attachments(entry.attachments)?;
            extras.push((entry.index.into(), Extras { payload, attachments }));
        }
        Ok(Section { slots, extras: extras.into() })
    }

    #[inline]
    fn attachments(&mut self, count: Archived<u16>) -> Result<Attachments, DecodeError> {
        if count == 0 {
            return Ok(Attachments::default());
        }
        let mut list = Vec::with_capacity(count.to_native().into());
        for _ in 0..count.to_native() {
            let view = self.cursor.attachment()?;
            let (key, data) = (Key::new(view.key)?, self.blobs.slice(view.data));
            list.push(Attachment { key, data, required: view.required });
        }
        Ok(Attachments::new(list)?)
    }

    fn schedule(&mut self) -> Result<Schedule, DecodeError> {
        let mut schedule = Schedule::default();
        for tick in self.record.ticks.iter() {
            schedule.push(ScheduledTick {
                pos: tick.cell(),
                kind: Key::new(self.cursor.key(tick.kind_bytes)?)?,
                delay: tick.delay.into(),
                priority: Priority::new(tick.priority)?,
            });
        }
        Ok(schedule)
    }
}

fn identity(record: &ArchivedRecord) -> Result<Identity, DecodeError> {
    Ok(Identity {
        uuid: Uuid::from_bytes(record.uuid),
        generation: record.generation.into(),
        dimension: Key::new(&record.dimension)?,
    })
}
