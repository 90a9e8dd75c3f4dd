use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::{inside, scene};

/// How the game is hosted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// In the player's own process.
    Integrated,
    /// The same, with guests over TCP.
    Lan,
    /// With every player over TCP.
    Dedicated,
}

impl Mode {
    /// As the matrix spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integrated => "integrated",
            Self::Lan => "lan",
            Self::Dedicated => "dedicated",
        }
    }
}

impl Serialize for Mode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One cell of the matrix.
#[derive(Debug, Serialize)]
pub struct Line {
    /// What was played.
    pub scenario: String,
    /// On what kind of server.
    pub mode: Mode,
    /// What made the calls.
    pub caller: &'static str,
    /// Whether all was as the specification says.
    pub passed: bool,
    /// If not, what was not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

pub(crate) struct Scenario {
    name: String,
    modes: &'static [Mode],
    play: Box<dyn Fn(Mode) -> Result<()>>,
}

impl Scenario {
    /// One that is played in every mode.
    pub fn new(name: impl Into<String>, play: impl Fn(Mode) -> Result<()> + 'static) -> Self {
        let modes = &[Mode::Integrated, Mode::Lan, Mode::Dedicated];
        Self { name: name.into(), modes, play: Box::new(play) }
    }

    /// One that calls the server in its own process, and has no client.
    pub fn direct(name: String, play: impl Fn() -> Result<()> + 'static) -> Self {
        Self { modes: &[Mode::Integrated], ..Self::new(name, move |_| play()) }
    }
}

/// Plays each scenario whose name contains `filter`, in each of its modes.
pub fn play_matrix(filter: &str) -> impl Iterator<Item = Line> {
    let scenarios = scene::scenarios().into_iter().chain(inside::scenarios());
    scenarios.filter(move |it| it.name.contains(filter)).flat_map(
        |Scenario { name, modes, play }| {
            modes.iter().map(move |&mode| {
                let cause = play(mode).err().map(|error| format!("{error:#}"));
                Line {
                    scenario: name.clone(),
                    mode,
                    caller: "native",
                    passed: cause.is_none(),
                    cause,
                }
            })
        },
    )
}
