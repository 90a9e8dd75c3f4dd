//! The commands that an operator types.

use std::{
    io::{self, BufRead, Read},
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    thread,
};

use clap::{CommandFactory, FromArgMatches, Parser, builder::RangedI64ValueParser, value_parser};
use keel_voxel::{BlockPos, WORLD_BORDER};

pub(super) const MOST_WAITING: usize = 64;
const MOST_LINE_BYTES: usize = 4096;

/// A command, or what to say instead: the help, or why the line is none.
pub(super) type Order = Result<Command, String>;

#[derive(Parser)]
#[command(multicall = true, about = None, help_template = "{subcommands}")]
#[command(subcommand_value_name = "COMMAND")]
pub(super) enum Command {
    /// Show the tick time, and how much is in the world
    Status,
    /// List who is connected
    Players,
    /// List the carriers and what they have cost, the dearest first
    Carriers,
    /// Make the whole world durable now
    Save,
    /// Let a player do anything, from now on
    Op {
        /// A UUID, or the name of someone who is connected
        player: String,
    },
    /// Make an operator a guest again
    Deop {
        /// A UUID, or the name of someone who is connected
        player: String,
    },
    /// End a player's connection
    Kick {
        /// A UUID or a name
        player: String,
        /// What the player is told
        reason: Vec<String>,
    },
    /// Put a structure file in the world, and optionally assemble it
    Put(Put),
    /// Show a block of the world and its attachments, or set it
    Block {
        #[command(flatten)]
        at: Spot,
        /// What to put there, such as `oak_log[axis=x]`, `air` or a mod's block
        state: Option<String>,
    },
    /// Make a carrier of the blocks between two corners
    #[command(allow_negative_numbers = true)]
    Assemble {
        /// Both are included
        #[arg(required = true, num_args = 6, value_names = ["X1", "Y1", "Z1", "X2", "Y2", "Z2"])]
        #[arg(value_parser = coordinate(), action = clap::ArgAction::Set)]
        corners: Vec<i32>,
    },
    /// Keep the blocks and carriers around a place running, as a player there would
    Watch(Spot),
    /// End every watch
    Unwatch,
    /// Put a mob in the world
    Spawn {
        /// What to spawn
        #[arg(value_parser = ["mob"])]
        _kind: String,
        #[command(flatten)]
        at: Spot,
    },
    /// List the mods: their callbacks, their fuel, and what is disabled
    Mods,
    /// List what mods keep on a carrier and its cells
    Attachments {
        /// Its number or UUID
        carrier: String,
    },
    /// Keep a carrier moving, in blocks a tick along its own axes
    Steer(Steer),
    /// Stop a carrier that the console steers
    Park {
        /// Its number or UUID
        carrier: String,
        /// Bring it onto the grid, and turn it back into blocks
        #[arg(long)]
        land: bool,
    },
    /// Save and stop the server
    Stop,
    /// A mod's command, named `mod:name`, and its words
    #[command(skip)]
    OfMod(String, Vec<String>),
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Spot {
    #[arg(value_parser = coordinate())]
    x: i32,
    #[arg(value_parser = coordinate())]
    y: i32,
    #[arg(value_parser = coordinate())]
    z: i32,
}

impl Spot {
    pub fn block(&self) -> BlockPos {
        BlockPos::new(self.x, self.y, self.z)
    }
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Put {
    /// A structure file
    pub file: PathBuf,
    /// Where its lowest corner goes
    #[arg(required = true, num_args = 3, value_names = ["X", "Y", "Z"], value_parser = coordinate())]
    #[arg(action = clap::ArgAction::Set)]
    pub corner: Vec<i32>,
    /// Make a carrier of it
    #[arg(long)]
    pub assemble: bool,
    /// Overwrite the blocks that are in its way
    #[arg(long)]
    pub replace: bool,
}

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Steer {
    /// Its number or UUID
    pub carrier: String,
    /// Its velocity
    #[arg(required = true, num_args = 3, value_names = ["X", "Y", "Z"])]
    #[arg(action = clap::ArgAction::Set)]
    pub velocity: Vec<f64>,
    /// Degrees a tick, to the left
    #[arg(long, default_value_t = 0.0, value_name = "DEGREES")]
    pub turn: f64,
}

fn coordinate() -> RangedI64ValueParser<i32> {
    value_parser!(i32).range(i64::from(-WORLD_BORDER)..i64::from(WORLD_BORDER))
}

/// Reads standard input until it ends, which leaves the server running.
pub(super) fn listen(mod_commands: Vec<String>) -> io::Result<Receiver<Order>> {
    // Clap keeps names for ever.
    let mod_commands = Vec::from_iter(mod_commands.into_iter().map(|name| &*name.leak()));
    let (orders, waiting) = mpsc::sync_channel(MOST_WAITING);
    thread::Builder::new().name("console".into()).spawn(move || {
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        while let Ok(1..) = (&mut input).take(MOST_LINE_BYTES as u64).read_until(b'\n', &mut line) {
            if line.len() == MOST_LINE_BYTES && !line.ends_with(b"\n") {
                _ = orders.send(Err(format!("error: a line has at most {MOST_LINE_BYTES} bytes")));
                _ = input.skip_until(b'\n');
            } else if let Some(order) = parse(&line, &mod_commands) {
                _ = orders.send(order);
            }
            line.clear();
        }
    })?;
    Ok(waiting)
}

pub(super) fn parse(line: &[u8], mod_commands: &[&'static str]) -> Option<Order> {
    let Ok(line) = str::from_utf8(line) else {
        return Some(Err("error: that is not UTF-8".into()));
    };
    let Some(words) = shlex::split(line.trim()) else {
        return Some(Err("error: a quotation mark is not closed".into()));
    };
    let (name, rest) = words.split_first()?;
    if mod_commands.iter().any(|it| it == name) {
        return Some(Ok(Command::OfMod(name.clone(), rest.to_vec())));
    }
    // A mod reads its own words, so these are only for `help` and for suggestions.
    let listed = mod_commands.iter().map(|&it| clap::Command::new(it).about("A mod's command"));
    let matches = Command::command().subcommands(listed).try_get_matches_from(words);
    Some(matches.and_then(|it| Command::from_arg_matches(&it)).map_err(|it| it.to_string()))
}
