use std::collections::BTreeSet;

use keel_builds::BlockTable;
use keel_mod_host::ModSet;
use keel_model::{Uuid, Vec3};

use keel_tracking::{ClientConfig, Config};
use keel_voxel::Key;

use super::Secret;
use crate::overworld;

/// What an operator may set of a [`Hub`](super::Hub). The defaults suit a public server.
#[derive(Clone, Debug)]
pub struct HubOptions {
    /// Where new players start. The default is the overworld.
    pub spawn_dimension: Key,
    /// The default is on top of the highest block at X and Z 0.
    pub spawn: Option<Vec3>,
    /// The players who may do anything, by [`Secret::player`].
    pub operators: BTreeSet<Uuid>,
    /// The host's player. Only a [`Trust::Host`](super::Trust::Host) connection may join as it, so
    /// its secret need not be one.
    pub host: Option<Uuid>,
    /// If set, no other guest may join.
    pub invited: Option<BTreeSet<Uuid>>,
    /// Whether guests may assemble carriers, which they then own. No by default.
    pub guests_assemble: bool,
    /// Whether guests may mine and place the world's unprotected blocks. Yes by default.
    pub guests_build: bool,
    /// Whether guests may have items for the asking, as operators may. No by default.
    pub free_items: bool,
    /// Once so many play, only operators may join. 256 by default.
    pub max_players: usize,
    /// The most connections, joined or not. A further one is closed without a word. 320 by default.
    pub max_connections: usize,
    /// The most from one address other than loopback. 8 by default.
    pub connections_per_address: usize,
    /// How long a connection may take to join. 100 ticks by default.
    pub handshake_ticks: u64,
    /// How long a guest may acknowledge nothing. 600 ticks by default.
    pub timeout_ticks: u64,
    /// What a client may send in a tick, on average over 64. Each message counts 64 bytes more.
    /// 4 KiB by default.
    pub incoming_bytes_per_tick: usize,
    /// How far clients see carriers and entities, from 32 to 8,192. 256 blocks by default.
    pub range_blocks: f64,
    /// Message sizes and budgets. Its limits are replaced by the sandbox's.
    pub tracking: Config,
}

/// The settings of a [`Client`](super::Client).
#[derive(Clone)]
pub struct ClientOptions {
    /// What others see the player as: 1 to 32 bytes, with no control characters. It grants nothing.
    pub name: String,
    /// Who the player is.
    pub secret: Secret,
    /// [`BlockTable::vanilla`]. Cloning a table is far cheaper than loading one.
    pub table: BlockTable,
    /// The mods whose client callbacks it runs. It predicts the inside shapes of those that the
    /// server has too, and leaves all others to the server.
    pub mods: ModSet,
    /// The most memory for terrain. A server that sends more is dropped. 1 GiB by default.
    pub terrain_bytes: usize,
    /// How long the server may be silent. 600 ticks by default.
    pub timeout_ticks: u64,
    /// Message sizes, features and the memory for carriers.
    pub tracking: ClientConfig,
}

impl Default for HubOptions {
    fn default() -> Self {
        Self {
            spawn_dimension: overworld(),
            spawn: None,
            operators: BTreeSet::new(),
            host: None,
            invited: None,
            guests_assemble: false,
            guests_build: true,
            free_items: false,
            max_players: 256,
            max_connections: 320,
            connections_per_address: 8,
            handshake_ticks: 100,
            timeout_ticks: 600,
            incoming_bytes_per_tick: 4 << 10,
            range_blocks: 256.0,

            tracking: Config::default(),
        }
    }
}

impl ClientOptions {
    /// The defaults, for this player.
    pub fn new(name: &str, secret: Secret) -> Self {
        Self::with_table(name, secret, BlockTable::vanilla())
    }

    /// The same, with a table that has been loaded already.
    pub fn with_table(name: &str, secret: Secret, table: BlockTable) -> Self {
        let (terrain_bytes, tracking) = (1 << 30, ClientConfig::default());
        Self {
            name: name.into(),
            secret,
            table,
            mods: ModSet::default(),
            terrain_bytes,
            timeout_ticks: 600,
            tracking,
        }
    }
}
