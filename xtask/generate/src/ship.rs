//! Generates Keel's own ship, a three-master. Its bow points east and its keel lies at Y = 0.

mod fittings;
mod hull;
mod rig;
mod slipway;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use keel_builds::{BlockTable, Build, OutputFormat};

use slipway::Slipway;

pub(crate) fn run() -> Result<()> {
    let (mut table, path) = (BlockTable::vanilla(), fixture());
    let ship = generate(&mut table)?;
    let file = ship.write(OutputFormat::Structure, &table)?;
    fs::write(&path, file).with_context(|| format!("cannot write {path:?}"))?;
    println!("Wrote {} cells to {}", ship.cells().len(), path.display());
    Ok(())
}

fn fixture() -> PathBuf {
    crate::workspace_root().join("crates/keel-builds/data/ship.nbt")
}

fn generate(table: &mut BlockTable) -> Result<Build> {
    let mut slipway = Slipway::default();
    hull::build(&mut slipway);
    fittings::build(&mut slipway);
    rig::build(&mut slipway);
    slipway.launch(table)
}

#[cfg(test)]
mod tests {
    use keel_model::{Identity, Limits, Pose, Uuid};

    use super::*;

    #[test]
    fn the_fixture_is_the_generated_ship() -> Result<()> {
        let mut table = BlockTable::vanilla();
        let (saved, _) = Build::read(&fs::read(fixture())?, &mut table)?;
        assert!(saved.cells().eq(generate(&mut table)?.cells()), "run `cargo xtask ship`");
        Ok(())
    }

    #[test]
    fn the_ship_fits_the_default_limits() -> Result<()> {
        let mut table = BlockTable::vanilla();
        let identity =
            Identity { uuid: Uuid::nil(), generation: 1, dimension: "keel:sea".parse()? };
        let (_, limits) = generate(&mut table)?.to_carrier(identity, Pose::IDENTITY, &table)?;
        assert_eq!(limits, Limits::DEFAULT);
        Ok(())
    }
}
