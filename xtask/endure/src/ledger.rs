//! What a saved world holds.

use std::{collections::BTreeMap, fmt, fs};

use anyhow::{Result, bail, ensure};
use keel_sandbox::overworld;
use keel_server::voxel::BlockPos;

use crate::arena::{Arena, GROUND, SURVEYED};

/// How many there are of each thing. A chest counts the same as an item, a block or a cell.
pub(crate) struct Ledger(BTreeMap<String, u64>);

impl Ledger {
    /// Reads a copy, so that the server is left to recover the world itself.
    pub fn of(arena: &Arena) -> Result<Self> {
        let copy = tempfile::tempdir_in(arena.home)?;
        for file in fs::read_dir(arena.world())? {
            let file = file?;
            fs::copy(file.path(), copy.path().join(file.file_name()))?;
        }
        let mut sandbox = arena.open(copy.path())?;
        let census = sandbox.census()?;
        ensure!(census.quarantined == 0, "{} carriers are in quarantine", census.quarantined);
        if let Some(error) = sandbox.game.lost_entities().next() {
            bail!("entities are lost: {error}");
        }
        let items = census.items.iter().map(|(item, &count)| (item.to_string(), count));
        let mut things = BTreeMap::from_iter(items);
        things.insert("carts".into(), sandbox.server.carts().len() as u64);

        let min = BlockPos::new(-SURVEYED, GROUND, -SURVEYED);
        let blocks =
            sandbox.copy(&overworld(), min, BlockPos::new(SURVEYED, GROUND + 15, SURVEYED))?;
        let mut states = Vec::from_iter(blocks.cells().map(|cell| cell.state));
        let (server, catalog) = (&sandbox.server, sandbox.game.catalog());
        for id in server.carriers() {
            let carrier = server.store().load_carrier(id.uuid, catalog, &|_| true)?;
            states.extend(carrier.cells().map(|cell| cell.state));
        }
        for state in states {
            let name = catalog.table().block_name(state).unwrap_or("unknown blocks");
            *things.entry(name.into()).or_default() += 1;
        }
        Ok(Self(things))
    }

    pub fn check_against(&self, first: &Self) -> Result<()> {
        for name in first.0.keys().chain(self.0.keys()) {
            let [was, is] = [first, self].map(|it| it.0.get(name).copied().unwrap_or(0));
            ensure!(was == is, "the count of {name} went from {was} to {is}");
        }
        Ok(())
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} items and blocks", self.0.values().sum::<u64>())
    }
}
