//! An array that a renderer mirrors on the GPU, and the allocation of ranges in it.

use std::{collections::BTreeMap, ops::Range};

use bytemuck::Pod;

/// Past this many, changes that nobody takes are merged into one.
const MAX_CHANGES: usize = 4096;

/// Records to keep a copy of. Draws refer to them by index.
#[derive(Debug)]
pub struct Buffer<T> {
    items: Vec<T>,
    /// The length of each unused range, by its start. No two touch, and none is at the end.
    holes: BTreeMap<u32, u32>,
    changes: Vec<Range<u32>>,
}

impl<T: Pod> Buffer<T> {
    /// All of it. Copy this to a GPU buffer that is new.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Calls `write` with the index and the contents of each range changed since the last call.
    pub fn take_changes(&mut self, mut write: impl FnMut(usize, &[T])) {
        self.changes.sort_unstable_by_key(|range| range.start);
        self.changes.dedup_by(|next, range| {
            let touches = next.start <= range.end;
            if touches {
                range.end = range.end.max(next.end);
            }
            touches
        });
        for Range { start, end } in self.changes.drain(..) {
            let range = start as usize..self.items.len().min(end as usize);
            if !range.is_empty() {
                write(range.start, &self.items[range]);
            }
        }
    }

    pub(crate) fn new() -> Self {
        Self { items: Vec::new(), holes: BTreeMap::new(), changes: Vec::new() }
    }

    pub(crate) fn allocate(&mut self, len: u32) -> u32 {
        if len == 0 {
            return 0;
        }
        let Some((&start, &room)) = self.holes.iter().find(|(_, room)| **room >= len) else {
            let start = self.items.len();
            self.items.resize(start + len as usize, T::zeroed());
            return start as u32;
        };
        self.holes.remove(&start);
        self.holes.extend((room > len).then_some((start + len, room - len)));
        start
    }

    pub(crate) fn free(&mut self, mut start: u32, len: u32) {
        if len == 0 {
            return;
        }
        let end = start + len + self.holes.remove(&(start + len)).unwrap_or(0);
        if let Some((&before, &room)) = self.holes.range(..start).next_back()
            && before + room == start
        {
            self.holes.remove(&before);
            start = before;
        }
        if end as usize == self.items.len() {
            self.items.truncate(start as usize);
            if self.items.len() <= self.items.capacity() / 4 {
                self.items.shrink_to_fit();
            }
        } else {
            self.holes.insert(start, end - start);
        }
    }

    /// Fills what `items` leave of the range with zeros.
    pub(crate) fn write(&mut self, start: u32, len: u32, items: impl ExactSizeIterator<Item = T>) {
        let range = &mut self.items[start as usize..][..len as usize];
        let (given, rest) = range.split_at_mut(items.len());
        given.iter_mut().zip(items).for_each(|(place, item)| *place = item);
        rest.fill(T::zeroed());
        self.note_change(start..start + len);
    }

    pub(crate) fn copy(&mut self, from: u32, to: u32, len: u32) {
        self.items.copy_within(from as usize..(from + len) as usize, to as usize);
        self.note_change(to..to + len);
    }

    fn note_change(&mut self, mut range: Range<u32>) {
        if self.changes.len() == MAX_CHANGES {
            range =
                self.changes.drain(..).fold(range, |a, b| a.start.min(b.start)..a.end.max(b.end));
        }
        self.changes.push(range);
    }
}
