//! A client's terrain, and the shapes of its carriers.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use keel_builds::BlockTable;
use keel_mod_host::ModSet;
use keel_model::{Uuid, Vec3, centre};
use keel_server::{
    CarrierId, Content, Stage, World as _, WorldBlock,
    contact::{Hull, Obstacle},
};
use keel_tracking::{self as tracking, Replica};
use keel_voxel::{
    BlockPos, ChunkPos, Key, Registry, SectionPos, Shape, ShapeKind, StateId, Terrain, Unavailable,
};

use super::{Client, Event};
use crate::{
    Catalog, Dimension, DimensionOptions, Options, Void,
    content::AIR,
    net::{NetError, error::require},
    world::{Chunk, Section},
};

/// Further states that a server names are shown as stone.
const MOST_ADDED_STATES: usize = 1 << 14;

pub(super) struct World {
    pub carriers: tracking::Client,
    pub catalog: Catalog,
    pub dimension: Option<Key>,
    pub terrain: Dimension,
    pub shapes: BTreeMap<Uuid, Shapes>,
    /// Carriers that are in range, and will not arrive.
    pub faulty: BTreeSet<Uuid>,
    /// The sections of the next chunk.
    arriving: Option<Chunk>,
    bytes: usize,
    most_bytes: usize,
}

pub(super) struct Shapes {
    /// Around the centres of all cells that it has had.
    pub extent: [Vec3; 2],
    hulls: [OnceCell<Option<Hull>>; 2],
}

impl World {
    pub fn new(
        carriers: tracking::Client,
        table: BlockTable,
        mods: ModSet,
        most_bytes: usize,
    ) -> Self {
        Self {
            carriers,
            terrain: Dimension::new(&DimensionOptions::new(Void), table.clone()),
            catalog: Catalog::new(&Options { mods, ..Options::with_table(Void, table) }),
            dimension: None,
            shapes: BTreeMap::new(),
            faulty: BTreeSet::new(),
            arriving: None,
            bytes: 0,
            most_bytes,
        }
    }

    pub fn receive(&mut self, message: &[u8]) -> Result<Vec<tracking::Event>, NetError> {
        Ok(self.carriers.receive(message, |name| Some(state(&mut self.catalog, name)))?)
    }

    pub fn state(&mut self, name: &str) -> StateId {
        let state = state(&mut self.catalog, name);
        // Another block that is not vanilla is a cube in any table.
        if name.contains("_rail") && self.terrain.table.block_name(state).is_none() {
            self.terrain.table.clone_from(self.catalog.table());
        }
        state
    }

    pub fn follow(&mut self, event: &tracking::Event) {
        match *event {
            tracking::Event::Shown(uuid) if let Some(replica) = self.carriers.carrier(uuid) => {
                let none = [Vec3::repeat(f64::MAX), Vec3::repeat(f64::MIN)];
                let extent = replica.cells().map(|cell| cell.pos).fold(none, including);
                self.shapes.insert(uuid, Shapes { extent, hulls: Default::default() });
                self.faulty.remove(&uuid);
            }
            tracking::Event::Edited(uuid, ref positions)
                if let Some(replica) = self.carriers.carrier(uuid)
                    && let Some(Shapes { extent, hulls }) = self.shapes.get_mut(&uuid) =>
            {
                *extent = positions.iter().copied().fold(*extent, including);
                for kind in [ShapeKind::Collision, ShapeKind::Selection] {
                    let Some(Some(hull)) = hulls[kind as usize].get_mut() else { continue };
                    for &pos in positions {
                        let shape =
                            |it: keel_model::CellRef| self.catalog.table().shape(it.state, kind);
                        // A replica's cells are within the hard caps, so any other is absent.
                        _ = hull.set_cell(pos, replica.cell(pos).map_or(Shape::EMPTY, shape));
                    }
                }
            }
            tracking::Event::Left(uuid, _) => _ = self.shapes.remove(&uuid),
            tracking::Event::Faulty(uuid, _) if self.faulty.len() < 1024 => {
                _ = self.faulty.insert(uuid)
            }
            _ => {}
        }
    }

    pub fn replica(&self, id: CarrierId) -> Option<&Replica> {
        self.carriers.carrier(id.uuid).filter(|replica| {
            let identity = replica.identity();
            identity.generation == id.generation
                && Some(&identity.dimension) == self.dimension.as_ref()
        })
    }

    pub fn has_chunk(&self, pos: ChunkPos) -> bool {
        self.terrain.chunk(pos).is_some()
    }

    pub fn enter(&mut self, key: Key, heights: Range<i32>) -> Result<Event, NetError> {
        let options = DimensionOptions { generator: Arc::new(Void), heights };
        options.check(&key).map_err(NetError::protocol)?;
        self.terrain = Dimension::new(&options, self.catalog.table().clone());
        (self.dimension, self.arriving, self.bytes) = (Some(key.clone()), None, 0);
        Ok(Event::Dimension(key))
    }

