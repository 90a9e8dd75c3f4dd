//! What each state and texture name has come to, under one generation of resources.

use std::sync::Arc;

use foldhash::HashMap;
use keel_assets::{Assets, Look, Sprite};
use keel_voxel::{Key, Shape, StateId};

/// The host's blocks, as far as drawing needs them. A closure will do.
pub trait Blocks {
    /// A state's canonical name and selection shape, or `None` for air. It is asked once for each
    /// state, and again after a reload or a clear.
    fn describe(&self, state: StateId) -> Option<(String, Shape)>;
}

impl<F: Fn(StateId) -> Option<(String, Shape)>> Blocks for F {
    fn describe(&self, state: StateId) -> Option<(String, Shape)> {
        self(state)
    }
}

pub(crate) struct Looks {
    pub assets: Assets,
    pub states: HashMap<StateId, Option<Known>>,
    sprites: HashMap<Key, Sprite>,
}

pub(crate) struct Known {
    pub name: Arc<str>,
    pub look: Look,
    /// Which renderer draws it, once that has been asked.
    pub renderer: Option<Option<usize>>,
}

impl Looks {
    pub fn new(assets: Assets) -> Self {
        Self { assets, states: HashMap::default(), sprites: HashMap::default() }
    }

    pub fn state(&mut self, state: StateId, blocks: &dyn Blocks) -> Option<&mut Known> {
        let load = || {
            let (name, selection) = blocks.describe(state)?;
            Some(Known {
                look: self.assets.look(&name, &selection),
                name: name.into(),
                renderer: None,
            })
        };
        self.states.entry(state).or_insert_with(load).as_mut()
    }

    pub fn sprite(&mut self, name: &Key) -> Sprite {
        self.sprites.get(name).copied().unwrap_or_else(|| {
            let sprite = self.assets.sprite(name.as_str());
            // A mod can make up names without end, but the atlas is finite.
            self.sprites.extend((sprite != Sprite::MISSING).then(|| (name.clone(), sprite)));
            sprite
        })
    }
}
