use keel_model::Bytes;
use keel_voxel::Key;

/// A number of like items.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stack {
    /// Which item.
    pub item: Key,
    /// How many. A stack that was found in a payload may be over its item's limit.
    pub count: u32,
    /// Whatever else the host keeps on the items, such as a name. Keel only compares it.
    pub extra: Bytes,
}

impl Stack {
    /// Items with no extra data.
    pub fn new(item: Key, count: u32) -> Self {
        Self { item, count, extra: Bytes::new() }
    }

    /// So many of the same items.
    pub fn with_count(&self, count: u32) -> Self {
        Self { count, ..self.clone() }
    }

    /// Whether the two differ at most in count.
    pub fn merges_with(&self, other: &Self) -> bool {
        self.item == other.item && self.extra == other.extra
    }
}

/// An amount of one fluid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fluid {
    /// Which fluid.
    pub kind: Key,
    /// In thousandths of a bucket.
    pub amount: u64,
}

/// The part of a payload that machines work on. What a payload lacks is empty or zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Holdings {
    /// Each stack with its slot number, in the payload's order. A stack in a slot that the block
    /// does not have is kept, out of reach. Of several in one slot, the first is on top.
    pub items: Vec<(i32, Stack)>,
    /// What a tank holds.
    pub fluid: Option<Fluid>,
    /// What a battery holds.
    pub energy: u64,
    /// A counter's count.
    pub count: i64,
    /// Ticks until a hopper moves another item.
    pub cooldown: i32,
    /// Ticks for which a furnace will go on burning.
    pub burn_left: i32,
    /// Ticks for which its latest fuel burns in all.
    pub burn_total: i32,
    /// Ticks for which it has cooked the current item.
    pub cooked: i32,
    /// Ticks that the current item needs in all.
    pub cook_total: i32,
    /// The signal that a bridge was last fed, or that a comparator last gave, from 0 to 15.
    pub signal: u8,
}

impl Holdings {
    /// The stack in a slot.
    pub fn slot(&self, slot: usize) -> Option<&Stack> {
        self.find(slot).map(|at| &self.items[at].1)
    }

    /// Takes up to `most` items out of a slot.
    pub fn take(&mut self, slot: usize, most: u32) -> Option<Stack> {
        let at = self.find(slot).filter(|_| most > 0)?;
        let held = &mut self.items[at].1;
        if held.count <= most {
            return Some(self.items.remove(at).1);
        }
        held.count -= most;
        Some(held.with_count(most))
    }

    /// Adds to a slot, whatever its limit. A stack that cannot merge lies under the one there.
    pub fn put(&mut self, slot: usize, stack: Stack) {
        let top = self.find(slot);
        if let Some((_, held)) = top.map(|at| &mut self.items[at])
            && held.merges_with(&stack)
            && let Some(sum) = held.count.checked_add(stack.count)
        {
            held.count = sum;
        } else if stack.count > 0 {
            let slot = i32::try_from(slot).unwrap_or(i32::MAX);
            let earlier = self.items.iter().rposition(|&(other, _)| other <= slot);
            self.items.insert(earlier.map_or(0, |at| at + 1), (slot, stack));
        }
    }

    /// How many items like `stack` fit in a slot that holds at most `limit`.
    pub(crate) fn room(&self, slot: usize, stack: &Stack, limit: u32) -> u32 {
        match self.slot(slot) {
            None => limit,
            Some(held) if held.merges_with(stack) => limit.saturating_sub(held.count),
            Some(_) => 0,
        }
    }

    fn find(&self, slot: usize) -> Option<usize> {
        let slot = i32::try_from(slot).ok()?;
        self.items.iter().position(|(number, stack)| *number == slot && stack.count > 0)
    }
}
