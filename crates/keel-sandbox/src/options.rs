use std::{collections::BTreeMap, ops::Range, sync::Arc};

use keel_adapters::Adapters;
use keel_builds::BlockTable;
use keel_mod_host::ModSet;
use keel_server::{Config, rails};

use keel_voxel::Key;

use crate::{Error, Faithful, Generator, Hills, Protocol};

/// How to run a [`Sandbox`](crate::Sandbox). None of it is saved, so give a world the same
/// dimensions each time.
#[derive(Clone)]
pub struct Options {
    /// Keel's limits and quotas.
    pub server: Config,
    /// The default is an [`overworld`] of [`Hills`].
    pub dimensions: BTreeMap<Key, DimensionOptions>,
    /// Whether the store and the sandbox's files are each written by a thread. If not, their writes
    /// advance by one stage in each tick, and equal calls make equal writes.
    pub threads: bool,
    /// What blocks do.
    pub behaviour: Behaviour,
    /// The mods to run. A world keeps their blocks and attachments while they are absent.
    pub mods: ModSet,
    /// Registers adapters of the embedding program's own.
    pub more_adapters: fn(&mut Adapters),
    /// The attachments that those understand.
    pub attachments: Vec<Key>,
    /// The cart types, which start as vanilla's four, and the custom rails. A type's key is that
    /// of its item. A rail's is that of its block, which has a rail's shape if it ends in `_rail`.
    pub rails: rails::Catalog,
    /// Namespaces whose blocks and attachments Keel is told are unknown. Those in chunks stay
    /// where they are, and cannot board.
    pub removed_mods: Vec<String>,
    /// [`BlockTable::vanilla`]. Cloning a table is far cheaper than loading one.
    pub table: BlockTable,
    /// Ticks between saves of the chunks and players that have changed; 0 for never.
    pub autosave_ticks: u64,
    /// A player keeps the chunks within so many of its own ticking, and one more ring loaded.
    pub view_chunks: u8,
    /// The first half of every carrier's UUID. The second never repeats in one world.
    pub seed: u64,
    /// How the sandbox's files are kept in step with the store.
    pub protocol: Arc<dyn Protocol>,
}

/// What blocks do, in the world and aboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behaviour {
    /// Keel's vanilla adapters run. Any other block entity is passive, and may board.
    Vanilla,
    /// The same, but the rest of vanilla's tickers, such as a beacon, refuse assembly as they would
    /// in a game that ticks them.
    Strict,
    /// Nothing ticks, reacts or pops off, and every block may board.
    Passive,
}

/// What a dimension is like.
#[derive(Clone)]
pub struct DimensionOptions {
    /// Its terrain.
    pub generator: Arc<dyn Generator>,
    /// The Y coordinates at which there can be blocks, within ±8,192.
    pub heights: Range<i32>,
}

impl DimensionOptions {
    /// This terrain, from Y -64 to 319.
    pub fn new(generator: impl Generator + 'static) -> Self {
        Self { generator: Arc::new(generator), heights: -64..320 }
    }

    pub(crate) fn check(&self, key: &Key) -> Result<(), Error> {
        let Range { start, end } = self.heights;
        if start >= end || start < -8192 || end > 8192 {
            return Err(Error::BadDimension(key.clone(), "needs heights within ±8,192"));
        }
        if key.as_str().len() > 200 {
            return Err(Error::BadDimension(key.clone(), "has too long a name for its files"));
        }
        Ok(())
    }
}

/// `minecraft:overworld`.
pub fn overworld() -> Key {
    Key::new("minecraft:overworld").expect("the key is well formed")
}

impl Options {
    /// The defaults, with this terrain in the [`overworld`].
    pub fn with_terrain(generator: impl Generator + 'static) -> Self {
        Self::with_table(generator, BlockTable::vanilla())
    }

    pub(crate) fn with_table(generator: impl Generator + 'static, table: BlockTable) -> Self {
        Self {
            server: Config::default(),
            dimensions: BTreeMap::from([(overworld(), DimensionOptions::new(generator))]),
            threads: true,
            behaviour: Behaviour::Vanilla,
            mods: ModSet::default(),
            more_adapters: |_| {},
            attachments: Vec::new(),
            rails: crate::rails::vanilla_carts(),
            removed_mods: Vec::new(),
            table,
            autosave_ticks: 600,
            view_chunks: 4,
            seed: 0,
            protocol: Arc::new(Faithful),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::with_terrain(Hills { seed: 0 })
    }
}
