//! What the server keeps beside a world's own files: its terrain, and the console's operators.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, ensure};
use keel_sandbox::{Flat, Hills, Options, Void};
use serde::{Deserialize, Serialize};

use super::{
    settings::Settings,
    values::{PlayerId, read_toml},
};
use crate::output;

pub(crate) const FILE_NAME: &str = "served.toml";

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Terrain {
    #[default]
    Hills,
    Flat,
    Void,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Register {
    seed: i64,
    terrain: Terrain,
    pub operators: BTreeSet<PlayerId>,
}

impl Register {
    /// Untouched chunks are never saved, so another seed would move the ground under the rest.
    pub fn read(Settings { world, seed, terrain, .. }: &Settings) -> Result<Self> {
        let path = world.join(FILE_NAME);
        if !path.try_exists()? {
            let is_new = !world.join(keel_store::FILE_NAME).try_exists()?;
            ensure!(
                is_new,
                "it has no {FILE_NAME}, so its terrain is not known: it is not a server's"
            );
            let (seed, terrain) = (seed.unwrap_or_default(), terrain.unwrap_or_default());
            let new = Self { seed, terrain, operators: BTreeSet::new() };
            // Before the world, so that no crash leaves a world without it.
            return new.write(world).map(|()| new);
        }
        let saved: Self = read_toml(&path)?;
        ensure!(
            seed.is_none_or(|it| it == saved.seed) && terrain.is_none_or(|it| it == saved.terrain),
            "it was made with seed {} and terrain {}: leave those settings out, or use a new folder",
            saved.seed,
            toml::Value::try_from(saved.terrain)?
        );
        Ok(saved)
    }

    pub fn write(&self, world: &Path) -> Result<()> {
        output::replace(&world.join(FILE_NAME), toml::to_string(self)?.as_bytes())
            .with_context(|| format!("cannot write {FILE_NAME}"))
    }

    pub fn options(&self) -> Options {
        let seed = self.seed.cast_unsigned();
        let options = match self.terrain {
            Terrain::Hills => Options::with_terrain(Hills { seed }),
            Terrain::Flat => Options::with_terrain(Flat { surface: 64 }),
            Terrain::Void => Options::with_terrain(Void),
        };
        Options { seed, ..options }
    }
}
