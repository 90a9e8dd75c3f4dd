use foldhash::HashMap;
use keel_voxel::{BlockPos, ChunkPos, SectionPos, StateId, Unavailable};

use crate::{Revision, Section, Source};

/// A [`Source`] made from a list of cells, such as a carrier's. Everywhere else is loaded air.
#[derive(Clone, Debug)]
pub struct SparseCells {
    air: StateId,
    sections: HashMap<SectionPos, Vec<(u16, StateId)>>,
    /// Only of columns that have cells. An empty one is at revision 0.
    revisions: HashMap<ChunkPos, u64>,
    last_revision: u64,
}

impl SparseCells {
    /// Nothing but `air`.
    pub fn new(air: StateId) -> Self {
        Self { air, sections: HashMap::default(), revisions: HashMap::default(), last_revision: 0 }
    }

    /// Makes these its only cells. The columns that come out the same keep their revisions, so
    /// queries do not read them again.
    ///
    /// Any order is right, and section by section is fastest. Of two cells at one position, the
    /// first counts.
    pub fn replace(&mut self, cells: impl IntoIterator<Item = (BlockPos, StateId)>) {
        let old_sections = std::mem::take(&mut self.sections);
        let mut cells = cells.into_iter().peekable();
        while let Some(section) = cells.peek().map(|(pos, _)| pos.section()) {
            let list = self.sections.entry(section).or_default();
            while let Some((pos, state)) = cells.next_if(|(pos, _)| pos.section() == section) {
                list.push((pos.index_in_section(), state));
            }
        }
        self.last_revision += 1;
        let old_revisions = std::mem::take(&mut self.revisions);
        for (section, list) in &mut self.sections {
            list.sort_by_key(|&(index, _)| index);
            list.dedup_by_key(|&mut (index, _)| index);
            let is_same = old_sections.get(section) == Some(list);
            let own = if is_same { old_revisions[&section.chunk()] } else { self.last_revision };
            let column = self.revisions.entry(section.chunk()).or_default();
            *column = own.max(*column);
        }
        for gone in old_sections.keys().filter(|&section| !self.sections.contains_key(section)) {
            self.revisions.entry(gone.chunk()).and_modify(|column| *column = self.last_revision);
        }
    }
}

impl Source for SparseCells {
    fn state(&self, pos: BlockPos, layer: u8) -> Result<StateId, Unavailable> {
        self.section(pos.section(), layer).state(self, pos, layer).ok_or(Unavailable(pos.section()))
    }

    #[inline]
    fn revision(&self, chunk: ChunkPos) -> Revision {
        Revision::At(self.revisions.get(&chunk).copied().unwrap_or(0))
    }

    #[inline]
    fn section(&self, section: SectionPos, _: u8) -> Section<'_> {
        match self.sections.get(&section) {
            Some(cells) => Section::Sparse { background: self.air, cells },
            None => Section::Uniform(self.air),
        }
    }
}
