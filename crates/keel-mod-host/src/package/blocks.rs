//! A mod's blocks: their states, what they can do, and how they turn.

use keel_mod_api::{CellSupport, CubeTurn, Turned, wire::BlockSpec};
use keel_server::{
    adapters::{Abilities, StateName},
    voxel::{CubeRotation, Direction},
};

use super::manifest::check_names;
use crate::{LoadError, convert::ToMod, log::one_line};

pub(super) const MOST_SLOTS: u16 = 256;
const MOST_PROPERTIES: usize = 16;

pub(crate) struct Block {
    /// With its namespace.
    pub name: String,
    /// Its properties are in the order of their names.
    pub spec: BlockSpec,
    /// Canonical names, sorted.
    pub states: Vec<String>,
    /// For each state, one for each of [`CubeRotation::all`]; or none if it has no cell Part.
    turns: Vec<Turning>,
}

#[derive(Clone, Copy)]
pub(crate) enum Turning {
    LikeVanilla,
    /// An index into the block's states.
    Into(u16),
    Refused,
}

impl Block {
    pub(super) fn new(
        namespace: &str,
        spec: &BlockSpec,
        states_left: &mut usize,
    ) -> Result<Self, LoadError> {
        let name = format!("{namespace}:{}", spec.name);
        let invalid = |fault: &str| LoadError::Invalid(format!("the block {name} {fault}"));
        if spec.cell.is_some_and(|cell| cell.slots > MOST_SLOTS) {
            return Err(invalid(&format!("has more than {MOST_SLOTS} slots")));
        } else if spec.properties.len() > MOST_PROPERTIES {
            return Err(invalid(&format!("has more than {MOST_PROPERTIES} properties")));
        }
        check_names("property", spec.properties.iter().map(|property| &property.name))?;
        spec.properties.iter().try_for_each(|property| check_names("value", &property.values))?;
        let count = spec.properties.iter().map(|it| it.values.len()).fold(1, usize::saturating_mul);
        if count == 0 {
            return Err(invalid("has a property with no value"));
        }
        let too_many = || invalid("takes the mod past 4,096 states");
        *states_left = states_left.checked_sub(count).ok_or_else(too_many)?;

        let mut spec = spec.clone();
        spec.properties.sort();
        let mut block = Self { name, spec, states: Vec::new(), turns: Vec::new() };
        let state = |mut number: usize| {
            block.spell(block.spec.properties.iter().map(|property| {
                let value = &property.values[number % property.values.len()];
                number /= property.values.len();
                value.as_str()
            }))
        };
        block.states = (0..count).map(state).collect();
        block.states.sort();
        Ok(block)
    }

    fn spell<'a>(&self, values: impl Iterator<Item = &'a str>) -> String {
        let pairs = self.spec.properties.iter().zip(values);
        match Vec::from_iter(pairs.map(|(it, value)| format!("{}={value}", it.name))).join(",") {
            properties if properties.is_empty() => self.name.clone(),
            properties => format!("{}[{properties}]", self.name),
        }
    }

    /// The state that has these properties, and the defaults for the rest.
    pub fn complete(&self, given: StateName) -> Option<&str> {
        let values =
            self.spec.properties.iter().map(|it| given.get(&it.name).unwrap_or(&it.values[0]));
        Some(&self.states[self.index(&self.spell(values))?])
    }

    pub fn index(&self, state: &str) -> Option<usize> {
        self.states.binary_search_by(|it| it.as_str().cmp(state)).ok()
    }

    pub fn support(&self) -> CellSupport {
        self.spec.cell.unwrap_or(CellSupport::CARRIED)
    }

    pub fn has_parts(&self) -> bool {
        self.spec.cell.is_some() || self.spec.motion || self.spec.bridge
    }

    pub fn abilities(&self) -> Abilities {
        let CellSupport { transfers, ticks, slots, fluid_capacity, energy_capacity, .. } =
            self.support();
        let tended = ticks || self.spec.motion || self.spec.bridge;
        let (stays_ashore, bridge) = (!transfers, self.spec.bridge);
        Abilities {
            tended,
            stays_ashore,
            bridge,
            emits: bridge,
            fluid_capacity,
            energy_capacity,
            ..Abilities::slots(slots)
        }
    }

    pub fn turning(&self, state: usize, rotation: CubeRotation) -> Turning {
        let turn = CubeRotation::all().take_while(|&it| it != rotation).count();
        self.turns.get(state * 24 + turn).copied().unwrap_or(Turning::LikeVanilla)
    }

    pub(super) fn ask_for_turns(
        &mut self,
        mut ask: impl FnMut(&str, CubeTurn) -> Result<Turned, LoadError>,
    ) -> Result<(), LoadError> {
        let mut turns = Vec::new();
        for (own, state) in (0..).zip(&self.states) {
            for rotation in CubeRotation::all() {
                let goes = |from: Direction| {
                    Direction::from_offset(rotation.turn(from.offset())).unwrap_or(from).to_mod()
                };
                let turned = match rotation == CubeRotation::IDENTITY {
                    true => Turned::Unchanged,
                    false => ask(
                        state,
                        CubeTurn { east: goes(Direction::East), up: goes(Direction::Up) },
                    )?,
                };
                turns.push(match turned {
                    Turned::LikeVanilla => Turning::LikeVanilla,
                    Turned::Unchanged => Turning::Into(own),
                    Turned::Refused => Turning::Refused,
                    Turned::Into(name) if let Some(index) = self.index(&name) => {
                        Turning::Into(index as u16)
                    }
                    Turned::Into(name) => {
                        let name = one_line(&name, 256);
                        return Err(LoadError::Invalid(format!(
                            "{state} turns into {name:?}, which is not a state of that block"
                        )));
                    }
                });
            }
        }
        self.turns = turns;
        Ok(())
    }
}
