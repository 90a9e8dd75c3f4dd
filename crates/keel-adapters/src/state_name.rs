use keel_voxel::Direction;

use crate::Signal;

/// A canonical state name, such as `minecraft:hopper[enabled=true,facing=down]`, read in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateName<'a> {
    block: &'a str,
    properties: &'a str,
}

impl<'a> StateName<'a> {
    /// Splits a name into its block and its properties.
    pub fn new(name: &'a str) -> Self {
        let (block, properties) = name.split_once('[').unwrap_or((name, ""));
        Self { block, properties: properties.strip_suffix(']').unwrap_or(properties) }
    }

    /// The name without properties: `minecraft:hopper`.
    pub fn block(self) -> &'a str {
        self.block
    }

    /// The value of a property.
    pub fn get(self, property: &str) -> Option<&'a str> {
        self.pairs().find_map(|(name, value)| (name == property).then_some(value))
    }

    /// Whether a property is there and is `true`.
    pub fn is(self, property: &str) -> bool {
        self.get(property) == Some("true")
    }

    /// The `facing` property.
    pub fn facing(self) -> Option<Direction> {
        Direction::named(self.get("facing")?)
    }

    pub(crate) fn power(self) -> Option<u8> {
        self.get("power")?.parse().ok().map(|power: u8| power.min(Signal::FULL_POWER))
    }

    /// The name with these values for those of the properties that it has, if that is another.
    pub(crate) fn with(self, changes: &[(&str, &str)]) -> Option<String> {
        let new = |name, old| changes.iter().find(|new| new.0 == name).map_or(old, |new| new.1);
        self.pairs().find(|&(name, old)| new(name, old) != old)?;
        let mut text = String::with_capacity(self.block.len() + self.properties.len() + 16);
        text.push_str(self.block);
        for (index, (name, old)) in self.pairs().enumerate() {
            text.extend([if index == 0 { "[" } else { "," }, name, "=", new(name, old)]);
        }
        Some(text + "]")
    }

    fn pairs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.properties.split(',').filter_map(|pair| pair.split_once('='))
    }
}
