use std::collections::{BTreeMap, BTreeSet};

use keel_voxel::{BlockPos, Key};

use crate::{
    CarrierError,
    size::{self, Size},
};

/// Orders the ticks that fall due together: -3 runs first and 3 last. The default is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(i8);

impl Priority {
    /// Checks that `value` is from -3 to 3.
    pub fn new(value: i8) -> Result<Self, CarrierError> {
        (-3..=3).contains(&value).then_some(Self(value)).ok_or(CarrierError::BadPriority(value))
    }

    /// From -3 to 3.
    pub fn get(self) -> i8 {
        self.0
    }
}

/// Work that a cell has asked for at a later tick of its carrier's clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScheduledTick {
    /// The cell. Removing it cancels the tick.
    pub pos: BlockPos,
    /// What is to be ticked there, such as the block or its fluid. Keel never reads it.
    pub kind: Key,
    /// Ticks of the local clock from now. A delay of 0 runs at the next one, before those of 1.
    pub delay: u32,
    /// Its place among the ticks that fall due with it. Equals run in the order of scheduling.
    pub priority: Priority,
}

impl ScheduledTick {
    pub(crate) fn size(&self) -> Size {
        Size::tick(self.kind.as_str().len())
    }
}

/// A tick's place in the queue. Neither counter is saved, so neither can be near overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    due: u64,
    priority: Priority,
    insertion: u64,
}

impl Turn {
    const FIRST: Self = Self { due: 0, priority: Priority(i8::MIN), insertion: 0 };
}

/// A tick with its place in the queue.
#[derive(Clone, Debug)]
pub(crate) struct Queued(Turn, BlockPos, Key);

/// Pending ticks, none of them due before `clock`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    pub clock: u64,
    insertions: u64,
    queue: BTreeMap<Turn, (BlockPos, Key)>,
    by_cell: BTreeSet<(BlockPos, Turn)>,
}

impl Schedule {
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = ScheduledTick> {
        self.queue.iter().map(|(&turn, (pos, kind))| self.tick(Queued(turn, *pos, kind.clone())))
    }

    pub fn at(&self, pos: BlockPos) -> impl Iterator<Item = ScheduledTick> {
        self.turns_at(pos).map(|turn| self.tick(self.queued(turn)))
    }

    pub fn push(&mut self, ScheduledTick { pos, kind, delay, priority }: ScheduledTick) -> Queued {
        let turn =
            Turn { due: self.clock + u64::from(delay), priority, insertion: self.insertions };
        self.insertions += 1;
        let queued = Queued(turn, pos, kind);
        self.insert(queued.clone());
        queued
    }

    pub fn insert(&mut self, Queued(turn, pos, kind): Queued) {
        self.queue.insert(turn, (pos, kind));
        self.by_cell.insert((pos, turn));
    }

    pub fn remove(&mut self, &Queued(turn, pos, _): &Queued) {
        self.queue.remove(&turn);
        self.by_cell.remove(&(pos, turn));
    }

    /// Removes the ticks of one cell.
    pub fn cancel(&mut self, pos: BlockPos) -> Vec<Queued> {
        self.take(self.turns_at(pos).map(|turn| self.queued(turn)).collect())
    }

    /// Moves the clock on by one, and removes what is then due.
    pub fn advance(&mut self) -> Vec<Queued> {
        self.clock += 1;
        let due = self.queue.keys().take_while(|turn| turn.due <= self.clock);
        self.take(due.map(|&turn| self.queued(turn)).collect())
    }

    pub fn heap_bytes(&self) -> usize {
        size::tree_heap_bytes::<Turn, (BlockPos, Key)>(self.len())
            + size::tree_heap_bytes::<(BlockPos, Turn), ()>(self.len())
            + self.queue.values().map(|(_, kind)| size::key_heap_bytes(kind)).sum::<usize>()
    }

    fn take(&mut self, ticks: Vec<Queued>) -> Vec<Queued> {
        ticks.iter().for_each(|tick| self.remove(tick));
        ticks
    }

    fn queued(&self, turn: Turn) -> Queued {
        let (pos, kind) = self.queue[&turn].clone();
        Queued(turn, pos, kind)
    }

    fn turns_at(&self, pos: BlockPos) -> impl Iterator<Item = Turn> {
        let from_cell = self.by_cell.range((pos, Turn::FIRST)..);
        from_cell.map_while(move |&(at, turn)| (at == pos).then_some(turn))
    }

    pub fn tick(&self, Queued(turn, pos, kind): Queued) -> ScheduledTick {
        let delay = turn.due.saturating_sub(self.clock) as u32;
        ScheduledTick { pos, kind, delay, priority: turn.priority }
    }
}

/// Equal schedules run alike, whatever their clocks read.
impl PartialEq for Schedule {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
