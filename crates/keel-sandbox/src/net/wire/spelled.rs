//! How the types of other crates are spelled. Reading one checks it.

use keel_adapters::Stack;
use keel_model::{Epoch, Limits, Pose, Quat, Rotation, Step, Uuid, Vec3};
use keel_server::{
    Actor, Berth, CarrierId, CellHit, CellId, Claim, Controls, Course, Footing, Hold, Selection,
    Sighting,
    contact::{Gait, Walker},
    rails::Control,
};
use keel_voxel::{BlockPos, ChunkPos, Direction, Key, WORLD_BORDER};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{DeserializeOwned, Error},
};

use crate::net::CartSeat;

pub(crate) trait Spelled: Sized {
    type As: Serialize + DeserializeOwned;

    fn spell(&self) -> Self::As;

    fn read(spelling: Self::As) -> Option<Self>;
}

pub(crate) fn serialize<T: Spelled, S: Serializer>(value: &T, out: S) -> Result<S::Ok, S::Error> {
    value.spell().serialize(out)
}

pub(crate) fn deserialize<'a, T: Spelled, D: Deserializer<'a>>(input: D) -> Result<T, D::Error> {
    T::read(T::As::deserialize(input)?).ok_or_else(|| D::Error::custom("a value is out of range"))
}

/// Spells a type as another, which is plain or has a spelling itself.
macro_rules! spell {
    ($type:ty as plain $as:ty, $spell:expr, $read:expr) => {
        impl Spelled for $type {
            type As = $as;

            fn spell(&self) -> $as {
                let spell: fn(&Self) -> $as = $spell;
                spell(self)
            }

            fn read(spelling: $as) -> Option<Self> {
                let read: fn($as) -> Option<Self> = $read;
                read(spelling)
            }
        }
    };
    ($type:ty as $as:ty, $spell:expr, $read:expr) => {
        spell!(
            $type as plain <$as as Spelled>::As,
            |value| ($spell as fn(&Self) -> $as)(value).spell(),
            |spelling| ($read as fn($as) -> Option<Self>)(Spelled::read(spelling)?)
        );
    };
}

/// Spells a struct as these fields, in this order.
macro_rules! fields {
    ($type:ident { $($field:ident: $of:ty),+ $(,)? } $(and $($other:ident: $value:expr),+)?) => {
        spell!(
            $type as plain ($(<$of as Spelled>::As,)+),
            |value| ($(value.$field.spell(),)+),
            |($($field,)+)| Some($type { $($field: <$of>::read($field)?,)+ $($($other: $value),+)? })
        );
    };
}

macro_rules! plain {
    ($($type:ty),+) => { $(spell!($type as plain $type, |&value| value, Some);)+ };
}

plain!(bool, i8, u8, u32, u64);

impl<T: Spelled> Spelled for Option<T> {
    type As = Option<T::As>;

    fn spell(&self) -> Self::As {
        self.as_ref().map(T::spell)
    }

    fn read(spelling: Self::As) -> Option<Self> {
        spelling.map_or(Some(None), |it| T::read(it).map(Some))
    }
}

impl<T: Spelled> Spelled for Vec<T> {
    type As = Vec<T::As>;

    fn spell(&self) -> Self::As {
        self.iter().map(T::spell).collect()
    }

    fn read(spelling: Self::As) -> Option<Self> {
        spelling.into_iter().map(T::read).collect()
    }
}

impl<A: Spelled, B: Spelled> Spelled for (A, B) {
    type As = (A::As, B::As);

    fn spell(&self) -> Self::As {
        (self.0.spell(), self.1.spell())
    }

    fn read((first, second): Self::As) -> Option<Self> {
        A::read(first).zip(B::read(second))
    }
}

/// No coordinate is further out, so adding to one never overflows.
const FAR: i32 = 2 * WORLD_BORDER;

