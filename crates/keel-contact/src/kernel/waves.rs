//! Opens two trees against each other in waves of rising time, to list the pairs of pieces that
//! may touch.
//!
//! A depth-first walk waits for each test before it knows the next, and mispredicts most of its
//! branches. Here a whole level of tests runs without a branch, so the CPU overlaps them. What
//! cannot touch before the current wave ends is put off, and usually never tested, because the
//! first hit found is the earliest or nearly so.

use std::hint::select_unpredictable;

use fearless_simd::{prelude::*, u32x16};

use super::{
    cull::{Cull, Intervals, MOVER, Origins},
    tasks::{Survivors, TICKS, Task, Tasks},
};
use crate::{
    Halt,
    budget::Meter,
    index::{Lane, Node, Tree},
};

/// Openings that are tested together.
const BATCH: usize = 32;

/// A node of one body, tested against a single box of the other. Tasks refer to its lanes.
#[derive(Clone, Copy)]
pub(super) struct Opening<'a> {
    node: &'a Node,
    single: Lane<'a>,
    /// The body that `node` belongs to.
    opened: u32,
    part: u32,
}

/// One part of the obstacle, and the mover beside it.
struct Part<'a> {
    nodes: [&'a [Node]; 2],
    origins: Origins,
    /// The body with the larger root.
    opened_first: usize,
}

/// The memory of the lists, kept from one walk to the next.
#[derive(Default)]
pub(super) struct Kept {
    parts: Vec<Part<'static>>,
    openings: Vec<Opening<'static>>,
    batch: Vec<(Intervals, Survivors)>,
    unsorted: Tasks,
    now: Tasks,
    later: Tasks,
    pairs: Tasks,
}

/// The lists of one walk. Those that refer to its trees borrow their memory from `kept`.
pub(super) struct Lists<'a> {
    parts: Vec<Part<'a>>,
    openings: Vec<Opening<'a>>,
    kept: &'a mut Kept,
}

impl Drop for Lists<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.kept.parts = recycle(&mut self.parts);
        self.kept.openings = recycle(&mut self.openings);
    }
}

impl<'a> Lists<'a> {
    #[inline(always)]
    pub fn new(kept: &'a mut Kept) -> Self {
        for tasks in [&mut kept.unsorted, &mut kept.now, &mut kept.later] {
            tasks.clear();
        }
        kept.batch.resize_with(BATCH, Default::default);
        Self { parts: recycle(&mut kept.parts), openings: recycle(&mut kept.openings), kept }
    }

