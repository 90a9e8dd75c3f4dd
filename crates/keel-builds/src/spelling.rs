use std::fmt;

use crate::{Bound, Error};

/// A block state as text, known to a table or not. Its display parses back to an equal value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spelling {
    /// With its namespace.
    pub block: String,
    /// In name order.
    properties: Vec<(String, String)>,
}

impl Spelling {
    pub fn new<'a>(
        block: &str,
        properties: impl IntoIterator<Item = (&'a str, impl AsRef<str>)>,
    ) -> Result<Self, Error> {
        let namespace = if block.contains(':') { "" } else { "minecraft:" };
        let mut bytes = namespace.len() + block.len() + "]".len();
        Bound::StateBytes.admit(bytes)?;
        let reserved = |text: &str| text.contains(|c: char| "[]=,".contains(c) || c.is_control());
        if block.is_empty() || reserved(block) {
            return Err(Error::MalformedState(block.into()));
        }
        let mut spelling = Self { block: [namespace, block].concat(), properties: Vec::new() };
        for (name, value) in properties {
            let value = value.as_ref();
            bytes += name.len() + value.len() + ",=".len();
            Bound::StateBytes.admit(bytes)?;
            if reserved(name) || reserved(value) {
                return Err(Error::MalformedState(format!("{block}[{name}={value}]")));
            }
            spelling.set(name, value);
            Bound::Properties.admit(spelling.properties.len())?;
        }
        Ok(spelling)
    }

    /// Parses `block` or `block[name=value,...]`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Bound::StateBytes.admit(text.len())?;
        let malformed = || Error::MalformedState(text.into());
        let (block, list) = match text.split_once('[') {
            Some((block, rest)) => (block, rest.strip_suffix(']').ok_or_else(malformed)?),
            None => (text, ""),
        };
        let pairs: Option<Vec<_>> =
            list.split_terminator(',').map(|pair| pair.split_once('=')).collect();
        Self::new(block, pairs.ok_or_else(malformed)?)
    }

    /// The block's name without its namespace, if that is `minecraft`.
    pub fn vanilla_name(&self) -> Option<&str> {
        self.block.strip_prefix("minecraft:")
    }

    pub fn rename(&mut self, vanilla_name: &str) {
        self.block = format!("minecraft:{vanilla_name}");
    }

    pub fn is_air(&self) -> bool {
        AIRS.contains(&self.block.as_str())
    }

    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.properties.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.find(name).ok().map(|at| self.properties[at].1.as_str())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        match self.find(name) {
            Ok(at) => self.properties[at].1 = value.into(),
            Err(at) => self.properties.insert(at, (name.into(), value.into())),
        }
    }

    pub fn remove(&mut self, name: &str) -> Option<String> {
        self.find(name).ok().map(|at| self.properties.remove(at).1)
    }

    fn find(&self, name: &str) -> Result<usize, usize> {
        self.properties.binary_search_by(|(known, _)| known.as_str().cmp(name))
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.block, property_suffix(self.properties()))
    }
}

/// The blocks that stand for no block.
pub(crate) const AIRS: [&str; 4] =
    ["minecraft:air", "minecraft:cave_air", "minecraft:void_air", "minecraft:structure_void"];

/// `[name=value,...]`, or nothing if there are no properties.
pub(crate) fn property_suffix<'a>(properties: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut suffix = String::new();
    for (name, value) in properties {
        if suffix.is_empty() {
            // Room for nearly any vanilla state, which spares several reallocations.
            suffix.reserve(96);
        }
        suffix.extend([if suffix.is_empty() { "[" } else { "," }, name, "=", value]);
    }
    if !suffix.is_empty() {
        suffix.push(']');
    }
    suffix
}
