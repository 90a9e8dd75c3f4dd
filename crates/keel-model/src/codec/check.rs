//! Everything that can be wrong with a record, found before anything is allocated for it.

use keel_voxel::{BlockPos, Key, Registry, SectionPos, StateId};
use rkyv::Archived;

use super::{
    DecodeError::{self, Malformed},
    record::ArchivedRecord,
    view::Cursor,
};
use crate::{
    CarrierError, Cell, Limit, Limits, Pose, Priority, attachment,
    border::{Border, Hull},
    size::Size,
};

/// What checking works out, and building would otherwise repeat.
pub struct Checked {
    pub pose: Pose,
    pub hull: Hull,
    pub data_bytes: usize,
}

/// Refuses, unread, a record that is longer than any carrier within `limits` has.
pub fn length(found: usize, limits: &Limits) -> Result<(), DecodeError> {
    // The header, the root and the dimension.
    const FIXED: f64 = 512.0;
    // State names are the only other bytes that `data_bytes` leaves out.
    let names = limits.allowed(Limit::Cells) * Cell::MAX_STATE_NAME as f64;
    let allowed = (FIXED + limits.allowed(Limit::CarrierBytes) + names) as usize;
    if found > allowed { Err(DecodeError::TooLong { found, allowed }) } else { Ok(()) }
}

/// All that needs no registry.
pub fn record(record: &ArchivedRecord, limits: &Limits) -> Result<Checked, DecodeError> {
    limits.admit_count(Limit::Cells, record.indices.len())?;
    limits.admit_count(Limit::ScheduledTicks, record.ticks.len())?;
    Key::check(&record.dimension)?;
    let pose = record.pose()?;
    columns(record)?;
    let hull = sections(record, limits)?;
    let data_bytes = contents(record, limits)?.total;
    limits.admit_count(Limit::CarrierBytes, data_bytes)?;
    let cells = record.sections.iter().enumerate().map(|(at, entry)| {
        (entry.section(), record.indices[record.cells_of(at)].iter().map(u16::from))
    });
    Border::new(&pose).check(hull, cells)?;
    Ok(Checked { pose, hull, data_bytes })
}

/// Looks up every name, and leaves as many of the first states as fit in `states`.
pub fn palette(
    record: &ArchivedRecord,
    registry: &(impl Registry + ?Sized),
    states: &mut [StateId],
) -> Result<(), DecodeError> {
    let mut first_unknown = None;
    for (at, name) in record.palette().enumerate() {
        let name = name?;
        ensure(name.len() <= Cell::MAX_STATE_NAME, "a state's name is too long")?;
        match registry.state(name) {
            None => first_unknown = first_unknown.or(Some(name)),
            Some(state) if registry.is_air(state) => return Err(CarrierError::Air(state).into()),
            Some(state) if let Some(kept) = states.get_mut(at) => *kept = state,
            Some(_) => {}
        }
    }
    first_unknown.map_or(Ok(()), |name| Err(DecodeError::UnknownState(name.into())))
}

fn columns(record: &ArchivedRecord) -> Result<(), DecodeError> {
    let (cells, palette) = (record.indices.len(), record.name_bytes.len());
    let same_length = record.states.len() == cells && record.epochs.len() == cells;
    ensure(same_length, "the cell columns differ in length")?;
    ensure(palette <= cells, "there are more state names than cells")?;
    let name_bytes: u64 = record.name_bytes.iter().map(|bytes| u64::from(bytes.to_native())).sum();
    ensure(name_bytes == record.names.len() as u64, "the state names do not fill their text")?;
    let (palette, last_epoch) = (palette as u32, record.last_epoch.to_native());
    let in_palette = all(record.states.iter().map(|state| state.to_native() < palette));
    ensure(in_palette, "a cell's state is not in the palette")?;
    let issued = all(record.epochs.iter().map(|epoch| epoch.to_native() <= last_epoch));
    ensure(issued, "a cell's epoch is later than the carrier's last")
}

