//! A world stored as most games store theirs: a map of columns of paletted sections.

use std::borrow::Cow;

use fastrand::Rng;
use foldhash::HashMap;
use keel_terrain::{BlockFacts, Revision, Section, Source, StateShape};
use keel_voxel::{
    BlockPos, ChunkArea, ChunkPos, Registry, SectionPos, Shape, ShapeKind, StateId, Unavailable,
};

const NAMES: [&str; 8] = [
    "mine:air",
    "mine:stone",
    "mine:diamond_ore",
    "mine:dirt",
    "mine:gravel",
    "mine:granite",
    "mine:coal_ore",
    "mine:iron_ore",
];
const AIR: StateId = StateId(0);
pub(super) const STONE: StateId = StateId(1);
pub(super) const DIAMOND: StateId = StateId(2);
const SECTIONS: usize = 10;

pub(super) struct Mine(HashMap<ChunkPos, Column>);

struct Column {
    revision: u64,
    sections: [Paletted; SECTIONS],
}

struct Paletted {
    palette: Vec<StateId>,
    /// `None` while all is air.
    entries: Option<Box<[u8; SectionPos::VOLUME]>>,
}

impl Column {
    #[inline]
    fn state(&self, pos: BlockPos) -> StateId {
        match self.sections.get((pos.y >> 4) as usize) {
            Some(Paletted { palette, entries: Some(entries) }) => {
                palette[usize::from(entries[usize::from(pos.index_in_section())])]
            }
            _ => AIR,
        }
    }
}

impl Mine {
    /// Stone up to about Y 64. Every section below that has veins of each other block, and one of
    /// them is diamond, so its palette cannot dismiss it.
    pub fn new(seed: u64) -> Self {
        let area = ChunkArea { min: ChunkPos::new(-6, -6), max: ChunkPos::new(6, 6) };
        let empty = || std::array::from_fn(|_| Paletted { palette: vec![AIR], entries: None });
        let columns = area.chunks().map(|pos| (pos, Column { revision: 0, sections: empty() }));
        let (mut mine, mut rng) = (Self(columns.collect()), Rng::with_seed(seed));
        for ChunkPos { x, z } in area.chunks() {
            for section in (0..5).map(|y| SectionPos::new(x, y, z)) {
                let is_ground =
                    |pos: &BlockPos| pos.y < 62 + (pos.x + 2 * pos.z).rem_euclid(40) / 8;
                section.blocks().filter(is_ground).for_each(|pos| mine.set(pos, STONE));
                let veins = (0..40).map(|vein| StateId(3 + vein % 5)).chain([DIAMOND]);
                for state in veins {
                    let corner = section.origin().moved([(); 3].map(|()| rng.i32(0..15)));
                    let vein = [(); 6].map(|()| corner.moved([(); 3].map(|()| rng.i32(0..2))));
                    vein.into_iter().filter(is_ground).for_each(|pos| mine.set(pos, state));
                }
            }
        }
        mine
    }

    pub fn set(&mut self, pos: BlockPos, state: StateId) {
        let column = self.0.get_mut(&pos.chunk()).expect("edits stay inside the mine");
        column.revision += 1;
        let Paletted { palette, entries } = &mut column.sections[(pos.y >> 4) as usize];
        let entry = palette.iter().position(|&known| known == state).unwrap_or_else(|| {
            palette.push(state);
            palette.len() - 1
        });
        let entries = entries.get_or_insert_with(|| Box::new([0; SectionPos::VOLUME]));
        entries[usize::from(pos.index_in_section())] = entry as u8;
    }

    /// Reads the cells at one X and Z, with a single look-up in the map.
    #[inline]
    pub fn column(&self, x: i32, z: i32) -> impl Fn(i32) -> Option<StateId> {
        let column = self.0.get(&BlockPos::new(x, 0, z).chunk());
        move |y| Some(column?.state(BlockPos::new(x, y, z)))
    }
}

impl Source for Mine {
    #[inline]
    fn state(&self, pos: BlockPos, _: u8) -> Result<StateId, Unavailable> {
        self.column(pos.x, pos.z)(pos.y).ok_or(Unavailable(pos.section()))
    }

    #[inline]
    fn revision(&self, chunk: ChunkPos) -> Revision {
        self.0.get(&chunk).map_or(Revision::Absent, |column| Revision::At(column.revision))
    }

    #[inline]
    fn section(&self, pos: SectionPos, _: u8) -> Section<'_> {
        match self.0.get(&pos.chunk()).map(|column| column.sections.get(pos.y as usize)) {
            None => Section::Unavailable,
            Some(Some(Paletted { palette, entries: Some(entries) })) => {
                Section::Indexed { palette, entries }
            }
            Some(_) => Section::Uniform(AIR),
        }
    }
}

/// The same world from a host that implements the least.
pub(super) struct CellsOnly<'a>(pub &'a Mine);

impl Source for CellsOnly<'_> {
    #[inline]
    fn state(&self, pos: BlockPos, layer: u8) -> Result<StateId, Unavailable> {
        self.0.state(pos, layer)
    }
}

/// The mine's states.
pub(super) struct Rocks;

impl Registry for Rocks {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        NAMES.get(state.0 as usize).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        NAMES.iter().position(|&known| known == name).map(|id| StateId(id as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state == AIR
    }
}

impl BlockFacts for Rocks {
    fn state_shape(&self, state: StateId, _: ShapeKind) -> StateShape<'_> {
        StateShape::Fixed(if state == AIR { Shape::EMPTY } else { Shape::CUBE })
    }
}