    #[inline(always)]
    pub fn add_part(&mut self, [obstacle, mover]: [&'a Tree; 2], origins: Origins) {
        let opened_first = usize::from(mover.root().girth() > obstacle.root().girth());
        self.parts.push(Part { nodes: [obstacle.nodes(), mover.nodes()], origins, opened_first });
    }

    /// Starts with a pair of roots, of which the obstacle's is that of `part`.
    #[inline(always)]
    pub fn seed(&mut self, part: usize, roots: [Lane<'a>; 2]) {
        let opened = self.parts[part].opened_first % 2;
        let node = &self.parts[part].nodes[opened][roots[opened].link().child_index()];
        self.openings.push(Opening {
            node,
            single: roots[1 - opened],
            opened: opened as u32,
            part: part as u32,
        });
    }

    /// The pairs of pieces that the latest wave came to, earliest first.
    #[inline(always)]
    pub fn pairs(&self) -> impl Iterator<Item = (f32, usize, [Lane<'a>; 2])> {
        self.kept.pairs.iter().map(|task| {
            let Opening { node, single, opened, part } = self.openings[task.opening()];
            let own = node.lane(task.lane());
            let lanes =
                select_unpredictable(opened as usize == MOVER, [single, own], [own, single]);
            (task.time(), part as usize, lanes)
        })
    }
}

/// Collecting in place keeps the allocation; the test for steady queries holds the compiler to it.
#[inline(always)]
fn recycle<T, U>(items: &mut Vec<T>) -> Vec<U> {
    items.clear();
    std::mem::take(items).into_iter().map(|_| unreachable!()).collect()
}

pub(super) struct Waves<'w, 'a, S: Simd> {
    pub simd: S,
    pub cull: &'w Cull<S>,
    pub lists: Lists<'a>,
    /// How long a wave lasts.
    pub length: f32,
    /// The openings before this one have been tested.
    pub tested: usize,
}

impl<S: Simd> Waves<'_, '_, S> {
    /// Runs the next wave, leaving out whatever cannot touch by `limit`. Returns `false` if there
    /// is none.
    #[inline(never)]
    pub fn advance<const UPRIGHT: bool, const TURNS: bool>(
        &mut self,
        limit: f32,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let mut end = self.length;
                self.lists.kept.pairs.clear();
                if self.tested > 0 {
                    let Kept { unsorted, later, .. } = self.lists.kept;
                    match later.earliest() {
                        Some(earliest) if earliest <= limit => end += earliest,
                        _ => return Ok(false),
                    }
                    std::mem::swap(unsorted, later);
                }
                loop {
                    let Kept { unsorted, now, later, pairs, .. } = self.lists.kept;
                    unsorted.deal(simd, end.min(limit), [now, pairs, later]);
                    self.follow_tasks();
                    let level = self.lists.openings.len() - self.tested;
                    if level == 0 {
                        self.lists.kept.pairs.sort();
                        return Ok(true);
                    }
                    meter.open_nodes(level)?;
                    if self.lists.openings.len() > Task::OPENINGS {
                        return Err(Halt::BoxBudget);
                    }
                    self.test_level::<UPRIGHT, TURNS>(limit);
                }
            },
        )
    }

    /// Turns the tasks that are due into openings.
    #[inline(always)]
    fn follow_tasks(&mut self) {
        let Lists { parts, openings, kept: Kept { now, .. } } = &mut self.lists;
        for task in now.iter() {
            let Opening { node, single, opened, part } = openings[task.opening()];
            let own = node.lane(task.lane());
            let goes_on = task.body() == opened;
            let next = select_unpredictable(goes_on, own, single);
            let node = &parts[part as usize].nodes[task.body() as usize][next.link().child_index()];
            openings.push(Opening {
                node,
                single: select_unpredictable(goes_on, single, own),
                opened: task.body(),
                part,
            });
        }
        now.clear();
    }

    #[inline(always)]
    fn test_level<const UPRIGHT: bool, const TURNS: bool>(&mut self, limit: f32) {
        let (simd, cull) = (self.simd, self.cull);
        let Lists { parts, openings, kept: Kept { batch, unsorted, .. } } = &mut self.lists;
        // Short loops, in which no address depends on a result, keep many openings in flight.
        for level in openings[self.tested..].chunks(BATCH) {
            let batch = &mut batch[..level.len()];
            for (&Opening { single, opened, part, .. }, (moving, _)) in
                level.iter().zip(&mut *batch)
            {
                *moving = cull.intervals::<TURNS>(
                    simd,
                    opened as usize % 2,
                    &single.slot(),
                    &parts[part as usize].origins,
                );
            }
            for (&Opening { node, single, opened, .. }, (moving, survivors)) in
                level.iter().zip(&mut *batch)
            {
                // The larger box is opened next, as the bound on motion is tightest for a small one.
                let can_open = single.link().as_child().is_some();
                let girth = single.slot().girth() * f32::from(can_open) - 1e-3;
                let otherwise =
                    u32x16::splat(simd, select_unpredictable(can_open, 1 - opened, Task::TEST));
                let goes_on = node.children(simd) & node.girths(simd).simd_gt(girth);
                let actions = goes_on.select(u32x16::splat(simd, opened), otherwise);

                let ticks = cull.ticks::<UPRIGHT>(simd, node, opened as usize % 2, moving);
                let matters = ticks.simd_le(limit * TICKS);
                survivors.tasks = *Task::of_lanes(self.tested, ticks, actions).compress(matters);
                survivors.count = matters.to_bitmask().count_ones() as usize;
                self.tested += 1;
            }
            unsorted.gather(batch.iter().map(|(_, survivors)| survivors));
        }
    }
}
