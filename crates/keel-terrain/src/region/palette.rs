use foldhash::HashMap;
use keel_voxel::{BlockPos, ShapeKind, StateId};

use super::{
    BlockState, Region, ShapeBinding, ShapeOverride,
    shapes::Shapes,
    size::{self, Room},
};
use crate::{
    BlockFacts, Geometry, Physics, ReadError, RegionQuery, Source, StateShape, facts::identifier,
};

/// The distinct states of a region, and their shapes.
pub(super) struct Palette {
    pub entries: Vec<BlockState>,
    pub shapes: Shapes,
    pub room: Room,
}

impl Palette {
    pub fn new(room: Room) -> Self {
        Self { entries: Vec::new(), shapes: Shapes::new(), room }
    }

    /// The entry of each slot.
    pub fn index(
        &mut self,
        states: &[Option<StateId>],
        facts: &(impl BlockFacts + ?Sized),
        geometry: Geometry,
    ) -> Result<Vec<u16>, ReadError> {
        let mut known = HashMap::default();
        let mut indices = Vec::with_capacity(states.len());
        for run in states.chunk_by(PartialEq::eq) {
            let index = match run[0] {
                None => Region::UNLOADED,
                Some(state) if let Some(&index) = known.get(&state) => index,
                Some(state) => {
                    let index = self.add(state, facts, geometry)?;
                    known.insert(state, index);
                    index
                }
            };
            indices.resize(indices.len() + run.len(), index);
        }
        Ok(indices)
    }

    fn add(
        &mut self,
        state: StateId,
        facts: &(impl BlockFacts + ?Sized),
        geometry: Geometry,
    ) -> Result<u16, ReadError> {
        if self.entries.len() == usize::from(Region::UNLOADED) {
            return Err(ReadError::LimitExceeded);
        }
        let (name, tags) = (facts.name(state), facts.tags(state));
        let name_bytes = name.as_deref().map_or(0, |name| name.len() + identifier(name).len());
        let tag_bytes: usize = tags.iter().map(|tag| size::TAG + tag.as_str().len()).sum();
        self.room.admit(size::STATE)?;
        self.room.admit_metadata(name_bytes + tag_bytes)?;
        let mut bind = |kind| {
            let shape = match geometry.has(kind).then(|| facts.state_shape(state, kind)) {
                None => return Ok(ShapeBinding::NotRequested),
                Some(StateShape::PerCell) => return Ok(ShapeBinding::PerCell),
                Some(StateShape::Unavailable) => None,
                Some(StateShape::Fixed(shape)) => Some(shape),
            };
            self.shapes.resolve(shape, &mut self.room).map(ShapeBinding::Fixed)
        };
        let entry = BlockState {
            collision: bind(ShapeKind::Collision)?,
            selection: bind(ShapeKind::Selection)?,
            runtime_id: state,
            identifier: name.as_deref().map(|name| identifier(name).into()),
            canonical_state: name.map(Into::into),
            tags: tags.iter().map(|tag| tag.as_str().into()).collect(),
            physics: facts.physics(state).filter(Physics::is_finite),
        };
        self.entries.push(entry);
        Ok(self.entries.len() as u16 - 1)
    }

    /// The shapes of the slots that have their own.
    pub fn overrides(
        &mut self,
        indices: &[u16],
        source: &(impl Source + ?Sized),
        query: &RegionQuery,
    ) -> Result<Vec<ShapeOverride>, ReadError> {
        let mut overrides = Vec::new();
        if !self.entries.iter().any(is_per_cell) {
            return Ok(overrides);
        }
        let positions = std::iter::repeat_with(|| query.positions()).flatten();
        for ((&index, pos), slot) in indices.iter().zip(positions).zip(0..) {
            let Some(state) = self.entries.get(usize::from(index)).filter(|it| is_per_cell(it))
            else {
                continue;
            };
            self.room.admit(size::OVERRIDE)?;
            let mut own = |binding, pos: BlockPos, kind| {
                let shape = (binding == ShapeBinding::PerCell)
                    .then(|| source.shape_at(pos, state.runtime_id, kind));
                shape.map(|it| self.shapes.resolve(it.as_deref(), &mut self.room)).transpose()
            };
            let collision = own(state.collision, pos, ShapeKind::Collision)?;
            let selection = own(state.selection, pos, ShapeKind::Selection)?;
            overrides.push(ShapeOverride { slot, collision, selection });
        }
        Ok(overrides)
    }
}

fn is_per_cell(state: &BlockState) -> bool {
    state.collision == ShapeBinding::PerCell || state.selection == ShapeBinding::PerCell
}