fn sections(record: &ArchivedRecord, limits: &Limits) -> Result<Hull, DecodeError> {
    let (mut hull, mut previous, mut cells_end) = (Hull::ORIGIN, None, 0);
    for (at, entry) in record.sections.iter().enumerate() {
        let (section, cells) = (entry.section(), record.cells_of(at));
        ensure(previous < Some(section), "the sections repeat or are out of order")?;
        (previous, cells_end) = (Some(section), cells.end);
        let indices = record.indices.get(cells).filter(|indices| !indices.is_empty());
        positions(section, indices.ok_or(Malformed("a section's cells are missing"))?, limits)?;
        hull = hull.including(section);
    }
    ensure(cells_end == record.indices.len(), "a cell is in no section")?;
    Ok(hull)
}

fn positions(
    section: SectionPos,
    indices: &[Archived<u16>],
    limits: &Limits,
) -> Result<(), DecodeError> {
    const LAST: u16 = SectionPos::VOLUME as u16 - 1;
    let pairs = indices.iter().map(u16::from).zip(indices.iter().skip(1).map(u16::from));
    if !all(pairs.clone().map(|(first, second)| first < second)) {
        return Err(match pairs.clone().find(|(first, second)| first == second) {
            Some((twice, _)) => CarrierError::Occupied(section.block(twice)).into(),
            None => Malformed("the cells of a section are out of order"),
        });
    }
    ensure(indices.last().is_some_and(|&last| last <= LAST), "a cell is outside its section")?;
    let admit = |index| limits.admit_position(section.block(index));
    if admit(0).and(admit(LAST)).is_err() {
        indices.iter().map(u16::from).try_for_each(admit)?;
    }
    Ok(())
}

/// Payloads, attachments and ticks. The sections must have been checked.
fn contents(record: &ArchivedRecord, limits: &Limits) -> Result<Size, DecodeError> {
    let mut cursor = record.cursor();
    let mut size = Size::cells(record.indices.len());
    size = size + attachments(&mut cursor, record.carrier_attachments)?;
    for (at, section) in record.sections.iter().enumerate() {
        // Both lists ascend, so one pass over the cells finds each owner, and none twice.
        let mut cells = record.indices[record.cells_of(at)].iter();
        for entry in cursor.extras(section)? {
            ensure(cells.any(|&index| index == entry.index), "a payload entry has no cell")?;
            let payload = cursor.payload(entry)?.map(|data| Size::payload(data.len()));
            ensure(payload.is_some() || entry.attachments > 0, "a payload entry is empty")?;
            let held = payload.unwrap_or_default() + attachments(&mut cursor, entry.attachments)?;
            limits.admit_count(Limit::CellBytes, held.content)?;
            size = size + held;
        }
    }
    for tick in record.ticks.iter() {
        let kind = cursor.key(tick.kind_bytes)?;
        Key::check(kind)?;
        Priority::new(tick.priority)?;
        if !has_cell(record, tick.cell()) {
            return Err(CarrierError::NoCell(tick.cell()).into());
        }
        size = size + Size::tick(kind.len());
    }
    ensure(cursor.is_at_end(), "some data belongs to no cell")?;
    Ok(size)
}

#[inline]
fn attachments(cursor: &mut Cursor<'_>, count: Archived<u16>) -> Result<Size, DecodeError> {
    attachment::check_count(count.to_native().into())?;
    let (mut size, mut previous) = (Size::default(), "");
    for _ in 0..count.to_native() {
        let attachment = cursor.attachment()?;
        Key::check(attachment.key)?;
        ensure(previous < attachment.key, "the attachments repeat or are out of order")?;
        previous = attachment.key;
        size = size + Size::attachment(attachment.key.len(), attachment.data.len());
    }
    Ok(size)
}

fn has_cell(record: &ArchivedRecord, pos: BlockPos) -> bool {
    let section = record.sections.binary_search_by_key(&pos.section(), |entry| entry.section());
    section.is_ok_and(|at| {
        record.indices[record.cells_of(at)].binary_search(&pos.index_in_section().into()).is_ok()
    })
}

/// [`Iterator::all`] without the early exit, so that the loop uses vector instructions.
#[inline]
fn all(claims: impl Iterator<Item = bool>) -> bool {
    claims.fold(true, |so_far, claim| so_far & claim)
}

#[inline]
fn ensure(claim: bool, otherwise: &'static str) -> Result<(), DecodeError> {
    if claim { Ok(()) } else { Err(Malformed(otherwise)) }
}
