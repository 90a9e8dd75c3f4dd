use std::collections::BTreeMap;

use foldhash::HashSet;
use keel_voxel::{BlockPos, Key, Registry, SectionPos, StateId};
use uuid::Uuid;

use crate::{
    Attachment, CarrierError, Cell, CellRef, Epoch, Limit, Limits, MotionError, Pose,
    ScheduledTick,
    attachment::Attachments,
    border::{Border, Hull},
    cell::{Extras, saved_name},
    savepoint::Savepoints,
    schedule::Schedule,
    section::{Section, Slot},
    size::{self, Size},
};

/// Which carrier this is, and where. The host supplies all three.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    /// Names the carrier, and breaks ties between carriers.
    pub uuid: Uuid,
    /// Tells this carrier from earlier ones with the same UUID.
    pub generation: u64,
    /// The dimension that the pose is in.
    pub dimension: Key,
}

/// A rigid structure of blocks: sparse cells in local coordinates, and a pose in the world.
///
/// Every change is checked first, and either happens whole and adds one to the
/// [revision](Carrier::revision) or is refused and changes nothing. It costs in proportion to the
/// edit, not to the carrier. Limits only gate growth, so a carrier that is over them can always
/// move and shrink. Every cell lies inside the world border.
#[derive(Clone, Debug)]
pub struct Carrier {
    pub(crate) identity: Identity,
    pub(crate) revision: u64,
    pub(crate) content_revision: u64,
    pub(crate) pose: Pose,
    /// None is empty.
    pub(crate) sections: BTreeMap<SectionPos, Section>,
    pub(crate) attachments: Attachments,
    pub(crate) schedule: Schedule,
    /// No cell has ever had a later one.
    pub(crate) last_epoch: Epoch,
    pub(crate) cell_count: usize,
    pub(crate) data_bytes: usize,
    pub(crate) hull: Hull,
    pub(crate) savepoints: Savepoints,
}

impl Carrier {
    /// A carrier at revision 0, from cells in any order. It stops reading `cells` at the first
    /// one that is over a limit.
    pub fn new(
        identity: Identity,
        pose: Pose,
        cells: impl IntoIterator<Item = (BlockPos, Cell)>,
        limits: &Limits,
        registry: &(impl Registry + ?Sized),
    ) -> Result<Self, CarrierError> {
        let epoch = Epoch(0);
        let (mut slots, mut all_extras) = (Vec::new(), Vec::new());
        let mut checked_states = HashSet::default();
        let mut size = Size::default();
        for (pos, cell) in cells {
            limits.admit_count(Limit::Cells, slots.len() + 1)?;
            limits.admit_position(pos)?;
            if checked_states.insert(cell.state) {
                saved_name(cell.state, registry)?;
            }
            let slot = Slot { index: pos.index_in_section(), state: cell.state, epoch };
            slots.push((pos.section(), slot));
            let extras = Extras::of(cell)?;
            let cell_size = Size::cells(1) + extras.size();
            size = size + cell_size;
            limits.admit_count(Limit::CellBytes, cell_size.content)?;
            limits.admit_count(Limit::CarrierBytes, size.total)?;
            if !extras.is_empty() {
                all_extras.push((pos.section(), (slot.index, extras)));
            }
        }
        let cell_count = slots.len();
        let sections = group_into_sections(slots, all_extras)?;
        let carrier = Self {
            identity,
            revision: 0,
            content_revision: 0,
            savepoints: Savepoints::default(),
            pose,
            hull: sections.keys().copied().fold(Hull::ORIGIN, Hull::including),
            sections,
            attachments: Attachments::default(),
            schedule: Schedule::default(),
            last_epoch: epoch,
            cell_count,
            data_bytes: size.total,
        };
        carrier.check_border(&pose)?;
        Ok(carrier)
    }

    /// Its UUID, generation and dimension.
    #[inline]
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// How many changes it has had.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The revision of its latest change other than a move; or the one that it was decoded at.
    #[inline]
    pub fn content_revision(&self) -> u64 {
        self.content_revision
    }

