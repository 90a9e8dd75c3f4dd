//! The stack of packs, the names of its files, and what went wrong with them.

use std::{collections::BTreeSet, fmt};

use keel_voxel::Key;
use serde::de::DeserializeOwned;

use crate::Pack;

/// A resource that is missing or broken.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct Problem {
    /// Its path, after the name of its pack if one has it.
    pub file: String,
    /// What is wrong.
    pub cause: String,
}

const ABSENT: &str = "no pack has this file";
const MAX_PROBLEMS: usize = 1024;
const MAX_MESSAGE_CHARS: usize = 400;

impl Problem {
    pub(crate) fn new(file: &str, cause: impl fmt::Display) -> Self {
        // A message may quote a file, and is likely to reach a terminal.
        let printable = |text: &str| {
            let chars = text.chars().take(MAX_MESSAGE_CHARS);
            chars.map(|char| if char.is_control() { '\u{fffd}' } else { char }).collect()
        };
        Self { file: printable(file), cause: printable(&cause.to_string()) }
    }

    pub(crate) fn absent(path: &str) -> Self {
        Self::new(path, ABSENT)
    }

    pub(crate) fn is_absence(&self) -> bool {
        self.cause == ABSENT
    }
}

/// A file's contents, and how messages name it.
pub(crate) struct Found<T = Vec<u8>> {
    pub file: String,
    pub contents: T,
}

impl Found {
    pub fn parse<T: DeserializeOwned>(self) -> Result<Found<T>, Problem> {
        let json = self.contents.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.contents);
        let contents = serde_json::from_slice(json).map_err(|it| Problem::new(&self.file, it))?;
        Ok(Found { file: self.file, contents })
    }
}

#[derive(Default)]
pub(crate) struct Resources {
    /// The first takes precedence.
    pub packs: Vec<Pack>,
    seen: BTreeSet<Problem>,
    pub unreported: Vec<Problem>,
}

impl Resources {
    pub fn read_from(&mut self, pack: usize, path: &str) -> Option<Result<Found, Problem>> {
        let pack = &mut self.packs[pack];
        let contents = pack.read(path)?;
        let file = format!("{}/{path}", pack.name());
        Some(match contents {
            Ok(contents) => Ok(Found { file, contents }),
            Err(error) => Err(Problem::new(&file, error)),
        })
    }

    /// The file from the first pack that has it, and that pack's place in the stack.
    pub fn read(&mut self, path: &str) -> Result<Option<(usize, Found)>, Problem> {
        (0..self.packs.len())
            .find_map(|pack| Some(self.read_from(pack, path)?.map(|found| (pack, found))))
            .transpose()
    }

    pub fn report(&mut self, problem: Problem) {
        if self.seen.len() < MAX_PROBLEMS && self.seen.insert(problem.clone()) {
            self.unreported.push(problem);
        }
    }
}

/// The path of the resource `name`, whose namespace is optional. It cannot leave its pack.
pub(crate) fn path(name: &str, folder: &str, extension: &str) -> Result<String, String> {
    let (namespace, path) = name.split_once(':').unwrap_or(("minecraft", name));
    Key::check(&format!("{namespace}:{path}")).map_err(|error| error.to_string())?;
    if path.split('/').chain([namespace]).any(|part| matches!(part, "" | "." | "..")) {
        return Err(format!("{name:?} is not a path inside a pack"));
    }
    Ok(format!("assets/{namespace}/{folder}/{path}.{extension}"))
}
