//! A world that is a plain map, and lends it in every way that a source can.

use std::{
    borrow::Cow,
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, LazyLock},
};

pub use keel_terrain::*;
pub use keel_voxel::*;

pub const AIR: StateId = StateId(0);
pub const STONE: StateId = StateId(1);
pub const ORE: StateId = StateId(2);
pub const LIT_ORE: StateId = StateId(3);
pub const WATER: StateId = StateId(4);
/// Its collision shape is per cell: taller if the block to its east is stone.
pub const FENCE: StateId = StateId(5);
pub const NAMELESS: StateId = StateId(6);
/// From here on, each state has a name of 100 bytes and two boxes of its own.
pub const FIRST_ODD: u32 = 100;

pub const ORIGIN: [f64; 3] = [0.5; 3];
pub const WET: Physics = Physics {
    friction: 0.8,
    horizontal_speed_factor: 0.5,
    vertical_speed_factor: 0.25,
    fluid_height: 0.875,
    flags: PhysicsFlags {
        water: true,
        passable: true,
        climbable: false,
        lava: false,
        cobweb: false,
        powder_snow: false,
        scaffolding: false,
    },
    surface: SurfaceResponse::BubbleUp,
};

const NAMES: [&str; 6] =
    ["t:air", "t:stone", "t:ore[lit=false]", "t:ore[lit=true]", "t:water", "t:fence"];

pub struct Blocks;

impl Registry for Blocks {
    fn name(&self, StateId(id): StateId) -> Option<Cow<'_, str>> {
        let odd = || (id >= FIRST_ODD).then(|| format!("t:{id:098}").into());
        NAMES.get(id as usize).map(|&name| name.into()).or_else(odd)
    }

    fn state(&self, name: &str) -> Option<StateId> {
        NAMES.iter().position(|&known| known == name).map(|id| StateId(id as u32))
    }

    fn is_air(&self, state: StateId) -> bool {
        state == AIR
    }
}

pub fn slab(height: f64) -> BlockBox {
    BlockBox::new([0.0; 3], [1.0, height, 1.0]).unwrap()
}

impl BlockFacts for Blocks {
    fn tags(&self, state: StateId) -> &[Key] {
        static ORES: LazyLock<[Key; 1]> = LazyLock::new(|| ["t:ores".parse().unwrap()]);
        if state == ORE { &*ORES } else { &[] }
    }

    fn physics(&self, state: StateId) -> Option<Physics> {
        match state {
            WATER => Some(WET),
            NAMELESS => Some(Physics { friction: f64::NAN, ..WET }),
            _ => None,
        }
    }

