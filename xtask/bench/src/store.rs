//! Commits beside bare redb, assembly beside the sandbox alone, and how costs grow.

mod assembly;
mod commit;
mod growth;
mod yard;

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use keel_store::{Folder, Options, Store, Writer};
use tempfile::TempDir;

use super::{Subject, report::Report};

const SUITE: &str = "store";

pub(super) fn run(subject: &Subject, report: &mut Report) -> Result<()> {
    commit::run(subject, report)?;
    assembly::run(subject, report)?;
    growth::run(subject, report)
}

/// In the workspace, as the system's temporary folder is often in memory, where a sync is free.
fn new_folder() -> Result<TempDir> {
    let target = crate::workspace_root().join("target");
    std::fs::create_dir_all(&target)?;
    Ok(TempDir::with_prefix_in("bench-store-", target)?)
}

fn open(folder: &Path) -> Result<Store> {
    let options = Options { writer: Writer::Caller, ..Options::default() };
    Ok(Store::open(Arc::new(Folder::existing(folder)?), options)?)
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}
