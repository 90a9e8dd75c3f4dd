//! Spreads independent contact queries over threads, with the same results on any number.

use keel_contact::Collider;

use crate::{Config, World};

/// Work is cut into this many lanes whatever the thread count, so that a quota for each lane
/// refuses the same steps on every machine.
pub(crate) const LANES: usize = 16;
/// With fewer items, waking a thread costs more than it saves.
const LEAST_TO_SHARE: usize = 64;

/// The colliders of one dimension, and the threads that may use them.
pub(crate) struct Workshop<'a> {
    pub world: &'a dyn World,
    colliders: &'a mut [Collider],
    helpers: Option<&'a rayon::ThreadPool>,
}

impl<'a> Workshop<'a> {
    pub fn new(world: &'a dyn World, colliders: &'a mut Vec<Collider>, config: &'a Config) -> Self {
        let helpers = config.helpers.as_deref();
        let threads = 1 + helpers.map_or(0, rayon::ThreadPool::current_num_threads);
        colliders.resize_with(threads.min(LANES), Collider::new);
        for collider in &mut *colliders {
            (collider.budget, collider.cache_bytes) =
                (config.query_work, config.terrain_cache_bytes);
        }
        Self { world, colliders, helpers }
    }

    pub fn collider(&mut self) -> &mut Collider {
        &mut self.colliders[0]
    }

    /// Calls `work` once for each lane of `items`, with the index of the lane's first item.
    pub fn run<T: Send>(
        &mut self,
        items: &mut [T],
        work: impl Fn(&mut Collider, &dyn World, usize, &mut [T]) + Sync,
    ) {
        let lane = items.len().div_ceil(LANES).max(1);
        let run_lanes = |collider: &mut Collider, world: &dyn World, first, items: &mut [T]| {
            for (index, items) in items.chunks_mut(lane).enumerate() {
                work(collider, world, first + index * lane, items);
            }
        };
        let shared = self.world.shared().filter(|_| items.len() >= LEAST_TO_SHARE);
        let Some((helpers, world)) = self.helpers.zip(shared) else {
            return run_lanes(&mut self.colliders[0], self.world, 0, items);
        };
        // A thread gets the same lanes each tick, so the terrain that it has cached stays useful.
        let share = lane * LANES.div_ceil(self.colliders.len());
        let mut shares = self.colliders.iter_mut().zip(items.chunks_mut(share)).enumerate();
        let (own, run_lanes) = (shares.next(), &run_lanes);
        helpers.in_place_scope(|scope| {
            for (index, (collider, items)) in shares {
                scope.spawn(move |_| run_lanes(collider, world, index * share, items));
            }
            if let Some((_, (collider, items))) = own {
                run_lanes(collider, world, 0, items);
            }
        });
    }
}
