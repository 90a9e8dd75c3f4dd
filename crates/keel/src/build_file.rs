//! Loads a build for any subcommand, and words what the user should know about it.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result};
use keel_builds::{BlockTable, Bound, Build, Report};

pub(crate) struct BuildFile {
    pub build: Build,
    pub report: Report,
    /// Vanilla's states, and the build's own.
    pub table: BlockTable,
}

impl BuildFile {
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            // One byte over the limit is enough for the reader to refuse an endless file.
            let mut bytes = Vec::new();
            File::open(path)?.take(Bound::Bytes.max() as u64 + 1).read_to_end(&mut bytes)?;
            Self::parse(&bytes)
        };
        read().with_context(|| format!("cannot read {path:?}"))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut table = BlockTable::vanilla();
        let (build, report) = Build::read(bytes, &mut table)?;
        Ok(Self { build, report, table })
    }

    /// Lines that list unknown blocks and whatever the build lacks of the file. Empty if none.
    pub fn notes(&self) -> String {
        let Report { unknown_blocks, ignored_properties, omissions, .. } = &self.report;
        let unknown = unknown_blocks.iter().map(|(name, cells)| format!("{name}: {cells}"));
        let left_out = omissions.iter().map(|(what, count)| format!("{what}: {count}"));
        [
            section("Unknown blocks, kept and counted as cubes", unknown),
            section("Properties ignored", ignored_properties.iter().cloned()),
            section("Left out", left_out),
        ]
        .concat()
    }
}

fn section(heading: &str, items: impl Iterator<Item = String>) -> String {
    let lines: String = items.map(|item| format!("  {}\n", item.escape_debug())).collect();
    if lines.is_empty() { lines } else { format!("{heading}:\n{lines}") }
}
