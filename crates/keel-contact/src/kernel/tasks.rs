//! Lists of pending work, each item in one `u32`, so that sixteen are appended without a branch.

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u32x16};

use crate::lanes::lane_indices;

const LANE_BITS: u32 = 4;
const ACTION_SHIFT: u32 = 22;
const TIME_SHIFT: u32 = 24;
/// Culling counts this many ticks in a step, and a task keeps the whole ones.
pub(super) const TICKS: f32 = 255.0;

/// One lane of an earlier opening: the earliest time at which it can touch, what to do with it,
/// the opening's index and the lane. Tasks order by time.
#[derive(Clone, Copy)]
pub(super) struct Task(u32);

impl Task {
    /// The most openings that tasks can tell apart.
    pub const OPENINGS: usize = 1 << (ACTION_SHIFT - LANE_BITS);
    /// The action for two pieces. Any other action is the body whose slot is to be opened.
    pub const TEST: u32 = 2;

    /// The tasks for every lane of an opening. Those for lanes beyond the step are meaningless.
    #[inline(always)]
    pub fn of_lanes<S: Simd>(opening: usize, ticks: f32x16<S>, actions: u32x16<S>) -> u32x16<S> {
        ticks.to_int::<i32x16<S>>().cast_unsigned() << TIME_SHIFT
            | actions << ACTION_SHIFT
            | (lane_indices(ticks.simd) | (opening as u32) << LANE_BITS)
    }

    /// Just under the rounded time, so that it never exceeds the true one.
    #[inline(always)]
    pub fn time(self) -> f32 {
        (self.0 >> TIME_SHIFT) as f32 * (0.9999 / TICKS)
    }

    #[inline(always)]
    pub fn body(self) -> u32 {
        self.0 >> ACTION_SHIFT & 1
    }

    #[inline(always)]
    pub fn opening(self) -> usize {
        (self.0 >> LANE_BITS) as usize % Self::OPENINGS
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % (1 << LANE_BITS)
    }
}

/// The tasks that one opening leaves.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Survivors {
    pub tasks: [u32; 16],
    pub count: usize,
}

/// The buffer runs at least a vector past `len`, so whole vectors can be stored and loaded.
#[derive(Default)]
pub(super) struct Tasks {
    buffer: Vec<u32>,
    len: usize,
}

impl Tasks {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Task> {
        self.buffer[..self.len].iter().copied().map(Task)
    }

    #[inline(always)]
    pub fn sort(&mut self) {
        self.buffer[..self.len].sort_unstable();
    }

    #[inline(always)]
    pub fn earliest(&self) -> Option<f32> {
        self.buffer[..self.len].iter().copied().min().map(|task| Task(task).time())
    }

    /// Appends the first so many tasks of each vector.
    #[inline(always)]
    pub fn gather<'a>(&mut self, vectors: impl ExactSizeIterator<Item = &'a Survivors>) {
        self.reserve(16 * vectors.len());
        let (buffer, mut len) = (&mut self.buffer[..], self.len);
        for Survivors { tasks, count } in vectors {
            buffer[len..len + 16].copy_from_slice(tasks);
            len += count;
        }
        self.len = len;
    }

    /// Empties this list into three: the nodes to open by `end`, the pairs to test by then, and
    /// the rest.
    #[inline(always)]
    pub fn deal<S: Simd>(&mut self, simd: S, end: f32, [nodes, pairs, later]: [&mut Self; 3]) {
        let last_due =
            ((end.min(1.0) * TICKS + 0.05) as u32) << TIME_SHIFT | ((1 << TIME_SHIFT) - 1);
        let len = std::mem::take(&mut self.len);
        for start in (0..len).step_by(16) {
            let tasks = u32x16::from_slice(simd, &self.buffer[start..start + 16]);
            let used = lane_indices(simd).simd_lt((len - start) as u32);
            let (due, is_node) =
                (tasks.simd_le(last_due), (tasks & Task::TEST << ACTION_SHIFT).simd_eq(0));
            nodes.append(tasks, used & due & is_node);
            pairs.append(tasks, used & due & !is_node);
            later.append(tasks, used & !due);
        }
    }

    #[inline(always)]
    fn append<S: Simd>(&mut self, tasks: u32x16<S>, chosen: mask32x16<S>) {
        self.reserve(16);
        tasks.compress(chosen).store_slice(&mut self.buffer[self.len..self.len + 16]);
        self.len += chosen.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.len + more + 16;
        if self.buffer.len() < needed {
            std::hint::cold_path();
            self.buffer.resize(needed.next_power_of_two().max(2048), 0);
        }
    }
}
