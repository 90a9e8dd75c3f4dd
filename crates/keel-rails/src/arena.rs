//! Values under small numbers that are used again. Unlike a plain slab, it can have a value
//! fetched into the cache without first waiting to see whether the value is there.

use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub struct Arena<T> {
    slots: Vec<Option<T>>,
    vacant: Vec<usize>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new() }
    }
}

impl<T> Arena<T> {
    /// The id that the next value will get.
    pub fn next_id(&self) -> usize {
        self.vacant.last().copied().unwrap_or(self.slots.len())
    }

    /// Every id is below this.
    pub fn id_bound(&self) -> usize {
        self.slots.len()
    }

    pub fn insert(&mut self, value: T) {
        match self.vacant.pop() {
            Some(id) => self.slots[id] = Some(value),
            None => self.slots.push(Some(value)),
        }
    }

    pub fn remove(&mut self, id: usize) -> T {
        self.vacant.push(id);
        self.slots[id].take().expect("the id is in use")
    }

    pub fn get(&self, id: usize) -> Option<&T> {
        self.slots.get(id)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.slots.iter().enumerate().filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    /// Hints that the first `bytes` of a value will soon be read.
    #[inline]
    pub fn prefetch(&self, id: usize, bytes: usize) {
        let start = self.slots.as_ptr().wrapping_add(id).cast::<i8>();
        (0..bytes).step_by(64).for_each(|offset| prefetch_line(start.wrapping_add(offset)));
    }
}

#[inline]
fn prefetch_line(address: *const i8) {
    cfg_select! {
        all(target_arch = "x86_64", target_feature = "sse") => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            #[expect(unsafe_code)]
            // SAFETY: the target has SSE, and a prefetch is a hint that reads nothing and cannot fault.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(address) };
        }
        _ => { _ = address; }
    }
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;

    fn index(&self, id: usize) -> &T {
        self.get(id).expect("the id is in use")
    }
}

impl<T> IndexMut<usize> for Arena<T> {
    fn index_mut(&mut self, id: usize) -> &mut T {
        self.slots[id].as_mut().expect("the id is in use")
    }
}
