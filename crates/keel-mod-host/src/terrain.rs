//! A callback's terrain reads.

use keel_mod_api::{Position, terrain as api};
use keel_server::voxel::BlockPos;
use keel_terrain::{
    BlockFacts, BlockState, Frame, Geometry, Grant, Limits, Physics, ReadError, ReadResult, Reader,
    Region, RegionQuery, ResolvedShape, ShapeBinding, Source, Stamp, SurfaceResponse,
};

use crate::convert::{ToEngine, ToMod};

/// A dimension's blocks, as a game lends them for mods to read.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    /// The blocks.
    pub source: &'a dyn Source,
    /// What is known of their states.
    pub facts: &'a dyn BlockFacts,
    /// See [`Frame::registry`].
    pub registry: u64,
}

/// The limits that the API's constants promise.
const LIMITS: Limits = Limits {
    extent: api::MAX_TERRAIN_EXTENT as usize,
    distance: api::MAX_TERRAIN_DISTANCE as usize,
    queries: api::MAX_TERRAIN_QUERIES as usize,
    calls: api::MAX_TERRAIN_CALLS as usize,
    found_blocks: api::MAX_FOUND_BLOCKS as usize,
    identifiers: api::MAX_FOUND_BLOCK_IDENTIFIERS as usize,
    ..Limits::DEFAULT
};

pub(crate) fn new_reader(session: u64) -> Reader {
    Reader::new(session, Grant::Granted, LIMITS).expect("the API's limits are supported")
}

impl Terrain<'_> {
    /// Starts a reader's frame, and tells how many cells that read.
    pub(crate) fn sample(self, reader: &mut Reader, level: u32, origin: [f64; 3]) -> usize {
        let frame = Frame { origin, dimension: level as i32, registry: self.registry, source: 0 };
        reader.sample(self.source, self.facts, frame)
    }
}

pub(crate) fn read_region(
    reader: &mut Reader,
    query: api::RegionQuery,
    after: Option<api::Stamp>,
) -> Result<api::ReadResult, api::ReadError> {
    let geometry = Geometry {
        collision: query.geometry.contains(api::Geometry::COLLISION),
        selection: query.geometry.contains(api::Geometry::SELECTION),
    };
    let query = RegionQuery { min: query.min.to_engine(), max: query.max.to_engine(), geometry };
    let after = after.map(|api::Stamp { session, dimension, registry, revision }| Stamp {
        session,
        dimension,
        registry,
        revision,
    });
    Ok(match reader.read_region(query, after).map_err(error)? {
        ReadResult::Pending => api::ReadResult::Pending,
        ReadResult::Unchanged(it) => api::ReadResult::Unchanged(stamp(it)),
        ReadResult::Changed(it) => api::ReadResult::Changed(region(&it)),
    })
}

pub(crate) fn find_blocks(
    reader: &mut Reader,
    identifiers: &[String],
    range: f32,
    limit: u32,
) -> Result<Vec<Position>, api::ReadError> {
    let found = reader.find_blocks(identifiers, range, limit).map_err(error)?;
    Ok(found.positions.iter().copied().map(BlockPos::to_mod).collect())
}

fn error(error: ReadError) -> api::ReadError {
    match error {
        ReadError::Denied => api::ReadError::Denied,
        ReadError::Unavailable => api::ReadError::Unavailable,
        ReadError::InvalidQuery => api::ReadError::InvalidQuery,
        ReadError::OutOfRange => api::ReadError::OutOfRange,
        ReadError::BudgetExhausted => api::ReadError::BudgetExhausted,
        ReadError::LimitExceeded => api::ReadError::LimitExceeded,
    }
}

fn stamp(Stamp { session, dimension, registry, revision }: Stamp) -> api::Stamp {
    api::Stamp { session, dimension, registry, revision }
}

fn region(region: &Region) -> api::Region {
    let chunks = region.chunks.iter().map(|it| api::ChunkRevision {
        x: it.x,
        z: it.z,
        revision: it.revision,
    });
    let overrides = region.overrides.iter().map(|it| api::ShapeOverride {
        slot: it.slot,
        collision: it.collision.map(shape),
        selection: it.selection.map(shape),
    });
    api::Region {
        stamp: stamp(region.stamp),
        chunks: chunks.collect(),
        layer_count: region.layer_count,
        loaded: region.loaded.clone(),
        states: region.states.clone(),
        palette: region.palette.iter().map(state).collect(),
        shape_offsets: region.shape_offsets.clone(),
        shape_boxes: region.shape_boxes.clone(),
        overrides: overrides.collect(),
    }
}

fn state(state: &BlockState) -> api::BlockState {
    let binding = |binding| match binding {
        ShapeBinding::NotRequested => api::ShapeBinding::NotRequested,
        ShapeBinding::Fixed(it) => api::ShapeBinding::Fixed(shape(it)),
        ShapeBinding::PerCell => api::ShapeBinding::PerCell,
    };
    api::BlockState {
        runtime_id: state.runtime_id.0,
        identifier: state.identifier.clone(),
        canonical_state: state.canonical_state.clone(),
        tags: state.tags.clone(),
        physics: state.physics.map(physics),
        collision: binding(state.collision),
        selection: binding(state.selection),
    }
}

fn shape(shape: ResolvedShape) -> api::ResolvedShape {
    match shape {
        ResolvedShape::Unavailable => api::ResolvedShape::Unavailable,
        ResolvedShape::Known(index) => api::ResolvedShape::Known(index),
    }
}

fn physics(it: Physics) -> api::Physics {
    use api::PhysicsFlags as Flags;
    let flags = [
        (it.flags.climbable, Flags::CLIMBABLE),
        (it.flags.water, Flags::WATER),
        (it.flags.lava, Flags::LAVA),
        (it.flags.cobweb, Flags::COBWEB),
        (it.flags.powder_snow, Flags::POWDER_SNOW),
        (it.flags.scaffolding, Flags::SCAFFOLDING),
        (it.flags.passable, Flags::PASSABLE),
    ];
    api::Physics {
        friction: it.friction,
        horizontal_speed_factor: it.horizontal_speed_factor,
        vertical_speed_factor: it.vertical_speed_factor,
        fluid_height: it.fluid_height,
        flags: flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect(),
        surface: match it.surface {
            SurfaceResponse::None => api::SurfaceResponse::None,
            SurfaceResponse::Slime => api::SurfaceResponse::Slime,
            SurfaceResponse::Bed => api::SurfaceResponse::Bed,
            SurfaceResponse::Honey => api::SurfaceResponse::Honey,
            SurfaceResponse::SoulSand => api::SurfaceResponse::SoulSand,
            SurfaceResponse::BubbleUp => api::SurfaceResponse::BubbleUp,
            SurfaceResponse::BubbleDown => api::SurfaceResponse::BubbleDown,
        },
    }
}
