//! The configuration file, and the options that it stands for.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use keel_mod_host::Limits as ModLimits;
use keel_model::Limits;
use keel_residency::Quotas;
use keel_sandbox::{
    Options,
    net::{DEFAULT_ADDRESS, HubOptions},
};
use keel_server::Config;
use serde::{Deserialize, Serialize};

use super::{
    Args,
    register::{Register, Terrain},
    values::{Address, Amount, Coordinate, Count, PlayerId, read_toml},
};
use crate::mods::{self, Grant};

const CAPS: Limits = Limits::HARD_CAPS;

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub address: Address,
    pub world: PathBuf,
    pub seed: Option<i64>,
    pub terrain: Option<Terrain>,
    spawn: Option<[Coordinate; 3]>,
    pub operators: BTreeSet<PlayerId>,
    invited: Option<BTreeSet<PlayerId>>,
    autosave_ticks: Count<0>,
    view_chunks: Count<1, 32>,
    guests: Guests,
    network: Network,
    limits: CarrierLimits,
    quotas: ChunkQuotas,
    pub mods: Mods,
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub(super) struct Mods {
    files: Vec<PathBuf>,
    grants: Vec<Grant>,
    fuel_per_call: Count<100_000, MOST_FUEL>,
    fuel_per_tick: Count<100_000, MOST_FUEL>,
    memory_bytes: Count<{ 1 << 20 }, { 1 << 30 }>,
}

/// About a second of a mod's work.
const MOST_FUEL: usize = 4_000_000_000;

impl Default for Mods {
    fn default() -> Self {
        let ModLimits { fuel_per_call, fuel_per_tick, memory_bytes, .. } = ModLimits::DEFAULT;
        Self {
            files: Vec::new(),
            grants: Vec::new(),
            fuel_per_call: Count(fuel_per_call as usize),
            fuel_per_tick: Count(fuel_per_tick as usize),
            memory_bytes: Count(memory_bytes),
        }
    }
}

impl Mods {
    pub fn load(&self) -> Result<mods::Loaded> {
        let limits = ModLimits {
            fuel_per_call: self.fuel_per_call.0 as u64,
            fuel_per_tick: self.fuel_per_tick.0 as u64,
            memory_bytes: self.memory_bytes.0,
            ..ModLimits::DEFAULT
        };
        mods::load(&self.files, &self.grants, limits)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct Guests {
    assemble: bool,
    build: bool,
    free_items: bool,
}

impl Default for Guests {
    fn default() -> Self {
        let HubOptions { guests_assemble, guests_build, free_items, .. } = HubOptions::default();
        Self { assemble: guests_assemble, build: guests_build, free_items }
    }
}

/// A table of numbers, each of which sets the field of the same name and has its default.
macro_rules! table {
    ($table:ident sets $options:ty { $($key:ident: $kind:ident<$min:tt $(, $max:tt)?>,)* }) => {
        #[derive(Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields, expecting = "a table")]
        struct $table { $($key: $kind<$min $(, $max)?>,)* }

        impl Default for $table {
            fn default() -> Self {
                let usual = <$options>::default();
                Self { $($key: $kind(usual.$key as _),)* }
            }
        }

        impl $table {
            fn options(&self) -> $options {
                let mut options = <$options>::default();
                $(options.$key = self.$key.0 as _;)*
                options
            }
        }
    };
}

table!(Network sets HubOptions {
    max_players: Count<0, 65_536>,
    max_connections: Count<1, 65_536>,
    connections_per_address: Count<1, 65_536>,
    handshake_ticks: Count<20>,
    timeout_ticks: Count<20>,
    incoming_bytes_per_tick: Count<1024>,
    range_blocks: Amount<32, 8192>,
});

table!(CarrierLimits sets Limits {
    cells: Count<1, { CAPS.cells }>,
    extent: Count<1, { CAPS.extent }>,
    carrier_bytes: Count<1, { CAPS.carrier_bytes }>,
    cell_bytes: Count<0, { CAPS.cell_bytes }>,
    scheduled_ticks: Count<0, { CAPS.scheduled_ticks }>,
    step_blocks: Amount<0, { CAPS.step_blocks as i32 }>,
    step_degrees: Amount<0, { CAPS.step_degrees as i32 }>,
});

table!(ChunkQuotas sets Quotas {
    chunks_per_carrier: Count<1>,
    chunks: Count<1>,
    arrivals_per_tick: Count<1>,
    departures_per_tick: Count<1>,
    linger_ticks: Count<0>,
    turn_ticks: Count<1>,
});

impl Default for Settings {
    fn default() -> Self {
        Self {
            address: Address(DEFAULT_ADDRESS),
            world: "world".into(),
            seed: None,
            terrain: None,
            spawn: None,
            operators: BTreeSet::new(),
            invited: None,
            autosave_ticks: Count(600),
            view_chunks: Count(4),
            guests: Guests::default(),
            network: Network::default(),
            limits: CarrierLimits::default(),
            quotas: ChunkQuotas::default(),
            mods: Mods::default(),
        }
    }
}

impl Settings {
    /// The flags, over the file, over the defaults.
    pub fn gather(args: &Args) -> Result<Self> {
        let mut settings =
            args.config.as_deref().map(read_toml::<Self>).transpose()?.unwrap_or_default();
        ensure!(!settings.world.as_os_str().is_empty(), "`world` is empty, and must name a folder");
        if let Some(folder) = args.config.as_ref().and_then(|file| file.parent()) {
            settings.world = folder.join(settings.world);
            settings.mods.files.iter_mut().for_each(|file| *file = folder.join(&*file));
        }
        settings.mods.files.extend_from_slice(&args.mods.files);
        settings.mods.grants.extend_from_slice(&args.mods.grants);
        settings.operators.extend(args.operators.iter().copied().map(PlayerId));
        Ok(Self {
            address: args.address.map_or(settings.address, Address),
            world: args.world.clone().unwrap_or(settings.world),
            seed: args.seed.or(settings.seed),
            terrain: args.terrain.or(settings.terrain),
            ..settings
        })
    }

    pub fn print(&self) -> Result<()> {
        Ok(io::stdout().write_all(toml::to_string(self)?.as_bytes())?)
    }

    pub fn sandbox_options(&self, register: &Register) -> Options {
        let (usual, limits) = (Config::default(), self.limits.options());
        let selection_volume = usual.selection_volume.max(limits.cells);
        Options {
            server: Config { limits, quotas: self.quotas.options(), selection_volume, ..usual },
            autosave_ticks: self.autosave_ticks.0 as u64,
            view_chunks: self.view_chunks.0 as u8,
            ..register.options()
        }
    }

    pub fn hub_options(&self) -> HubOptions {
        let uuids = |players: &BTreeSet<PlayerId>| players.iter().map(|it| it.0).collect();
        HubOptions {
            spawn: self.spawn.map(|spawn| spawn.map(|it| it.0).into()),
            operators: uuids(&self.operators),
            invited: self.invited.as_ref().map(uuids),
            guests_assemble: self.guests.assemble,
            guests_build: self.guests.build,
            free_items: self.guests.free_items,
            ..self.network.options()
        }
    }
}
