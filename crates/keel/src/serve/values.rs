//! Reads TOML files. Values check themselves as they are read, so that an error has their line.

use std::{
    fs::File,
    io::{self, Read},
    net::SocketAddr,
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use keel_model::Uuid;
use keel_voxel::WORLD_BORDER;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::log::plain;

const MOST_BYTES: u64 = 1 << 20;

pub(super) fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || {
        let text = io::read_to_string(File::open(path)?.take(MOST_BYTES + 1))?;
        ensure!(text.len() as u64 <= MOST_BYTES, "it is larger than {MOST_BYTES} bytes");
        toml::from_str(&text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |it| it.start).min(text.len())];
            let index = before.iter().filter(|&&byte| byte == b'\n').count();
            let line = String::from_iter(text.lines().nth(index).unwrap_or("").chars().take(120));
            anyhow!(plain(&format!("line {}, `{}`: {}", index + 1, line.trim(), error.message())))
        })
    };
    read().with_context(|| format!("cannot use {path:?}"))
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "i64")]
pub(super) struct Count<const MIN: usize, const MAX: usize = 1_000_000_000>(pub usize);

impl<const MIN: usize, const MAX: usize> TryFrom<i64> for Count<MIN, MAX> {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        let count = usize::try_from(value).ok().filter(|it| (MIN..=MAX).contains(it));
        count.map(Self).ok_or_else(|| format!("{value} is not from {MIN} to {MAX}"))
    }
}

/// Any number from `MIN` to `MAX`.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "f64")]
pub(super) struct Amount<const MIN: i32, const MAX: i32>(pub f64);

pub(super) type Coordinate = Amount<{ -WORLD_BORDER }, WORLD_BORDER>;

impl<const MIN: i32, const MAX: i32> TryFrom<f64> for Amount<MIN, MAX> {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        let is_within = (f64::from(MIN)..=f64::from(MAX)).contains(&value);
        is_within
            .then_some(Self(value))
            .ok_or_else(|| format!("{value} is not from {MIN} to {MAX}"))
    }
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub(super) struct Address(pub SocketAddr);

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self).or(Err("an address is an IP and a port, such as 127.0.0.1:25600"))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct PlayerId(pub Uuid);

impl TryFrom<String> for PlayerId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let refusal = |_| format!("{text:?} is not a player's UUID, which the log shows at a join");
        text.parse().map(Self).map_err(refusal)
    }
}

impl From<PlayerId> for String {
    fn from(player: PlayerId) -> Self {
        player.0.to_string()
    }
}
