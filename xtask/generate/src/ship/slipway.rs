//! The ship's blocks as they are laid, and how they become a [`Build`].

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use keel_builds::{BlockTable, Build, Cell};
use keel_voxel::{ShapeKind, StateId};
use serde::Serialize;

/// The horizontal directions, each with its step along X and Z.
pub(super) const SIDES: [(&str, i32, i32); 4] =
    [("north", 0, -1), ("south", 0, 1), ("west", -1, 0), ("east", 1, 0)];

#[derive(Default)]
pub(super) struct Slipway {
    blocks: BTreeMap<[i32; 3], String>,
    containers: BTreeMap<[i32; 3], Container>,
}

/// Fields are in name order, as in a payload that is read from a file.
#[derive(Serialize)]
struct Container {
    #[serde(rename = "Items")]
    items: Vec<Stack>,
    id: String,
}

#[derive(Serialize)]
struct Stack {
    #[serde(rename = "Slot")]
    slot: i8,
    count: i32,
    id: String,
}

impl Slipway {
    /// Places `state`, replacing what was there.
    pub fn set(&mut self, pos: [i32; 3], state: &str) {
        self.blocks.insert(pos, state.to_owned());
    }

    /// Places `state` only where there is nothing yet.
    pub fn add(&mut self, pos: [i32; 3], state: &str) {
        self.blocks.entry(pos).or_insert_with(|| state.to_owned());
    }

    /// Places a state given for the south side, and its mirror image on the north side.
    pub fn set_pair(&mut self, [x, y, z]: [i32; 3], state: &str) {
        let (from, to) =
            if state.contains("=north") { ("=north", "=south") } else { ("=south", "=north") };
        self.set([x, y, -z], &state.replace(from, to));
        self.set([x, y, z], state);
    }

    /// Places a container that holds one stack of each item.
    pub fn stow(&mut self, pos: [i32; 3], block: &str, facing: &str, items: &[(&str, i32)]) {
        self.set(pos, &format!("{block}[facing={facing}]"));
        let stack = |(&(item, count), slot)| Stack { slot, count, id: format!("minecraft:{item}") };
        let items = items.iter().zip(0..).map(stack).collect();
        self.containers.insert(pos, Container { items, id: format!("minecraft:{block}") });
    }

    pub fn launch(self, table: &mut BlockTable) -> Result<Build> {
        let mut states = BTreeMap::new();
        for (&pos, text) in &self.blocks {
            let state = table.intern(text)?;
            ensure!(table.is_vanilla(state), "{text} is not a vanilla block");
            states.insert(pos, state);
        }
        let cells = states.keys().map(|pos| {
            let payload = self.containers.get(pos).map(fastnbt::to_bytes).transpose()?;
            let state = joined(*pos, &states, table).context("a fence or pane cannot join")?;
            Ok(Cell { pos: (*pos).into(), state, payload: payload.map(Into::into) })
        });
        Ok(Build::new(cells.collect::<Result<Vec<_>>>()?, table)?)
    }
}

/// The state at `pos`. A fence or pane reaches out to cubes and to its own kind beside it.
fn joined(
    pos @ [x, y, z]: [i32; 3],
    states: &BTreeMap<[i32; 3], StateId>,
    table: &BlockTable,
) -> Option<StateId> {
    let kind = |state| {
        let name = table.block_name(state)?;
        ["_fence", "_pane"].into_iter().find(|ending| name.ends_with(ending))
    };
    let own = states[&pos];
    let joins = |&other: &StateId| {
        kind(other) == kind(own) || table.shape(other, ShapeKind::Collision).is_cube()
    };
    SIDES
        .into_iter()
        .filter(|(_, dx, dz)| {
            kind(own).is_some() && states.get(&[x + dx, y, z + dz]).is_some_and(joins)
        })
        .try_fold(own, |state, (side, ..)| table.with_property(state, side, "true"))
}
