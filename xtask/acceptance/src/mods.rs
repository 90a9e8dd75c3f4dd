//! The repository's mods, on either target.

use std::{fs, sync::OnceLock};

use anyhow::{Context, Result, anyhow};
use keel_mod_host::{Limits, ModSet, Package, api::Mod};

use crate::Target;

/// Each is built as wasm from the folder that has its name.
const SOURCES: &[Mod] = &[
    airship_mod::MOD,
    busy_mod::MOD,
    counter_mod::MOD,
    depot_mod::MOD,
    greedy_mod::MOD,
    lift_mod::MOD,
    nosy_mod::MOD,
    puppet_mod::MOD,
    rival_mod::MOD,
    sounder_mod::MOD,
    trampoline_mod::MOD,
];

/// A mod with no grant. It is compiled once.
pub(crate) fn load(name: &str, target: Target) -> Result<Package> {
    static LOADED: [[OnceLock<Result<Package>>; 2]; SOURCES.len()] =
        [const { [const { OnceLock::new() }; 2] }; SOURCES.len()];
    let index = SOURCES.iter().position(|it| it.name == name).context("there is no such mod")?;
    let loaded = LOADED[index][target as usize].get_or_init(|| {
        Ok(match target {
            Target::Native => Package::native(SOURCES[index])?,
            Target::Wasm => Package::wasm(&fs::read(keel_guests::wasm(name)?)?, Limits::DEFAULT)?,
        })
    });
    loaded.as_ref().cloned().map_err(|error| anyhow!("{error:#}"))
}

/// Mods with the grants that they ask for.
pub(crate) fn set(names: &[&str], target: Target) -> Result<ModSet> {
    let packages = names.iter().map(|name| Ok(load(name, target)?.granting_terrain()));
    Ok(ModSet::new(packages.collect::<Result<Vec<_>>>()?)?)
}
