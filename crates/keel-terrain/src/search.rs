//! Finds the nearest blocks of some kinds, a few sections in each frame.

mod nearest;
mod scan;
mod wanted;
mod window;

use keel_voxel::{BlockPos, Key, Registry};

use crate::{
    Limits, ReadError, Revision, Source,
    budget::{Budget, Spent},
};
use nearest::Nearest;
use wanted::Wanted;
use window::Window;

/// What a search has found so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Found<'a> {
    /// Nearest first, by the distance from the origin to the block's centre; ties in position
    /// order. Each matched when its section was last scanned, and its column is not absent.
    pub positions: &'a [BlockPos],
    /// Whether every loaded section that could matter has been scanned, and none is known to
    /// have changed since. With a source that keeps revisions, `positions` is then exact.
    pub finished: bool,
}

/// The arguments of a search, as the caller gave them.
pub(crate) struct SearchQuery<'a, S> {
    pub identifiers: &'a [S],
    pub range: f32,
    pub limit: u32,
}

impl<S: AsRef<str>> SearchQuery<'_, S> {
    pub fn check(&self, limits: &Limits) -> Result<(), ReadError> {
        let is_valid = (1..=limits.identifiers).contains(&self.identifiers.len())
            && (1.0..=limits.distance as f32).contains(&self.range)
            && (1..=limits.found_blocks).contains(&(self.limit as usize))
            && self.names().all(|name| Key::check(name).is_ok());
        if is_valid { Ok(()) } else { Err(ReadError::InvalidQuery) }
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.identifiers.iter().map(AsRef::as_ref)
    }
}

pub(crate) struct Search {
    wanted: Wanted,
    range: f32,
    limit: u32,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    window: Window,
    /// The rank, by distance, that the round of all sections has reached.
    cursor: usize,
    /// Whether this turn may also scan new and changed sections behind the cursor. Only every
    /// other turn may, so that a column that never rests cannot hold up those beyond it.
    goes_back: bool,
    positions: Vec<BlockPos>,
    finished: bool,
    /// Finished, and with revisions that vouch for every section.
    is_exact: bool,
}

impl Search {
    pub fn new(query: &SearchQuery<impl AsRef<str>>) -> Self {
        let SearchQuery { range, limit, .. } = *query;
        Self { wanted: Wanted::new(query.names()), range, limit, progress: Progress::default() }
    }

    pub fn is(&self, query: &SearchQuery<impl AsRef<str>>) -> bool {
        (self.range, self.limit) == (query.range, query.limit) && self.wanted.is(query.names())
    }

    pub fn found(&self) -> Found<'_> {
        Found { positions: &self.progress.positions, finished: self.progress.finished }
    }

    pub fn forget(&mut self) {
        self.wanted.forget();
        self.progress = Progress::default();
    }

    /// Fails if there was work to do and none of it fitted.
    pub fn advance(
        &mut self,
        source: &(impl Source + ?Sized),
        registry: &(impl Registry + ?Sized),
        origin: [f64; 3],
        budget: &mut Budget,
    ) -> Result<(), Spent> {
        let Progress { window, cursor, goes_back, positions, finished, is_exact } =
            &mut self.progress;
        let has_changed = window.follow(source, origin, self.range.into());
        if *is_exact && !has_changed {
            return Ok(());
        }
        let mut nearest = Nearest::new(origin, self.range.into(), self.limit as usize);
        let (mut walked, mut has_scanned, mut is_spent) = (0, false, false);
        (*finished, *is_exact) = (true, true);
        for (rank, (section, revision)) in window.nearest_first().enumerate() {
            if section.distance_squared > nearest.bound_squared() {
                break;
            }
            walked += 1;
            if revision == Revision::Absent {
                (section.matches, section.scanned_at) = (None, Some(revision));
            }
            let mut is_fresh = section.scanned_at.is_some_and(|it| revision.confirms(it));
            let is_due = rank == *cursor || *goes_back && section.scanned_at != Some(revision);
            if is_due && !is_fresh && !is_spent {
                match scan::scan(source, registry, section.pos, &mut self.wanted, budget) {
                    Ok(matches) => {
                        (section.matches, section.scanned_at) = (matches, Some(revision));
                        (is_fresh, has_scanned) = (true, true);
                    }
                    Err(Spent) => is_spent = true,
                }
            }
            *cursor += usize::from(rank == *cursor && is_fresh);
            *finished &= section.scanned_at == Some(revision);
            *is_exact &= is_fresh && revision != Revision::Untracked;
            if let Some(matches) = &section.matches {
                nearest.offer(section.pos, matches);
            }
        }
        if *cursor >= walked {
            *cursor = 0;
        }
        *goes_back ^= has_scanned;
        nearest.write_to(positions);
        if is_spent && !has_scanned { Err(Spent) } else { Ok(()) }
    }
}
