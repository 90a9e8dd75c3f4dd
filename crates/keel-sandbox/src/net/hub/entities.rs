//! Entities as tracking records.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use keel_model::Uuid;
use keel_tracking::{ClientId, Record, Tracker};
use keel_voxel::{ChunkPos, Key};

use super::{carts::Depot, peer::Peer};
use crate::{
    Entity, Kind, Sandbox,
    net::{
        Look, Stance,
        wire::{self, Sketch},
    },
    players::block_at,
};

/// What the tracker has been told of.
#[derive(Default)]
pub(super) struct Roster {
    pub carriers: BTreeSet<Uuid>,
    carts: Depot,
    /// Each with the tick in which it was last there.
    entities: HashMap<Uuid, (u64, Entry)>,
}

#[derive(PartialEq)]
struct Entry {
    dimension: Key,
    chunk: ChunkPos,
    deck: Option<Uuid>,
    sketch: Sketch,
}

impl Roster {
    pub fn publish(
        &mut self,
        sandbox: &Sandbox,
        peers: &BTreeMap<ClientId, Peer>,
        tracker: &mut Tracker,
    ) {
        let members = peers.values().filter_map(|peer| Some(&peer.player.as_ref()?.member));
        let names = HashMap::from_iter(members.map(|member| (member.uuid, &*member.name)));
        let now = tracker.now();
        let running =
            sandbox.game.dimensions.iter().filter(|(_, it)| !it.parked && !names.is_empty());
        let entities = running.flat_map(|(key, it)| it.entities().iter().map(move |it| (key, it)));
        self.carts.publish(sandbox, entities.clone(), tracker);
        for (key, entity) in entities {
            let (uuid, position) = (entity.actor.id, entity.feet());
            let name = names.get(&uuid).unwrap_or(&"");
            let Some(entry) = Entry::of(sandbox, &self.carts, key, entity, name) else { continue };
            if self.entities.get(&uuid).is_none_or(|(_, last)| *last != entry) {
                let (carrier, data) = (entry.deck, wire::encode(&entry.sketch).into());
                let record =
                    Record { kind: wire::ENTITY, carrier, dimension: key.clone(), position, data };
                // One that is outside the world is seen by nobody.
                _ = tracker.set_record(uuid, record);
            }
            self.entities.insert(uuid, (now, entry));
        }
        let gone = self.entities.extract_if(|_, (seen_at, _)| *seen_at != now);
        gone.for_each(|(uuid, _)| tracker.remove_record(uuid));
    }
}

impl Entry {
    /// There is none for a cart, or for the rider of one that is not shown.
    fn of(
        sandbox: &Sandbox,
        carts: &Depot,
        dimension: &Key,
        Entity { actor, kind, riding, .. }: &Entity,
        name: &str,
    ) -> Option<Self> {
        let deck = actor.berth.and_then(|berth| sandbox.server.carrier(berth.carrier).ok());
        let Stance { deck, feet, yaw_degrees } = match riding {
            Some(cart) => carts.seat(*cart)?.stance(actor.yaw_degrees),
            None => Stance::of(actor, deck.map(|it| it.pose())),
        };
        let look = match kind {
            Kind::Player => Look::Player(name.into()),
            Kind::Mob { .. } => Look::Mob,
            Kind::Item(stack) => Look::Item(stack.item.clone(), stack.count),
            Kind::Arrow { .. } => Look::Arrow,
            Kind::Snowball => Look::Snowball,
            Kind::Cart { .. } => return None,
        };
        let feet = Sketch::units(feet);
        let sketch = Sketch { look, feet, yaw: (yaw_degrees / 360.0 * 256.0).round() as i32 as u8 };
        let chunk = block_at(actor.walker.feet).chunk();
        Some(Self { dimension: dimension.clone(), chunk, deck, sketch })
    }
}
