use std::{collections::VecDeque, sync::Arc};

use crate::SectionPos;

/// The latest changes to a [`Terrain`](crate::Terrain), which any number of caches can follow.
///
/// Its memory is bounded. A reader that falls more than [`ChangeLog::CAPACITY`] changes behind is
/// told to forget everything, so it is never stale.
#[derive(Debug, Default)]
pub struct ChangeLog {
    /// Its address tells this log from every other, with no global counter.
    identity: Arc<()>,
    revision: u64,
    latest: VecDeque<SectionPos>,
}

/// How far one reader has followed a [`ChangeLog`].
#[derive(Clone, Debug, Default)]
pub struct ChangeCursor {
    identity: Arc<()>,
    revision: u64,
}

/// The log cannot say what changed: the reader is too far behind, or last followed another log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the changes since the last read are no longer known")]
pub struct Forgotten;

impl ChangeLog {
    /// How many changes the log remembers.
    pub const CAPACITY: usize = 16_384;

    /// A log with no changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Notes that a shape in `section` changed, or that the section became unavailable.
    pub fn record(&mut self, section: SectionPos) {
        if self.latest.len() == Self::CAPACITY {
            self.latest.pop_front();
        }
        self.latest.push_back(section);
        self.revision += 1;
    }

    /// Whether `cursor` has seen everything in this log.
    #[inline]
    pub fn is_current(&self, cursor: &ChangeCursor) -> bool {
        self.revision == cursor.revision && Arc::ptr_eq(&self.identity, &cursor.identity)
    }

    /// The sections recorded since `cursor`, oldest first. Either way, `cursor` becomes current.
    pub fn catch_up(
        &self,
        cursor: &mut ChangeCursor,
    ) -> Result<impl Iterator<Item = SectionPos> + use<'_>, Forgotten> {
        let current = ChangeCursor { identity: self.identity.clone(), revision: self.revision };
        let last = std::mem::replace(cursor, current);
        if !Arc::ptr_eq(&self.identity, &last.identity) {
            return Err(Forgotten);
        }
        let seen = (self.latest.len() as u64).checked_sub(self.revision - last.revision);
        Ok(self.latest.range(seen.ok_or(Forgotten)? as usize..).copied())
    }
}

/// A copy is a new log: the two terrains may go separate ways.
impl Clone for ChangeLog {
    fn clone(&self) -> Self {
        Self::new()
    }
}