    pub fn add_section(
        &mut self,
        y: i32,
        palette: &[String],
        runs: &[(u16, u16)],
    ) -> Result<(), NetError> {
        require(palette.len().max(runs.len()) <= SectionPos::VOLUME, "a section is too large")?;
        let palette = Vec::from_iter(palette.iter().map(|name| self.state(name)));
        let run = |&(index, length): &(u16, u16)| Some((*palette.get(usize::from(index))?, length));
        let section = runs.iter().map(run).collect::<Option<Vec<_>>>();
        let chunk = self.arriving.get_or_insert_with(|| Chunk::empty(&self.terrain.heights()));
        let both = chunk.section_mut(y).zip(section.and_then(|runs| Section::from_runs(&runs)));
        let (place, section) = both.ok_or_else(|| NetError::protocol("a section does not fit"))?;
        *place = section;
        Ok(())
    }

    pub fn add_chunk(&mut self, pos: ChunkPos) -> Result<Event, NetError> {
        let chunk = self.arriving.take().unwrap_or_else(|| Chunk::empty(&self.terrain.heights()));
        self.forget(pos);
        self.terrain.insert(pos, chunk);
        self.reweigh(pos, 0).map(|()| Event::Chunk(pos))
    }

    pub fn forget(&mut self, pos: ChunkPos) -> Event {
        self.bytes -= self.weight(pos);
        self.terrain.remove(pos);
        Event::ChunkLeft(pos)
    }

    pub fn set_blocks(&mut self, name: &str, positions: Vec<BlockPos>) -> Result<Event, NetError> {
        let state = self.state(name);
        for run in positions.chunk_by(|a, b| a.chunk() == b.chunk()) {
            let (chunk, weight) = (run[0].chunk(), self.weight(run[0].chunk()));
            run.iter().for_each(|&pos| {
                _ = self.terrain.swap(pos, Some(WorldBlock { state, data: None }))
            });
            self.terrain.mark_saved(chunk);
            self.reweigh(chunk, weight)?;
        }
        Ok(Event::Blocks(positions))
    }

    fn weight(&self, pos: ChunkPos) -> usize {
        let sections = |chunk: &Chunk| chunk.sections.iter().map(Section::weight).sum::<usize>();
        self.terrain.chunk(pos).map_or(0, |chunk| 1024 + sections(chunk))
    }

    fn reweigh(&mut self, pos: ChunkPos, before: usize) -> Result<(), NetError> {
        self.bytes = self.bytes - before + self.weight(pos);
        require(self.bytes <= self.most_bytes, "it sends more terrain than the client has room for")
    }
}

fn state(catalog: &mut Catalog, name: &str) -> StateId {
    let has_room = catalog.added().len() < MOST_ADDED_STATES;
    let known = catalog.state(name).or_else(|| has_room.then(|| catalog.register(name).ok())?);
    let state = known.or_else(|| catalog.state("minecraft:stone"));
    state.filter(|&state| !catalog.is_air(state)).unwrap_or(AIR)
}

fn including([min, max]: [Vec3; 2], pos: BlockPos) -> [Vec3; 2] {
    [min.inf(&centre(pos)), max.sup(&centre(pos))]
}

impl Stage for World {
    fn terrain(&self) -> &dyn Terrain {
        &self.terrain
    }

    fn content(&self) -> &dyn Content {
        &self.catalog
    }

    fn hull(&self, carrier: CarrierId, kind: ShapeKind) -> Option<&Hull> {
        let cells = self.replica(carrier)?.cells();
        let shapes = cells.map(|cell| (cell.pos, self.catalog.table().shape(cell.state, kind)));
        self.shapes.get(&carrier.uuid)?.hulls[kind as usize]
            .get_or_init(|| Hull::new(shapes).ok())
            .as_ref()
    }

    fn state(&self, of: Obstacle, pos: BlockPos) -> Result<Option<StateId>, Unavailable> {
        Ok(match of {
            Obstacle::Terrain => self.terrain.block(pos)?.map(|block| block.state),
            Obstacle::Body(uuid) => {
                self.carriers.carrier(uuid).and_then(|it| Some(it.cell(pos)?.state))
            }
        })
    }
}

impl Client {
    /// The player's dimension, once it has joined.
    pub fn dimension(&self) -> Option<&Key> {
        self.world.dimension.as_ref()
    }

    /// The Y coordinates at which it can have blocks.
    pub fn heights(&self) -> Range<i32> {
        self.world.terrain.heights()
    }

    /// The chunks that have arrived, in order.
    pub fn chunks(&self) -> Vec<ChunkPos> {
        self.world.terrain.loaded_chunks()
    }

    /// A block of the terrain, or `None` for air.
    pub fn block(&self, pos: BlockPos) -> Result<Option<StateId>, Unavailable> {
        Stage::state(&self.world, Obstacle::Terrain, pos)
    }

    /// Visits every block but air of a section that has arrived, in position order.
    pub fn for_each_block(&self, section: SectionPos, visit: impl FnMut(BlockPos, StateId)) {
        if let Some(chunk) = self.world.terrain.chunk(section.chunk()) {
            chunk.for_each_block(section.chunk(), section.y..=section.y, visit);
        }
    }
}
