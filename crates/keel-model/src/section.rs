use keel_voxel::{SectionPos, StateId};

use crate::{CellRef, Epoch, cell::Extras, sorted};

/// The cells of one cube of 16³ positions. An edit moves no more than one section's entries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Section {
    /// Sorted by index.
    pub slots: Box<[Slot]>,
    /// Sorted by index, for the slots that have any.
    pub extras: Box<[(u16, Extras)]>,
}

/// One cell, in ten bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, packed(2))]
pub(crate) struct Slot {
    pub index: u16,
    pub state: StateId,
    pub epoch: Epoch,
}

impl Slot {
    #[inline]
    pub fn view(self, section: SectionPos, extras: Option<&Extras>) -> CellRef<'_> {
        CellRef {
            pos: section.block(self.index),
            state: self.state,
            epoch: self.epoch,
            payload: extras.and_then(|extras| extras.payload.as_ref()),
            attachments: extras.map_or(&[], |extras| extras.attachments.as_slice()),
        }
    }
}

impl Section {
    #[inline]
    pub fn find(&self, index: u16) -> Result<usize, usize> {
        self.slots.binary_search_by_key(&index, |slot| slot.index)
    }

    #[inline]
    pub fn extras(&self, index: u16) -> Option<&Extras> {
        self.find_extras(index).ok().map(|at| &self.extras[at].1)
    }

    /// Replaces a cell's extras, and returns those that it had.
    pub fn replace_extras(&mut self, index: u16, extras: Extras) -> Extras {
        match (self.find_extras(index), extras.is_empty()) {
            (Ok(at), true) => sorted::remove(&mut self.extras, at).1,
            (Ok(at), false) => std::mem::replace(&mut self.extras[at].1, extras),
            (Err(_), true) => extras,
            (Err(at), false) => {
                sorted::insert(&mut self.extras, at, (index, extras));
                Extras::default()
            }
        }
    }

    #[inline]
    pub fn cells(&self, section: SectionPos) -> impl Iterator<Item = CellRef<'_>> + Clone {
        let mut extras = self.extras.iter().peekable();
        self.slots.iter().map(move |&slot| {
            let own = extras.next_if(|(index, _)| *index == slot.index);
            slot.view(section, own.map(|(_, extras)| extras))
        })
    }

    pub fn indices(&self) -> impl Iterator<Item = u16> {
        self.slots.iter().map(|slot| slot.index)
    }

    pub fn heap_bytes(&self) -> usize {
        let attachments = self.extras.iter().map(|(_, extras)| extras.attachments.heap_bytes());
        size_of_val(&*self.slots) + size_of_val(&*self.extras) + attachments.sum::<usize>()
    }

    #[inline]
    fn find_extras(&self, index: u16) -> Result<usize, usize> {
        self.extras.binary_search_by_key(&index, |(index, _)| *index)
    }
}
