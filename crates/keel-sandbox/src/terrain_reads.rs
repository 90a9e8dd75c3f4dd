//! Bounded terrain reads on the sandbox's dimensions and carriers.

use keel_model::Vec3;
use keel_server::{CarrierId, Content, Host};
use keel_terrain::{
    BadLimit, BlockFacts, Frame, Grant, Limits, Physics, PhysicsFlags, Reader, Revision, Section,
    Source, SparseCells, StateShape, SurfaceResponse,
};
use keel_voxel::{BlockPos, ChunkPos, Key, SectionPos, ShapeKind, StateId, Unavailable};

use crate::{Catalog, Dimension, Error, Sandbox, content::AIR, world};

/// One caller's terrain reads. Sample it once a tick, from a dimension or from a carrier; if that
/// is another than last time, its queries start again.
pub struct TerrainReads {
    /// What the caller reads through.
    pub reader: Reader,
    /// The states of the carrier last sampled, since a carrier does not lend its sections.
    cells: SparseCells,
    /// The frame's `registry` and `source`, and the carrier's content revision, that `cells` shows.
    copied: Option<[u64; 3]>,
}

impl Sandbox {
    /// Terrain reads for a new caller. Their stamps equal no others from this world.
    pub fn terrain_reads(
        &mut self,
        grant: Grant,
        limits: Limits,
    ) -> Result<TerrainReads, BadLimit> {
        let (_, session) = self.game.new_uuid().as_u64_pair();
        let reader = Reader::new(session, grant, limits)?;
        Ok(TerrainReads { reader, cells: SparseCells::new(AIR), copied: None })
    }

    fn frame(&self, dimension: &Key, origin: Vec3, source: u64) -> Frame {
        let dimension = self.game.dimensions.keys().take_while(|&key| key != dimension).count();
        // Added states may be numbered anew in each run.
        let registry = self.server.store().opening();
        Frame { origin: origin.into(), dimension: dimension as i32, registry, source }
    }
}

impl TerrainReads {
    /// Starts a frame on a dimension's loaded chunks, and returns the cells spent. It loads none.
    /// If the dimension is parked or unknown, the reader is suspended.
    pub fn sample_world(
        &mut self,
        sandbox: &Sandbox,
        dimension: &Key,
        origin: Vec3,
    ) -> Result<usize, Error> {
        let world = sandbox.game.running(dimension).inspect_err(|_| self.reader.suspend())?;
        let frame = sandbox.frame(dimension, origin, 0);
        Ok(self.reader.sample(world, sandbox.game.catalog(), frame))
    }

    /// Starts a frame on a carrier's cells, and returns the cells spent. The origin is a point of
    /// the world; queries and answers are in the carrier's own coordinates. If the carrier is gone
    /// or not in memory, the reader is suspended.
    pub fn sample_carrier(
        &mut self,
        sandbox: &Sandbox,
        id: CarrierId,
        origin_world: Vec3,
    ) -> Result<usize, Error> {
        let carrier = sandbox.server.carrier(id).inspect_err(|_| self.reader.suspend())?;
        let origin = carrier.pose().local_from_world(origin_world);
        let frame = sandbox.frame(&carrier.identity().dimension, origin, id.generation + 1);
        let version = Some([frame.registry, frame.source, carrier.content_revision()]);
        if self.copied != version && self.reader.subscription_count() > 0 {
            self.cells.replace(carrier.cells().map(|cell| (cell.pos, cell.state)));
            // A revision that is rolled back is used again, for other contents.
            self.copied = version.filter(|_| carrier.open_savepoints() == 0);
        }
        Ok(self.reader.sample(&self.cells, sandbox.game.catalog(), frame))
    }
}

impl Source for Dimension {
    #[inline]
    fn state(&self, pos: BlockPos, _: u8) -> Result<StateId, Unavailable> {
        Ok(self.chunk(pos.chunk()).ok_or(Unavailable(pos.section()))?.state(pos))
    }

    #[inline]
    fn revision(&self, chunk: ChunkPos) -> Revision {
        self.chunk_revision(chunk).map_or(Revision::Absent, Revision::At)
    }

    #[inline]
    fn section(&self, pos: SectionPos, _: u8) -> Section<'_> {
        let Some(chunk) = self.chunk(pos.chunk()) else { return Section::Unavailable };
        match chunk.section(pos.y) {
            None => Section::Uniform(AIR),
            Some(world::Section::Uniform(state)) => Section::Uniform(*state),
            Some(world::Section::Narrow(narrow)) => {
                Section::Indexed { palette: &narrow.palette, entries: &narrow.entries }
            }
            Some(world::Section::Wide(_)) => Section::Opaque,
        }
    }
}

/// The sandbox has no tags, no climbing and no special surfaces, and knows the physics of vanilla
/// blocks only.
impl BlockFacts for Catalog {
    fn physics(&self, state: StateId) -> Option<Physics> {
        let table = self.table();
        let block = table.block_name(state).filter(|_| table.is_vanilla(state))?;
        let is_logged = table.property(state, "waterlogged") == Some("true");
        let flags = PhysicsFlags {
            water: is_logged || matches!(block, "minecraft:water" | "minecraft:bubble_column"),
            lava: block == "minecraft:lava",
            cobweb: block == "minecraft:cobweb",
            powder_snow: block == "minecraft:powder_snow",
            passable: table.shape(state, ShapeKind::Collision).is_empty(),
            ..PhysicsFlags::default()
        };
        // Levels 1 to 7 are ever shallower flows. The rest are sources and falls.
        let level = table.property(state, "level").and_then(|level| level.parse::<u8>().ok());
        let ninths = 8 - level.filter(|&level| level < 8 && !is_logged).unwrap_or(0);
        Some(Physics {
            friction: self.friction(state).into(),
            horizontal_speed_factor: 1.0,
            vertical_speed_factor: 1.0,
            fluid_height: if flags.water || flags.lava { f64::from(ninths) / 9.0 } else { 0.0 },
            flags,
            surface: SurfaceResponse::None,
        })
    }

    fn state_shape(&self, state: StateId, kind: ShapeKind) -> StateShape<'_> {
        StateShape::Fixed(self.table().shape(state, kind))
    }
}
