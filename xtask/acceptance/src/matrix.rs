use anyhow::{Result, ensure};
use clap::ValueEnum;
use keel_server::rayon::prelude::*;
use serde::Serialize;

use crate::{faults, inside, mods, run::Run, samples, scene, surface, trains, workloads};

/// How the game is hosted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// In the player's own process.
    Integrated,
    /// The same, with guests over TCP.
    Lan,
    /// With every player over TCP.
    Dedicated,
}

impl Mode {
    /// In the matrix's order.
    pub const ALL: [Self; 3] = [Self::Integrated, Self::Lan, Self::Dedicated];

    /// As the matrix spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integrated => "integrated",
            Self::Lan => "lan",
            Self::Dedicated => "dedicated",
        }
    }
}

/// What a scenario's mods are built for. One with no mods is native.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// Linked into the game.
    Native,
    /// The same sources, as wasm components.
    Wasm,
}

impl Target {
    /// In the matrix's order.
    pub const ALL: [Self; 2] = [Self::Native, Self::Wasm];

    /// As the matrix spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native",
            Self::Wasm => "wasm",
        }
    }
}

/// Which lines to play. The default is all.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Filter {
    /// Only the scenarios whose names contain this
    #[arg(default_value = "")]
    pub scenario: String,
    /// Only this mode
    #[arg(long)]
    pub mode: Option<Mode>,
    /// Only this caller. A wasm line is still compared with a native run
    #[arg(long)]
    pub caller: Option<Target>,
}

/// One cell of the matrix.
#[derive(Debug, Serialize)]
pub struct Line {
    /// What was played.
    pub scenario: String,
    /// On what kind of server.
    pub mode: Mode,
    /// What made the calls.
    pub caller: Target,
    /// Whether all was as the specification says.
    pub passed: bool,
    /// If not, what was not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

type Play = dyn Fn(&Run) -> Result<()> + Sync;

pub(crate) struct Scenario {
    name: String,
    modes: &'static [Mode],
    targets: &'static [Target],
    mods: &'static [&'static str],
    play: Box<Play>,
}

impl Scenario {
    /// One that is played in every mode, with no mod.
    pub fn new(
        name: impl Into<String>,
        play: impl Fn(&Run) -> Result<()> + Sync + 'static,
    ) -> Self {
        let (name, play) = (name.into(), Box::new(play));
        Self { name, modes: &Mode::ALL, targets: &[Target::Native], mods: &[], play }
    }

    /// Gives the server and the clients these [`mods`], on each target. The wasm run must leave the
    /// native run's trace.
    pub fn with(self, mods: &'static [&'static str]) -> Self {
        Self { mods, targets: &Target::ALL, ..self }
    }

    /// For what only a guest can be stopped from doing.
    pub fn wasm_only(self) -> Self {
        Self { targets: &[Target::Wasm], ..self }
    }

    /// For one that calls the server in its own process, and has no client.
    pub fn direct(self) -> Self {
        Self { modes: &[Mode::Integrated], ..self }
    }

    fn trace(&self, mode: Mode, target: Target) -> Result<Vec<String>> {
        let run = Run::new(mode, target, mods::set(self.mods, target)?);
        (self.play)(&run)?;
        run.finish()
    }

    fn lines(&self, mode: Mode, only: Option<Target>) -> Vec<Line> {
        let (mut lines, mut native) = (Vec::new(), None::<Result<Vec<String>>>);
        if only.is_some_and(|only| !self.targets.contains(&only)) {
            return lines;
        }
        for &caller in self.targets {
            if (only, caller) == (Some(Target::Native), Target::Wasm) {
                break;
            }
            let trace = self.trace(mode, caller);
            let cause = match (&trace, &native) {
                (Err(error), _) => Some(format!("{error:#}")),
                (_, Some(Err(_))) => Some("there is no native trace to compare".into()),
                (Ok(wasm), Some(Ok(native))) => same(native, wasm).err().map(|it| it.to_string()),
                (Ok(_), None) => None,
            };
            let (scenario, passed) = (self.name.clone(), cause.is_none());
            lines.push(Line { scenario, mode, caller, passed, cause });
            native = Some(trace);
        }
        lines.retain(|line| only.is_none_or(|only| only == line.caller));
        lines
    }
}

fn same(native: &[String], wasm: &[String]) -> Result<()> {
    ensure!(!wasm.is_empty(), "it left no trace");
    let at = native.iter().zip(wasm).take_while(|(native, wasm)| native == wasm).count();
    let (native, wasm) = (native.get(at), wasm.get(at));
    ensure!(native == wasm, "entry {at} of the trace is {wasm:?}, and natively {native:?}");
    Ok(())
}

fn scenarios() -> impl Iterator<Item = Scenario> {
    let groups = [
        scene::scenarios(),
        inside::scenarios(),
        surface::scenarios(),
        faults::scenarios(),
        samples::scenarios(),
        trains::scenarios(),
        workloads::scenarios(),
    ];
    groups.into_iter().flatten()
}

/// Plays the lines that pass the filter, on all cores, and gives them in the matrix's order.
pub fn play_matrix(filter: &Filter) -> Vec<Line> {
    let scenarios = Vec::from_iter(scenarios().filter(|it| it.name.contains(&filter.scenario)));
    let plays = scenarios.iter().flat_map(|it| it.modes.iter().map(move |&mode| (it, mode)));
    let plays = plays.filter(|&(_, mode)| filter.mode.is_none_or(|only| only == mode));
    let plays = Vec::from_iter(plays).into_par_iter().with_max_len(1);
    plays.flat_map_iter(|(scenario, mode)| scenario.lines(mode, filter.caller)).collect()
}
