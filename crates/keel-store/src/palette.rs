//! The part of the host's registry that one carrier uses. The writer encodes with it, so the
//! registry itself need not be shared between threads.

use std::{borrow::Cow, sync::Arc};

use foldhash::HashMap;
use keel_model::{Carrier, CarrierError, Cell, CellRef};
use keel_voxel::{Registry, StateId};

pub struct Palette(Vec<(StateId, Arc<str>)>);

/// The names that earlier commits used, as a registry may have to build each one that it gives.
#[derive(Default)]
pub struct Names(HashMap<StateId, Arc<str>>);

impl Names {
    pub fn palette(
        &mut self,
        carrier: &Carrier,
        registry: &dyn Registry,
    ) -> Result<Palette, CarrierError> {
        // Most repeats are dropped here, by the latest state that had the same low bits.
        let (mut latest, mut states) = ([None; 512], Vec::new());
        carrier.cells().for_each(|CellRef { state, .. }| {
            if latest[state.0 as usize % 512].replace(state) != Some(state) {
                states.push(state);
            }
        });
        states.sort_unstable_by_key(|state| state.0);
        states.dedup();
        let named = states.into_iter().map(|state| Ok((state, self.name(state, registry)?)));
        named.collect::<Result<_, _>>().map(Palette)
    }

    /// A name that loads as `state` in this registry, which need not be that of the last call.
    fn name(&mut self, state: StateId, registry: &dyn Registry) -> Result<Arc<str>, CarrierError> {
        if registry.is_air(state) {
            return Err(CarrierError::Air(state));
        }
        let loads = |name: &str| registry.state(name) == Some(state);
        if let Some(known) = self.0.get(&state).filter(|name| loads(name)) {
            return Ok(known.clone());
        }
        let name = registry.name(state).filter(|it| it.len() <= Cell::MAX_STATE_NAME && loads(it));
        let name = Arc::<str>::from(name.ok_or(CarrierError::UnnamedState(state))?);
        self.0.insert(state, name.clone());
        Ok(name)
    }
}

impl Palette {
    /// Left to the writer, to spare the tick thread.
    pub fn index(&self) -> impl Registry {
        let entries = self.0.iter().map(|(state, name)| (*state, &**name));
        let states = entries.clone().map(|(state, name)| (name, state)).collect();
        Index { names: entries.collect(), states }
    }
}

struct Index<'a> {
    names: HashMap<StateId, &'a str>,
    states: HashMap<&'a str, StateId>,
}

impl Registry for Index<'_> {
    fn name(&self, state: StateId) -> Option<Cow<'_, str>> {
        self.names.get(&state).map(|&name| name.into())
    }

    fn state(&self, name: &str) -> Option<StateId> {
        self.states.get(name).copied()
    }

    fn is_air(&self, _: StateId) -> bool {
        false
    }
}
