//! Counts what has succeeded, as a run in which nothing happens shows nothing.

use std::{
    fmt,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

macro_rules! deeds {
    ($($deed:ident $words:literal,)*) => {
        /// Something that the server has done or been through.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Deed { $(#[doc = $words] $deed,)* }

        const DEEDS: &[(Deed, &str)] = &[$((Deed::$deed, $words),)*];
    };
}

deeds! {
    Kill "kills",
    Stop "stops",
    Join "joins",
    Leave "departures",
    TradeAshore "trades with a chest ashore",
    TradeAboard "trades with a chest aboard",
    Steer "helms taken",
    Assemble "assemblies",
    Disassemble "disassemblies",
    Trap "traps of the mod",
    // A short run need not reach those below.
    Trick "moves between carriers by the mod",
    TradeWithCart "trades with a cart",
    Ride "ticks that a player rode",
    Walk "blocks walked",
    Mine "chests mined",
    Place "chests placed",
    Visit "players seen only once",
    Warning "other warnings in the log",
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(DEEDS[*self as usize].1)
    }
}

/// How often each [`Deed`] was done.
#[derive(Debug, Default)]
pub struct Tally([AtomicU64; DEEDS.len()]);

impl Tally {
    /// So far.
    pub fn count(&self, deed: Deed) -> u64 {
        self.0[deed as usize].load(Relaxed)
    }

    pub(crate) fn note(&self, deed: Deed) {
        self.0[deed as usize].fetch_add(1, Relaxed);
    }

    /// The first that every run needs, and this one lacks.
    pub(crate) fn missing(&self) -> Option<Deed> {
        DEEDS[..=Deed::Trap as usize].iter().map(|it| it.0).find(|&deed| self.count(deed) == 0)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        DEEDS.iter().try_for_each(|&(deed, _)| writeln!(f, "{:8} {deed}", self.count(deed)))
    }
}
