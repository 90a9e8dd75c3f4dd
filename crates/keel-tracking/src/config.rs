use std::{collections::BTreeSet, ops::RangeInclusive};

use keel_model::Limits;
use keel_voxel::Key;

use crate::Error;

pub(crate) const MAX_FEATURES: usize = 100;
pub(crate) const MAX_BYTES_PER_TICK: usize = 1 << 20;
pub(crate) const MAX_WINDOW: usize = 4 << 20;
/// What a client may have sent and not yet had acknowledged.
pub(crate) const CLIENT_WINDOW: usize = 128 << 10;
/// The most in one post to a client, or in one record.
pub(crate) const MAX_POST_TO_CLIENT: usize = 1 << 20;
pub(crate) const MAX_POST_TO_SERVER: usize = 32 << 10;

/// The largest message in each direction, framing included: each from 128 bytes to 1 MiB. A
/// connection uses the smaller of what its two ends set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageSizes {
    /// 64 KiB by default.
    pub to_client: usize,
    /// 32,767 bytes by default.
    pub to_server: usize,
}

/// The settings of a [`Tracker`](crate::Tracker).
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The game's limits. A client that accepts less cannot join.
    pub limits: Limits,
    /// What the game can use if a client has it too. With the required ones, at most 100.
    pub features: BTreeSet<Key>,
    /// What a client must have to join.
    pub required_features: BTreeSet<Key>,
    /// The largest messages.
    pub message_sizes: MessageSizes,
    /// The most that one client is sent in a tick, from 256 bytes to 1 MiB. 32 KiB by default.
    pub bytes_per_tick: usize,
    /// The most that a client may leave unacknowledged before it is sent no more, from 1 KiB to
    /// 4 MiB. 512 KiB by default.
    pub window_bytes: usize,
    /// Once this much waits for a client, posts to it are refused. 1 MiB by default.
    pub queue_bytes: usize,
    /// The cell edits that a carrier keeps for clients that are behind. 256 KiB by default.
    pub log_bytes: usize,
    /// How far beyond a viewpoint's range a carrier stays tracked. 32 blocks by default.
    pub margin_blocks: f64,
    /// How long a pose stays in the history once it is replaced. 20 ticks by default.
    pub history_ticks: u64,
    /// The least time between two grants of fresh snapshots to a client. 20 ticks by default.
    pub refresh_ticks: u64,
    /// No further snapshot is encoded in a tick that has encoded this many bytes of them, before
    /// compression. At least 1, and 128 KiB by default.
    pub snapshot_bytes_per_tick: usize,
}

/// The settings of a [`Client`](crate::Client).
#[derive(Clone, Debug, PartialEq)]
pub struct ClientConfig {
    /// The largest carrier that it accepts. The hard caps by default.
    pub limits: Limits,
    /// What the game can do, such as the rules of a custom shape. At most 100.
    pub features: BTreeSet<Key>,
    /// The largest messages.
    pub message_sizes: MessageSizes,
    /// The most memory for all replicas, records and arriving snapshots. 1 GiB by default.
    pub memory_bytes: usize,
    /// The least time between two requests for fresh snapshots. 20 ticks by default.
    pub refresh_ticks: u64,
}

impl MessageSizes {
    pub(crate) const RANGE: RangeInclusive<usize> = 128..=1 << 20;

    pub(crate) fn is_valid(self) -> bool {
        Self::RANGE.contains(&self.to_client) && Self::RANGE.contains(&self.to_server)
    }

    pub(crate) fn min(self, other: Self) -> Self {
        Self {
            to_client: self.to_client.min(other.to_client),
            to_server: self.to_server.min(other.to_server),
        }
    }
}

impl Config {
    pub(crate) fn check(&self) -> Result<(), Error> {
        require(self.limits.check().is_ok(), "limits")?;
        require(self.features.union(&self.required_features).count() <= MAX_FEATURES, "features")?;
        require(self.message_sizes.is_valid(), "message_sizes")?;
        check_budget(self.bytes_per_tick)?;
        require((1 << 10..=MAX_WINDOW).contains(&self.window_bytes), "window_bytes")?;
        require(self.queue_bytes > 0, "queue_bytes")?;
        require((0.0..f64::INFINITY).contains(&self.margin_blocks), "margin_blocks")?;
        require(self.snapshot_bytes_per_tick > 0, "snapshot_bytes_per_tick")
    }
}

impl ClientConfig {
    pub(crate) fn check(&self) -> Result<(), Error> {
        require(self.limits.check().is_ok(), "limits")?;
        require(self.features.len() <= MAX_FEATURES, "features")?;
        require(self.message_sizes.is_valid(), "message_sizes")
    }
}

pub(crate) fn check_budget(bytes_per_tick: usize) -> Result<(), Error> {
    require((256..=MAX_BYTES_PER_TICK).contains(&bytes_per_tick), "bytes_per_tick")
}

pub(crate) fn check_size(found: usize, allowed: usize) -> Result<(), Error> {
    if found <= allowed { Ok(()) } else { Err(Error::TooLarge { found, allowed }) }
}

pub(crate) fn require(is_valid: bool, setting: &'static str) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::BadSetting(setting)) }
}

impl Default for MessageSizes {
    fn default() -> Self {
        Self { to_client: 64 << 10, to_server: 32_767 }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            limits: Limits::DEFAULT,
            features: BTreeSet::new(),
            required_features: BTreeSet::new(),
            message_sizes: MessageSizes::default(),
            bytes_per_tick: 32 << 10,
            window_bytes: 512 << 10,
            queue_bytes: 1 << 20,
            log_bytes: 256 << 10,
            margin_blocks: 32.0,
            history_ticks: 20,
            refresh_ticks: 20,
            snapshot_bytes_per_tick: 128 << 10,
        }
    }
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            limits: Limits::HARD_CAPS,
            features: BTreeSet::new(),
            message_sizes: MessageSizes::default(),
            memory_bytes: 1 << 30,
            refresh_ticks: 20,
        }
    }
}