spell!(i32 as plain i32, |&it| it, |it| (-FAR..=FAR).contains(&it).then_some(it));
spell!(f32 as plain f32, |&it| it, |it| it.is_finite().then_some(it));
spell!(f64 as plain f64, |&it| it, |it| (it.abs() <= FAR.into()).then_some(it));
spell!(Uuid as plain [u8; 16], |it| it.into_bytes(), |it| Some(Uuid::from_bytes(it)));
spell!(Key as plain String, Key::to_string, |it| Key::new(&it).ok());
spell!(Epoch as u32, |it| it.0, |it| Some(Epoch(it)));
spell!(Vec3 as (f64, (f64, f64)), |it| (it.x, (it.y, it.z)), |(x, (y, z))| Some(Vec3::new(
    x, y, z
)));
spell!(
    Direction as u8,
    |it| Direction::ALL.iter().take_while(|&other| other != it).count() as u8,
    |index| Direction::ALL.get(usize::from(index)).copied()
);
spell!(ChunkPos as (i32, i32), |it| (it.x, it.z), |(x, z)| {
    (x.abs().max(z.abs()) <= FAR / 16).then_some(ChunkPos::new(x, z))
});
spell!(Rotation as Quat, Rotation::quat, |it| Rotation::new(it).ok());
spell!(
    Pose as (Vec3, (Vec3, Rotation)),
    |it| (it.translation(), (it.pivot(), it.rotation())),
    |(translation, (pivot, rotation))| Pose::new(translation, pivot, rotation).ok()
);
spell!(Step as (Vec3, Vec3), |it| (it.translation(), it.turn()), |(translation, turn)| {
    Step::new(translation, turn, &Limits::HARD_CAPS).ok()
});
spell!(
    Hold as (bool, Option<(BlockPos, Epoch)>),
    |it| match *it {
        Hold::Seated(pos, epoch) => (false, Some((pos, epoch))),
        _ => (*it == Hold::Airborne, None),
    },
    |it| Some(match it {
        (_, Some((pos, epoch))) => Hold::Seated(pos, epoch),
        (true, None) => Hold::Airborne,
        (false, None) => Hold::Standing,
    })
);
spell!(Control as u8, |&it| it as u8, |index| {
    [Control::Coast, Control::Forward, Control::Brake].into_iter().find(|&it| it as u8 == index)
});
spell!(Box<Course> as Course, |it| Course::clone(it), |it| Some(it.into()));

fields!(BlockPos { x: i32, y: i32, z: i32 });
fields!(Quat { w: f64, x: f64, y: f64, z: f64 });
fields!(Stack { item: Key, count: u32 } and extra: Default::default());
fields!(CarrierId { uuid: Uuid, generation: u64 });
fields!(CellId { carrier: CarrierId, pos: BlockPos, epoch: Epoch });
fields!(CellHit { cell: CellId, revision: u64, point_local: Vec3, face: Direction });
fields!(Controls { forward: i8, strafe: i8, jump: bool, sprint: bool, turn_degrees: f32 });
fields!(Footing { deck: Option<Uuid>, feet: Vec3, on_ground: bool });
fields!(Claim { controls: Controls, seen: Vec<(Uuid, u64)>, end: Footing });
fields!(Walker { feet: Vec3, velocity: Vec3, on_ground: bool, jump_delay: u8 } and gait: Gait::PLAYER);
fields!(CartSeat { cart: Uuid, yaw_degrees: f32 });
fields!(Berth { carrier: CarrierId, local: Vec3, hold: Hold });
fields!(Actor { walker: Walker, yaw_degrees: f32, friction: f32, berth: Option<Berth> } and id: super::NOBODY, gives_way: false);
fields!(Sighting { carrier: CarrierId, tick: u64, pose: Pose, step: Step, idle_strides: u8 });
fields!(Course { actor: Actor, slowed: Option<Vec3>, fall_distance: f64, sightings: Vec<Sighting> });

#[derive(Serialize, Deserialize)]
pub(crate) enum Selected {
    Box(#[serde(with = "self")] BlockPos, #[serde(with = "self")] BlockPos),
    List(#[serde(with = "self")] Vec<BlockPos>),
    Flood(#[serde(with = "self")] BlockPos, bool),
}

spell!(
    Selection as plain Selected,
    |it| match it.clone() {
        Selection::Box(first, second) => Selected::Box(first, second),
        Selection::List(list) => Selected::List(list),
        Selection::Flood { from, diagonals } => Selected::Flood(from, diagonals),
    },
    |it| Some(match it {
        Selected::Box(first, second) => Selection::Box(first, second),
        Selected::List(list) => Selection::List(list),
        Selected::Flood(from, diagonals) => Selection::Flood { from, diagonals },
    })
);
