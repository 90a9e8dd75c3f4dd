use std::collections::BTreeMap;

use keel_adapters::Stack;
use keel_builds::BlockEntity;
use keel_model::Carrier;
use keel_server::Content;
use keel_store::{Holder, Quarantine};
use keel_voxel::Key;

use crate::{Error, Kind, Player, Sandbox, world::Chunk};

/// Every item of a world, in memory or not: in its blocks, its carriers, its carts and its
/// players, and on the ground. Blocks and carts themselves are not items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// How many there are of each item.
    pub items: BTreeMap<Key, u64>,
    /// Items in stacks that are not understood.
    pub unread: i64,
    /// How many of the `items` lie on the ground.
    pub dropped: u64,
    /// Carriers that cannot be loaded, whose items are not counted.
    pub quarantined: usize,
}

impl Census {
    /// All the items, counted as [`Report::item_total`](keel_builds::Report::item_total) is.
    pub fn total(&self) -> i64 {
        self.items.values().sum::<u64>() as i64 + self.unread
    }

    fn add(&mut self, item: Key, count: u32) {
        *self.items.entry(item).or_default() += u64::from(count);
    }

    fn add_stacks<'a>(&mut self, stacks: impl IntoIterator<Item = &'a Stack>) {
        stacks.into_iter().for_each(|stack| self.add(stack.item.clone(), stack.count));
    }

    fn add_payload(&mut self, payload: &[u8]) {
        let Ok(entity) = BlockEntity::parse(payload) else { return };
        self.unread += entity.item_total();
        for item in entity.items().unwrap_or_default() {
            if let Ok(key) = Key::new(&item.id) {
                self.add(key, item.count);
                self.unread -= i64::from(item.count);
            }
        }
    }

    fn add_chunk(&mut self, chunk: &Chunk) {
        let payloads = chunk.data.values().filter_map(|data| data.payload.as_deref());
        payloads.for_each(|payload| self.add_payload(payload));
        chunk.drops.iter().for_each(|dropped| self.add_dropped(&dropped.stack));
    }

    fn add_dropped(&mut self, stack: &Stack) {
        self.add_stacks([stack]);
        self.dropped += u64::from(stack.count);
    }

    fn add_player(&mut self, player: &Player) {
        self.add_stacks(player.slots.iter().flatten());
    }

    fn add_carrier(&mut self, carrier: &Carrier) {
        carrier.cells().filter_map(|cell| cell.payload).for_each(|it| self.add_payload(it));
    }
}

impl Sandbox {
    /// Counts every item. What is not in memory is read, one holder at a time, and not kept.
    pub fn census(&mut self) -> Result<Census, Error> {
        let (mut census, mut on_disk) = (Census::default(), self.saved_holders()?);
        for (key, dimension) in &self.game.dimensions {
            for entity in dimension.entities() {
                if let Kind::Item(stack) = &entity.kind {
                    census.add_dropped(stack);
                }
            }
            for pos in dimension.loaded_chunks() {
                on_disk.remove(&Holder::Chunk { dimension: key.clone(), pos });
                dimension.chunk(pos).into_iter().for_each(|chunk| census.add_chunk(chunk));
            }
        }
        for (&uuid, session) in &self.game.sessions {
            on_disk.remove(&Holder::Player(uuid));
            census.add_player(&session.player);
        }
        for holder in on_disk.into_iter().filter(|it| !matches!(it, Holder::Entities { .. })) {
            match &holder {
                Holder::Chunk { dimension, pos }
                    if self.game.dimensions.contains_key(dimension) =>
                {
                    self.read_chunk(dimension, *pos)?.inspect(|chunk| census.add_chunk(chunk));
                }
                Holder::Player(uuid) => {
                    _ = self.read_player(*uuid)?.inspect(|(it, _)| census.add_player(it))
                }
                _ => {}
            }
            self.server.store_mut().forget(&holder);
        }

        for cart in self.server.carts() {
            census.add_stacks(self.server.cart_items(cart)?.iter().flatten());
        }

        let store = self.server.store();
        let is_set_aside =
            |uuid| self.server.id(uuid).is_none() && self.server.status(uuid).is_some();
        census.quarantined = store.carriers().filter(|it| is_set_aside(it.uuid())).count();
        for id in self.server.carriers() {
            if let Ok(carrier) = self.server.carrier(id) {
                census.add_carrier(carrier);
                continue;
            }
            let knows = |key: &Key| self.game.catalog.adapters().knows_attachment(key);
            match store.load_carrier(id.uuid, self.game.catalog(), &knows) {
                Ok(carrier) => census.add_carrier(&carrier),
                Err(Quarantine::Unavailable(error)) => return Err(error.into()),
                Err(_) => census.quarantined += 1,
            }
        }
        Ok(census)
    }
}
