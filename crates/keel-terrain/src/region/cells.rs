use keel_voxel::{BlockPos, ChunkPos, SectionPos, StateId};

use crate::{RegionQuery, Revision, Source};

/// The states of a region, as the source numbers them.
pub(super) struct Cells {
    /// By slot. A cell that lacks one layer lacks them all.
    pub states: Vec<Option<StateId>>,
    pub loaded: Vec<u64>,
    /// The columns in which anything could be read.
    pub present: Vec<ChunkPos>,
}

impl Cells {
    pub fn read(source: &(impl Source + ?Sized), query: &RegionQuery, layer_count: u8) -> Self {
        let count = query.cell_count();
        let mut states = vec![None; count * usize::from(layer_count)];
        let mut present = Vec::new();
        let columns = query.chunks(0).chunks();
        for chunk in columns.filter(|&chunk| source.revision(chunk) != Revision::Absent) {
            let mut is_present = false;
            for y in query.min.y >> 4..=(query.max.y - 1) >> 4 {
                for (slots, layer) in states.chunks_mut(count).zip(0..layer_count) {
                    let section = SectionPos::new(chunk.x, y, chunk.z);
                    is_present |= read_section(source, query, section, layer, slots);
                }
            }
            present.extend(is_present.then_some(chunk));
        }
        let mut loaded = Vec::from_iter(states[..count].chunks(64).map(present_bits));
        if layer_count > 1 {
            for cell in 0..count {
                if states[cell..].iter().step_by(count).any(Option::is_none) {
                    states[cell..].iter_mut().step_by(count).for_each(|state| *state = None);
                    loaded[cell / 64] &= !(1 << (cell % 64));
                }
            }
        }
        Self { states, loaded, present }
    }
}

fn present_bits(states: &[Option<StateId>]) -> u64 {
    states.iter().rfold(0, |bits, state| bits << 1 | u64::from(state.is_some()))
}

/// Fills the slots of one layer that lie in `section`, and tells whether any is loaded.
fn read_section(
    source: &(impl Source + ?Sized),
    query: &RegionQuery,
    section: SectionPos,
    layer: u8,
    slots: &mut [Option<StateId>],
) -> bool {
    let (view, corner) = (source.section(section, layer), section.origin().to_array());
    let (min, max) = (query.min.to_array(), query.max.to_array());
    let span = |axis: usize| min[axis].max(corner[axis])..max[axis].min(corner[axis] + 16);
    let mut any_loaded = false;
    for x in span(0) {
        for z in span(2) {
            let bottom = query.cell(BlockPos::new(x, span(1).start, z)).expect("spans are inside");
            for (slot, y) in slots[bottom..].iter_mut().zip(span(1)) {
                *slot = view.state(source, BlockPos::new(x, y, z), layer);
                any_loaded |= slot.is_some();
            }
        }
    }
    any_loaded
}
