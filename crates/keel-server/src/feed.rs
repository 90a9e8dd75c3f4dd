//! What has changed, for whatever keeps copies of carriers.

use keel_model::{Carrier, Uuid};
use keel_voxel::BlockPos;

use crate::{Motion, Refusal, Server, transaction::Effect};

/// Something that has happened to a carrier. Read the carrier for what it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    /// It was assembled.
    Made,
    /// It was disassembled or broken up.
    Removed,
    /// It came into memory.
    Loaded,
    /// It left memory, and still exists.
    Unloaded,
    /// It took a step.
    Moved,
    /// It was transferred, perhaps within its dimension.
    Teleported,
    /// Its revision rose for a reason other than a step.
    Revised,
    /// The cell at this local position was placed, removed or changed.
    Cell(BlockPos),
}

/// The changes since they were last taken.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Sorted, and without repeats.
    pub list: Vec<(Uuid, Change)>,
    /// More than [`CAPACITY`](Self::CAPACITY) came, and were lost. Drop every copy: the list has
    /// a [`Change::Loaded`] for each carrier in memory instead.
    pub overflowed: bool,
}

impl Changes {
    /// The most that are kept, repeats included.
    pub const CAPACITY: usize = 1 << 18;
}

/// `None` while nothing follows the changes.
#[derive(Default)]
pub(crate) struct Feed(Option<Changes>);

impl Feed {
    #[inline]
    pub fn note(&mut self, uuid: Uuid, change: Change) {
        match &mut self.0 {
            Some(it) if it.list.len() < Changes::CAPACITY => it.list.push((uuid, change)),
            Some(it) => it.overflowed = true,
            None => {}
        }
    }

    pub fn note_motions(&mut self, motions: &[Motion]) {
        if self.0.is_some() {
            let moved = motions.iter().filter(|motion| motion.fraction > 0.0);
            moved.for_each(|motion| self.note(motion.carrier.uuid, Change::Moved));
        }
    }

    /// Notes the changes of the carrier's innermost savepoint, which began at `revision`.
    #[inline]
    pub fn note_edits(&mut self, carrier: &Carrier, revision: u64) {
        if self.0.is_some() && carrier.revision() != revision {
            edits(carrier).for_each(|change| self.note(carrier.identity().uuid, change));
        }
    }
}

fn edits(carrier: &Carrier) -> impl Iterator<Item = Change> {
    carrier.changed_cells().map(|(pos, _)| Change::Cell(pos)).chain([Change::Revised])
}

impl Server {
    /// Starts or stops keeping [`Changes`]. They start with a [`Change::Loaded`] for each carrier
    /// in memory. It is refused while a savepoint is open.
    pub fn keep_changes(&mut self, keeps: bool) -> Result<(), Refusal> {
        self.log.check_closed()?;
        self.feed.0 = keeps.then(|| Changes { list: self.all_loaded(), overflowed: false });
        Ok(())
    }

    /// The changes since the last call, if they are [kept](Self::keep_changes). What was rolled
    /// back is never among them. It is refused while a savepoint is open.
    pub fn take_changes(&mut self) -> Result<Changes, Refusal> {
        self.log.check_closed()?;
        let mut changes = self.feed.0.as_mut().map_or_default(std::mem::take);
        if changes.overflowed {
            changes.list = self.all_loaded();
        }
        changes.list.sort_unstable();
        changes.list.dedup();
        Ok(changes)
    }

    fn all_loaded(&self) -> Vec<(Uuid, Change)> {
        let loaded = self.fleet.0.keys().filter(|&&uuid| self.fleet.loaded(uuid).is_some());
        loaded.map(|&uuid| (uuid, Change::Loaded)).collect()
    }

    /// Notes a change at the root commit.
    pub(crate) fn announce(&mut self, uuid: Uuid, change: Change) {
        if self.feed.0.is_some() {
            self.log.effects.push(Effect::Changed(uuid, change));
        }
    }

    /// The same, for the changes of the carrier's innermost savepoint.
    pub(crate) fn announce_edits(&mut self, uuid: Uuid) {
        if self.feed.0.is_some()
            && let Some(vessel) = self.fleet.loaded(uuid)
        {
            self.log.effects.extend(edits(&vessel.carrier).map(|it| Effect::Changed(uuid, it)));
        }
    }
}
