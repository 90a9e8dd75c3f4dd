use foldhash::{HashMap, HashSet};

use crate::{BlockPos, ChangeLog, SectionPos, Shape, ShapeKind, Terrain, Unavailable};

/// An editable [`Terrain`] held in memory, for tools, tests and first experiments.
///
/// It starts as loaded air everywhere. A block's one shape serves as both kinds.
#[derive(Clone, Debug, Default)]
pub struct MemoryTerrain {
    sections: HashMap<SectionPos, Section>,
    unavailable: HashSet<SectionPos>,
    reach: f64,
    changes: ChangeLog,
}

#[derive(Clone, Debug, Default)]
struct Section {
    palette: Vec<Shape>,
    /// The index in the section and the palette entry of each block with boxes, sorted.
    blocks: Vec<(u16, u32)>,
}

impl Section {
    fn find(&self, pos: BlockPos) -> Result<usize, usize> {
        self.blocks.binary_search_by_key(&pos.index_in_section(), |&(index, _)| index)
    }

    fn palette_entry(&mut self, shape: &Shape) -> u32 {
        let known = self.palette.iter().position(|known| known == shape);
        known.unwrap_or_else(|| {
            self.palette.push(shape.clone());
            self.palette.len() - 1
        }) as u32
    }
}

impl MemoryTerrain {
    /// Loaded air.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the block at `pos` this shape. [`Shape::EMPTY`] removes it.
    pub fn set(&mut self, pos: BlockPos, shape: &Shape) {
        let section = self.sections.entry(pos.section()).or_default();
        match (section.find(pos), shape.is_empty()) {
            (Err(_), true) => return,
            (Ok(at), true) => drop(section.blocks.remove(at)),
            (Ok(at), false) => section.blocks[at].1 = section.palette_entry(shape),
            (Err(at), false) => {
                let entry = section.palette_entry(shape);
                section.blocks.insert(at, (pos.index_in_section(), entry));
            }
        }
        self.reach = self.reach.max(shape.reach());
        self.changes.record(pos.section());
    }

    /// The shape of the block at `pos`.
    pub fn get(&self, pos: BlockPos) -> Result<&Shape, Unavailable> {
        let block = self.section(pos.section())?.and_then(|section| {
            let (_, entry) = section.blocks[section.find(pos).ok()?];
            Some(&section.palette[entry as usize])
        });
        Ok(block.unwrap_or(Shape::EMPTY))
    }

    /// Hides or shows a section, as unloading and loading would. Its blocks are kept.
    pub fn set_available(&mut self, section: SectionPos, available: bool) {
        if available {
            self.unavailable.remove(&section);
        } else {
            self.unavailable.insert(section);
        }
        self.changes.record(section);
    }

    fn section(&self, section: SectionPos) -> Result<Option<&Section>, Unavailable> {
        if self.unavailable.contains(&section) {
            return Err(Unavailable(section));
        }
        Ok(self.sections.get(&section))
    }
}

impl<'a> FromIterator<(BlockPos, &'a Shape)> for MemoryTerrain {
    fn from_iter<I: IntoIterator<Item = (BlockPos, &'a Shape)>>(blocks: I) -> Self {
        let mut terrain = Self::new();
        blocks.into_iter().for_each(|(pos, shape)| terrain.set(pos, shape));
        terrain
    }
}

impl Terrain for MemoryTerrain {
    fn read_section(
        &self,
        section: SectionPos,
        _: ShapeKind,
        visit: &mut dyn FnMut(BlockPos, &Shape),
    ) -> Result<(), Unavailable> {
        if let Some(Section { palette, blocks }) = self.section(section)? {
            for &(index, entry) in blocks {
                visit(section.block(index), &palette[entry as usize]);
            }
        }
        Ok(())
    }

    fn changes(&self) -> &ChangeLog {
        &self.changes
    }

    fn reach(&self) -> f64 {
        self.reach
    }
}
