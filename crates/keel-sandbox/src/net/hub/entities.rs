//! Entities as tracking records.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use keel_model::Uuid;
use keel_tracking::{ClientId, Record, Tracker};
use keel_voxel::{ChunkPos, Key};

use super::peer::Peer;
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
        for (key, entity) in
            running.flat_map(|(key, it)| it.entities().iter().map(move |it| (key, it)))
        {
            let (uuid, position) = (entity.actor.id, entity.feet());
            let entry = Entry::of(sandbox, key, entity, names.get(&uuid).unwrap_or(&""));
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
    fn of(
        sandbox: &Sandbox,
        dimension: &Key,
        Entity { actor, kind, .. }: &Entity,
        name: &str,
    ) -> Self {
        let deck = actor.berth.and_then(|berth| sandbox.server.carrier(berth.carrier).ok());
        let Stance { deck, feet, yaw_degrees } = Stance::of(actor, deck.map(|it| it.pose()));
        let look = match kind {
            Kind::Player => Look::Player(name.into()),
            Kind::Mob { .. } => Look::Mob,
            Kind::Item(stack) => Look::Item(stack.item.clone(), stack.count),
            Kind::Arrow { .. } => Look::Arrow,
            Kind::Snowball => Look::Snowball,
            Kind::Cart { cart, .. } => {
                sandbox.server.cart(*cart).map_or(Look::Mob, |cart| Look::Item(cart.kind, 1))
            }
        };
        let feet = feet.map(|it| (it * Sketch::UNITS).round() as i64).into();
        let sketch = Sketch { look, feet, yaw: (yaw_degrees / 360.0 * 256.0).round() as i32 as u8 };
        let chunk = block_at(actor.walker.feet).chunk();
        Self { dimension: dimension.clone(), chunk, deck, sketch }
    }
}
