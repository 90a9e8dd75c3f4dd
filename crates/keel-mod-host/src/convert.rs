//! Plain values, as the engine and as a mod have them. Whoever uses one from a mod checks it.

use keel_mod_api as api;
use keel_server::{
    CarrierId, CellId,
    model::{CellRef, Epoch, Pose, Quat, Step, Uuid, Vec3},
    voxel::{BlockPos, Direction, Registry, StateId},
};

pub(crate) trait ToMod<T> {
    fn to_mod(self) -> T;
}

pub(crate) trait ToEngine<T> {
    fn to_engine(self) -> T;
}

macro_rules! convert {
    ($($trait:ident::$method:ident: $from:ty => $to:ty, |$it:pat_param| $body:expr;)*) => {$(
        impl $trait<$to> for $from {
            #[inline]
            fn $method(self) -> $to {
                let $it = self;
                $body
            }
        }
    )*};
}

convert! {
    ToMod::to_mod: BlockPos => api::Position, |it| api::Position::new(it.x, it.y, it.z);
    ToMod::to_mod: Vec3 => api::Vec3, |it| api::Vec3::new(it.x, it.y, it.z);
    ToMod::to_mod: [f64; 3] => api::Vec3, |[x, y, z]| api::Vec3::new(x, y, z);
    ToMod::to_mod: Quat => api::Quat, |Quat { w, x, y, z }| api::Quat { w, x, y, z };
    ToMod::to_mod: Uuid => api::EntityRef, |it| api::EntityRef { uuid: it.as_u128().into() };
    ToMod::to_mod: Step => api::Step, |it| {
        api::Step { translation: it.translation().to_mod(), turn: it.turn().to_mod() }
    };
    ToMod::to_mod: &Pose => api::Pose, |it| api::Pose {
        translation: it.translation().to_mod(),
        pivot: it.pivot().to_mod(),
        rotation: it.rotation().quat().to_mod(),
    };
    ToMod::to_mod: CarrierId => api::StructureRef, |it| {
        api::StructureRef { uuid: it.uuid.as_u128().into(), generation: it.generation }
    };
    ToMod::to_mod: CellId => api::StructureCellRef, |it| api::StructureCellRef {
        structure: it.carrier.to_mod(),
        position: it.pos.to_mod(),
        epoch: it.epoch.0,
    };
    ToMod::to_mod: Direction => api::Direction, |it| match it {
        Direction::Down => api::Direction::Down,
        Direction::Up => api::Direction::Up,
        Direction::North => api::Direction::North,
        Direction::South => api::Direction::South,
        Direction::West => api::Direction::West,
        Direction::East => api::Direction::East,
    };

    ToEngine::to_engine: api::Vec3 => Vec3, |it| Vec3::new(it.x, it.y, it.z);
    ToEngine::to_engine: api::Quat => Quat, |api::Quat { w, x, y, z }| Quat { w, x, y, z };
    ToEngine::to_engine: api::Position => BlockPos, |it| BlockPos::new(it.x, it.y, it.z);
    ToEngine::to_engine: api::EntityRef => Uuid, |it| Uuid::from_u128(it.uuid.into());
    ToEngine::to_engine: api::CartRef => Uuid, |it| Uuid::from_u128(it.uuid.into());
    ToEngine::to_engine: api::StructureRef => CarrierId, |it| {
        CarrierId { uuid: Uuid::from_u128(it.uuid.into()), generation: it.generation }
    };
    ToEngine::to_engine: api::StructureCellRef => CellId, |it| CellId {
        carrier: it.structure.to_engine(),
        pos: it.position.to_engine(),
        epoch: Epoch(it.epoch),
    };
}

pub(crate) fn state_name(registry: &dyn Registry, state: StateId) -> String {
    registry.name(state).unwrap_or_default().into()
}

pub(crate) fn carried(
    structure: api::StructureRef,
    cell: CellRef,
    registry: &dyn Registry,
) -> api::Block {
    let handle =
        api::StructureCellRef { structure, position: cell.pos.to_mod(), epoch: cell.epoch.0 };
    api::Block { state: state_name(registry, cell.state), handle: Some(handle.into()) }
}

pub(crate) fn cells<'a>(
    count: usize,
    cells: impl Iterator<Item = CellRef<'a>>,
    registry: &dyn Registry,
) -> api::wire::PackedCells {
    let (mut palette, mut numbers) = (Vec::new(), Vec::with_capacity(count));
    let mut places = foldhash::HashMap::default();
    cells.for_each(|CellRef { pos, state, epoch, .. }| {
        let place = *places.entry(state).or_insert_with(|| {
            palette.push(state_name(registry, state));
            palette.len() as i32 - 1
        });
        numbers.push([pos.x, pos.y, pos.z, place, epoch.0.cast_signed()]);
    });
    api::wire::PackedCells { palette, numbers: numbers.into_flattened() }
}

pub(crate) fn entity(level: api::LevelRef, actor: &keel_server::Actor) -> api::Entity {
    api::Entity {
        handle: actor.id.to_mod(),
        level,
        feet: actor.walker.feet.to_mod(),
        velocity: actor.walker.velocity.to_mod(),
        yaw_degrees: actor.yaw_degrees,
        aboard: actor.berth.map(|berth| berth.carrier.to_mod()),
    }
}
