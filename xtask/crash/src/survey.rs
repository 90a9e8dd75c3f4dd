//! Reads who holds what.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Result, ensure};
use keel_adapters::Stack;
use keel_model::{Carrier, Cell};
use keel_sandbox::Sandbox;
use keel_store::{Disk, Holder};
use keel_voxel::{BlockPos, ChunkPos, Key};

use crate::{
    action::page,
    arena::{self, AREA, DIMENSIONS, LAYERS, LOGBOOKS, PLAYERS, key},
    rails,
};

/// One version of a holder. Drops are not part of it: they are only counted.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Contents {
    Blocks(Vec<(BlockPos, Cell)>),
    Slots(Vec<Option<Stack>>),
    Carrier(Box<Carrier>),
    /// A carrier or cart before it is made, or after it has ended.
    Nothing,
}

pub(crate) type Holders = BTreeMap<Holder, Contents>;

/// All of a world, as a restart finds it.
#[derive(Clone, Default)]
pub(crate) struct Survey {
    pub holders: Holders,
    /// How many there are of each item. A block or cart counts as the item that it drops.
    pub tally: BTreeMap<Key, u64>,
    /// The number in each logbook.
    pub pages: Vec<u64>,
}

impl Survey {
    /// Recovers the world with the sandbox's `options`, and reads it without running a tick.
    pub fn take(disk: Arc<dyn Disk>, options: keel_sandbox::Options) -> Result<Self> {
        let mut sandbox = Sandbox::open(disk, options)?;
        let saved_track = rails::graph(&sandbox);
        arena::enter(&mut sandbox)?;
        sandbox.server.follow_blocks(&mut sandbox.game);
        ensure!(rails::graph(&sandbox) == saved_track, "the track was not that of the chunks");
        let (mut holders, census) = (in_memory(&sandbox), sandbox.census()?);
        ensure!(census.quarantined == 0, "{} carriers are in quarantine", census.quarantined);
        let catalog = sandbox.game.catalog();
        for id in sandbox.server.carriers() {
            let carrier = sandbox.server.store().load_carrier(id.uuid, catalog, &|_| true)?;
            holders.insert(Holder::Carrier(id.uuid), Contents::Carrier(carrier.into()));
        }

        let mut tally = census.items;
        for contents in holders.values() {
            let states: Vec<_> = match contents {
                Contents::Blocks(blocks) => blocks.iter().map(|(_, cell)| cell.state).collect(),
                Contents::Carrier(carrier) => carrier.cells().map(|cell| cell.state).collect(),
                Contents::Slots(_) | Contents::Nothing => continue,
            };
            for item in states.into_iter().filter_map(|state| catalog.item(state)) {
                *tally.entry(item).or_default() += 1;
            }
        }
        for cart in sandbox.server.carts() {
            *tally.entry(sandbox.server.cart(cart)?.kind).or_default() += 1;
        }
        let pages = pages(&sandbox, |holder| holders.get(holder));
        Ok(Self { holders, tally, pages })
    }
}

/// The holders that can be read without loading anything.
pub(crate) fn in_memory(sandbox: &Sandbox) -> Holders {
    let mut holders = Holders::new();
    for dimension in DIMENSIONS.map(key) {
        for pos in AREA.chunks() {
            let holder = Holder::Chunk { dimension: dimension.clone(), pos };
            holders.extend(blocks(sandbox, &dimension, pos).map(|blocks| (holder, blocks)));
        }
    }
    for uuid in PLAYERS {
        let slots = sandbox.game.player(uuid).map(|player| Contents::Slots(player.slots.clone()));
        holders.extend(slots.map(|slots| (Holder::Player(uuid), slots)));
    }
    for id in sandbox.server.carriers() {
        let carrier = sandbox.server.carrier(id).map(|it| Contents::Carrier(it.clone().into()));
        holders.extend(carrier.map(|carrier| (Holder::Carrier(id.uuid), carrier)));
    }
    for cart in sandbox.server.carts() {
        let slots = sandbox.server.cart_items(cart).map(Contents::Slots);
        holders.extend(slots.map(|slots| (Holder::Entity(cart), slots)));
    }
    holders
}

fn blocks(sandbox: &Sandbox, dimension: &Key, chunk: ChunkPos) -> Option<Contents> {
    let mut blocks = Vec::new();
    for (y, column) in LAYERS.flat_map(|y| (0..256).map(move |column| (y, column))) {
        let pos = BlockPos::new(chunk.x * 16 + column / 16, y, chunk.z * 16 + column % 16);
        blocks.extend(sandbox.game.block(dimension, pos).ok()?.map(|cell| (pos, cell)));
    }
    Some(Contents::Blocks(blocks))
}

/// The number in each logbook, in the version of its chunk that `version` picks.
pub(crate) fn pages<'a>(
    sandbox: &Sandbox,
    version: impl Fn(&Holder) -> Option<&'a Contents>,
) -> Vec<u64> {
    let read = |site: arena::Site| {
        let Contents::Blocks(blocks) = version(&site.holder())? else { return None };
        let (_, logbook) = blocks.iter().find(|(pos, _)| *pos == site.pos)?;
        Some(page(sandbox.game.catalog(), logbook))
    };
    LOGBOOKS.into_iter().map(|site| read(site).unwrap_or(0)).collect()
}
