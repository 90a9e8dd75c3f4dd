use fastrand::Rng;

use crate::{Action, random};

/// What happens to a fresh arena.
#[derive(Clone, Debug)]
pub struct History {
    /// How a fault names it.
    pub name: String,
    /// Ticks between the sandbox's saves; 0 for never.
    pub autosave_ticks: u64,
    /// Its steps.
    pub actions: Vec<Action>,
    /// Whether a refused step is a mistake in the history.
    pub is_scripted: bool,
}

impl History {
    /// About `length` random steps, with kills, power cuts and disk errors among them.
    pub fn random(seed: u64, length: usize) -> Self {
        let rng = &mut Rng::with_seed(seed);
        Self {
            name: format!("random history {seed}"),
            autosave_ticks: random::pick(rng, [0, 1, 1, 2, 3, 7]),
            actions: random::eventful(rng, length),
            is_scripted: false,
        }
    }
}
