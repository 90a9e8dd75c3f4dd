//! One simulated file: what a process sees of it, and what a power cut would leave.

use std::{collections::BTreeMap, iter, ops::Range, sync::Arc};

use bytes::Bytes;
use fastrand::Rng;

const PAGE: usize = 4096;
const SECTOR: usize = 512;

/// Sparse bytes, whose copies share their pages.
#[derive(Clone, Default)]
pub struct Pages {
    pub size: u64,
    pages: BTreeMap<u64, Arc<[u8; PAGE]>>,
}

impl Pages {
    pub fn read(&self, offset: u64, out: &mut [u8]) {
        for (number, start, part) in pieces(offset, out.len(), PAGE) {
            let page = self.pages.get(&number).map_or(&[0; PAGE], |page| &**page);
            out[part.clone()].copy_from_slice(&page[start..][..part.len()]);
        }
    }

    /// Drops what lies beyond the end.
    fn write(&mut self, offset: u64, data: &[u8]) {
        let inside = self.size.saturating_sub(offset).min(data.len() as u64) as usize;
        for (number, start, part) in pieces(offset, inside, PAGE) {
            let page = self.pages.entry(number).or_insert_with(|| Arc::new([0; PAGE]));
            Arc::make_mut(page)[start..][..part.len()].copy_from_slice(&data[part]);
        }
    }

    fn apply(&mut self, change: &Change) {
        match *change {
            Change::Write(offset, ref data) => self.write(offset, data),
            Change::Resize(size) => {
                self.pages.split_off(&size.div_ceil(PAGE as u64));
                if let Some(last) = self.pages.get_mut(&(size / PAGE as u64)) {
                    Arc::make_mut(last)[(size % PAGE as u64) as usize..].fill(0);
                }
                self.size = size;
            }
        }
    }
}

/// Cuts `length` bytes from `offset` at multiples of `unit`. Gives each piece's unit, its start in
/// that unit, and its range in the bytes.
fn pieces(
    offset: u64,
    length: usize,
    unit: usize,
) -> impl Iterator<Item = (u64, usize, Range<usize>)> {
    let mut done = 0;
    iter::from_fn(move || {
        let at = offset + done as u64;
        let start = (at % unit as u64) as usize;
        let part = done..length.min(done + unit - start);
        done = part.end;
        (!part.is_empty()).then_some((at / unit as u64, start, part))
    })
}

#[derive(Clone)]
pub enum Change {
    Write(u64, Bytes),
    Resize(u64),
}

#[derive(Clone, Default)]
pub struct Contents {
    pub visible: Pages,
    durable: Pages,
    unsynced: Vec<Change>,
}

impl Contents {
    pub fn change(&mut self, change: Change) {
        if let Change::Write(offset, data) = &change
            && offset + data.len() as u64 > self.visible.size
        {
            self.change(Change::Resize(offset + data.len() as u64));
        }
        self.visible.apply(&change);
        self.unsynced.push(change);
    }

    pub fn is_synced(&self) -> bool {
        self.unsynced.is_empty() && self.visible.pages == self.durable.pages
    }

    pub fn sync(&mut self) {
        self.unsynced.drain(..).for_each(|change| self.durable.apply(&change));
    }

    /// As on Linux, a write that a failed sync gave up on stays readable, and no later sync tries
    /// it again.
    pub fn fail_sync(&mut self, rng: &mut Rng) {
        self.unsynced.retain(|change| matches!(change, Change::Resize(_)) || rng.bool());
    }

    /// Each write survives with the chance `luck`, whatever becomes of the others, so a later one
    /// can land without an earlier. The length is one of those that the file has had.
    pub fn after_power_cut(&self, rng: &mut Rng, luck: f64) -> Self {
        let (mut left, mut resizing) = (self.durable.clone(), true);
        for change in &self.unsynced {
            let survives = rng.f64() < luck;
            match *change {
                Change::Resize(_) => {
                    resizing &= survives;
                    if resizing {
                        left.apply(change);
                    }
                }
                Change::Write(..) if survives => left.apply(change),
                Change::Write(offset, ref data) if luck > 0.0 => tear(&mut left, offset, data, rng),
                Change::Write(..) => {}
            }
        }
        Self { visible: left.clone(), durable: left, unsynced: Vec::new() }
    }
}

/// Leaves some sectors of a write, or all up to some byte, or none of it.
fn tear(pages: &mut Pages, offset: u64, data: &[u8], rng: &mut Rng) {
    match rng.u8(..3) {
        0 => pieces(offset, data.len(), SECTOR)
            .filter(|_| rng.bool())
            .for_each(|(.., part)| pages.write(offset + part.start as u64, &data[part])),
        1 => pages.write(offset, &data[..rng.usize(..=data.len())]),
        _ => {}
    }
}
