use fearless_simd::Level;
use keel_model::{Uuid, Vec3};
use keel_voxel::ShapeKind;

use crate::{
    Aabb, Body, Carry, Halt, Hit, Moved, MovingBox, NearCell, Overlap, Ray, RayHit, Scene,
    Stepping, Support, Sweep, Work, actor,
    budget::Meter,
    index::Link,
    kernel::Scratch,
    lanes::dispatch,
    query::{self, Mover, Surroundings, Tie},
    scene::held_length,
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
    pending: Vec<Link>,
    lists: Lists,
}

/// What single kinds of query keep between calls.
#[derive(Default)]
struct Lists {
    ties: Vec<Tie>,
    overlaps: Vec<Overlap>,
    near_cells: Vec<NearCell>,
    actor: actor::Memory,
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
            pending: Vec::with_capacity(64),
            lists: Lists { ties: Vec::with_capacity(64), ..Lists::default() },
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
            |surroundings, _| dispatch!(level, simd => query::cast_ray(simd, ray, surroundings)),
        )
    }

    /// Every pair of cells in which `body`, where it starts, overlaps the scene by more than
    /// 1e-6. They are ordered by obstacle, then by cell.
    pub fn overlaps(&mut self, body: &Body, scene: &Scene) -> Result<&[Overlap], Halt> {
        self.overlaps_of(&Mover::of_body(body, &keel_model::Step::STILL), scene)
    }

    /// Every cell that overlaps `bounds` by more than 1e-6. The box counts as cell (0, 0, 0).
    pub fn box_overlaps(&mut self, bounds: &Aabb, scene: &Scene) -> Result<&[Overlap], Halt> {
        self.overlaps_of(&Mover::of_box(bounds, Vec3::zeros()), scene)
    }

    /// Every cell with a box within `radius` of `centre`, ordered by obstacle and then by cell.
    ///
    /// The radius is held within 0 to [`MAX_LENGTH`](crate::MAX_LENGTH), and nothing is near a
    /// centre outside the world.
    pub fn cells_within(
        &mut self,
        centre: Vec3,
        radius: f64,
        scene: &Scene,
    ) -> Result<&[NearCell], Halt> {
        self.metered(scene, |surroundings, lists| {
            query::cells_within(centre, held_length(radius), surroundings, &mut lists.near_cells)
        })?;
        Ok(&self.lists.near_cells)
    }

    /// An actor's own move, among bodies that stand still where they start.
    ///
    /// The box slides along what it meets, walks up slopes and steps onto ledges. Among faces
    /// that are aligned with the world, this is vanilla's collision.
    ///
    /// It ends no deeper than 1e-6 in anything. An overlap of up to 1e-5 at the start is undone if
    /// there is room, and is never deepened. A box of a cell that it starts deeper in lets it out.
    pub fn move_box(
        &mut self,
        actor: &MovingBox,
        stepping: Stepping,
        scene: &Scene,
    ) -> Result<Moved, Halt> {
        self.metered(scene, |surroundings, lists| {
            actor::move_box(actor, stepping, surroundings, &mut lists.actor)
        })
    }

    /// Where the bodies' steps take an actor that makes no move of its own.
    ///
    /// The actor rides the body named `deck`, if the scene has it, and is pushed by every box that
    /// moves into it. All bodies move at once, and `scene.bodies[i]` stops after `fractions[i]` of
    /// its step. A body with no fraction takes its whole step, so `&[]` lets all of them.
    ///
    /// ```
    /// # use keel_contact::model::{Limits, Pose, Step, Uuid, Vec3};
    /// # use keel_contact::voxel::{BlockPos, Shape};
    /// # use keel_contact::{Aabb, Body, Carry, Collider, Hull, Scene};
    /// let raft = Hull::new([(BlockPos::new(0, 0, 0), Shape::CUBE)])?;
    /// let step = Step::new(Vec3::x(), Vec3::zeros(), &Limits::DEFAULT)?;
    /// let bodies = [Body::new(Uuid::nil(), &raft, Pose::IDENTITY).stepping(step)];
    /// let rider = Aabb::standing(Vec3::new(0.5, 1.0, 0.5), 0.6, 1.8)?;
    ///
    /// let scene = Scene::of_bodies(&bodies);
    /// match Collider::new().carry_box(&rider, Some(Uuid::nil()), &scene, &[0.25])? {
    ///     Carry::Free(carried) => assert_eq!(carried.displacement, Vec3::x() * 0.25),
    ///     Carry::Crushed(crush) => panic!("nothing is in the way: {crush:?}"),
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn carry_box(
        &mut self,
        bounds: &Aabb,
        deck: Option<Uuid>,
        scene: &Scene,
        fractions: &[f64],
    ) -> Result<Carry, Halt> {
        self.metered(scene, |surroundings, lists| {
            actor::carry_box(bounds, deck, fractions, surroundings, &mut lists.actor)
        })
    }

    /// What `bounds` would stand on after a straight drop of at most `reach`, which is held within
    /// 0 to [`MAX_LENGTH`](crate::MAX_LENGTH). [`Support::STANDING_GAP`] finds what it stands on now.
    pub fn support(
        &mut self,
        bounds: &Aabb,
        reach: f64,
        scene: &Scene,
    ) -> Result<Option<Support>, Halt> {
        self.metered(scene, |surroundings, lists| {
            actor::support(bounds, held_length(reach), surroundings, &mut lists.actor)
        })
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
        let outcome = self.metered(scene, |surroundings, Lists { ties, .. }| {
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
        self.metered(scene, |surroundings, Lists { overlaps, .. }| {
            dispatch!(level, simd => query::overlaps(simd, mover, surroundings, overlaps))
        })?;
        Ok(&self.lists.overlaps)
    }

    #[inline(always)]
    fn metered<T>(
        &mut self,
        scene: &Scene,
        query: impl FnOnce(&mut Surroundings, &mut Lists) -> T,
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
            pending: &mut self.pending,
            meter: Meter(self.budget),
            level: self.level,
        };
        let answer = query(&mut surroundings, &mut self.lists);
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