    /// Where it is.
    #[inline]
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// How many cells it has. A carrier may have none.
    #[inline]
    pub fn cell_count(&self) -> usize {
        self.cell_count
    }

    /// The cell at a local position.
    #[inline]
    pub fn cell(&self, pos: BlockPos) -> Option<CellRef<'_>> {
        let section = self.sections.get(&pos.section())?;
        let slot = section.slots[section.find(pos.index_in_section()).ok()?];
        Some(slot.view(pos.section(), section.extras(slot.index)))
    }

    /// The state of the cell at a local position.
    #[inline]
    pub fn state(&self, pos: BlockPos) -> Option<StateId> {
        self.cell(pos).map(|cell| cell.state)
    }

    /// Every cell: sections in position order, and in position order within each.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = CellRef<'_>> + Clone {
        self.sections.iter().flat_map(|(&at, section)| section.cells(at))
    }

    /// The attachments of the carrier itself, in key order.
    pub fn attachments(&self) -> &[Attachment] {
        self.attachments.as_slice()
    }

    /// The pending ticks, in the order in which they will run.
    pub fn scheduled_ticks(&self) -> impl ExactSizeIterator<Item = ScheduledTick> {
        self.schedule.iter()
    }

    /// The pending ticks of one cell, in the order in which they will run.
    pub fn scheduled_ticks_at(&self, pos: BlockPos) -> impl Iterator<Item = ScheduledTick> {
        self.schedule.at(pos)
    }

    /// The count that [`Limits::carrier_bytes`] bounds: the bytes of every payload, attachment
    /// and key, plus 24 for a cell, 64 for a payload, and 128 for an attachment or scheduled tick.
    #[inline]
    pub fn data_bytes(&self) -> usize {
        self.data_bytes
    }

    /// The memory that it holds, apart from the data of payloads and attachments. Tree nodes are
    /// taken to be at their emptiest, so the figure errs high. Visits every section.
    pub fn heap_bytes(&self) -> usize {
        size::key_heap_bytes(&self.identity.dimension)
            + size::tree_heap_bytes::<SectionPos, Section>(self.sections.len())
            + self.sections.values().map(Section::heap_bytes).sum::<usize>()
            + self.attachments.heap_bytes()
            + self.schedule.heap_bytes()
    }

    /// Refuses a pose at which a cell would lie beyond the world border.
    #[inline]
    pub fn check_border(&self, pose: &Pose) -> Result<(), MotionError> {
        let sections = self.sections.iter().map(|(&at, section)| (at, section.indices()));
        Border::new(pose).check(self.hull, sections)
    }
}

/// Equal carriers read alike now, and after the same changes.
impl PartialEq for Carrier {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
            && self.revision == other.revision
            && self.pose == other.pose
            && self.last_epoch == other.last_epoch
            && self.sections == other.sections
            && self.attachments == other.attachments
            && self.schedule == other.schedule
    }
}

fn group_into_sections(
    mut slots: Vec<(SectionPos, Slot)>,
    mut extras: Vec<(SectionPos, (u16, Extras))>,
) -> Result<BTreeMap<SectionPos, Section>, CarrierError> {
    let place = |&(section, slot): &(SectionPos, Slot)| (section, slot.index);
    slots.sort_unstable_by_key(place);
    if let Some([(section, slot), _]) = slots.array_windows().find(|[a, b]| place(a) == place(b)) {
        return Err(CarrierError::Occupied(section.block(slot.index)));
    }
    extras.sort_unstable_by_key(|&(section, (index, _))| (section, index));
    let mut extras = extras.into_iter();
    let sections = slots.chunk_by(|a, b| a.0 == b.0).map(|run| {
        let at = run[0].0;
        let own_extras = extras.as_slice().partition_point(|(section, _)| *section == at);
        let section = Section {
            slots: run.iter().map(|&(_, slot)| slot).collect(),
            extras: extras.by_ref().take(own_extras).map(|(_, entry)| entry).collect(),
        };
        (at, section)
    });
    Ok(sections.collect())
}
