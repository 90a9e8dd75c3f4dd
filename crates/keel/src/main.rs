//! The `keel` command.

mod build_file;
mod convert;
mod inspect;
mod mods;
mod output;
mod play;
mod probe;
mod render;
mod sail;
mod serve;
mod store;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use clap::Parser;

/// Moving block structures for Minecraft-like games
#[derive(Parser)]
#[command(name = "keel", version)]
enum Command {
    /// Assemble a build, steer it through a canyon across a restart, land it, and show the cost
    Sail(sail::Args),
    /// Host a saved world for players who join over TCP
    Serve(serve::Args),
    /// Open a window, in which to build a ship, walk its deck and sail it
    Play(play::Args),
    /// Draw a build as a PNG, with no window
    Render(render::Args),
    /// Show what a structure file holds
    Inspect(inspect::Args),
    /// Write a structure file as .nbt or .schem
    Convert(convert::Args),
    /// List, verify and export the carriers of a saved world
    #[command(subcommand)]
    Store(store::Command),
    /// Answer geometry questions, as JSON Lines on standard input and output
    #[command(subcommand)]
    Probe(probe::Probe),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Sail(args) => sail::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Store(command) => store::run(&command),
        Command::Probe(probe) => {
            probe::run(&probe, &mut std::io::stdin().lock(), &mut std::io::stdout().lock())
        }
    };
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            // If standard error is closed too, the status is all that is left to give.
            let _ = writeln!(io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// A reader such as `head` has had enough, which is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}
