use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::{inside, scene};

/// How the game is hosted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// In the player's own process.
    Integrated,
}

impl Mode {
    /// As the matrix spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Integrated => "integrated",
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
    pub name: String,
    pub play: Box<dyn Fn() -> Result<()>>,
}

impl Scenario {
    pub fn new(name: impl Into<String>, play: impl Fn() -> Result<()> + 'static) -> Self {
        Self { name: name.into(), play: Box::new(play) }
    }
}

/// Plays each scenario whose name contains `filter`.
pub fn play_matrix(filter: &str) -> impl Iterator<Item = Line> {
    let scenarios = scene::scenarios().into_iter().chain(inside::scenarios());
    scenarios.filter(move |it| it.name.contains(filter)).map(|Scenario { name, play }| {
        let cause = play().err().map(|error| format!("{error:#}"));
        Line {
            scenario: name,
            mode: Mode::Integrated,
            caller: "native",
            passed: cause.is_none(),
            cause,
        }
    })
}
