use keel_voxel::{Registry, SectionPos, StateId};

use super::wanted::Wanted;
use crate::{
    Section, Source,
    budget::{Budget, Spent},
};

const WORDS: usize = SectionPos::VOLUME / 64;

/// A bit for each cell of a section, by its index.
type Bits = [u64; WORDS];

/// The cells of one section that a search wants.
pub(super) struct Matches {
    /// A bit for each word that is not zero.
    summary: u64,
    words: Bits,
}

impl Matches {
    fn of(words: Bits) -> Option<Box<Self>> {
        let summary = words.iter().rfold(0, |bits, &word| bits << 1 | u64::from(word != 0));
        (summary != 0).then(|| Box::new(Self { summary, words }))
    }

    #[inline]
    pub fn indices(&self) -> impl Iterator<Item = u16> {
        let in_word = |at: u16| ones(self.words[usize::from(at)]).map(move |bit| at * 64 + bit);
        ones(self.summary).flat_map(in_word)
    }
}

#[inline]
fn ones(mut word: u64) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        let bit = word.lowest_one()?;
        word &= word - 1;
        Some(bit as u16)
    })
}

/// The cells of a section that have a wanted state in any layer, if there are any.
pub(super) fn scan(
    source: &(impl Source + ?Sized),
    registry: &(impl Registry + ?Sized),
    section: SectionPos,
    wanted: &mut Wanted,
    budget: &mut Budget,
) -> Result<Option<Box<Matches>>, Spent> {
    let mut is_wanted = |state| wanted.has(state, registry);
    let layers = 0..source.layer_count().max(1);
    let (mut cost, mut may_match) = (0, false);
    for layer in layers.clone() {
        let (own_cost, own_may_match) = survey(source.section(section, layer), &mut is_wanted);
        (cost, may_match) = (cost + own_cost, may_match | own_may_match);
    }
    budget.spend(cost.clamp(1, SectionPos::VOLUME))?;
    if !may_match {
        return Ok(None);
    }
    let mut matches = [0; WORDS];
    for layer in layers {
        let mut mark = |index: u16| matches[usize::from(index) / 64 % WORDS] |= 1 << (index % 64);
        match source.section(section, layer) {
            Section::Unavailable => return Ok(None),
            Section::Uniform(state) if is_wanted(state) => matches = [u64::MAX; WORDS],
            Section::Uniform(_) => {}
            Section::Among(palette) if !palette.iter().any(|&state| is_wanted(state)) => {}
            Section::Indexed { palette, entries } => {
                for (&state, entry) in palette.iter().zip(0..=u8::MAX) {
                    if is_wanted(state) {
                        mark_entries(entries, entry, &mut matches);
                    }
                }
            }
            Section::Sparse { background, cells } if !is_wanted(background) => {
                cells.iter().filter(|cell| is_wanted(cell.1)).for_each(|cell| mark(cell.0));
            }
            view => {
                // Most cells are like the one before.
                let (mut last, mut is_match) = (None, false);
                for index in 0..SectionPos::VOLUME as u16 {
                    let state = view.state(source, section.block(index), layer);
                    if state != last {
                        (last, is_match) = (state, state.is_some_and(&mut is_wanted));
                    }
                    if is_match {
                        mark(index);
                    }
                }
            }
        }
    }
    Ok(Matches::of(matches))
}

/// How many cells it counts as to scan one layer, and whether that could find anything.
fn survey(view: Section, mut is_wanted: impl FnMut(StateId) -> bool) -> (usize, bool) {
    let mut count = |palette: &[StateId]| palette.iter().filter(|&&it| is_wanted(it)).count();
    match view {
        Section::Unavailable => (1, false),
        Section::Uniform(state) => (1, count(&[state]) > 0),
        // Comparing 64 bytes at once takes less time than reading one cell.
        Section::Indexed { palette, .. } => {
            let wanted = count(palette);
            (palette.len() + wanted * WORDS, wanted > 0)
        }
        Section::Sparse { background, cells } if count(&[background]) == 0 => (cells.len(), true),
        Section::Among(palette) if count(palette) == 0 => (palette.len(), false),
        Section::Sparse { .. } | Section::Among(_) | Section::Opaque => (SectionPos::VOLUME, true),
    }
}

fn mark_entries(entries: &[u8; SectionPos::VOLUME], wanted: u8, matches: &mut Bits) {
    for (word, row) in matches.iter_mut().zip(entries.as_chunks::<64>().0) {
        // Without an early exit, this compiles to a few vector comparisons.
        if row.iter().fold(false, |any, &entry| any | (entry == wanted)) {
            let flags = row.map(|entry| u8::from(entry == wanted));
            // The product gathers the low bit of each of eight bytes in its top byte.
            let pack = |&bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
            *word |= flags.as_chunks().0.iter().rfold(0, |bits, bytes| bits << 8 | pack(bytes));
        }
    }
}
