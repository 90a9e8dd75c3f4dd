//! `keel store`. Every subcommand opens the store's file for reading only.

mod check;
mod contents;
mod export;
mod list;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use keel_store::{Error, Folder, Store};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the carriers of every dimension
    List(Args),
    /// Verify every page, record and carrier; the exit status is 1 if there is a problem
    Check(Args),
    /// Write a carrier as .nbt or .schem, even one in quarantine
    Export(export::Args),
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder that holds keel.redb
    world: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(command: &Command) -> Result<()> {
    match command {
        Command::List(Args { world, json }) => list::run(&open(world)?, *json),
        Command::Check(Args { world, json }) => check::run(&open(world)?, *json),
        Command::Export(args) => export::run(args),
    }
}

fn open(world: &Path) -> Result<Store> {
    let open = || {
        if world.is_file() {
            bail!("it is a file: give the world's folder");
        }
        match Store::inspect(Arc::new(Folder::read_only(world)?)) {
            Err(locked @ Error::Locked) => bail!("{locked}: stop the game first"),
            opened => Ok(opened?),
        }
    };
    open().with_context(|| format!("cannot open the store in {world:?}"))
}

/// "1 cell", "2 cells".
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text from a save, which must not steer the terminal.
fn printable(text: &str) -> String {
    text.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'")
}
