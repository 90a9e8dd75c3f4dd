//! Entities and players as bytes. A rider is saved relative to its deck too.

use keel_model::{Epoch, Uuid, Vec3};
use keel_server::{Berth, CarrierId, Hold};
use keel_store::Holder;
use keel_voxel::Key;
use rkyv::{Archive, Deserialize, Serialize};

use super::records::{Damage, StackRecord};
use crate::{Entity, Game, Kind, Player};

#[derive(Archive, Serialize, Deserialize)]
pub(crate) struct EntityRecord {
    id: [u8; 16],
    dimension: String,
    kind: KindRecord,
    feet: [f64; 3],
    velocity: [f64; 3],
    on_ground: bool,
    yaw_degrees: f32,
    berth: Option<BerthRecord>,
    fall_distance: f64,
    damage: f32,
    fire_ticks: u32,
    frozen_ticks: u32,
}

#[derive(Archive, Serialize, Deserialize)]
enum KindRecord {
    Player,
    Mob(bool),
    Item(StackRecord),
    Arrow(bool),
    Snowball,
}

#[derive(Archive, Serialize, Deserialize)]
struct BerthRecord {
    carrier: [u8; 16],
    generation: u64,
    local: [f64; 3],
    /// The position and epoch of the cell.
    seat: Option<([i32; 3], u32)>,
    is_airborne: bool,
}

#[derive(Archive, Serialize, Deserialize)]
pub(crate) struct PlayerRecord {
    entity: EntityRecord,
    slots: Vec<Option<StackRecord>>,
    /// UUIDs and generations.
    owns: Vec<([u8; 16], u64)>,
}

/// A player, with its entity and the dimension that it was in.
pub(crate) type SavedPlayer = (Player, (Key, Entity));

impl EntityRecord {
    pub fn of((dimension, entity): (&Key, &Entity)) -> Self {
        let Entity { actor, fall_distance, damage, fire_ticks, frozen_ticks, .. } = *entity;
        Self {
            id: actor.id.into_bytes(),
            dimension: dimension.to_string(),
            kind: match entity.kind {
                Kind::Player => KindRecord::Player,
                Kind::Mob { wanders } => KindRecord::Mob(wanders),
                Kind::Item(ref stack) => KindRecord::Item(StackRecord::of(stack)),
                Kind::Arrow { stuck } => KindRecord::Arrow(stuck),
                Kind::Snowball => KindRecord::Snowball,
                Kind::Cart { .. } => unreachable!("a cart's entity is in no home"),
            },
            feet: actor.walker.feet.into(),
            velocity: actor.walker.velocity.into(),
            on_ground: actor.walker.on_ground,
            yaw_degrees: actor.yaw_degrees,
            berth: actor.berth.map(|Berth { carrier, local, hold }| BerthRecord {
                carrier: carrier.uuid.into_bytes(),
                generation: carrier.generation,
                local: local.into(),
                seat: if let Hold::Seated(pos, epoch) = hold {
                    Some((pos.to_array(), epoch.0))
                } else {
                    None
                },
                is_airborne: hold == Hold::Airborne,
            }),
            fall_distance,
            damage,
            fire_ticks,
            frozen_ticks,
        }
    }

    pub fn open(self, home: &Holder) -> Result<(Key, Entity), Damage> {
        let kind = match self.kind {
            KindRecord::Player => Kind::Player,
            KindRecord::Mob(wanders) => Kind::Mob { wanders },
            KindRecord::Item(stack) => Kind::Item(stack.open()?),
            KindRecord::Arrow(stuck) => Kind::Arrow { stuck },
            KindRecord::Snowball => Kind::Snowball,
        };
        let (id, velocity) = (Uuid::from_bytes(self.id), Vec3::from(self.velocity));
        if (kind == Kind::Player) != (*home == Holder::Player(id)) {
            return Err("it holds an entity that belongs elsewhere".into());
        }
        if !velocity.iter().all(|it| it.abs() <= 8.0 * Game::TOP_SPEED)
            || !self.yaw_degrees.is_finite()
        {
            return Err("an entity has an impossible velocity or heading".into());
        }
        let Self { fall_distance, damage, fire_ticks, frozen_ticks, .. } = self;
        let new = Entity::new(id, kind, self.feet.into(), home.clone());
        let mut entity =
            Entity { fall_distance, damage, fire_ticks, frozen_ticks, is_stirred: false, ..new };
        let actor = &mut entity.actor;
        (actor.walker.velocity, actor.walker.on_ground) = (velocity, self.on_ground);
        actor.yaw_degrees = self.yaw_degrees;
        actor.berth = self.berth.map(|it| Berth {
            carrier: CarrierId { uuid: Uuid::from_bytes(it.carrier), generation: it.generation },
            local: it.local.into(),
            hold: match it.seat {
                Some((pos, epoch)) => Hold::Seated(pos.into(), Epoch(epoch)),
                None if it.is_airborne => Hold::Airborne,
                None => Hold::Standing,
            },
        });
        Ok((Key::new(&self.dimension)?, entity))
    }
}

impl PlayerRecord {
    pub fn of(player: &Player, entity: (&Key, &Entity)) -> Self {
        let slots = player.slots.iter().map(|slot| slot.as_ref().map(StackRecord::of));
        let owns = player.owns.iter().map(|id| (id.uuid.into_bytes(), id.generation));
        Self { entity: EntityRecord::of(entity), slots: slots.collect(), owns: owns.collect() }
    }

    pub fn open(self, uuid: Uuid) -> Result<SavedPlayer, Damage> {
        if self.slots.len() != Player::SLOTS {
            return Err(format!("it has {} slots", self.slots.len()).into());
        }
        let slots = self.slots.into_iter().map(|slot| slot.map(StackRecord::open).transpose());
        let id = |(uuid, generation)| CarrierId { uuid: Uuid::from_bytes(uuid), generation };
        let owns = self.owns.into_iter().map(id).collect();
        Ok((
            Player { slots: slots.collect::<Result<_, _>>()?, owns },
            self.entity.open(&Holder::Player(uuid))?,
        ))
    }
}
