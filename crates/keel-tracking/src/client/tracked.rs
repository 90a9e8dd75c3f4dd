//! One carrier on a client, from its introduction to its exit.

use keel_model::{Identity, Limit, Limits};
use keel_voxel::BlockPos;

use super::{
    Event, Replica,
    replica::{CELL_WEIGHT, PAYLOAD_WEIGHT},
};
use crate::{
    CarrierFault, Exit, Malformed,
    item::{EditedCell, Item},
    motion::Motion,
    snapshot::{Manifest, States, admit},
    wire::valid,
};

pub(super) struct Tracked {
    pub identity: Identity,
    pub replica: Option<Replica>,
    /// All further items about it are ignored.
    pub is_given_up: bool,
    motion: Option<Motion>,
    /// How many edits the replica includes, unless it has missed some.
    edits: Option<u64>,
    download: Option<(Manifest, Vec<u8>)>,
}

/// What applying an item needs, and what comes of it.
pub(super) struct Context<'a> {
    pub tick: u64,
    pub limits: &'a Limits,
    pub states: States<'a>,
    pub events: &'a mut Vec<Event>,
    pub wants_snapshot: bool,
}

impl Tracked {
    pub fn new(identity: Identity) -> Self {
        let (replica, motion, edits, download) = Default::default();
        Self { identity, replica, is_given_up: false, motion, edits, download }
    }

    /// A download counts for all that unpacking it can need, from its manifest on.
    pub fn weight(&self) -> usize {
        let download = self.download.as_ref().map_or(0, |(manifest, _)| {
            let bytes = manifest.packed_bytes.saturating_add(manifest.body_bytes);
            let cells = manifest.cells * (2 * CELL_WEIGHT + PAYLOAD_WEIGHT);
            bytes.saturating_mul(2).saturating_add(cells)
        });
        download.saturating_add(self.replica.as_ref().map_or(0, Replica::weight))
    }

    pub fn give_up(&mut self, fault: CarrierFault, events: &mut Vec<Event>) {
        events.push(Event::Faulty(self.identity.uuid, fault));
        events
            .extend(self.replica.take().map(|_| Event::Left(self.identity.uuid, Exit::OutOfView)));
        (self.is_given_up, self.download) = (true, None);
    }

    pub fn apply(&mut self, item: Item, context: &mut Context) -> Result<(), Malformed> {
        match item {
            _ if self.is_given_up => {}
            Item::Move { change, revisions } => {
                let motion = self.motion.ok_or(Malformed::Invalid("move without a pose"))?;
                self.take(motion.changed(change, context.tick)?, context)?;
                if let (Some(replica), Some(_)) = (&mut self.replica, self.edits) {
                    replica.revision = replica.revision.saturating_add(revisions);
                }
            }
            Item::Pose(motion) => self.take(motion, context)?,
            Item::Revision { revision, edits } => match &mut self.replica {
                Some(replica) if self.edits == Some(edits) => {
                    valid(revision >= replica.revision, "revision")?;
                    replica.revision = revision;
                }
                _ => self.note_gap(context),
            },
            Item::Edit(pos, cell) => self.edit(pos, cell, context),
            Item::Manifest(manifest) => match manifest.check(context.limits) {
                Ok(()) => self.download = Some((manifest, Vec::new())),
                Err(fault) => self.give_up(fault.into(), context.events),
            },
            Item::Segment(bytes) => {
                let (manifest, packed) =
                    self.download.as_mut().ok_or(Malformed::Invalid("segment"))?;
                valid(packed.len() + bytes.len() <= manifest.packed_bytes, "segment size")?;
                packed.extend_from_slice(bytes);
                if let Some((manifest, packed)) = self
                    .download
                    .take_if(|(manifest, packed)| packed.len() == manifest.packed_bytes)
                {
                    self.show(&manifest, &packed, context)?;
                }
            }
            _ => return Err(Malformed::Invalid("item for a carrier")),
        }
        Ok(())
    }

    fn take(&mut self, motion: Motion, context: &mut Context) -> Result<(), Malformed> {
        motion.check()?;
        valid(self.motion.is_none_or(|old| old.tick <= motion.tick), "order of poses")?;
        self.motion = Some(motion);
        if let Some(replica) = self.replica.as_mut() {
            let teleported = motion.teleports != replica.motion.teleports;
            let (uuid, Motion { pose, tick, .. }) = (self.identity.uuid, motion);
            if teleported || pose != replica.motion.pose {
                context.events.push(Event::Moved { uuid, pose, tick, teleported });
            }
            replica.motion = motion;
        }
        Ok(())
    }

    fn edit(&mut self, pos: BlockPos, cell: Option<EditedCell>, context: &mut Context) {
        let (Some(replica), Some(edits)) = (&mut self.replica, &mut self.edits) else { return };
        if cell.as_ref().is_some_and(|cell| !replica.can_follow(cell)) {
            return self.note_gap(context);
        }
        *edits = edits.wrapping_add(1);
        let result = replica.edit(pos, cell, context.limits, context.states);
        // One tick's edits come in position order, so its placings may precede its removals.
        let cells = admit(Limit::Cells, replica.cell_count(), 2 * context.limits.cells);
        match (result.and(cells.map_err(Into::into)), context.events.last_mut()) {
            (Err(fault), _) => self.give_up(fault, context.events),
            (_, Some(Event::Edited(uuid, all))) if *uuid == self.identity.uuid => all.push(pos),
            _ => context.events.push(Event::Edited(self.identity.uuid, vec![pos])),
        }
    }

    fn note_gap(&mut self, context: &mut Context) {
        if self.edits.take().is_some() {
            context.events.push(Event::Gap(self.identity.uuid));
            context.wants_snapshot = true;
        }
    }

    fn show(&mut self, manifest: &Manifest, packed: &[u8], context: &mut Context) -> Fallible {
        let motion = self.motion.ok_or(Malformed::Invalid("snapshot without a pose"))?;
        let (identity, revision) = (self.identity.clone(), manifest.revision);
        let replica = manifest
            .unpack(packed, context.states)
            .and_then(|cells| Ok(Replica::new(identity, revision, motion, cells, context.limits)?));
        match replica {
            Ok(replica) => {
                (self.replica, self.edits) = (Some(replica), Some(manifest.edits));
                context.events.push(Event::Shown(self.identity.uuid));
            }
            Err(CarrierFault::Checksum) => {
                self.give_up(CarrierFault::Checksum, context.events);
                (self.is_given_up, self.edits, context.wants_snapshot) = (false, None, true);
            }
            Err(fault) => self.give_up(fault, context.events),
        }
        Ok(())
    }
}

type Fallible = Result<(), Malformed>;
