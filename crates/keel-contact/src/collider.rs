use fearless_simd::Level;
use keel_voxel::ShapeKind;

use crate::{
    Aabb, Body, Halt, Hit, MovingBox, Overlap, Ray, RayHit, Scene, Sweep, Work,
    budget::Meter,
    kernel::Scratch,
    lanes::dispatch,
    query::{self, Mover, Surroundings, Tie},
    terrain::{Found, TerrainCache},
};

/// Answers contact queries.
///
/// It keeps the terrain that it has read and its working memory, so a query allocates only when
/// it reaches new or changed terrain. Keep one for each dimension and thread. Answers never
/// depend on what it has kept.
pub struct Collider {
    /// The most work that one query may do.
    pub budget: Work,
    /// Bytes of terrain to keep for each [`ShapeKind`]; 64 MiB by default. One query may read
    /// more, and the next drops what was used longest ago.
    pub cache_bytes: usize,
    level: Level,
    spent: Work,
    caches: [TerrainCache; 2],
    found: Found,
    scratch: Scratch,
    ties: Vec<Tie>,
    overlaps: Vec<Overlap>,
}

impl Collider {
    /// A collider with the default budget, which uses the widest vectors of this CPU.
    pub fn new() -> Self {
        Self::with_simd(Level::new())
    }

    /// A collider that uses the given instruction set. Every one gives the same bits.
    pub fn with_simd(level: Level) -> Self {
        Self {
            budget: Work::DEFAULT_BUDGET,
            cache_bytes: 64 << 20,
            level,
            spent: Work::NONE,
            caches: [ShapeKind::Collision, ShapeKind::Selection].map(TerrainCache::new),
            found: Found::default(),
            scratch: Scratch::default(),
            ties: Vec::with_capacity(64),
            overlaps: Vec::new(),
        }
    }

    /// How much of its step `body` can take.
    ///
    /// Up to [`Sweep::fraction`], no box of `body` enters another by more than 1e-6. A blocked
    /// step ends within 1e-6 of what blocks it, or 1e-4 if anything turns. Sliding along a
    /// contact or leaving one is clear.
    ///
    /// A box that `body` already overlaps lets it make any motion that takes that box no deeper
    /// into the cells it is in or their neighbours. All other boxes block as usual.
    pub fn sweep(&mut self, body: &Body, scene: &Scene) -> Sweep {
        self.sweep_mover(
            scene,
            #[inline(always)]
            || Mover::of_body(body, &body.step),
        )
    }

    /// How far an actor's box can go, with the guarantees of [`Collider::sweep`].
    pub fn sweep_box(&mut self, actor: &MovingBox, scene: &Scene) -> Sweep<()> {
        match self.sweep_mover(
            scene,
            #[inline(always)]
            || Mover::of_box(&actor.start, actor.displacement),
        ) {
            Sweep::Clear => Sweep::Clear,
            Sweep::Halted(halt) => Sweep::Halted(halt),
            Sweep::Blocked(Hit { fraction, obstacle, obstacle_cell, point, normal, .. }) => {
                Sweep::Blocked(Hit { fraction, cell: (), obstacle, obstacle_cell, point, normal })
            }
        }
    }

    /// The first box along `ray`. Unavailable terrain matters only if the ray gets that far.
    pub fn cast_ray(&mut self, ray: &Ray, scene: &Scene) -> Result<Option<RayHit>, Halt> {
        let level = self.level;
        self.metered(
            scene,
            |surroundings, _, _| dispatch!(level, simd => query::cast_ray(simd, ray, surroundings)),
        )
    }

    /// Every pair of cells in which `body`, where it starts, overlaps the scene by more than
    /// 1e-6. They are ordered by obstacle, then by cell.
    pub fn overlaps(&mut self, body: &Body, scene: &Scene) -> Result<&[Overlap], Halt> {
        self.overlaps_of(&Mover::of_body(body, &keel_model::Step::STILL), scene)
    }

    /// Every cell that overlaps `bounds` by more than 1e-6. The box counts as cell (0, 0, 0).
    pub fn box_overlaps(&mut self, bounds: &Aabb, scene: &Scene) -> Result<&[Overlap], Halt> {
        self.overlaps_of(&Mover::of_box(bounds, keel_model::Vec3::zeros()), scene)
    }

    /// What the latest query cost, for a quota over many of them.
    pub fn spent(&self) -> Work {
        self.spent
    }

    /// The bytes of terrain that are kept now.
    pub fn cached_bytes(&self) -> usize {
        self.caches.iter().map(TerrainCache::bytes).sum()
    }

    /// The mover is made in the vector code, where it can stay in registers.
    #[inline(always)]
    fn sweep_mover<'a>(&mut self, scene: &Scene, mover: impl Fn() -> Mover<'a>) -> Sweep {
        let level = self.level;
        let outcome = self.metered(scene, |surroundings, ties, _| {
            dispatch!(level, simd => query::sweep(simd, &mover(), surroundings, ties))
        });
        match outcome {
            Ok(None) => Sweep::Clear,
            Ok(Some(hit)) => Sweep::Blocked(hit),
            Err(halt) => Sweep::Halted(halt),
        }
    }

    fn overlaps_of(&mut self, mover: &Mover, scene: &Scene) -> Result<&[Overlap], Halt> {
        let level = self.level;
        self.metered(scene, |surroundings, _, overlaps| {
            dispatch!(level, simd => query::overlaps(simd, mover, surroundings, overlaps))
        })?;
        Ok(&self.overlaps)
    }

    #[inline(always)]
    fn metered<T>(
        &mut self,
        scene: &Scene,
        query: impl FnOnce(&mut Surroundings, &mut Vec<Tie>, &mut Vec<Overlap>) -> T,
    ) -> T {
        let cache = &mut self.caches[scene.shapes as usize];
        if let Some(terrain) = scene.terrain {
            cache.refresh(terrain, self.cache_bytes);
        }
        let mut surroundings = Surroundings {
            scene,
            cache,
            found: &mut self.found,
            scratch: &mut self.scratch,
            meter: Meter(self.budget),
        };
        let answer = query(&mut surroundings, &mut self.ties, &mut self.overlaps);
        let Meter(left) = surroundings.meter;
        self.spent = Work {
            boxes: self.budget.boxes - left.boxes,
            iterations: self.budget.iterations - left.iterations,
        };
        answer
    }
}

impl Default for Collider {
    fn default() -> Self {
        Self::new()
    }
}