    fn state_shape(&self, state: StateId, kind: ShapeKind) -> StateShape<'_> {
        static ODD: LazyLock<Vec<Shape>> = LazyLock::new(|| {
            let shape = |n| Shape::new([slab(f64::from(n) / 8192.0), slab(1.0)]).unwrap();
            (0..4096).map(shape).collect()
        });
        match state {
            AIR | WATER => StateShape::Fixed(Shape::EMPTY),
            FENCE if kind == ShapeKind::Collision => StateShape::PerCell,
            NAMELESS => StateShape::Unavailable,
            StateId(id @ FIRST_ODD..) => StateShape::Fixed(&ODD[(id - FIRST_ODD) as usize]),
            _ => StateShape::Fixed(Shape::CUBE),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lending {
    Indexed,
    Sparse,
    Among,
    Opaque,
    /// Nothing but `state`: not even revisions.
    Bare,
}

pub const LENDINGS: [Lending; 5] =
    [Lending::Indexed, Lending::Sparse, Lending::Among, Lending::Opaque, Lending::Bare];

struct Layer {
    palette: Vec<StateId>,
    entries: [u8; 4096],
    cells: Vec<(u16, StateId)>,
}

pub struct World {
    pub lending: Lending,
    pub layer_count: u8,
    pub blocks: BTreeMap<(BlockPos, u8), StateId>,
    pub cell_reads: Cell<usize>,
    layers: BTreeMap<(SectionPos, u8), Layer>,
    absent: BTreeSet<ChunkPos>,
    hidden: BTreeSet<SectionPos>,
    revisions: BTreeMap<ChunkPos, u64>,
}

impl World {
    pub fn new(lending: Lending) -> Self {
        Self {
            lending,
            layer_count: 1,
            blocks: BTreeMap::new(),
            cell_reads: Cell::new(0),
            layers: BTreeMap::new(),
            absent: BTreeSet::new(),
            hidden: BTreeSet::new(),
            revisions: BTreeMap::new(),
        }
    }

    pub fn set(&mut self, pos: impl Into<BlockPos>, state: StateId) {
        self.set_layer(pos.into(), 0, state);
    }

    pub fn set_layer(&mut self, pos: BlockPos, layer: u8, state: StateId) {
        self.blocks.insert((pos, layer), state);
        self.touch(pos.chunk());
        let empty = || Layer { palette: vec![AIR], entries: [0; 4096], cells: Vec::new() };
        let Layer { palette, entries, cells } =
            self.layers.entry((pos.section(), layer)).or_insert_with(empty);
        if !palette.contains(&state) {
            palette.push(state);
        }
        let index = pos.index_in_section();
        entries[usize::from(index)] = palette.iter().position(|&it| it == state).unwrap() as u8;
        match cells.binary_search_by_key(&index, |cell| cell.0) {
            Ok(at) => cells[at].1 = state,
            Err(at) => cells.insert(at, (index, state)),
        }
    }

    pub fn touch(&mut self, chunk: ChunkPos) {
        *self.revisions.entry(chunk).or_default() += 1;
    }

    pub fn toggle_chunk(&mut self, chunk: ChunkPos) {
        _ = self.absent.remove(&chunk) || self.absent.insert(chunk);
    }

    pub fn toggle_section(&mut self, section: SectionPos) {
        _ = self.hidden.remove(&section) || self.hidden.insert(section);
        self.touch(section.chunk());
    }

    pub fn is_loaded(&self, section: SectionPos) -> bool {
        !self.absent.contains(&section.chunk()) && !self.hidden.contains(&section)
    }

    pub fn truth(&self, pos: BlockPos, layer: u8) -> Option<StateId> {
        self.is_loaded(pos.section()).then(|| *self.blocks.get(&(pos, layer)).unwrap_or(&AIR))
    }

    /// Starts a frame at `origin`.
    pub fn show(&self, reader: &mut Reader, origin: [f64; 3]) -> usize {
        reader.sample(self, &Blocks, Frame::at(origin))
    }

    /// A reader that is in its first frame.
    pub fn reader(&self, limits: Limits) -> Reader {
        let mut reader = Reader::new(7, Grant::Granted, limits).unwrap();
        self.show(&mut reader, ORIGIN);
        reader
    }

    /// Ends the callback, and starts the next frame.
    pub fn next(&self, reader: &mut Reader) -> usize {
        reader.end_callback();
        self.show(reader, ORIGIN)
    }

    pub fn read(&self, query: RegionQuery, limits: Limits) -> Result<Arc<Region>, ReadError> {
        let mut reader = self.reader(limits);
        assert_eq!(reader.read_region(query, None), Ok(ReadResult::Pending));
        self.next(&mut reader);
        reader.read_region(query, None).map(changed)
    }
}

impl Source for World {
    fn state(&self, pos: BlockPos, layer: u8) -> Result<StateId, Unavailable> {
        self.cell_reads.update(|reads| reads + usize::from(layer == 0));
        self.truth(pos, layer).ok_or(Unavailable(pos.section()))
    }

    fn layer_count(&self) -> u8 {
        self.layer_count
    }

    fn revision(&self, chunk: ChunkPos) -> Revision {
        match self.lending {
            Lending::Bare => Revision::Untracked,
            _ if self.absent.contains(&chunk) => Revision::Absent,
            _ => Revision::At(*self.revisions.get(&chunk).unwrap_or(&0)),
        }
    }

    fn section(&self, section: SectionPos, layer: u8) -> Section<'_> {
        match (self.lending, self.layers.get(&(section, layer))) {
            (Lending::Opaque | Lending::Bare, _) => Section::Opaque,
            _ if !self.is_loaded(section) => Section::Unavailable,
            (_, None) => Section::Uniform(AIR),
            (Lending::Indexed, Some(Layer { palette, entries, .. })) => {
                Section::Indexed { palette, entries }
            }
            (Lending::Sparse, Some(it)) => Section::Sparse { background: AIR, cells: &it.cells },
            (Lending::Among, Some(it)) => Section::Among(&it.palette),
        }
    }

    fn shape_at(&self, pos: BlockPos, _: StateId, _: ShapeKind) -> Option<Cow<'_, Shape>> {
        let east = self.truth(pos.neighbour(Direction::East), 0)?;
        Some(Cow::Owned(Shape::new([slab(if east == STONE { 1.5 } else { 0.5 })]).unwrap()))
    }
}

pub fn query(min: [i32; 3], size: [i32; 3], geometry: Geometry) -> RegionQuery {
    RegionQuery { min: min.into(), max: BlockPos::from(min).moved(size), geometry }
}

pub fn cube(min: [i32; 3], side: i32) -> RegionQuery {
    query(min, [side; 3], Geometry::NONE)
}

#[track_caller]
pub fn changed(result: ReadResult) -> Arc<Region> {
    let ReadResult::Changed(region) = result else { panic!("{result:?} has no region") };
    region
}
