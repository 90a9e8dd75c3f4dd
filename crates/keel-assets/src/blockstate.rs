//! Blockstate files, which say what models each state of a block shows.

use std::{collections::BTreeMap, num::NonZeroU32};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::state::State;

#[derive(Deserialize)]
pub(crate) struct BlockstateFile {
    variants: Option<BTreeMap<String, Choices>>,
    multipart: Option<Vec<Case>>,
}

#[derive(Deserialize)]
struct Case {
    when: Option<Map<String, Value>>,
    apply: Choices,
}

/// One variant, or a list to draw lots from.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Choices(pub Vec<Variant>);

#[derive(Deserialize)]
pub(crate) struct Variant {
    pub model: String,
    #[serde(default)]
    pub x: Quarters,
    #[serde(default)]
    pub y: Quarters,
    #[serde(default)]
    pub z: Quarters,
    #[serde(default)]
    pub uvlock: bool,
    pub weight: Option<NonZeroU32>,
}

/// Quarter turns, from 0 to 3, written as degrees.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Quarters(pub usize);

/// The parts that a state shows.
pub(crate) struct Binding<'a> {
    pub parts: Vec<&'a Choices>,
    pub is_multipart: bool,
}

impl BlockstateFile {
    /// `None` if the file says nothing of this state, which leaves it to the packs below.
    pub fn bind(&self, state: State) -> Result<Option<Binding<'_>>, String> {
        let mut matching = self.variants.iter().flatten().filter(|(key, _)| selects(key, state));
        if let Some((first, choices)) = matching.next() {
            if let Some((second, _)) = matching.next() {
                return Err(format!("the variants {first:?} and {second:?} overlap"));
            }
            return Ok(Some(Binding { parts: vec![choices], is_multipart: false }));
        }
        let Some(cases) = &self.multipart else { return Ok(None) };
        let mut parts = Vec::new();
        for Case { when, apply } in cases {
            if when.as_ref().map_or(Ok(true), |when| holds(when, state))? {
                parts.push(apply);
            }
        }
        Ok(Some(Binding { parts, is_multipart: true }))
    }
}

fn selects(selector: &str, state: State) -> bool {
    selector.split(',').filter(|pair| !pair.is_empty()).all(|pair| {
        pair.split_once('=').is_some_and(|(property, value)| state.get(property) == Some(value))
    })
}

/// Reads the whole condition even once the answer is known, so that every state sees its faults.
/// The JSON parser bounds the depth.
fn holds(condition: &Map<String, Value>, state: State) -> Result<bool, String> {
    let mut all = true;
    for (key, value) in condition {
        all &= match (key.as_str(), value) {
            ("AND" | "OR", Value::Array(terms)) => {
                let mut held = 0;
                for term in terms {
                    let term = term.as_object().ok_or("a term of AND or OR is not an object")?;
                    held += usize::from(holds(term, state)?);
                }
                if key == "AND" { held == terms.len() } else { held > 0 }
            }
            (property, value) => {
                let actual = state
                    .get(property)
                    .ok_or_else(|| format!("{} has no property {property:?}", state.block))?;
                match value {
                    Value::String(values) => allows(values, actual),
                    Value::Bool(_) | Value::Number(_) => allows(&value.to_string(), actual),
                    _ => return Err(format!("the condition on {property:?} is not a value")),
                }
            }
        };
    }
    Ok(all)
}

fn allows(values: &str, actual: &str) -> bool {
    values
        .split('|')
        .any(|value| value.strip_prefix('!').map_or(value == actual, |it| it != actual))
}

impl Variant {
    pub fn weight(&self) -> u32 {
        self.weight.map_or(1, NonZeroU32::get)
    }
}

impl TryFrom<Value> for Choices {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let list = if value.is_array() { value } else { Value::Array(vec![value]) };
        let variants = Vec::<Variant>::deserialize(list).map_err(|error| error.to_string())?;
        let total: u64 = variants.iter().map(|variant| u64::from(variant.weight())).sum();
        match total {
            0 => Err("a list of variants is empty".into()),
            1..0x8000_0000 => Ok(Self(variants)),
            _ => Err(format!("the weights add up to {total}, over the limit of {}", i32::MAX)),
        }
    }
}

impl TryFrom<f64> for Quarters {
    type Error = String;

    fn try_from(degrees: f64) -> Result<Self, String> {
        if degrees % 90.0 == 0.0 {
            Ok(Self((degrees.rem_euclid(360.0) / 90.0) as usize))
        } else {
            Err(format!("a rotation of {degrees}° is not a multiple of 90°"))
        }
    }
}
