use std::sync::Arc;

use crate::{
    BadLimit, BlockFacts, Found, Limits, ReadError, Region, RegionQuery, Source, Stamp,
    budget::Budget,
    region::RegionWatch,
    search::{Search, SearchQuery},
    subscriptions::{Subscriptions, Watch},
};

/// Whether a caller may read terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grant {
    /// Every call is refused.
    Denied,
    /// It may.
    Granted,
}

/// Where a caller is in one frame, or on a server in one tick. When anything but the origin
/// changes, all samples are dropped and every query starts again.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// What distances are measured from, such as a player's feet, in the source's coordinates.
    pub origin: [f64; 3],
    /// The host's number for the dimension.
    pub dimension: i32,
    /// Changes whenever the name of a state or any of its [`BlockFacts`] does.
    pub registry: u64,
    /// Tells apart the sources of one dimension, such as its terrain and each carrier.
    pub source: u64,
}

impl Frame {
    /// An origin farther out than this along any axis is nowhere.
    pub const MAX_COORDINATE: f64 = (1 << 30) as f64;

    /// For a host with one source and a registry that never changes.
    pub fn at(origin: [f64; 3]) -> Self {
        Self { origin, ..Self::default() }
    }
}

/// The answer to [`Reader::read_region`].
#[derive(Clone, Debug, PartialEq)]
pub enum ReadResult {
    /// The query has not been sampled yet. Ask again in a later frame.
    Pending,
    /// The caller's region is still the latest.
    Unchanged(Stamp),
    /// The latest sample, whole.
    Changed(Arc<Region>),
}

/// One caller's view of the terrain: its subscriptions, their samples and its budgets.
///
/// In each frame the host calls [`sample`](Self::sample), lets the caller read, and then calls
/// [`end_callback`](Self::end_callback). If it skips the callback, the subscriptions stay.
pub struct Reader {
    limits: Limits,
    grant: Grant,
    frame: Option<Frame>,
    last_stamp: Stamp,
    calls: usize,
    subscriptions: Subscriptions,
}

impl Reader {
    /// A reader with no frame yet. `session` goes into its stamps: give another to each reader
    /// whose stamps could be compared with this one's, even after a restart.
    pub fn new(session: u64, grant: Grant, limits: Limits) -> Result<Self, BadLimit> {
        limits.check()?;
        let last_stamp = Stamp { session, dimension: 0, registry: 0, revision: 0 };
        let subscriptions = Subscriptions::default();
        Ok(Self { limits, grant, frame: None, last_stamp, calls: 0, subscriptions })
    }

    /// Its limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// How many queries it holds. With none, sampling reads nothing.
    pub fn subscription_count(&self) -> usize {
        self.subscriptions.count()
    }

    /// Gives or withdraws the grant. Withdrawing it ends every subscription.
    pub fn set_grant(&mut self, grant: Grant) {
        self.grant = grant;
        if grant == Grant::Denied {
            self.subscriptions = Subscriptions::default();
        }
    }

    /// Starts a frame: brings the subscriptions up to date as far as the budget goes, and returns
    /// how many cells of it were spent. What does not fit keeps its last sample and goes first in
    /// the next frame. An origin that is nowhere [suspends](Self::suspend) the reader.
    pub fn sample(
        &mut self,
        source: &(impl Source + ?Sized),
        facts: &(impl BlockFacts + ?Sized),
        frame: Frame,
    ) -> usize {
        let Frame { origin, dimension, registry, .. } = frame;
        if !origin.iter().all(|coordinate| coordinate.abs() <= Frame::MAX_COORDINATE) {
            self.suspend();
            return 0;
        }
        if self.frame.replace(frame).is_some_and(|old| Frame { origin, ..old } != frame) {
            self.subscriptions.forget_samples();
        }
        let Self { limits, last_stamp, .. } = self;
        (last_stamp.dimension, last_stamp.registry) = (dimension, registry);
        let mut budget = Budget(limits.cells_per_frame);
        for subscription in self.subscriptions.in_turn() {
            let turn = match &mut subscription.watch {
                Watch::Region(region) if region.query.check(origin, limits).is_err() => {
                    region.latest = None;
                    Ok(())
                }
                Watch::Region(it) => it.refresh(source, facts, limits, last_stamp, &mut budget),
                Watch::Search(search) => search.advance(source, facts, origin, &mut budget),
            };
            subscription.waited = if turn.is_ok() { 0 } else { subscription.waited + 1 };
        }
        limits.cells_per_frame - budget.0
    }

    /// Makes every call [`ReadError::Unavailable`] until the next sample, as while the player is
    /// in a menu or the carrier is not loaded. Samples are dropped, and subscriptions stay.
    pub fn suspend(&mut self) {
        self.frame = None;
        self.subscriptions.forget_samples();
    }

    /// The latest sample of a region, unless `after` is its stamp.
    ///
    /// A query that gives [`ReadError::LimitExceeded`] stays subscribed, and recovers when the
    /// terrain does.
    #[inline]
    pub fn read_region(
        &mut self,
        query: RegionQuery,
        after: Option<Stamp>,
    ) -> Result<ReadResult, ReadError> {
        query.check(self.admit_call()?, &self.limits)?;
        let is_it = |watch: &Watch| matches!(watch, Watch::Region(it) if it.query == query);
        let new = || Watch::Region(RegionWatch::new(query));
        let Watch::Region(watch) = self.subscriptions.read(self.limits.queries, is_it, new)? else {
            unreachable!("only a region is found or made")
        };
        match &watch.latest {
            None => Ok(ReadResult::Pending),
            Some(Ok(region)) if after == Some(region.stamp) => {
                Ok(ReadResult::Unchanged(region.stamp))
            }
            Some(sample) => sample.clone().map(ReadResult::Changed),
        }
    }

    /// Up to `limit` blocks whose centres are within `range` of the origin, and that have one of
    /// these `namespace:block` identifiers in any layer. A new search has found nothing yet.
    pub fn find_blocks(
        &mut self,
        identifiers: &[impl AsRef<str>],
        range: f32,
        limit: u32,
    ) -> Result<Found<'_>, ReadError> {
        self.admit_call()?;
        let query = SearchQuery { identifiers, range, limit };
        query.check(&self.limits)?;
        let is_it = |watch: &Watch| matches!(watch, Watch::Search(it) if it.is(&query));
        let new = || Watch::Search(Search::new(&query));
        let Watch::Search(search) = self.subscriptions.read(self.limits.queries, is_it, new)?
        else {
            unreachable!("only a search is found or made")
        };
        Ok(search.found())
    }

    /// Ends a callback. The queries that it read are now the only subscriptions.
    #[inline]
    pub fn end_callback(&mut self) {
        self.calls = 0;
        self.subscriptions.settle(true);
    }

    /// Ends a callback that was put off or cut short. The subscriptions are as before it.
    pub fn defer_callback(&mut self) {
        self.calls = 0;
        self.subscriptions.settle(false);
    }

    /// Counts a call, and gives the origin.
    #[inline]
    fn admit_call(&mut self) -> Result<[f64; 3], ReadError> {
        if self.grant == Grant::Denied {
            return Err(ReadError::Denied);
        }
        let Frame { origin, .. } = self.frame.ok_or(ReadError::Unavailable)?;
        if self.calls == self.limits.calls {
            return Err(ReadError::BudgetExhausted);
        }
        self.calls += 1;
        Ok(origin)
    }
}
