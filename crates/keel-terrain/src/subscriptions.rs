use std::cmp::Reverse;

use crate::{ReadError, region::RegionWatch, search::Search};

/// The queries of the last callback that ended, and those of the one that is running.
#[derive(Default)]
pub(crate) struct Subscriptions(Vec<Subscription>);

pub(crate) struct Subscription {
    pub watch: Watch,
    /// For how many frames the budget has had no room for it.
    pub waited: u32,
    was_read: bool,
    is_read: bool,
}

pub(crate) enum Watch {
    Region(RegionWatch),
    Search(Search),
}

impl Watch {
    pub fn forget(&mut self) {
        match self {
            Self::Region(region) => region.latest = None,
            Self::Search(search) => search.forget(),
        }
    }
}

impl Subscriptions {
    /// Notes that the running callback reads a query, which is one of at most `limit`.
    #[inline]
    pub fn read(
        &mut self,
        limit: usize,
        is_it: impl Fn(&Watch) -> bool,
        new: impl FnOnce() -> Watch,
    ) -> Result<&Watch, ReadError> {
        let known = self.0.iter().position(|it| is_it(&it.watch));
        let is_repeat = known.is_some_and(|at| self.0[at].is_read);
        if !is_repeat && self.0.iter().filter(|it| it.is_read).count() >= limit {
            return Err(ReadError::BudgetExhausted);
        }
        let subscription = match known {
            Some(at) => &mut self.0[at],
            None => self.0.push_mut(Subscription {
                watch: new(),
                waited: 0,
                was_read: false,
                is_read: false,
            }),
        };
        subscription.is_read = true;
        Ok(&subscription.watch)
    }

    /// Keeps the queries of the running callback if it `counts`, or else those from before it.
    #[inline]
    pub fn settle(&mut self, counts: bool) {
        self.0.retain_mut(|it| {
            let is_read = std::mem::take(&mut it.is_read);
            it.was_read = if counts { is_read } else { it.was_read };
            it.was_read
        });
    }

    /// The longest waiting first. Then regions, since a search takes whatever is left.
    #[inline]
    pub fn in_turn(&mut self) -> &mut [Subscription] {
        self.0.sort_by_key(|it| (Reverse(it.waited), matches!(it.watch, Watch::Search(_))));
        &mut self.0
    }

    pub fn forget_samples(&mut self) {
        self.0.iter_mut().for_each(|it| it.watch.forget());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
