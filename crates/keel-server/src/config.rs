use std::sync::Arc;

use keel_contact::Work;
use keel_model::Limits;
use keel_rails::{Catalog, Rails, Rules};
use keel_residency::Quotas;

use crate::Refusal;

/// What an operator may set. The defaults suit a public server.
#[derive(Clone, Debug)]
pub struct Config {
    /// How large and fast each carrier may be.
    pub limits: Limits,
    /// How many chunks carriers may keep loaded.
    pub quotas: Quotas,
    /// How carts move.
    pub rails: Rules,
    /// The most positions, air included, that a box or list may select.
    pub selection_volume: usize,
    /// The most contact work for one query.
    pub query_work: Work,
    /// The most contact work for all the steps of one tick, shared equally among the dimensions in
    /// which any is taken. Steps that do not fit are refused, and go first in the next tick.
    pub tick_work: Work,
    /// Bytes of indexed terrain to keep, for each dimension, thread and kind of shape.
    pub terrain_cache_bytes: usize,
    /// Ticks for which a carrier's moves and machines may go unsaved. A transfer never waits.
    pub save_interval_ticks: u64,
    /// How many such carriers are saved in one tick.
    pub saves_per_tick: usize,
    /// Threads that may help the calling one with a tick. Results do not depend on them.
    pub helpers: Option<Arc<rayon::ThreadPool>>,
}

impl Config {
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        self.limits.check()?;
        Ok(Rails::new(self.rails, Catalog::default()).map(drop)?)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            limits: Limits::DEFAULT,
            quotas: Quotas::default(),
            rails: Rules::DEFAULT,
            selection_volume: 1 << 20,
            query_work: Work::DEFAULT_BUDGET,
            tick_work: Work { boxes: 16_000_000, iterations: 400_000 },
            terrain_cache_bytes: 256 << 20,
            save_interval_ticks: 100,
            saves_per_tick: 128,
            helpers: None,
        }
    }
}
